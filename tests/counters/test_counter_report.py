"""What the report makes of counters and formulas. PMUs are simulated."""
import re

import pytest

from counter_support import toml
from simulated_machines import SERVER, trace_on


def reports(job):
    return job.report(), " ".join(job.tool("report", job.output, "--all").stdout.split())


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def test_formulas_have_values_for_the_run_and_for_each_place(job):
    formulas = {
        "ipc": "'instructions:u' / cycles",
        "mix": "-(R03 - 1.5e0*cycles)^2 / cycles^2",
        "none": "cycles / 'task-clock:u'",
    }
    config = toml(
        ["cycles"], "[counters.derived]", *(f'{name} = "{text}"' for name, text in formulas.items())
    )
    trace_on(job, SERVER, config, "short_steps", ranks=2)
    document, text = reports(job)
    derived = by_name(document["derived"])
    assert (derived["ipc"]["total"], derived["ipc"]["status"]) == (2, "counted")
    assert derived["mix"]["in_computation"] == pytest.approx(-((4 - 1.5) ** 2))
    assert (derived["none"]["total"], derived["none"]["reason"]) == (None, "task-clock:u is unavailable")
    assert by_name(document["regions"])["MPI_Barrier"]["derived"]["ipc"] == 2
    assert document["computation"][0]["derived"]["ipc"] == document["ranks"][1]["derived"]["ipc"] == 2
    assert "2 2 ipc = 'instructions:u' / cycles" in text and "where most time goes" in text


def test_definitions_and_coverage_are_printed_and_the_times_are_not(job):
    events = ["cycles", "r01:u", "r02", "r03", "r04"]
    trace_on(job, SERVER, toml(events, "derived.x = 'r04 / r03'"), "short_steps")
    document, text = reports(job)
    assert [counter["name"] for counter in document["counters"]] == events and "time enabled" not in text
    counter = by_name(document["counters"])["r01:u"]
    assert counter["status"] == document["derived"][0]["status"] == "estimated"
    assert counter["coverage"] == pytest.approx(0.5, abs=0.01) and counter["details"]["levels"] == "user"
    assert "cycles = cpu/event=0x3c/ [cpu: type=0 config=0x0]" in text
    assert "[cpu: type=4 config=0x1 exclude_kernel exclude_hv]; levels: user; read by read()" in text
    assert re.search(r"estimated: it was on the PMU for (49\.9|50\.0)% of the time", text)


def test_an_event_whose_first_turn_comes_late_loses_no_count(job):
    trace_on(job, SERVER, toml(["r1a7e", "r00"]), "three_regions")
    worker = reports(job)[0]["threads"][1]["counters"]
    assert worker["r1a7e"] / worker["r00"] == pytest.approx(15, rel=0.05)


def test_a_formula_adds_up_sockets_and_has_no_value_for_a_thread(job):
    trace_on(
        job, SERVER, toml(["cycles"], "derived.joules = \"'power/energy-pkg/'\""), "short_steps", ranks=2
    )
    document, text = reports(job)
    sockets = [counter["total"] for counter in document["counters"] if counter["scope"] == "socket"]
    assert (
        len(sockets) == 2
        and document["derived"][0]["total"] == pytest.approx(sum(sockets))
        and min(sockets) > 0
    )
    assert {thread["derived"]["joules"] for thread in document["threads"]} == {None}
    assert "the whole socket" in text
