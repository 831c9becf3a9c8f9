"""That findings name the code that is to blame, and no other."""

import pytest
from pytest import approx
from report_support import one, scripted

from support.job import NO_COUNTERS, mpirun, program, program_findings


@pytest.mark.parametrize("mode", ["trace", "profile"])
@pytest.mark.parametrize("scenario, blamed", [
    ("different_calls", ["surplus"]),
    ("different_order", ["surplus"]),
    ("one_sleeps", ["one_sleeps"]),
])
def test_only_a_function_that_explains_the_wait_is_named(job, scenario, blamed, mode):
    job.configure(f'mode = "{mode}"\nsamples_per_second = 500\n{NO_COUNTERS}')
    job.run(mpirun(2, program("suspects"), scenario))
    report = job.report()
    if report["samples"]["count"] == 0:
        pytest.skip("needs perf_event_paranoid of 2 or less")
    first = next(finding for finding in program_findings(report) if finding["culprit"])
    assert first["culprit"]["rank"] == 0
    assert [function["function"] for function in first["functions"]] == blamed
    for function in first["functions"]:
        assert 0.08 < function["time_s"] <= min(0.45 if scenario == "one_sleeps" else 0.25, 2 * first["cost_s"] + 1e-6)


def test_the_same_work_between_different_calls_is_no_cause(job):
    with scripted(job.output, 2, end=12) as script:
        late, early = script.ranks
        late.call("MPI_Irecv", 9, 9, line=10)
        early.call("MPI_Isend", 9, 9, line=20)
        late.collective("Barrier", 11, 11, line=30)
        early.collective("Barrier", 9, 11, line=30)
    (cause,) = [cause for cause in one(job.report()["wait_states"], line=30)["causes"] if cause["time_s"] > 0.01]
    assert (cause["from"]["line"], cause["to"]["line"], cause["time_s"]) == (10, 30, approx(2, abs=0.01))
