import pytest

pytest.register_assert_rewrite("support")

from support import sanitizer  # noqa: E402
from support.job import Job, wait_for  # noqa: E402

# These hold times that were measured or sampled against planted ones. A busy machine, or the luck of the samples, spoils a
# run now and then, so they get a second try.
MEASURING = {
    "test_blame", "test_causes", "test_contention", "test_counter_report", "test_counting", "test_event_samples",
    "test_files", "test_finding_code", "test_guest", "test_hybrid_report", "test_pairing", "test_phases",
    "test_planted_waits", "test_python", "test_sessions", "test_stacks", "test_steps", "test_traces", "test_verdicts",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in MEASURING:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture
def job(tmp_path, tmp_path_factory):
    job, logs = Job(tmp_path), tmp_path_factory.mktemp("sanitizer")
    job.environment.update(sanitizer.variables(logs))
    yield job
    if sanitizer.RUNTIME:
        wait_for(lambda: not any(job.processes()))  # a companion outlives a rank that was killed
        if reports := sanitizer.reports(logs):
            pytest.fail(reports, pytrace=False)
