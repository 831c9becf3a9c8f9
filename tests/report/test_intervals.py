"""That each time is booked where it belongs, and that a cost covers the same time as the run that it is a share of."""

from otf2.enums import MeasurementMode, Paradigm, RegionRole
from pytest import approx
from report_support import TICKS_PER_SECOND, one, scripted


def flush(thread, start, stop):
    thread.record("buffer_flush", start, round(stop * TICKS_PER_SECOND))


def parallel(threads, team, begin, arrivals):
    threads[0].record("thread_fork", begin, Paradigm.OPENMP, len(threads))
    for thread, arrival in zip(threads, arrivals):
        thread.record("thread_team_begin", begin, team)
        with thread.inside("!$omp parallel", begin, max(arrivals), role=RegionRole.PARALLEL):
            thread.call("!$omp implicit barrier", arrival, max(arrivals), role=RegionRole.IMPLICIT_BARRIER)
        thread.record("thread_team_end", max(arrivals), team)
    threads[0].record("thread_join", max(arrivals), Paradigm.OPENMP)


def test_a_flush_is_taken_out_of_what_it_interrupts(job):
    with scripted(job.output, 2, end=11) as script:
        first, second = script.ranks
        flush(first, 1.5, 2)
        with first.inside("solve", 3, 10), first.inside("MPI_Recv", 3, 10):
            flush(first, 4, 6)
            first.record("mpi_recv", 10, 1, script.world, 0, 8)
        second.send(9, 9, to=0)
    report = job.report()
    thread = report["threads"][0]
    assert (thread["computation_s"], thread["mpi_s"], thread["tracer_s"]) == (2.5, 5, 2.5)
    assert [one(report["regions"], name=name)["time_s"] for name in ("solve", "MPI_Recv")] == [5, 5]
    assert report["waits"]["late_sender_s"] == 4
    assert report["run"]["overhead_s"] == approx(2.5, abs=0.001)
    assert one(report["findings"], kind="tracer_time")["cost_s"] == 1.25
    assert job.report("--from", 5, "--to", 7)["threads"][0]["tracer_s"] == 1


def test_a_construct_counts_only_between_init_and_finalize(job):
    with scripted(job.output, 1, end=None) as script:
        threads = [script.ranks[0], script.thread(0, "worker")]
        team = script.team(threads)
        parallel(threads, team, 2, [5, 5])
        parallel(threads, team, 6, [8, 9])
        threads[0].call("MPI_Finalize", 9, 10)
        parallel(threads, team, 10, [11, 40])
        parallel(threads, team, 90, [120, 91])
    report = job.report()
    assert [(thread["computation_s"], thread["openmp_s"]) for thread in report["threads"]] == [(7, 1), (6, 0)]
    assert sorted((finding["kind"], finding["cost_s"]) for finding in report["findings"]) == [
        ("idle_threads", 0.5), ("idle_threads", 0.5), ("omp_barrier", 0.5)]


def test_a_team_that_runs_only_after_finalize_is_not_idle_before(job):
    with scripted(job.output, 1, end=None) as script:
        threads = [script.ranks[0], script.thread(0, "worker")]
        threads[0].call("MPI_Finalize", 9, 10)
        parallel(threads, script.team(threads), 11, [12, 12])
    report = job.report()
    assert (report["efficiency"]["parallel"], report["findings"], report["waits"]["idle_threads_s"]) == (1, [], 0)


def test_a_cost_is_a_share_of_the_recorded_time(job):
    with scripted(job.output, 2, end=101) as script:
        for rank, arrival in zip(script.ranks, [2, 4]):
            rank.collective("Barrier", arrival, 4)
            rank.record("measurement_on_off", 5, MeasurementMode.OFF)
    report = job.report()
    assert (report["efficiency"]["recorded_s"], report["findings"][0]["cost_s"]) == (4, 1)
    assert "(25.0% of the recorded time)" in " ".join(job.tool("report", job.output).stdout.split())


def test_threads_of_no_team_cannot_lose_more_than_the_run(job):
    with scripted(job.output, 1, end=9) as script:
        for number in range(4):
            script.thread(0, f"listener {number}").call("MPI_Probe", 0.5, 30)
    assert [finding["cost_s"] for finding in job.report()["findings"]] == [8]
