"""Runs under Debian's Python, and under each python-3.* in RANKSCOPE_PYTHONS, which ./setup.sh pythons fills."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support.archive import call_path
from support.binaries import loaded_with, output_of
from support.job import MPICH, ROOT, line_of, mpirun, program, program_findings, said

HERE = Path(__file__).parent
INSTALLED = Path(os.environ.get("RANKSCOPE_PYTHONS", "/nonexistent"))
PYTHONS = {"debian": Path(sys.executable), **{prefix.name: prefix / "bin/python" for prefix in INSTALLED.glob("python-3.*")}}


@pytest.fixture(params=sorted(PYTHONS))
def python(request):
    return PYTHONS[request.param]


def trace_mpi4py(job, python, ranks, script):
    if subprocess.run([python, "-c", "import mpi4py, numpy"], capture_output=True).returncode != 0:
        pytest.skip("needs mpi4py and numpy for this Python")
    launcher = ["mpirun"] if python == PYTHONS["debian"] else [python.with_name("mpirun")]
    return job.trace([*launcher, "-n", ranks, python, HERE / script], env={**MPICH, "OPENBLAS_NUM_THREADS": 1})


def mpi_library():
    return loaded_with(program("mixed"), r"libmpi\.so")


def config_variable(python, expression):
    return output_of(python, "-c", f"from sysconfig import *; print({expression})").strip()


def test_the_layout_is_that_of_the_headers(python, tmp_path):
    include = Path(config_variable(python, "get_path('include')"))
    if not (include / "Python.h").exists():
        pytest.skip("needs Python's headers")
    output_of("gcc", f"-I{include}", HERE / "layout.c", "-o", tmp_path / "layout")
    assert output_of(tmp_path / "layout") in (ROOT / "config/python/layouts.cpp").read_text()


def test_a_slow_loop_is_found_by_its_line(job, python):
    trace_mpi4py(job, python, 2, "slow_loop.py")
    report = job.report()

    def line(text):
        return line_of(HERE / "slow_loop.py", text)

    sites = [site for site in report["call_sites"] if site["name"].startswith("MPI_Allreduce")]
    assert sorted((site["file"], site["line"], site["function"].split(".")[-1], site["calls"]) for site in sites) == [
        (str(HERE / "slow_loop.py"), line(text), "step", 12) for text in ("before the loop", "after the loop")]
    (start,) = [site for site in report["call_sites"] if site["name"].startswith("MPI_Init")]
    assert start["line"] == line("from mpi4py import MPI")
    (end,) = [site for site in report["call_sites"] if site["name"] == "MPI_Finalize"]
    assert end["function"] == "(Python outside the script)"
    first = program_findings(report)[0]
    assert (first["line"], first["culprit"]["rank"]) == (line("after the loop"), 1)
    if not report["samples"]["count"]:
        pytest.skip("needs samples")
    assert first["functions"][0]["function"] == "smooth"
    assert f"slow_loop.py:{line('the slow line')}" in first["title"] + first["text"]


@pytest.mark.parametrize("is_shared", [False, True])
def test_call_paths_are_those_that_python_gives(job, python, is_shared):
    environment = {"PYTHONHOME": config_variable(python, "get_config_var('base')")}
    if is_shared:
        directory, version = (config_variable(python, f"get_config_var('{name}')") for name in ("LIBDIR", "LDVERSION"))
        library = Path(directory) / f"libpython{version}.so.1.0"
        if not library.exists():
            pytest.skip("needs this Python as a shared library")
        python = job.directory / "python"
        output_of("gcc", "-x", "c", "-", "-x", "none", library, f"-Wl,-rpath,{directory}", "-o", python,
                  input="int Py_BytesMain(int, char**); int main(int n, char** words) { return Py_BytesMain(n, words); }")
    archive = job.trace(mpirun(1, "env", *(f"{name}={value}" for name, value in environment.items()),
                               python, HERE / "callers.py", mpi_library()))
    found = Counter(tuple(frame for frame in call_path(enter) if frame != ("main", None, None))
                    for enter in archive.of("Enter") if enter.region.name == "MPI_Barrier")
    assert found == Counter(tuple((function, os.path.basename(file), line) for function, file, line in path[:32])
                            for path in json.loads(job.result.stdout))


def test_samples_mix_python_and_native_frames(job, python):
    trace_mpi4py(job, python, 1, "sampled.py")
    report = job.report()
    if not report["samples"]["count"]:
        pytest.skip("needs samples")
    functions = {function["name"]: function for function in report["functions"]}
    pickling = functions["pickling in mpi4py"]
    assert pickling["time_s"] > 0.1 and pickling["line"] == line_of(HERE / "sampled.py", "# pickles")
    assert functions["in_thread"]["time_s"] > 0.15 and functions["callback"]["time_s"] > 0.15
    assert functions["sort_numbers"]["inclusive_s"] > 0.15 > functions["sort_numbers"]["time_s"]
    assert sum(function["time_s"] for name, function in functions.items() if name.startswith(("Py", "_Py", "python"))) < 0.05

    nodes = report["top_down"]
    node = max((node for node in nodes if node["name"] == "callback"), key=lambda node: node["time_s"])
    path = []
    while node["parent"] is not None:
        node = nodes[node["parent"]]
        path.insert(0, node["name"])
    assert path[:3] == ["<module>", "repeat", "call_back"] and len(path) > 3  # numpy's are in between


def test_functions_of_one_name_stay_apart(job, python):
    run = "def run(mpi):\n    for _ in range(3000000): pass\n    mpi.COMM_WORLD.Barrier()\n"
    scripts = {"fluid/model.py": run, "solid/model.py": run, "heat.py": run, "main.py": """if True:
        from mpi4py import MPI
        import fluid.model, solid.model, heat
        def couple():
            for module in fluid.model, solid.model, heat: module.run(MPI)
            MPI.COMM_WORLD.Barrier()
        couple()"""}
    for name, source in scripts.items():
        (job.directory / name).parent.mkdir(exist_ok=True)
        (job.directory / name).write_text(source)
    trace_mpi4py(job, python, 1, job.directory / "main.py")
    report = job.report()
    names = {"run [fluid/model.py]", "run [solid/model.py]", "run [heat.py]", "couple"}
    assert {site["function"] for site in report["call_sites"] if site["name"].startswith("MPI_Barrier")} == names
    assert names <= {node["name"] for node in report["top_down"]}
    if report["samples"]["count"]:
        assert names - {"couple"} <= {function["name"] for function in report["functions"]}


def assert_native_frames_only(job, command, remark):
    archive = job.trace(mpirun(2, *command, HERE / "callers.py", mpi_library()))
    assert len([line for line in said(job.result) if "cannot read the frames" in line and remark in line]) == 1
    paths = [call_path(enter) for enter in archive.of("Enter") if enter.region.name == "MPI_Barrier"]
    assert paths and all(path and "callers.py" not in str(path) for path in paths)


def test_an_unknown_version_gets_native_frames(job):
    """Simulated, by an interpreter that gives a version of the future."""
    (library,) = Path("/usr/lib").glob(f"*/libpython3.{sys.version_info.minor}.so.1.0")
    source = """int Py_BytesMain(int, char**);
                const char* Py_GetVersion(void) { return "3.99.0 (main, Jan 1 2099, 00:00:00) [GCC]"; }
                int main(int n, char** words) { return Py_BytesMain(n, words); }"""
    output_of("gcc", "-rdynamic", "-x", "c", "-", "-x", "none", library, "-o", job.directory / "python", input=source)
    assert_native_frames_only(job, ["env", "PYTHONHOME=/usr", job.directory / "python"], "Python 3.99.0")


def test_a_build_without_the_gil_gets_native_frames(job):
    python = INSTALLED / "free-threading/bin/python"
    if not python.exists():
        pytest.skip("needs a Python without the GIL, which ./setup.sh pythons installs")
    assert_native_frames_only(job, [python], "without the GIL")
