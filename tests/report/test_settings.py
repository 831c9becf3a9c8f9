"""Values of `rankscope run --set`, from which the shell has taken the quotes."""

import pytest

from support.job import mpirun, program


@pytest.mark.parametrize("ranks, traced", [("0", [0]), ("0-1", [0, 1]), ("0,2", [0, 2])])
def test_a_list_of_ranks_needs_no_quotes(job, ranks, traced):
    job.tool("run", "--set", f"mpi.ranks={ranks}", "--set", "limits.rank_mib=1_000", "-e", "", "--no-report", "--",
             *mpirun(3, program("planted-waits"), "late_sender"))
    assert [thread["rank"] for thread in job.report()["threads"]
            if any(region["name"] == "MPI_Barrier" for region in thread["regions"])] == traced
