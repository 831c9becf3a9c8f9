import pytest

pytest.register_assert_rewrite("support")

from support import sanitizer  # noqa: E402
from support.job import Job, wait_for  # noqa: E402


@pytest.fixture
def job(tmp_path, tmp_path_factory):
    job, logs = Job(tmp_path), tmp_path_factory.mktemp("sanitizer")
    job.environment.update(sanitizer.variables(logs))
    yield job
    if sanitizer.RUNTIME:
        wait_for(lambda: not any(job.processes()))  # a companion outlives a rank that was killed
        if reports := sanitizer.reports(logs):
            pytest.fail(reports, pytrace=False)
