"""Time steps, and steps that grow or spike."""

import pytest
from otf2.enums import RegionRole
from pytest import approx
from report_support import one, scripted

from support.job import NO_COUNTERS, mpirun, program


def report_of_steps(job, lengths, set_up=0, bursts=0, output_every=None):
    with scripted(job.output, 1, end=1 + set_up + sum(lengths)) as script:
        rank, now = script.ranks[0], 1 + set_up
        for step, length in enumerate(lengths):
            now += length
            for burst in range(bursts, 0, -1):
                rank.call("MPI_Sendrecv", now - burst * 1e-5, now - burst * 1e-5, line=10)
            if not bursts:
                rank.collective("Allreduce", now, now, line=20, role=RegionRole.COLL_ALL2ALL)
            if output_every and step % output_every == 0:
                rank.collective("Barrier", now, now, line=30, role=RegionRole.BARRIER)
    return job.report()


@pytest.mark.parametrize("options", [{}, {"bursts": 6}, {"output_every": 10}])
def test_steps_are_told_from_set_up_bursts_and_output(job, options):
    report = report_of_steps(job, [1] * 100, set_up=30, **options)
    steps = report["steps"]
    assert (steps["count"], steps["median_s"], steps["set_up_s"]) == (100, approx(1), approx(30, abs=0.01))
    assert sum(span["count"] for span in report["step_times"]) == 100 and report["findings"] == []


def test_a_short_gap_that_repeats_is_no_step(job):
    report = report_of_steps(job, [0.15, 0.85] * 50)
    assert (report["steps"]["count"], report["steps"]["median_s"], report["findings"]) == (50, approx(1), [])


def test_a_run_without_a_loop_has_no_steps(job):
    assert report_of_steps(job, [1] * 3)["steps"] is None


def test_steps_that_grow(job):
    report = report_of_steps(job, [1] * 25 + [2] * 25 + [3] * 25 + [5] * 25)
    finding = one(report["findings"], kind="slowdown")
    assert (report["steps"]["first_s"], report["steps"]["last_s"]) == approx((1, 5))
    assert finding["title"] == "Steps grow 5.0-fold" and finding["saves_s"] == approx(175)


@pytest.mark.parametrize("slow, title", [({9, 19, 29, 39, 49}, "One step in every 10 takes 21.0 times as long"),
                                         ({30}, "Step 31 takes 21.0 times as long"), ({1}, None)])
def test_steps_that_spike_or_recur(job, slow, title):
    findings = report_of_steps(job, [21 if step in slow else 1 for step in range(50)])["findings"]
    assert [(finding["title"], finding["saves_s"]) for finding in findings] == (
        [(title, approx(20 * len(slow)))] if title else [])


def test_a_little_periodic_work_is_healthy(job):
    assert report_of_steps(job, [4 if step % 20 == 19 else 1 for step in range(100)])["findings"] == []


def test_a_profile_shows_steps_that_grow(job):
    job.configure(f'mode = "profile"\nsamples_per_second = 500\n{NO_COUNTERS}')
    job.run(mpirun(1, program("causes"), "growing", 100))
    report = job.report()
    assert report["steps"]["count"] == 100 and report["steps"]["last_s"] > 2 * report["steps"]["first_s"]
    finding = one(report["findings"], kind="slowdown", symptom="growing_steps")
    assert report["samples"]["count"] == 0 or finding["functions"][0]["function"] == "search_history"
