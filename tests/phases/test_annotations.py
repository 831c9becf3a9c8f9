"""Annotations that programs already have, with the real Kokkos and the real NVTX."""

from pathlib import Path

import pytest
from phase_support import HERE, assert_times_match_timers, by_name, calls, nvtx_prefix
from support.binaries import output_of
from support.job import mpirun, program

OTHER_TOOL = program("libother_phase_tool.so")
KERNELS = {"step": 3, "fill": 3, "norm": 3, "prefix": 3}


@pytest.fixture(scope="module")
def kokkos(tmp_path_factory):
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("needs libtrilinos-kokkos-dev")
    path = tmp_path_factory.mktemp("kokkos") / "kokkos"
    output_of("g++", "-I/usr/include/trilinos", HERE / "kokkos.cpp", "-ltrilinos_kokkoscore", "-o", path)
    return path


@pytest.fixture(scope="module")
def nvtx(tmp_path_factory):
    (include,) = nvtx_prefix().glob("targets/*/include")
    path = tmp_path_factory.mktemp("nvtx") / "nvtx"
    output_of("g++", f"-I{include}", HERE / "nvtx.cpp", "-o", path)
    return path


def test_kokkos_needs_no_setting(job, kokkos):
    job.trace([kokkos])
    report = job.report()
    assert calls(report).items() >= KERNELS.items() and by_name(report["phases"])["fill"]["within"] == "step"
    assert_times_match_timers(report, job.result.stdout)


@pytest.mark.parametrize("by_option", [False, True])
def test_the_users_kokkos_tool_keeps_working(job, kokkos, by_option):
    # Debian's Kokkos is older than KOKKOS_TOOLS_LIBS.
    job.trace([kokkos, *[f"--kokkos-tools-library={OTHER_TOOL}"] * by_option],
              env={"KOKKOS_PROFILE_LIBRARY": None if by_option else OTHER_TOOL})
    told = [line for line in job.result.stdout.splitlines() if line.startswith("tool:")]
    assert told.count("tool: push step") == 3 and told.count("tool: end 77") >= 3 and told[-1] == "tool: finalize"
    assert calls(job.report()).items() >= KERNELS.items()


def test_a_newer_kokkos_gets_only_the_variable_that_it_does_not_warn_of(job):
    """Simulates the questions of Kokkos 3.7 and later."""
    source = """#include <stdio.h>
                #include <stdlib.h>
                int main(void) { printf("%s %s", getenv("KOKKOS_PROFILE_LIBRARY"), getenv("KOKKOS_TOOLS_LIBS")); }"""
    output_of("gcc", "-x", "c", "-", input=source, cwd=job.directory)
    old, new = job.run(["./a.out"]).stdout.split()
    assert old == "(null)" and new.endswith("librankscope.so")
    assert job.run(["./a.out"], env={"KOKKOS_PROFILE_LIBRARY": "mine"}).stdout == "mine (null)"
    assert job.run(["./a.out"], env={"KOKKOS_TOOLS_LIBS": "mine"}).stdout == "(null) mine"
    assert job.run(["./a.out"], env={"RANKSCOPE_SET": "phases.kokkos = false"}).stdout == "(null) (null)"
    assert "KOKKOS_" not in job.run(["env"]).stdout


@pytest.mark.parametrize("tool", [None, OTHER_TOOL])
def test_nvtx_in_c_and_cxx(job, nvtx, tool):
    job.trace([nvtx], env={"NVTX_INJECTION64_PATH": tool})
    report, output = job.report(), job.result.stdout
    repeated = ["pushed", "Größe€", "started", "scoped", "registered", "other domain"]
    assert calls(report) == {"all": 1, **dict.fromkeys(repeated, 3)}
    assert_times_match_timers(report, output)
    assert ("depth 5" in output, "tool: register registered" in output, output.count("tool: push pushed")) == (
        (True, True, 3) if tool else (False, False, 0))


def test_nvtx_in_python(job):
    source = """if True:
        import nvtx
        with nvtx.annotate("outer", domain="mine"):
            nvtx.annotate()(abs)(1)
            nvtx.end_range(nvtx.start_range("started"))"""
    (job.directory / "script.py").write_text(source)
    job.trace([nvtx_prefix() / "bin/python", "script.py"])
    assert calls(job.report()) == {"outer": 1, "abs": 1, "started": 1}


def test_roctx_can_be_left_out(job):
    job.configure("[phases]\nroctx = false")
    job.trace(mpirun(1, program("phased"), "overlapping"))
    assert set(calls(job.report())) == {"start-up", "own", "left open", "a"}
