"""A trace that lacks MPI or OpenMP says so, and gives no figure that needs it."""

import os
import shutil
import subprocess
import sys

import pytest
from support.job import BUILD, ROOT, SHIM, mpirun, program, said
from support.sanitizer import preload, skip_if_sanitized


def build(job, *options, compiler="gcc"):
    subprocess.run(["env", f"OMPI_CC={compiler}", "mpicc", "-g", "-fopenmp", ROOT / "tests/runtime/late_rank.c",
                    *options, "-o", "app"], cwd=job.directory, check=True)


def shim_without_back_ends(job):
    shutil.copytree(BUILD / "lib/rankscope", job.directory / "lib/rankscope", ignore=shutil.ignore_patterns("for-*"))
    return shutil.copy(SHIM, job.directory / "lib")


def partial_report(job, runtime, reason):
    assert not job.archive().complete
    found = job.report()
    assert not found["run"]["complete"] and not found["last_calls"]
    assert list(found["run"]["untraced"]) == [runtime] and reason in found["run"]["untraced"][runtime]
    assert found["efficiency"]["parallel"] is None and found["efficiency"]["openmp"] is None
    assert f"The trace is incomplete\n  {runtime} is not traced, because" in job.tool("report", job.output).stdout
    return found


def check_without_mpi(job, reason):
    found = partial_report(job, "MPI", reason)
    assert found["efficiency"]["mpi"] is None and not found["critical_path"]
    assert found["time"]["mpi_s"] is None and found["time"]["computation_s"] is None
    kinds = {finding["kind"] for finding in found["findings"]}
    assert "omp_barrier" in kinds and "idle_threads" not in kinds


def check_without_openmp(job, reason):
    found = partial_report(job, "OpenMP", reason)
    assert found["time"]["openmp_s"] is None and found["efficiency"]["mpi"]["load_balance"] < 0.85
    (wait,) = [finding for finding in found["findings"] if "imbalance before MPI_Barrier" in finding["title"]]
    assert wait["culprit"]["rank"] == 1


def test_mpi_without_a_back_end(job):
    build(job)
    result = job.run(mpirun(2, "./app"), env={"LD_PRELOAD": shim_without_back_ends(job)})
    assert len([line for line in said(result) if "MPI is not traced" in line]) == 1
    check_without_mpi(job, "no back end fits")
    assert sorted(os.listdir(job.directory)) == ["app", "lib", "trace"]


def test_mpi_linked_statically(job):
    (job.directory / "mpi.c").write_text("""
        int PMPI_Init(void) { return 0; }
        int MPI_Init(void) { return PMPI_Init(); }
        int MPI_Comm_rank(void) { return 0; }
        int MPI_Barrier(void) { return 0; }
        int MPI_Finalize(void) { return 0; }""")
    build(job, "mpi.c")
    job.run(["./app"])
    check_without_mpi(job, "linked into app statically")


@pytest.mark.parametrize("options, env, reason", [
    ([], {"OMP_TOOL": "disabled"}, "OMP_TOOL"),
    ([], {"OMP_TOOL_LIBRARIES": program("ompt-tool.so")}, "another was asked for"),
    ([ROOT / "tests/openmp/ompt_tool.c"], {}, "another was asked for"),
], ids=["disabled", "other tool", "tool in the program"])
def test_libomp_without_the_tracer_as_its_tool(job, options, env, reason):
    build(job, *options, compiler="clang")
    result = job.run(mpirun(2, "./app"), env=env)
    assert len([line for line in said(result) if "OpenMP is not traced" in line]) == 1
    check_without_openmp(job, reason)


def test_libgomp_linked_statically(job):
    build(job, subprocess.check_output(["gcc", "-print-file-name=libgomp.a"], text=True).strip())
    job.run(mpirun(2, "./app"))
    check_without_openmp(job, "linked into app statically")


@skip_if_sanitized("they refuse RTLD_DEEPBIND")
def test_a_library_that_is_opened_with_deep_binding(job):
    build(job, "-shared", "-fPIC")
    (job.directory / "host.c").write_text("""#include <dlfcn.h>
        int main(void) {
            #pragma omp parallel
            dlerror();
            return ((int (*)(int, char**))dlsym(dlopen("./app", RTLD_LAZY | RTLD_DEEPBIND), "main"))(0, 0);
        }""")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-fopenmp", "host.c", "-o", "host"], cwd=job.directory, check=True)
    job.run(mpirun(1, "./host"))
    found = job.report()
    assert found["run"]["untraced"] == {
        runtime: f"{runtime} is not traced, because ./app was opened with RTLD_DEEPBIND." for runtime in ("MPI", "OpenMP")}
    assert not found["run"]["complete"] and found["efficiency"]["parallel"] is None


def test_ranks_other_than_0_say_once_for_each_cause_why_they_are_untraced(job):
    command = [program("traffic"), 5, 0]
    (job.directory / "loop").symlink_to("loop")
    result = job.run([*mpirun(1, *command),
                      ":", "-n", 2, "env", "RANKSCOPE_OUTPUT=loop/trace", *command,
                      ":", "-n", 1, "env", f"LD_PRELOAD={preload(shim_without_back_ends(job))}", *command])
    assert len([line for line in said(result) if "symbolic links" in line and "untraced" in line]) == 1
    assert len([line for line in said(result) if "no back end fits" in line]) == 1
    assert job.report()["run"]["missing_ranks"] == [1, 2, 3]


BY_HANDLE = """
import ctypes
mpi = ctypes.CDLL("libmpi.so.40", ctypes.{mode})
world = ctypes.byref(ctypes.c_char.in_dll(mpi, "ompi_mpi_comm_world"))
assert mpi.MPI_Init(None, None) == 0
for _ in range(5):
    assert mpi.MPI_Barrier(world) == 0
assert not hasattr(mpi, "MPI_No_such_function")
assert mpi.MPI_Finalize() == 0
"""


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_mpi_that_is_called_through_its_own_handle_is_traced(job, mode):
    job.run(mpirun(2, sys.executable, "-c", BY_HANDLE.format(mode=mode)))
    found = job.report()
    assert found["run"]["complete"]
    assert {region["name"]: region["calls"] for region in found["regions"]} == {
        "MPI_Init": 2, "MPI_Barrier": 10, "MPI_Finalize": 2}


@skip_if_sanitized("their runtimes come first")
@pytest.mark.parametrize("order", ["{shim}:{other}", "{other}:{shim}"])
@pytest.mark.parametrize("handle", ["RTLD_NEXT", 'dlopen("libmpi.so.40", RTLD_LAZY)'], ids=["next", "handle"])
def test_another_tool_finds_the_next_function_by_dlsym(job, order, handle):
    (job.directory / "tool.c").write_text(f"""#include <dlfcn.h>
        #include <stdio.h>
        int MPI_Finalize(void) {{
            puts("once");
            return ((int (*)(void))dlsym({handle}, "MPI_Finalize"))();
        }}""")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "tool.c", "-o", "tool.so"], cwd=job.directory, check=True)
    archive = job.trace(mpirun(1, program("endings"), "normal"),
                        env={"LD_PRELOAD": order.format(shim=SHIM, other=job.directory / "tool.so")})
    assert job.result.stdout == "once\n" and archive.calls()["MPI_Finalize"] == 1
