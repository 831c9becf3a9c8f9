import pytest
from support.archive import attribute, call_path, counter_values, kind
from support.job import NO_COUNTERS, line_of


def test_spinning_on_several_requests_is_folded_and_counted_exactly(mpi, job):
    job.environment["SECONDS_TO_SPIN"] = "0.3"
    archive = mpi.trace("polls", "spin", ranks=1)
    rounds = int(job.result.stdout)
    assert archive.messages_complete and len(archive.receives()) == 2
    assert (archive.calls()["MPI_Test"], archive.calls()["MPI_Iprobe"]) == (2 * rounds, rounds)
    folded = [enter for enter in archive.of("Enter") if attribute(enter, "Folded calls")]
    assert len(archive.of("Enter")) < 40 and len({call_path(enter)[0] for enter in folded}) == 3
    assert line_of("tests/mpi/polls.c", "MPI_Test(&pending[1]") in {call_path(enter)[0][2] for enter in folded}


def test_folding_can_be_turned_off(one_mpi, job):
    job.configure(NO_COUNTERS + "[mpi]\nfold_polls = false\n")
    job.environment["SECONDS_TO_SPIN"] = "0.0002"
    archive = one_mpi.trace("polls", "spin", ranks=1)
    assert [enter.region.name for enter in archive.of("Enter")].count("MPI_Iprobe") == int(job.result.stdout)


def test_work_between_polls_is_not_charged_to_mpi(one_mpi, job):
    archive = one_mpi.trace("polls", "work_between", ranks=1)
    assert archive.calls()["MPI_Test"] == 10000
    ticks = archive.of("MpiSend")[0].time - archive.of("MpiIrecvRequest")[-1].time
    outside = ticks / archive.definitions.clock_properties.timer_resolution - archive.seconds("MPI_Test")
    assert outside > 0.97 * float(job.result.stdout)

    faults_before, faults = {}, 0
    for event in archive.of("Metric", "Enter", "Leave"):
        if kind(event) == "Metric":
            previous, faults = faults, counter_values(event).get("page-faults", 0)
        elif event.region.name in ("MPI_Test", "MPI_Send"):
            faults_before[kind(event)] = faults_before.get(kind(event), 0) + faults - previous if faults else 0
    if not faults:
        pytest.skip("page faults cannot be counted here")
    assert faults_before["Enter"] >= 200 and faults_before["Leave"] < 50


def test_a_kill_loses_no_poll_and_shows_whom_the_rank_awaited(one_mpi, job):
    job.run(one_mpi.command("polls", "killed", ranks=1), status=None)
    job.wait_until_dead()
    status = job.tool("status", job.output, status=None).stdout
    assert "MPI_Iprobe" in status and "waiting for rank 0" in status
    job.tool("recover", job.output)
    assert job.archive().calls()["MPI_Iprobe"] == 12345
