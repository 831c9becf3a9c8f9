"""The ways to trace less."""

import pytest
from support.job import said


def halves(archive, *kinds):
    """The numbers of the messages that a reader will pair, in its order."""
    return [event.msg_length // 4 for event in archive.of(*kinds) if event.communicator.name == "MPI_COMM_WORLD"]


def pairs(archive):
    sent, received = halves(archive, "MpiSend", "MpiIsend"), halves(archive, "MpiRecv", "MpiIrecv")
    common = min(len(sent), len(received))
    assert sent[:common] == received[:common]
    return sent[:common]


def test_excluding_one_half_keeps_messages_matched(one_mpi, job):
    job.configure('[mpi]\nexclude = ["MPI_Send", "MPI_Wait*"]\ninclude = ["MPI_Comm_rank"]\n')
    archive = one_mpi.trace("less", "plain")
    assert archive.messages_complete and pairs(archive) == list(range(10))
    assert archive.calls(rank=0) == {"MPI_Init_thread": 1, "MPI_Comm_rank": 1, "MPI_Isend": 5, "MPI_Barrier": 1,
                                     "MPI (excluded call)": 10, "MPI_Finalize": 1}


def test_excluding_all_but_one_group(one_mpi, job):
    job.configure('[mpi]\nexclude = ["*"]\ninclude = ["collective"]\n')
    archive = one_mpi.trace("less", "plain")
    assert archive.complete and not archive.messages_complete
    assert archive.calls() == {"MPI_Init_thread": 2, "MPI_Barrier": 2, "MPI_Finalize": 2}


@pytest.mark.parametrize("scenario, expected", [("pause_together", [*range(30), *range(40, 70)]),
                                                ("pause_apart", [*range(3), *range(13, 60)]),
                                                ("pause_alone", [*range(5)])])
def test_a_pause_leaves_no_halves_that_pair_wrongly(one_mpi, scenario, expected):
    archive = one_mpi.trace("less", scenario)
    assert archive.complete and not archive.messages_complete
    assert pairs(archive) == expected
    assert len(archive.of("MeasurementOnOff", rank=1)) == 2


def test_pcontrol_can_be_ignored(one_mpi, job):
    job.configure("[mpi]\npcontrol = false\n")
    archive = one_mpi.trace("less", "pause_apart")
    assert archive.messages_complete and pairs(archive) == list(range(60))


def test_time_window(one_mpi, job):
    job.configure("[mpi]\nstart_s = 0.25\nstop_s = 0.65\n")
    archive = one_mpi.trace("less", "timed_phases", ranks=1)
    first, second = map(float, job.result.stdout.split())
    if first > 0.1 or second > 0.5:
        pytest.skip("the machine is too busy to keep time")
    assert archive.calls() == {"MPI_Init_thread": 1, "MPI_Bcast": 1, "MPI_Finalize": 1}
    assert archive.complete and not archive.messages_complete


def test_ranks_outside_the_subset_are_not_missing(one_mpi, job):
    job.configure('[mpi]\nranks = "1,4-7"\n')
    archive = one_mpi.trace("less", "plain")
    assert archive.complete and not archive.messages_complete
    assert archive.calls(rank=0) == {"MPI_Init_thread": 1, "MPI_Finalize": 1}
    assert len(archive.receives()) == 10


@pytest.mark.parametrize("line, complaint", [
    ('exclude = ["MPI_Iprob"]', "did you mean 'MPI_Iprobe'?"),
    ('include = ["Wtime"]', "did you mean 'MPI_Wtime'?"),
    ('exclude = ["collectives"]', "did you mean 'collective'?"),
    ('exclude = ["MPI_Finalize"]', "cannot be excluded"),
    ('ranks = "3-1"', "rising ranges"),
    ('stop_s = 0', "later than"),
])
def test_a_senseless_setting_stops_the_job(one_mpi, job, line, complaint):
    job.configure(f"[mpi]\n{line}\n")
    result = job.run(one_mpi.command("less", "plain")[3:], status=1)
    (message,) = said(result)
    assert "rankscope.toml:2" in message and complaint in message
