"""Real programs with a planted problem, whose own clock readings give its true size."""

from collections import defaultdict

import pytest
from report_support import one

from support.job import NO_COUNTERS, line_of, mpirun, program, program_findings

SOURCE = "tests/report/planted_waits.c"


def between_ranks(moments):
    return sum(max(first for first, _ in moments) - first for first, _ in moments)


def between_threads(moments):
    return sum(abs(second - first) for first, second in moments)


def run(job, scenario, ranks, wait):
    job.configure(NO_COUNTERS)
    rounds = defaultdict(list)
    for line in job.run(mpirun(ranks, program("planted-waits"), scenario)).stdout.splitlines():
        rounds[line.split()[0]].append([float(word) for word in line.split()[2:]])
    result = job.report()
    result["findings"] = program_findings(result)
    return result, sum(map(wait, rounds.values()))


@pytest.mark.parametrize("scenario, ranks, wait, kind, where, culprit, cause", [
    ("late_sender", 2, between_ranks, "late_sender", "early recv", (1, 0), "late send"),
    ("late_receiver", 2, between_ranks, "late_receiver", "early send", (1, 0), "late recv"),
    ("imbalance", 4, between_ranks, "collective", "uneven allreduce", (2, 0), "after the uneven part"),
    ("uneven_threads", 1, between_threads, "omp_barrier", "uneven team", (0, 1), "uneven team"),
    ("contended_lock", 1, between_threads, "omp_lock", "/* contended lock", (0, 1), None),
])
def test_the_first_finding_is_the_planted_wait(job, scenario, ranks, wait, kind, where, culprit, cause):
    result, truth = run(job, scenario, ranks, wait)
    first = result["findings"][0]
    assert (first["kind"], first["line"]) == (kind, line_of(SOURCE, where))
    assert first["file"].endswith("planted_waits.c")
    assert (first["culprit"]["rank"], first["culprit"]["thread"]) == culprit
    assert one(result["wait_states"], kind=kind, line=first["line"])["time_s"] == pytest.approx(truth, rel=0.05)
    if cause:
        assert first["cause"]["to"]["line"] == line_of(SOURCE, cause)


def test_serial_code_between_teams_is_the_first_finding(job):
    result, truth = run(job, "serial_code", 1, between_threads)
    serial = [finding for finding in result["findings"] if finding["kind"] == "idle_threads"]
    assert result["findings"][0] == serial[0]
    assert serial[0]["cause"]["to"]["line"] == line_of(SOURCE, "team after serial code")
    assert sum(finding["cost_s"] for finding in serial) == pytest.approx(truth / 2, rel=0.05)
