"""Operations that complete far out of order, on other threads, or with a partner that is not in the trace."""

import random

import pytest
from otf2.enums import CollectiveOp
from pytest import approx
from report_support import NO_ROOT, one, scripted

MANY = 3000


def waiting(result, line):
    return sum(state["time_s"] for state in result["wait_states"] if state["line"] == line)


@pytest.mark.parametrize("order", ["reversed", "shuffled"])
@pytest.mark.parametrize("on_other_thread", [False, True])
def test_receives_match_however_late_they_complete(job, order, on_other_thread):
    """Only the last message is late, and only the receive that was posted last may wait for it."""
    requests = list(reversed(range(MANY - 1)))
    if order == "shuffled":
        random.Random(1).shuffle(requests)
    with scripted(job.output, 2, end=20) as script:
        receiver, sender = script.ranks
        completer = script.thread(0, "helper") if on_other_thread else receiver
        for request in range(MANY):
            time = 1 + request * 1e-4
            receiver.call("MPI_Irecv", time, time, ("mpi_irecv_request", request))
            time = 8 if request == MANY - 1 else time + 1
            sender.send(time, time, to=0)
        completer.call("MPI_Wait", 3, 8, ("mpi_irecv", 1, script.world, 0, 8, MANY - 1), line=10)
        for index, request in enumerate(requests):
            time = 9 + index * 1e-4
            completer.call("MPI_Wait", time, time, ("mpi_irecv", 1, script.world, 0, 8, request))
    result = job.report()
    assert waiting(result, 10) == 5
    assert result["messages"]["unmatched_sends"] == result["messages"]["unmatched_receives"] == 0


def test_a_send_completes_or_is_cancelled_after_many_others(job):
    with scripted(job.output, 2, end=20) as script:
        sender, receiver = script.ranks
        for request in (1, 2):
            sender.call("MPI_Isend", 1, 1, ("mpi_isend", 1, script.world, 7, 8, request))
        for index in range(MANY):
            sender.send(2 + index * 1e-4, 2 + index * 1e-4, to=1)
            receiver.receive(2 + index * 1e-4, 2 + index * 1e-4, sender=0)
        sender.call("MPI_Wait", 3, 3, ("mpi_request_cancelled", 1))
        sender.call("MPI_Wait", 4, 9, ("mpi_isend_complete", 2), line=10)
        receiver.receive(8, 9, sender=0, tag=7)
    result = job.report()
    assert (waiting(result, 10), result["messages"]["unmatched_sends"]) == (4, 0)


def test_a_non_blocking_collective_completes_after_many_others(job):
    with scripted(job.output, 2, end=20) as script:
        def done(request):
            return "non_blocking_collective_complete", CollectiveOp.BARRIER, script.world, NO_ROOT, 0, 0, request

        early, late = script.ranks
        for rank, start in [(early, 1), (late, 5)]:
            for request in range(MANY):
                time = start + request * 1e-4
                rank.call("MPI_Ibarrier", time, time, ("non_blocking_collective_request", request))
        early.call("MPI_Wait", 2, 7, done(0), line=10)
        early.call("MPI_Waitall", 8, 8, *map(done, range(1, MANY)))
        late.call("MPI_Waitall", 8, 8, *map(done, reversed(range(MANY))))
    assert waiting(job.report(), 10) == approx(3)


@pytest.mark.parametrize("name, root, waits", [("Allreduce", NO_ROOT, 0), ("Bcast", 1, 3), ("Bcast", 2, 0)])
def test_a_missing_rank_may_be_the_one_that_was_awaited(job, name, root, waits):
    with scripted(job.output, 3, end=9, missing=[2]) as script:
        script.ranks[0].collective(name, 2, 8, root, line=10)
        script.ranks[1].collective(name, 5, 8, root, line=10)
    result = job.report()
    assert waiting(result, 10) == waits
    assert "waiting cannot be told from transfer" in one(result["findings"], kind="mpi_time")["text"]
    assert result["efficiency"]["load_balance"] is None
