import json
import sys

import otf2
import pytest
from phase_support import HERE, by_name, calls
from support.archive import attribute, call_path
from support.binaries import output_of
from support.job import BUILD, TOOL, Job, mpirun, program, program_findings, said


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("steps"))
    job.traced = job.trace(mpirun(2, program("phased"), "steps"))
    return job


def test_phases_are_regions_that_know_what_encloses_them(steps):
    solver = [enter for enter in steps.traced.of("Enter", rank=0) if enter.region.name == "solver"]
    assert len(solver) == 5 and solver[0].region.paradigm == otf2.Paradigm.USER
    assert [name for name, _, _ in call_path(solver[0])] == ["solver", "step"]


def test_each_phase_has_its_time_waiting_efficiency_and_functions(steps):
    report = steps.report()
    phases, regions = by_name(report["phases"]), by_name(report["regions"])
    step, solver, assembly = phases["step"], phases["solver"], phases["assembly"]
    assert calls(report) == {"start-up": 2, "step": 10, "solver": 10, "assembly": 10}
    assert (solver["within"], step["within"]) == ("step", None)
    for name, phase in phases.items():
        assert phase["time_s"] == pytest.approx(regions[name]["time_s"])
    assert solver["mpi_s"] + assembly["mpi_s"] == pytest.approx(regions["MPI_Sendrecv"]["time_s"])
    assert solver["waiting_s"] > 0.2 and step["waiting_s"] == pytest.approx(solver["waiting_s"] + assembly["waiting_s"])
    assert solver["efficiency"]["load_balance"] < min(0.7, assembly["efficiency"]["load_balance"])
    if report["samples"]["count"]:
        assert (solver["functions"][0]["name"], assembly["functions"][0]["name"]) == ("iterate", "assemble")
        assert step["counters"]["task-clock"] >= solver["counters"]["task-clock"] > 0.35e9
    assert "solver" in steps.tool("report", steps.output).stdout.partition("Phases")[2]


def test_a_finding_says_in_which_phase_it_lies(steps):
    first = program_findings(steps.report())[0]
    assert (first["phase"], first["culprit"]["rank"]) == ("solver", 1) and "'solver'" in first["text"]


def test_the_whole_report_is_cut_to_one_phase(steps):
    whole, cut = steps.report(), steps.report("--phase", "solver")
    solver = by_name(whole["phases"])["solver"]
    assert cut["run"]["phase"] == "solver"
    assert {region["name"]: region["calls"] for region in cut["regions"]} == {"solver": 10, "MPI_Sendrecv": 10}
    assert (cut["messages"]["count"], cut["messages"]["bytes"]) == (10, 640)
    assert cut["time"]["mpi_s"] == pytest.approx(solver["mpi_s"])
    assert sum(state["time_s"] for state in cut["wait_states"]) == pytest.approx(solver["waiting_s"])
    for factor, value in solver["efficiency"].items():
        assert cut["efficiency"][factor] == pytest.approx(value)
    assert sum(row["time_s"] for row in cut["critical_path"]) == pytest.approx(solver["max_s"], rel=0.25)
    assert "assemble" not in {function["name"] for function in cut["functions"]}
    assert set(calls(steps.report("--phase", "step"))) == {"step", "solver", "assembly"}


def test_the_cut_is_the_same_under_mpirun(steps):
    shared = steps.run(mpirun(2, TOOL, "report", steps.output, "--phase", "assembly", "--format", "json"), preload=False)
    assert json.loads(shared.stdout)["waits"] == pytest.approx(steps.report("--phase", "assembly")["waits"])


def test_a_wrong_name_is_an_error_that_gives_the_right_one(steps):
    assert "did you mean 'solver'" in steps.tool("report", steps.output, "--phase", "sovler", status=1).stderr
    assert "'assembly'" in steps.tool("report", steps.output, "--phase", "input", status=1).stderr


def test_a_profile_has_phases_too_and_compare_matches_them_by_name(steps, job):
    job.configure('mode = "profile"')
    job.run(mpirun(2, program("phased"), "steps"))
    report, cut = job.report(), job.report("--phase", "solver")
    solver = by_name(report["phases"])["solver"]
    assert calls(report) == calls(steps.report()) and solver["within"] == "step"
    assert solver["mpi_s"] > 0.2 and solver["waiting_s"] is None and solver["efficiency"]["load_balance"] < 0.7
    assert {region["name"]: region["calls"] for region in cut["regions"]} == {"solver": 10, "MPI_Sendrecv": 10}
    assert cut["time"]["mpi_s"] == pytest.approx(solver["mpi_s"])
    compared = by_name(json.loads(job.tool("compare", steps.output, job.output, "--format", "json").stdout)["phases"])
    assert (compared["solver"]["a_s"], compared["solver"]["b_s"]) == pytest.approx(
        (by_name(steps.report()["phases"])["solver"]["mean_s"], solver["mean_s"]))


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_workers_are_in_their_masters_phase(job, mode):
    job.configure(f'mode = "{mode}"')
    archive = job.trace(mpirun(1, program("phased"), "teams"))
    phases = by_name(job.report()["phases"])
    assert phases["each thread"]["calls"] == 4 and phases["uneven"]["threads"] == 1
    assert phases["uneven"]["computation_s"] > 0.22 and phases["even"]["computation_s"] > 0.04
    assert phases["uneven"]["efficiency"]["load_balance"] < 0.7
    cut = job.report("--phase", "uneven")
    assert calls(cut) == {"uneven": 1, "each thread": 2} and cut["threads"][1]["computation_s"] > 0.2
    if mode == "trace":
        named = [attribute(enter, "Phase") for enter in archive.of("Enter", thread=1)]
        assert [context.region.name for context in named if context] == ["even", "uneven"]


def test_a_pause_within_a_phase_is_not_computation(job):
    job.trace(mpirun(2, program("phased"), "paused"))
    quiet = by_name(job.report()["phases"])["quiet"]
    assert quiet["tracer_s"] > 0.1 > quiet["computation_s"] and quiet["efficiency"]["parallel"] is None


def test_a_killed_run_names_its_last_call_and_not_its_phase(job):
    job.run(mpirun(1, program("phased"), "killed"), status=None)
    job.wait_until_dead()
    assert "after MPI_Barrier" in job.tool("status", job.output, status=None).stdout
    report = job.report()
    assert [call["name"] for call in report["last_calls"]] == ["MPI_Barrier"] and calls(report)["inner"] == 1


def test_callers_as_regions_nest_with_phases(job):
    job.configure("callers_as_regions = true")
    entered = [enter.region.name for enter in job.trace(mpirun(1, program("phased"), "odd_names")).of("Enter")]
    assert entered[entered.index("Größe"):][:2] == ["Größe", "main"]


def test_pcontrol_names_phases_only_if_asked(job):
    job.trace(mpirun(1, program("phased"), "pcontrol"))
    assert set(calls(job.report())) == {"start-up"}
    job.configure("[phases]\npcontrol = true")
    job.run(mpirun(1, program("phased"), "pcontrol"), env={"RANKSCOPE_OUTPUT": "asked"})
    barriers = {name: by_name(job.report("--phase", name, path="asked")["regions"])["MPI_Barrier"]["calls"]
                for name in ("outer", "inner")}
    assert barriers == {"outer": 1, "inner": 2}


def build(job, language):
    """A program without MPI, and without any library of ours, that runs "solver" three times."""
    include = BUILD / "include"
    if language == "python":
        source = "import rankscope\n@rankscope.phase('solver')\ndef f(): pass\nf(); f()\nwith rankscope.phase('solver'): pass"
        (job.directory / "script.py").write_text(source)
        return ["env", f"PYTHONPATH={BUILD}/share/rankscope/python", sys.executable, "-B", "script.py"]
    if language == "fortran":
        output_of("gfortran", "-std=f2008", "-Wall", "-Werror", include / "rankscope.f90", HERE / "phased.f90", cwd=job.directory)
    else:
        once = 'rankscope_begin("solver"); rankscope_end();' if language == "c" else '{ rankscope_scope scope("solver"); }'
        options = ["gcc", "-std=c89", "-fno-pie", "-no-pie"] if language == "c" else ["g++"]
        output_of(*options, "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{include}", "-x", language, "-",
                  input=f"#include <rankscope.h>\nint main(void) {{ {3 * once} return 0; }}", cwd=job.directory)
    return [job.directory / "a.out"]


def test_overlapping_phases_of_python_keep_their_ends(job):
    command = build(job, "python")
    (job.directory / "script.py").write_text("""if True:
        import rankscope
        def task(name):
            with rankscope.phase(name): yield
        first, second = task("first"), task("second")
        next(first), next(second), next(first, None)
        with rankscope.phase("later"): pass
        next(second, None)""")
    job.trace(command)
    report = job.report()
    assert calls(report) == {"first": 1, "second": 1, "later": 1} and by_name(report["phases"])["later"]["within"] == "second"


@pytest.mark.parametrize("language", ["c", "c++", "fortran", "python"])
def test_the_interface_needs_no_linking_and_does_nothing_without_the_preload(job, language):
    command = build(job, language)
    assert not said(job.run(command, preload=False)) and not job.output.exists()
    assert job.trace(command).calls()["solver"] == 3
