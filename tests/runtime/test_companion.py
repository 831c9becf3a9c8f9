import contextlib
import os
import resource
import shutil
import signal
import time

import pytest
from support.job import NO_COUNTERS, TOOL, in_namespaces, mpirun, program, wait_for
from support.sanitizer import skip_if_sanitized
from waiting_jobs import left_in_memory, open_files, waiting_job

MODES = pytest.mark.parametrize("config", ["", 'mode = "profile"\n', "[limits]\nrank_mib = 4\n"],
                                ids=["trace", "profile", "limit"])


def signal_all(processes, number):
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


def test_a_companion_that_falls_far_behind_ends_the_trace_and_not_the_job(job):
    job.configure(NO_COUNTERS)
    with job.start(mpirun(1, program("traffic"), 4_000_000, 0)) as run:
        assert "tracing to" in run.stderr.readline()
        stopped = [*job.companions()]
        signal_all(stopped, signal.SIGSTOP)
        try:
            assert "did not keep up" in run.stderr.readline()
        finally:
            signal_all(stopped, signal.SIGCONT)
        run.communicate()
    report = job.report()
    assert run.returncode == 0 and not report["run"]["complete"] and 1_000_000 < report["messages"]["count"] < 4_000_000


@MODES
def test_companions_that_are_killed_are_replaced_and_nothing_is_lost(job, config):
    job.configure(config + NO_COUNTERS)
    killed = set()
    with job.start(mpirun(1, program("traffic"), 1_000_000, 0)) as run:
        run.stderr.readline()
        for _ in range(2):
            wait_for(lambda: set(job.companions()) - killed or run.poll() is not None, pause=0.001)
            time.sleep(0.02)
            signal_all(victims := set(job.companions()), signal.SIGKILL)
            killed |= victims
        run.communicate()
    assert run.returncode == 0 and killed and job.report()["messages"]["count"] == 1_000_000


def test_the_next_run_on_a_host_completes_and_clears_what_a_killed_one_has_left_in_memory(job):
    with job.start(mpirun(2, program("endings"), "deadlock")) as run:
        ranks = [int(run.stdout.readline()) for _ in range(2)]
        run.local_journals = {path for rank in ranks for path in open_files(rank) if "/dev/shm/rankscope-" in path}
        signal_all([*job.companions()], signal.SIGKILL)
        signal_all([*ranks, run.pid], signal.SIGKILL)
    wait_for(lambda: not any(job.processes()))
    job.run(mpirun(1, program("traffic"), 1, 0))
    assert not left_in_memory(run)
    (earlier,) = job.directory.glob("trace-*")
    assert job.report(path=earlier)["messages"]["count"] == 10


@MODES
def test_the_copy_alone_lacks_at_most_a_second_and_its_threads_end_together(job, config):
    job.configure(config + NO_COUNTERS)
    with job.start([program("lopsided_team")]) as run:
        run.stdout.readline()
        time.sleep(1.4)
        signal_all([*job.companions(), run.pid], signal.SIGKILL)
    wait_for(lambda: not any(job.processes()))
    shutil.copytree(job.output, job.directory / "copy")
    copy, whole = job.report(path=job.directory / "copy"), job.report()
    assert 0 < whole["run"]["wall_s"] - copy["run"]["wall_s"] < 1.2
    for report in (copy, whole):
        (barrier,) = [region for region in report["regions"] if "implicit barrier" in region["name"]]
        assert barrier["time_s"] > 0.5 * report["run"]["wall_s"]
        assert report["run"]["overhead_s"] < 0.5 * report["run"]["wall_s"]


def test_a_suspended_job_that_another_host_takes_for_dead_ends_whole(job):
    elsewhere = [*in_namespaces("uts", "mount"), "sh", "-c", 'hostname login; mount -t tmpfs none /dev/shm; exec "$@"', "sh"]
    with waiting_job(job) as run:
        wait_for(lambda: job.tool("status", job.output).stdout.count("\nrank") > 0)
        suspended = [*job.companions(), *run.ranks]
        signal_all(suspended, signal.SIGSTOP)
        try:
            job.run([*elsewhere, TOOL, "recover", job.output], preload=False)
            assert not job.archive().complete
        finally:
            signal_all(suspended, signal.SIGCONT)
    assert job.archive().complete and job.report()["messages"]["count"] == 11 and len(run.said) == 1


def test_a_handler_may_exit_just_as_the_companion_is_woken(job):
    job.configure('mode = "profile"\n')
    for _ in range(8):
        with job.start([program("lopsided_team"), "only records"]) as run:
            run.stdout.readline()
            time.sleep(0.05)
            run.terminate()
            assert len(run.communicate(timeout=8)[1].splitlines()) == 1
        assert run.returncode == 0 and (job.output / "traces.otf2").exists()


@skip_if_sanitized("they need much address space")
def test_the_companion_fits_where_a_large_stack_leaves_little_address_space(job):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    assert job.trace([program("rough_habits"), "without_mpi", "waits_for_orphans"], preexec_fn=set_limits).complete
