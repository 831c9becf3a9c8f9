import os
import signal
import threading

from support.job import NO_COUNTERS, PRELOAD, in_namespaces, mpirun, program, said, wait_for


def habit(name):
    return mpirun(1, program("rough_habits"), name)


def test_a_thread_is_cancelled_only_where_it_would_be_untraced(job):
    job.configure(NO_COUNTERS)
    job.run(habit("cancels_a_thread"))
    report = job.report()
    assert {region["name"]: region["calls"] for region in report["regions"]}["MPI_Barrier"] == 30000


def test_the_tracer_never_writes_to_a_descriptor_that_is_no_longer_its_own(job):
    result = job.run(habit("reuses_all_descriptors"))
    assert (job.directory / "own").read_text() == "mine" and "Bad file descriptor" in said(result)[1]


def test_the_tracer_does_not_wait_for_a_thread_that_blocks_stdio(job):
    assert job.trace(habit("blocks_stdio"), timeout=20).complete


def test_the_program_gets_no_signal_from_the_companion(job):
    assert job.trace(habit("expects_no_child")).complete


def test_time_after_the_last_call_is_counted_and_threads_out_of_sight_are_noted(job):
    job.configure("samples_per_second = 0\n")
    archive = job.trace(habit("computes_out_of_sight"))
    *_, at_finalize, at_exit, _ = [metric.values[0] for metric in archive.of("Metric")]  # THREAD END has two
    assert 0.28e9 < at_exit - at_finalize < 0.5e9
    assert any("neither MPI nor OpenMP" in note for note in job.report()["notes"])


def habit_without_mpi(name):
    return [program("rough_habits"), "without_mpi", name]


def test_a_program_that_adopts_orphans_finds_no_companion(job):
    assert job.trace(habit_without_mpi("waits_for_orphans"), timeout=20).complete


def test_the_first_process_of_a_container_finds_no_companion(job):
    container = [*in_namespaces("pid"), "--fork", "--mount-proc", "env", f"LD_PRELOAD={PRELOAD}"]
    assert job.trace([*container, *habit_without_mpi("waits_for_orphans")], preload=False, timeout=20).complete


def test_streams_close_when_the_program_closes_them(job):
    with job.start(habit_without_mpi("closes_its_streams")) as run:
        timer = threading.Timer(20, run.kill)
        timer.start()
        run.stdout.read(), run.stderr.read()
        timer.cancel()
        (job.directory / "go").touch()
    assert run.returncode == 0 and job.archive().complete


def test_closing_all_descriptors_is_not_taken_for_death(job):
    job.run(habit_without_mpi("closes_all_and_dies"), status=-signal.SIGKILL)
    assert 0.9 < job.report()["run"]["wall_s"] < 2


def test_a_program_needs_no_companion_to_go_on(job):
    with job.start([program("endings"), "until_told"]) as run:
        run.stdout.readline()
        try:
            (companion,) = job.companions()
            os.kill(companion, signal.SIGKILL)
            wait_for(lambda: companion not in job.processes())
        finally:
            (job.directory / "go").touch()
        run.communicate()
    assert run.returncode == 0 and job.archive().complete
