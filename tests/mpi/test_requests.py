from collections import Counter

from support.archive import attribute
from support.binaries import output_of
from support.job import NO_COUNTERS


def whole(archive):
    """Validation has then matched each send with a receive, and each request with one completion."""
    assert archive.complete and archive.messages_complete
    return Counter(archive.receives())


def test_each_start_of_a_persistent_request_is_one_message(mpi):
    assert whole(mpi.trace("requests", "persistent")) == {(0, 1, 1, 4): 2, (0, 1, 2, 8000): 5, (0, 1, 3, 12): 2}


def test_the_receive_of_a_matched_probe_knows_its_communicator(mpi):
    archive = mpi.trace("requests", "matched")
    assert whole(archive) == {(0, 1, 1, 4): 1, (0, 1, 2, 8): 1}
    assert [event.communicator.name for event in archive.of("MpiRecv", "MpiIrecv")] == ["reversed", "MPI_COMM_WORLD"]


def test_types_communicators_and_requests_may_be_freed_early(mpi):
    assert whole(mpi.trace("requests", "freed_early")) == {(0, 1, 1, 24): 1, (0, 1, 2, 4): 1, (1, 0, 2, 4): 1}


def test_no_receive_is_paired_with_the_message_of_a_freed_one(mpi):
    archive = mpi.trace("requests", "freed_receive")
    assert not archive.messages_complete
    assert len(archive.sends()) == 3 and archive.receives() == [(0, 1, 2, 12)]


def test_a_truncated_message_keeps_later_ones_paired(mpi):
    archive = mpi.trace("requests", "truncated")
    assert not archive.messages_complete
    assert [message[:3] for message in archive.receives()] == [(0, 1, 1)] * 3
    assert archive.receives()[2] == archive.sends()[2] == (0, 1, 1, 28)


def test_a_message_of_over_four_gibibytes(mpi):
    assert whole(mpi.trace("requests", "over_two_gibibytes", ranks=1)) == {(0, 0, 1, 4097 << 20): 1}


def test_a_hundred_thousand_communicators(one_mpi, job):
    job.configure(NO_COUNTERS + '[mpi]\nexclude = ["communicator"]\n')
    job.run(one_mpi.command("requests", "many_communicators", ranks=1))
    events = output_of("otf2-print", "-Werror", job.output / "traces.otf2").splitlines()
    assert [line.split()[0] for line in events if '"" <100001>' in line] == ["MPI_SEND", "MPI_RECV"]


def test_one_thread_posts_and_another_waits(mpi):
    archive = mpi.trace("requests", "threads", ranks=1)
    assert whole(archive) == {(0, 0, thread, 4 * (thread + 1)): 50 for thread in range(3)}
    for thread in (1, 2, 3):
        assert archive.calls(thread=thread) == {"MPI_Irecv": 50, "MPI_Isend": 50, "MPI_Waitall": 1}
        (posted,) = {event.msg_tag for event in archive.of("MpiIsend", thread=thread)}
        assert {event.msg_tag for event in archive.of("MpiIrecv", thread=thread)} == {(posted + 1) % 3}


def test_calls_in_callbacks_are_recorded_even_as_tail_calls(mpi):
    assert whole(mpi.trace("requests", "callbacks")) == {(0, 1, 1, 16): 2}


def test_spawned_children_leave_the_parents_archive_alone(mpi, job):
    job.environment.update(OMPI_MCA_btl="self,vader,tcp", OMPI_MCA_btl_tcp_if_include="lo")
    archive = mpi.trace("requests", "spawn")
    assert archive.complete and not archive.messages_complete
    assert archive.calls()["MPI_Comm_spawn"] == 2 and "MPI_Recv" not in archive.calls()
    assert sorted(archive.sends()) == [(0, 1, 2, 8), (1, 0, 2, 8)]


def test_neighbourhood_collectives_carry_their_bytes(mpi):
    archive = mpi.trace("requests", "neighbours")
    assert not whole(archive)
    assert [[(attribute(leave, "Bytes sent"), attribute(leave, "Bytes received"))
             for leave in archive.of("Leave", rank=rank) if "eighbor_" in leave.region.name]
            for rank in range(2)] == [[(12, 12), (20, 0)], [(12, 12), (0, 20)]]


def test_large_counts_persistent_collectives_and_partitions(mpi):
    archive = mpi.trace("requests", "version_4")
    assert whole(archive) == {(0, 1, 1, 4): 1, (0, 1, 2, 32): 1}
    assert [event.size_sent for event in archive.of("MpiCollectiveEnd", rank=0)] == [0, 16, 0]
    assert [event.size_sent for event in archive.of("NonBlockingCollectiveComplete", rank=0)] == [24, 24]


def test_nonblocking_exchange(mpi):
    archive = mpi.trace("requests", "exchange")
    assert sorted(archive.sends()) == [(0, 1, 3, 4), (1, 0, 3, 8)]
    assert sorted(archive.receives()) == (sorted(archive.sends()) if archive.messages_complete else [])
