import pytest


def trace(mpi, scenario, ranks=2):
    """Skips what this MPI cannot do even untraced, such as starting again."""
    if mpi.run("sessions", scenario, ranks=ranks, status=None).returncode != 0:
        assert mpi.run("sessions", scenario, ranks=ranks, status=None, preload=False).returncode != 0, "fails if traced"
        pytest.skip(f"this MPI fails '{scenario}' untraced")
    return mpi.job.archive()


def check_phase(job):
    """It lasts from the first start to the last end, and all of it is accounted for."""
    report = job.report()
    assert report["run"]["complete"] and not report["run"]["untraced"]
    assert 0.4 <= report["efficiency"]["to_s"] - report["efficiency"]["from_s"]
    assert report["efficiency"]["to_s"] < report["run"]["wall_s"] - 0.39
    late = report["ranks"][-1]
    assert 0.4 <= late["computation_s"] and late["computation_s"] + late["mpi_s"] < report["run"]["wall_s"] - 0.39
    assert report["messages"]["count"] == 2
    return report


@pytest.mark.parametrize("scenario", ["overlapping", "in_turn", "within_init", "around_init"])
def test_the_report_finds_the_late_sender(mpi, job, scenario):
    archive = trace(mpi, scenario)
    assert archive.messages_complete and archive.receives() == [(1, 0, 7, 12)] * 2
    waits = [finding for finding in check_phase(job)["findings"] if "MPI_Recv" in finding["title"]]
    assert {wait["culprit"]["rank"] for wait in waits} == {1} and 0.15 < sum(wait["cost_s"] for wait in waits)


def test_a_profile_has_the_same_phase(mpi, job):
    job.configure('mode = "profile"\n')
    trace(mpi, "overlapping")
    check_phase(job)


def test_only_the_chosen_ranks_are_recorded(mpi, job):
    job.configure('[mpi]\nranks = "1"\n')
    archive = trace(mpi, "overlapping")
    assert archive.calls(rank=0) == {"MPI_Session_init": 2, "MPI_Session_finalize": 2}
    assert archive.calls(rank=1)["MPI_Send"] == 2


def test_a_run_that_dies_in_a_session_is_incomplete(mpi, job):
    mpi.run("sessions", "killed", status=None)
    job.wait_until_dead()
    report = job.report()
    assert not report["run"]["complete"] and report["run"]["ranks"] == 2 and report["messages"]["count"] == 1
