"""Samples on an event, with this machine's kernel."""
import pytest

from counter_support import need, probe, toml
from simulated_machines import SERVER, simulate
from support.job import line_of, mpirun, program

SOURCE = "tests/counters/planted.cpp"


@pytest.mark.parametrize("mode, user", [("trace", []), ("profile", ["ordinary"])])
def test_page_faults_are_found_at_their_lines_and_take_no_time(job, mode, user):
    need("page-faults", " ".join([*user, "plan"]))
    job.configure(f'mode = "{mode}"\n[counters]\nsample_on = "page-faults"\n')
    job.run(mpirun(1, program("planted"), "faults_in_two_lines", *user))
    report = job.report()
    counts = {line["line"]: line["count"] for line in report["event_lines"] if "planted.cpp" in (line["file"] or "")}
    assert counts[line_of(SOURCE, "(memory)[offset] = 1")] == pytest.approx(30000, rel=0.15)
    assert counts[line_of(SOURCE, "std::memset(")] == pytest.approx(10000, rel=0.3)
    assert report["event_lines"][0]["event"] == "page-faults" and report["event_lines"][0]["samples"] < 1000
    assert sum(function["time_s"] for function in report["functions"]) < 1.1 * report["run"]["wall_s"]
    table = job.tool("report", job.output).stdout.split("most page-faults")[1]
    assert f"planted.cpp:{line_of(SOURCE, 'std::memset(')} in " in table


@pytest.mark.parametrize("event, cause", [("power/energy-pkg/", "no thread"), ("task-clock", "sampled anyway"),
                                          ("power/energy-ram/", "no event")])
def test_an_event_that_cannot_be_sampled_gets_a_warning(event, cause, tmp_path):
    (warning,) = probe(toml([], f'sample_on = "{event}"'), "plan", simulate(tmp_path, SERVER)).warnings
    assert warning.startswith(f"cannot sample on {event}: ") and cause in warning


def test_a_real_pmu_that_cannot_interrupt_is_named():
    need("msr/tsc/")
    (warning,) = probe(toml([], 'sample_on = "msr/tsc/"'), "plan").warnings
    assert "can count it, but takes no samples" in warning
