import pytest


def check_phase(job):
    """It lasts from the first start to the last end, and all of it is accounted for."""
    report = job.report()
    assert report["run"]["complete"] and not report["run"]["untraced"]
    late, phase = report["ranks"][-1], report["efficiency"]["to_s"] - report["efficiency"]["from_s"]
    assert 0.39 < late["computation_s"] <= phase < report["run"]["wall_s"] - 0.39
    assert late["computation_s"] + late["mpi_s"] <= phase + 0.001
    assert report["messages"]["count"] == 2
    return report


@pytest.mark.parametrize("scenario", ["overlapping", "in_turn", "within_init", "around_init"])
def test_the_report_finds_the_late_sender(mpi, job, scenario):
    # Not every MPI can start a second time.
    archive = mpi.trace("sessions", scenario, doubtful=scenario in ("in_turn", "around_init"))
    assert archive.messages_complete and archive.receives() == [(1, 0, 7, 12)] * 2
    waits = [finding for finding in check_phase(job)["findings"]
             if "MPI_Recv" in finding["title"] and finding["kind"] != "mpi_time"]
    assert {wait["culprit"]["rank"] for wait in waits} == {1} and 0.15 < sum(wait["cost_s"] for wait in waits)


def test_a_profile_has_the_same_phase(mpi, job):
    job.configure('mode = "profile"\n')
    mpi.trace("sessions", "overlapping")
    check_phase(job)


def test_only_the_chosen_ranks_are_recorded(mpi, job):
    job.configure('[mpi]\nranks = "1"\n')
    archive = mpi.trace("sessions", "overlapping")
    assert archive.calls(rank=0) == {"MPI_Session_init": 2, "MPI_Session_finalize": 2}
    assert archive.calls(rank=1)["MPI_Send"] == 2


def test_a_run_that_dies_in_a_session_is_incomplete(mpi, job):
    mpi.run("sessions", "killed", status=None)
    job.wait_until_dead()
    report = job.report()
    assert not report["run"]["complete"] and report["run"]["ranks"] == 2 and report["messages"]["count"] == 1
