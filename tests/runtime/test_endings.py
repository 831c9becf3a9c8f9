import os
import re
import signal

import pytest
from support.archive import kind
from support.job import line_of, mpirun, program, wait_for


def endings(scenario, ranks=2):
    return mpirun(ranks, program("endings"), scenario)


@pytest.mark.parametrize("scenario", ["by_abort", "by_mpi_abort", "by_segfault", "by_sigkill",
                                      "by_sigterm_with_a_handler", "by_exit"])
def test_a_sudden_end_keeps_every_event_and_the_exit_status(job, scenario):
    status = job.run(endings(scenario), preload=False, status=None).returncode
    assert status != 0
    job.run(endings(scenario), status=status)
    report = job.report()
    assert not report["run"]["complete"] and {"rank": 0, "name": "MPI_Recv"}.items() <= report["last_calls"][0].items()
    archive = job.archive()
    assert not archive.messages_complete and len(archive.sends()) == len(archive.receives()) == 10


@pytest.mark.parametrize("scenario, messages, regions", [
    ("quick_exit_after_finalize", 10, 0), ("finalize_in_a_destructor", 11, 0), ("message_inside_finalize", 11, 0),
    ("openmp_outside_mpi", 10, 4)])
def test_an_odd_end_needs_no_recovery(job, scenario, messages, regions):
    archive = job.trace(endings(scenario))
    assert archive.complete and archive.messages_complete
    assert (len(archive.receives()), len(archive.of("ThreadFork"))) == (messages, regions)


def test_threads_may_be_alive_at_exit(job):
    archive = job.trace(endings("thread_alive_at_exit"))
    assert archive.complete and archive.of("ThreadFork")


@pytest.mark.parametrize("detail", ["full", "regions"])
def test_a_worker_that_calls_mpi_as_it_exits_leaves_its_successors_location_alone(job, detail):
    job.configure(f'[openmp]\ndetail = "{detail}"\n')
    archive = job.trace(mpirun(1, program("worker_exit")))
    threads = {tag: [thread for _, thread, event in archive.events if kind(event) == "MpiSend" and event.msg_tag == tag]
               for tag in (0, 1)}
    assert archive.complete and len(archive.receives()) == 4000
    (in_the_team,), (exiting,) = set(threads[0]), set(threads[1])
    assert len({0, in_the_team, exiting}) == 3 and not archive.of("ThreadTeamBegin", thread=exiting)


def test_a_failure_after_finalize_keeps_its_status_and_the_whole_run(job):
    job.tool("run", "--no-report", "--", *endings("failure_after_finalize"), status=5)
    archive = job.archive()
    assert archive.complete and archive.of("ProgramEnd", rank=1)[0].exit_status == 5


def test_status_names_the_cycle_of_a_deadlock_alive_dead_and_recovered(job):
    def place(text):
        return f"at endings.c:{line_of('tests/runtime/endings.c', text)} (deadlock)"

    def check(status):
        lines = [re.sub(r", for [0-9. to]+ s", "", line) for line in status.splitlines() if line.startswith("rank")]
        assert lines == [f"rank 0: in MPI_Recv {place('rank + 1, 98')}, waiting for rank 1",
                         f"rank 1: in MPI_Recv {place('rank + 1, 98')}, waiting for rank 2",
                         f"rank 2: in MPI_Wait {place('MPI_Wait(')}, waiting for rank 0",
                         f"ranks 3-4: in MPI_Barrier {place('never passed')}, waiting for ranks 0-2"]
        assert "cycle: 0 -> 1 -> 2 -> 0" in status

    with job.start(endings("deadlock", ranks=5)) as run:
        try:
            processes = [int(run.stdout.readline()) for _ in range(5)]
            wait_for(lambda: "cycle" in job.tool("status", job.output).stdout, pause=0.2)
            status = job.tool("status", job.output).stdout
        finally:
            run.kill()
        for process in processes:
            os.kill(process, signal.SIGKILL)
    assert status.startswith("The run is going")
    check(status)
    job.wait_until_dead()
    check(job.tool("status", job.output).stdout)
    job.tool("recover", job.output)
    check(job.tool("status", job.output).stdout)
    assert len(job.archive().receives()) == 10
