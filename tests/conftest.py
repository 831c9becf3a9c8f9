import pytest

pytest.register_assert_rewrite("support")

from support.job import Job  # noqa: E402


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)
