import contextlib
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from support.job import line_of, mpirun, program, wait_for


def place(text):
    return f"hangs.c:{line_of('tests/report/hangs.c', text)}"


def kill_after(job, scenario, seconds=1.3, ranks=2, victims=None, before=lambda ranks: None):
    """Returns for how long the ranks had been in the scenario."""
    with job.start(mpirun(ranks, program("hangs"), scenario)) as run:
        try:
            processes = [int(run.stdout.readline()) for _ in range(ranks)]
            start = time.monotonic()
            before(processes)
            time.sleep(seconds)
            lasted = time.monotonic() - start
            for process in victims() if victims else processes:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
        finally:
            run.kill()
    job.wait_until_dead()
    return lasted


def deadlocks(report):
    return [finding for finding in report["findings"] if finding["kind"] == "deadlock"]


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_deadlock_is_the_first_finding_and_lasts_until_the_kill(job, mode):
    job.configure(f'mode = "{mode}"\n')
    lasted = kill_after(job, "synchronous_sends", 1.5, ranks=3)
    job.tool("recover", job.output)
    shutil.rmtree(job.output / "journals")
    report = job.report()
    first = report["findings"][0]
    assert first["kind"] == "deadlock" and first["line"] == line_of("tests/report/hangs.c", "Ssend(&out, 1, MPI_INT, 1, 0")
    assert first["text"] == (
        "These ranks wait for each other in a cycle: 0 -> 1 -> 0."
        f" Rank 0 is in MPI_Ssend @{place('Ssend(&out, 1, MPI_INT, 1, 0')}."
        f" Rank 1 is in MPI_Ssend @{place('Ssend(&out, 1, MPI_INT, 0, 0')}. 1 other rank cannot go on either.")
    assert lasted - 0.1 < first["cost_s"] < lasted + 0.4 and first["cost_s"] < report["run"]["wall_s"]


def test_a_run_that_is_killed_with_its_companions_knows_its_end_to_a_second(job):
    lasted = kill_after(job, "synchronous_sends", 2.5, victims=lambda: [*job.companions(), *job.processes()])
    (finding,) = deadlocks(job.report())
    assert lasted - 1.3 < finding["cost_s"] < lasted + 0.4


@pytest.mark.parametrize("scenario, words", [
    ("requests", "ranks wait for each other in a cycle: 0 -> 1 -> 0"),
    ("any_source", "ranks wait for each other in a cycle: 0 -> 1 -> 0"),
    ("collectives", "ranks wait for each other in a cycle: 0 -> 1 -> 0"),
    ("finalized", "for rank 1, which has called MPI_Finalize"),
    ("polls", "ranks may wait for each other in a cycle: 0 -> 1 -> 0"),
    ("probes_and_sleeps", "ranks may wait for each other in a cycle: 0 -> 1 -> 0")])
def test_report_and_status_name_each_kind_of_deadlock(job, scenario, words):
    kill_after(job, scenario)
    assert words in job.tool("status", job.output).stdout
    first = job.report()["findings"][0]
    assert first["kind"] == "deadlock" and words in first["text"] and first["cost_s"] > 1


def assert_no_deadlock(job):
    status = job.tool("status", job.output).stdout
    assert "cycle" not in status and "Finalize" not in status and not deadlocks(job.report())


@pytest.mark.parametrize("scenario, ranks", [("exchanges", 2), ("long_transfer", 2), ("slow_neighbour", 3),
                                             ("works_between_polls", 2), ("slow_reduction", 2)])
def test_a_healthy_run_that_is_killed_has_no_deadlock(job, scenario, ranks):
    job.configure("[limits]\nrank_mib = 8\n")
    kill_after(job, scenario, ranks=ranks)
    assert_no_deadlock(job)


def test_ranks_that_were_suspended_do_not_seem_stuck(job):
    def resident_bytes(process):
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def suspend_with_a_message_under_way(processes):
        wait_for(lambda: min(map(resident_bytes, processes)) > 2**29)
        time.sleep(0.3)
        for process in processes:
            os.kill(process, signal.SIGSTOP)
            time.sleep(0.05)
        # Companions look at each whole second. By then the ranks are dying, which the kernel shows as running.
        time.sleep(2.98 - time.time() % 1)

    job.configure("[limits]\nrank_mib = 8\n")
    kill_after(job, "large_ping_pong", 0, before=suspend_with_a_message_under_way)
    assert_no_deadlock(job)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_the_time_after_the_first_death_is_not_communication(job, mode):
    def kill_the_slow_rank_unnoticed(processes):
        time.sleep(1)
        # It alone sleeps. The launcher is held up, so that the others live on for a known time.
        status = {process: open(f"/proc/{process}/stat").read().split() for process in processes}
        launcher = int(status[processes[0]][3])
        (sleeper,) = [process for process in processes if status[process][2] == "S"]
        os.kill(launcher, signal.SIGSTOP)
        os.kill(sleeper, signal.SIGKILL)
        time.sleep(1)
        os.kill(launcher, signal.SIGCONT)

    job.configure(f'mode = "{mode}"\n')
    kill_after(job, "slow_neighbour", 0, ranks=3, before=kill_the_slow_rank_unnoticed)
    report = job.report()
    assert any("Rank 2 died first, outside MPI" in note for note in report["notes"]) and not deadlocks(report)
    if mode == "profile":
        assert report["efficiency"]["communication"] is None
    else:
        assert "Rank 2 died first" in report["findings"][0]["text"]
        assert report["efficiency"]["communication"] > 0.9
        assert report["time"]["mpi_s"] == pytest.approx(2 * report["time"]["computation_s"], rel=0.2)
