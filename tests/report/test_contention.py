"""Time lost by waiting for a CPU: to other work, to a quota, or to the job's own threads."""

import contextlib
import json
import os
import subprocess

import pytest
from otf2.enums import Type
from pytest import approx
from report_support import one, scripted

from support.binaries import output_of
from support.job import NO_COUNTERS, mpirun, program

CPUS = sorted(os.sched_getaffinity(0))[:2]
WORK_S = 0.3  # of each rank in the scenario "balanced"


@contextlib.contextmanager
def other_work(cpus):
    hogs = [subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"]) for cpu in cpus]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def run_on(job, cpus, scenario, yields, mode="trace"):
    job.configure(f'mode = "{mode}"\n{NO_COUNTERS}')
    first, second = (["taskset", "-c", cpu, program("suspects"), scenario] for cpu in cpus)
    with other_work(set(cpus)):
        job.run(mpirun(1, *first, ":", "-n", 1, *second), env={"OMPI_MCA_mpi_yield_when_idle": int(yields)})
    report = job.report()
    return report, report["efficiency"]["recorded_s"]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two cores")
@pytest.mark.parametrize("mode, yields", [("trace", False), ("trace", True), ("profile", False)])
def test_other_work_is_the_first_finding_at_its_full_size(job, mode, yields):
    report, runtime = run_on(job, CPUS, "balanced", yields, mode)
    first = report["findings"][0]
    assert first["kind"] == "cpu_contention" and first["cost_s"] == approx(runtime - WORK_S, rel=0.25)
    assert '"cpus busy"' in output_of("otf2-print", "-G", job.output / "traces.otf2")
    assert "shared_core" not in [finding["kind"] for finding in report["findings"]]


def test_other_work_and_a_shared_core_are_told_apart(job):
    report, runtime = run_on(job, CPUS[:1] * 2, "balanced", yields=True)
    costs = {finding["kind"]: finding["cost_s"] for finding in report["findings"]}
    assert costs["shared_core"] == approx(WORK_S, rel=0.4)
    assert costs["cpu_contention"] == approx(runtime - 2 * WORK_S, rel=0.4)


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two cores")
def test_a_rank_that_yields_while_it_waits_loses_nothing(job):
    report, runtime = run_on(job, CPUS, "idle_partner", yields=True)
    assert report["threads"][0]["waiting_for_cpu_s"] > runtime / 2
    assert sum(f["cost_s"] for f in report["findings"] if f["kind"] == "cpu_contention") <= runtime - 0.7


def write_run(path, cpus_busy, throttled=0, packing=0):
    """One rank that waits for its CPU for 4 s of 10 s."""
    with scripted(path, 1, end=11) as script:
        if packing:
            script.ranks[0].call("MPI_Pack", 2, 2 + packing)
        location = script.ranks[0].location
        script.definitions.location_property(location, "affinity", Type.STRING, "3")
        for name, seconds in {"on cpu": 6, "off cpu": 4, "waiting for cpu": 4, "process on cpu": 6,
                              "cpus busy": cpus_busy, "throttled": throttled}.items():
            script.definitions.location_property(location, name, Type.UINT64, seconds * 10**9)
    return path


def test_waiting_for_a_cpu_is_contention_only_if_something_took_it(job):
    quiet = job.report(path=write_run(job.directory / "quiet", cpus_busy=6))
    assert quiet["findings"] == [] and "other work does not explain it" in quiet["notes"][0]
    (limited,) = job.report(path=write_run(job.directory / "limited", cpus_busy=6, throttled=4))["findings"]
    assert (limited["kind"], limited["cost_s"]) == ("cpu_contention", approx(4)) and "quota" in limited["title"]


@pytest.mark.parametrize("packing, is_doubted", [(2, True), (7, False)])
def test_a_loss_that_contention_could_explain_is_doubted(job, packing, is_doubted):
    first, second = job.report(path=write_run(job.output, cpus_busy=10, packing=packing))["findings"]
    assert (first["kind"], second["kind"]) == ("cpu_contention", "mpi_time")
    assert second["text"].endswith("Waiting for a CPU may explain all of it.") == is_doubted


@pytest.mark.parametrize("nodes, migrations, titles", [
    ("0", 9, []), ("0-1", 9, ["Threads straddle NUMA nodes"]), ("0", 9000, ["Threads migrate between cores"])])
def test_threads_that_are_not_bound(job, nodes, migrations, titles):
    with scripted(job.output, 1, end=9) as script:
        rank = script.ranks[0]
        script.definitions.location_property(rank.location, "numa nodes", Type.STRING, nodes)
        metric = script.metric(["cpu-migrations"], {"cpu-migrations": "counted"})
        for time, count in [(2, 0), (8, migrations)]:
            rank.record("metric", time, metric, [count])
            rank.call("MPI_Wtime", time, time)
    findings = job.report()["findings"]
    assert [finding["title"] for finding in findings] == titles
    assert all(finding["cost_s"] is None and "--bind-to" in finding["advice"] for finding in findings)


def test_a_comparison_and_a_chosen_time_range_warn_of_contention(job):
    runs = [write_run(job.directory / "quiet", cpus_busy=6), write_run(job.directory / "loaded", cpus_busy=10)]
    warning = one(json.loads(job.tool("compare", *runs, "--format", "json").stdout)["warnings"])
    assert (warning["run"], warning["kind"], warning["cost_s"]) == ("b", "cpu_contention", approx(4, rel=0.01))
    assert "Warning: Other work on host cost B" in job.tool("compare", *runs).stdout
    assert "40.0% waiting for a CPU" in job.report("--from", 2, path=runs[1])["notes"][0]
