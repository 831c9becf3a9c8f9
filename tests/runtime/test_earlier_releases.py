"""The archive beside this file has two dead runs of `endings` on two ranks, as release 0.1 left them. In `trace`,
one rank has a part and the other a journal. In `profile`, both have journals."""

import tarfile
from pathlib import Path

import pytest


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_dead_run_of_the_first_release_is_recovered(job, mode):
    with tarfile.open(Path(__file__).with_name("dead-runs-of-0.1.tar.xz")) as runs:
        runs.extractall(job.directory)
    job.output = job.directory / mode
    assert "rank 0: in MPI_Recv" in job.tool("status", job.output).stdout
    report = job.report()
    assert (report["run"]["ranks"], report["run"]["missing_ranks"], report["run"]["complete"]) == (2, [], False)
    assert report["messages"]["count"] == 10 and sum(region["calls"] for region in report["regions"]) == 23
