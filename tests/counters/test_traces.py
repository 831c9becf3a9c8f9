"""Counters in the archives of real runs. Software counters are this kernel's; PMUs are simulated."""
import json
import re

import pytest

from counter_support import need, toml
from simulated_machines import SERVER, trace_on
from support.archive import counter_values, kind
from support.binaries import output_of
from support.job import mpirun, program, said
from support.sanitizer import skip_if_sanitized

PLANTED = program("planted")


def described(archive):
    machine = archive.definitions.system_tree_node_properties
    entries = json.loads(archive.properties["RANKSCOPE::COUNTERS"])
    entries += [json.loads(str(entry.value)) for entry in machine if entry.name.startswith("counter ")]
    return {entry["name"]: entry for entry in entries}


def inside_parallel_regions(archive, **where):
    """For each region, the counts from its start until the thread reached its closing barrier."""
    regions = []
    for event in archive.of("Metric", "Enter", **where):
        if kind(event) == "Metric":
            latest = counter_values(event)
        elif event.region.name.startswith("!$omp parallel"):
            start = latest
        elif event.region.name.startswith("!$omp implicit barrier"):
            regions.append({name: latest[name] - start[name] for name in latest})
    return regions


@pytest.mark.parametrize("user", [[], ["ordinary"]], ids=["as started", "ordinary user"])
def test_planted_faults_and_switches_land_on_their_thread_and_region(job, user):
    need("page-faults", " ".join([*user, "plan"]))
    archive = job.trace(mpirun(2, PLANTED, "three_regions", *user))
    assert len(said(job.result)) == 1
    for rank in range(2):
        for thread in range(2):
            share = 2 * rank + thread + 1
            faulting, yielding, computing = inside_parallel_regions(archive, rank=rank, thread=thread)
            assert faulting["page-faults"] == pytest.approx(500 * share, rel=0.02)
            assert yielding["context-switches"] == pytest.approx(100 * share, rel=0.02)
            assert yielding["page-faults"] < 10 and faulting["context-switches"] < 90
            # Stolen time counts as task-clock, but the 100 ms of sleep must not.
            assert 0.029e9 < computing["task-clock"] < 0.1e9
    assert {described(archive)[name]["status"] for name in ("page-faults", "context-switches")} == {"counted"}


@skip_if_sanitized("their shadow memory faults too")
@pytest.mark.parametrize("user", [[], ["ordinary"]], ids=["as started", "ordinary user"])
def test_the_tracers_own_faults_are_not_counted(job, user):
    need("page-faults", " ".join([*user, "plan"]))
    job.configure(toml(["page-faults"]))
    job.run([PLANTED, "many_calls", *user])
    # Too many events for the Python bindings to be quick.
    listing = output_of("sh", "-c", f"otf2-print {job.output}/traces.otf2 | grep -B1 -E '^ENTER.*MPI_Barrier|^BUFFER_FLUSH'")
    _, before, after = map(int, re.findall(r"UINT64; (\d+)\).*\nENTER", listing))
    assert "BUFFER_FLUSH" in listing and after - before <= 3


def test_estimates_are_marked_with_their_coverage_and_a_group_that_never_ran_has_no_value(job):
    archive = trace_on(
        job, SERVER, toml(["rdead", "r01", "r02", "r03", "r04", "r05", "page-faults"]), "short_steps", ranks=2
    )
    counters = described(archive)
    assert counters["rdead"]["status"] == "unavailable" and "never had a turn" in counters["rdead"]["reason"]
    assert "rdead" not in [member.name for member in archive.definitions.metric_members]
    assert counters["r01"]["status"] == counters["r05"]["status"] == "estimated"
    assert counters["r05"]["coverage"] == pytest.approx(1 / 3, abs=0.01)
    assert counters["r05"]["details"]["terms"][0]["attr"] == "type=4 config=0x5"
    assert counters["r05"]["details"]["read"] == "read()"
    for rank in range(2):
        last = archive.counter_totals(rank=rank)
        assert last["r05"] / last["r05: time enabled"] == pytest.approx(6, rel=0.01)
        history = [counter_values(metric)["r05"] for metric in archive.of("Metric", rank=rank)]
        assert history == sorted(history)


def test_more_events_than_one_metric_record_or_the_anchor_file_can_hold(job):
    events = [f"r{number:x}01" for number in range(1, 301)]
    archive = trace_on(job, SERVER, toml(events), "three_regions")
    assert list(described(archive)) == events
    last = archive.counter_totals(thread=0)
    assert all(last[event] > 0 for event in events)
    reported = job.report()["counters"]
    assert [(own["name"], own["status"]) for own in reported] == [(event, "estimated") for event in events]


@pytest.mark.parametrize("sockets", [1, 2])
def test_uncore_events_are_counted_once_per_host_and_recorded_at_their_scope(job, sockets):
    archive = trace_on(
        job, SERVER, toml(["power/energy-pkg/", "cycles"]), "short_steps", ranks=3, sockets=sockets
    )
    instances = [metric for metric in archive.definitions.metrics if kind(metric) == "MetricInstance"]
    assert [instance.scope.class_name for instance in instances] == {1: ["node"], 2: ["socket"] * 2}[sockets]
    (recorder,) = {instance.recorder._ref for instance in instances}
    last = archive.counter_totals(rank=recorder)
    # The simulated counts per nanosecond, on CPU 0 and on CPU 2.
    for suffix, rate in {1: {"": 3 + 9}, 2: {" (socket 0)": 3, " (socket 1)": 9}}[sockets].items():
        joules = last["power/energy-pkg/" + suffix]
        assert joules == pytest.approx(
            last["power/energy-pkg/: time enabled" + suffix] * rate / 2**32, rel=0.01
        )
        assert described(archive)["power/energy-pkg/" + suffix]["status"] == "counted" and joules > 0
    assert all("cycles" in archive.counter_totals(rank=rank) for rank in range(3))


def test_a_profile_has_the_counters_of_each_socket(job):
    trace_on(job, SERVER, 'mode = "profile"\n' + toml(["power/energy-pkg/"]), "short_steps")
    totals = {counter["name"]: counter["total"] for counter in job.report()["counters"]}
    assert totals["power/energy-pkg/ (socket 1)"] == pytest.approx(3 * totals["power/energy-pkg/ (socket 0)"], rel=0.05)


def test_the_minimum_interval_still_gives_whole_totals(job):
    archive = trace_on(job, SERVER, toml(["r01"], "min_interval_us = 1e9"), "short_steps")
    history = [counter_values(metric)["r01"] for metric in archive.of("Metric")]
    assert len(set(history)) <= 3 and history[-1] > 2 * 0.04e9  # read at the start, in MPI_Finalize and at exit
    assert "min_interval_us" in described(archive)["r01"]["details"]["caveats"][0]


def test_a_total_that_lacks_some_threads_is_marked(job):
    events = [f"r0{number}" for number in range(8)]
    archive = trace_on(job, SERVER, toml(events), "large_team", before=["prlimit", "--nofile=256"])
    assert sum("ulimit -n" in line for line in said(job.result)) == 1
    assert (
        described(archive)["r00"]["status"] == "estimated"
        and "too low" in described(archive)["r00"]["reason"]
    )


def test_a_misspelt_event_stops_the_job_at_its_start(job):
    job.configure(toml(["page-falts"]))
    result = job.run(mpirun(2, PLANTED, "short_steps"), status=None)
    assert result.returncode != 0 and not job.output.exists()
    assert (
        "rankscope.toml:2: event 'page-falts': no such event; did you mean 'page-faults'?" in said(result)[0]
    )


def test_the_tracer_finds_its_presets(job):
    archive = trace_on(job, SERVER, toml(["PAPI_TOT_INS"]), "short_steps")
    assert archive.counter_totals()["PAPI_TOT_INS"] > 2 * 0.04e9
