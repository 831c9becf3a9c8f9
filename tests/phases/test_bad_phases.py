import csv
import io

import pytest
from phase_support import by_name, calls, has_note
from support.job import NO_COUNTERS, mpirun, program


def report_of(job, scenario):
    assert job.trace(mpirun(1, program("phased"), scenario)).complete
    return job.report()


def test_unbalanced_phases(job):
    report = report_of(job, "unbalanced")
    assert calls(report) == {"start-up": 1, "whole": 2, "ping": 32, "pong": 32, "forgotten": 1}
    for text in ("has not begun", "over 64 phases open", "'forgotten' was never ended"):
        assert has_note(report, text)
    # Time counts once, however often a phase lies within itself.
    assert by_name(report["regions"])["ping"]["time_s"] == pytest.approx(by_name(report["phases"])["ping"]["time_s"])
    assert by_name(report["phases"])["ping"]["time_s"] < report["run"]["wall_s"]


def test_overlapping_ranges_keep_their_lengths_and_counts(job):
    report = report_of(job, "overlapping")
    assert set(calls(report).values()) == {1}
    first, pushed, own, handed_over = (by_name(report["regions"])[name]["time_s"]
                                       for name in ("first", "pushed", "own", "handed over"))
    assert first > 0.019 and pushed > 0.039 and own > pushed + 0.01
    assert handed_over < report["efficiency"]["recorded_s"] - own - 0.19
    assert has_note(report, "ended by another thread") and has_note(report, "A thread ended within a phase")


def test_phases_that_cross_openmp_constructs(job):
    report = report_of(job, "across_constructs")
    assert calls(report) == {"start-up": 1, "ends inside": 1, "over a barrier": 2, "begins inside": 1}
    assert by_name(report["phases"])["over a barrier"]["time_s"] > 0.039
    assert has_note(report, "'begins inside' outlasted the parallel region")
    assert "MPI_Barrier" not in by_name(job.report("--phase", "ends inside")["regions"])


def test_a_million_names_are_capped(job):
    job.configure(NO_COUNTERS)
    assert "more than 5000 phases" in job.run(mpirun(1, program("phased"), "many_names")).stderr
    report = job.report()
    assert len(calls(report)) == 5001 and sum(calls(report).values()) == 1_000_002
    assert calls(report)["(other phases)"] == 1_000_002 - 5000 and has_note(report, "more than 5000 phases")


def test_any_name_stays_text(job):
    report = report_of(job, "odd_names")
    assert calls(report) == {
        "start-up": 1, 'say "a\\b"': 1, "</script><b>&": 1, r"bad \xff\xc3": 1, r"two\nlines\x1b[0m": 1, "Größe": 1,
        "=1+1": 1, "phase MPI_Barrier": 1, "(unnamed)": 2, 1000 * "x": 1}
    assert by_name(report["regions"])["MPI_Barrier"]["calls"] == 10
    assert calls(job.report("--phase", 'say "a\\b"')) == {'say "a\\b"': 1}
    text = job.tool("report", job.output, "--top", "99").stdout
    assert "\033" not in text and r'say "a\\b"' in text
    assert "</script><b>" not in job.tool("report", job.output, "--format", "html").stdout
    table = csv.DictReader(io.StringIO(job.tool("report", job.output, "--format", "csv", "--table", "phases").stdout))
    assert "'=1+1" in [row["name"] for row in table]
