"""What release 0.1 left opens whole. That release made both archives beside this file.

`dead-runs` has two runs of `endings` on two ranks. In `trace`, one rank has a part and the other a journal. In `profile`, both
have journals. `finished-runs` has a trace and a profile of `support/assorted.c`, each with its JSON report."""

import json
import tarfile
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx
from report.page_support import page_data, viewing

MODES = pytest.mark.parametrize("mode", ["trace", "profile"])


def unpack(job, runs, mode):
    with tarfile.open(Path(__file__).with_name(f"{runs}-of-0.1.tar.xz")) as archive:
        archive.extractall(job.directory)
    job.output = job.directory / mode


def finished_run(job, mode):
    """Returns the report that the release made of it."""
    unpack(job, "finished-runs", mode)
    return json.loads((job.directory / f"{mode}.json").read_text())


def keys_of(report):
    """Those of the report's objects, and of its lists' entries."""
    return {(name, key) for name, value in report.items() for entry in (value if isinstance(value, list) else [value])
            if isinstance(entry, dict) for key in entry}


@MODES
def test_a_dead_run_of_the_first_release_is_recovered(job, mode):
    unpack(job, "dead-runs", mode)
    assert "rank 0: in MPI_Recv" in job.tool("status", job.output).stdout
    report = job.report()
    assert (report["run"]["ranks"], report["run"]["missing_ranks"], report["run"]["complete"]) == (2, [], False)
    assert report["messages"]["count"] == 10 and sum(region["calls"] for region in report["regions"]) == 23


@MODES
def test_a_finished_run_of_the_first_release_has_the_figures_that_it_had(job, mode):
    then, now = finished_run(job, mode), job.report()
    assert then.keys() <= now.keys() and keys_of(then) <= keys_of(now)
    assert [now["run"][key] for key in ("ranks", "threads", "complete", "mode")] == [2, 4, True, mode]
    assert (now["messages"]["count"], now["messages"]["bytes"]) == (8, 1024)

    def column(report, table, key, label="name"):
        return {row[label]: row[key] for row in report[table]}

    assert column(now, "call_sites", "calls", "label") == column(then, "call_sites", "calls", "label")
    assert column(now, "regions", "time_s") == approx(column(then, "regions", "time_s"))
    assert column(now, "counters", "total") == column(then, "counters", "total")
    assert column(now, "functions", "samples")["compute"] == column(then, "functions", "samples")["compute"]
    assert now["samples"]["count"] == then["samples"]["count"]
    assert {kind: now["waits"][kind] for kind in then["waits"]} == approx(then["waits"])
    assert now["efficiency"]["parallel"] == approx(then["efficiency"]["parallel"])


@MODES
def test_a_kept_report_of_the_first_release_compares_as_equal_to_its_run(job, mode):
    finished_run(job, mode)
    comparison = json.loads(job.tool("compare", f"{mode}.json", mode, "--threshold", 0.001, "--format", "json").stdout)
    assert comparison["passed"] and comparison["speedup"] == approx(1)
    for key in ("computation_s", "load_balance", "messages", "counter page-faults"):
        assert comparison["a"][key] == approx(comparison["b"][key]) and comparison["a"][key] > 0


def test_a_trace_of_the_first_release_is_exported_and_shown(job):
    calls = {region["name"]: region["calls"] for region in finished_run(job, "trace")["regions"]}
    events = json.loads(job.tool("export", job.output).stdout)["traceEvents"]
    assert Counter(event["name"] for event in events if event["ph"] == "B") == calls
    page = page_data(job.tool("report", job.output, "--format", "html").stdout)
    with viewing(job) as viewer:
        assert viewer.data()["head"] == page["head"]
        whole = page["pictures"][0]
        rows = viewer.ask("statistics", {"from": whole["from"], "to": whole["to"], "first": 0, "end": 4})
    assert sum(row["waited"] for row in rows) > sum(row["time"] for row in rows) / 100
