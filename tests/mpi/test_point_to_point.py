from support.archive import Message, kind
from support.job import NO_COUNTERS


def test_blocking_forms(mpi):
    archive = mpi.trace("point_to_point", "blocking_forms")
    assert archive.complete and archive.messages_complete
    assert sorted(archive.receives()) == [(0, 1, 1, 4), (0, 1, 2, 16), (0, 1, 3, 3), (0, 1, 4, 4), (0, 1, 5, 20),
                                          (1, 0, 4, 8), (1, 0, 5, 20)]


def test_start_and_end_enclose_the_predefined_communicators(mpi, job):
    job.configure(NO_COUNTERS)
    events = mpi.trace("point_to_point", "no_messages").of(rank=1)
    assert [kind(event) for event in events[:7]] == ["ProgramBegin", "Enter", "MpiCollectiveBegin", "CommCreate",
                                                     "CommCreate", "MpiCollectiveEnd", "Leave"]
    assert [event.communicator.name for event in events[-5:-3]] == ["MPI_COMM_WORLD", "MPI_COMM_SELF"]
    assert list(events[0].program_arguments) == ["no_messages"] and events[-1].exit_status == 0


def test_wildcards_and_ignored_statuses_through_every_completion_form(mpi):
    archive = mpi.trace("point_to_point", "completion_forms")
    assert archive.messages_complete
    assert sorted(archive.receives()) == [Message(sender, 1 - sender, form, 4 * count)
                                          for sender in range(2) for form in range(8) for count in range(1, 41)]
    assert len(archive.of("MpiIsendComplete")) == 2 * 8 * 40


def test_null_peers_cancelled_and_failed_calls_move_no_message(mpi):
    archive = mpi.trace("point_to_point", "no_messages")
    assert archive.messages_complete and not archive.sends() and not archive.receives()
    assert archive.calls(rank=0)["MPI_Send"] == 3
    assert len(archive.of("MpiRequestCancelled")) == 2


def test_nothing_is_lost_at_a_spill(one_mpi, job):
    job.configure(NO_COUNTERS)
    archive = one_mpi.trace("point_to_point", "many_messages", ranks=1)
    assert archive.receives() == [Message(0, 0, tag, tag % 7 * 4) for tag in range(20000)]
    assert archive.of("BufferFlush")
