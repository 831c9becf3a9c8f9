import os
import sys

import pytest
from support.binaries import exports, loaded_with, needed
from support.job import BUILD, PRELOAD, SHIM, TOOL, mpirun, program, said
from support.sanitizer import skip_if_sanitized


def test_the_shim_needs_libc_only():
    assert {name for name in needed(SHIM) if not name.startswith("ld")} == {"libc.so.6"}


def test_the_shim_exports_nothing_else():
    names = exports(SHIM)
    assert {name for name in names if not name.startswith(("MPI_", "PMPI_", "GOMP_", "omp_", "ompt_", "roctxRange"))} == {
        "__gmon_start__", "dl_iterate_phdr", "dlclose", "dlsym", "getenv", "rankscope_phase_begin", "rankscope_phase_end",
        "rankscope_range_begin", "rankscope_range_end", "rankscope_shim", "rankscope_thread", "rankscope_openmp_copy"}
    assert "MPI_Send" in names and not names & {"MPI_Initialized", "MPI_Finalized"}


@skip_if_sanitized("their runtimes need libraries of their own")
def test_no_library_in_the_application_needs_a_cxx_runtime_or_otf2():
    libraries = [BUILD / "lib/rankscope/librankscope-runtime.so", *BUILD.glob("lib/rankscope/for-*")]
    assert len(libraries) >= 2
    for library in libraries:
        assert not [name for name in needed(library) if "stdc++" in name or "trace-format" in name]


def test_the_program_loads_no_openmp_runtime_that_could_bind_the_job():
    assert loaded_with(TOOL, r"libc\.so") and not loaded_with(TOOL, "lib[gi]?omp")


@pytest.mark.parametrize("bind_now", [None, "1"])
@pytest.mark.parametrize("command", [
    ["ls", "/", "/no-such-file"],
    ["bash", "-c", "cd /proc/$$; set -- task/* fd/*; echo $#; exit 3"],
    [sys.executable, "-c", "print(6 * 7)"],
    mpirun(2, "echo", "hello"),
    [program("probes")],
], ids=["ls", "bash", "python", "mpirun", "probes"])
def test_other_programs_behave_as_usual_and_create_nothing(job, command, bind_now):
    plain, preloaded = (job.run(command, status=None, preload=preload, env={"LD_BIND_NOW": bind_now})
                        for preload in (False, True))
    assert plain.stdout
    assert (preloaded.returncode, preloaded.stdout, preloaded.stderr) == (plain.returncode, plain.stdout, plain.stderr)
    assert not os.listdir(job.directory)


@pytest.mark.parametrize("command", [
    [program("newer_functions"), "before_any_call"],
    [program("opens_plugin"), program("libnewer_functions_plugin.so")],
], ids=["linked", "opened"])
def test_a_program_that_probes_for_newer_functions_finds_only_what_its_mpi_has(job, command):
    plain = job.run(mpirun(1, *command), preload=False).stdout
    if "MPI_Send_c: 0 0 0" not in plain:
        pytest.skip("needs an MPI without MPI_Send_c, such as Open MPI 4")
    archive = job.trace(mpirun(1, *command))
    assert job.result.stdout == plain and "MPI_Ssend: 1 1 1" in plain
    assert archive.calls()["MPI_Send"] == len(archive.receives()) == 2


def test_a_program_started_without_mpirun_is_one_rank(job):
    archive = job.trace([program("endings"), "normal"])
    assert archive.complete and archive.calls()["MPI_Finalize"] == 1
    assert os.listdir(job.directory) == ["trace"]


def test_children_leave_their_parents_journal_alone(job):
    archive = job.trace(mpirun(2, program("endings"), "children"),
                        env={"HELPER": f"{program('teams-gcc')} changing_size"})
    assert archive.complete and len(archive.receives()) == 11 and not archive.of("ThreadFork")
    assert os.listdir(job.directory) == ["trace"]


def test_runtimes_that_were_opened_locally_are_traced(job):
    archive = job.trace(mpirun(2, program("opens_plugin"), program("libtraffic_plugin.so"), 10, 0))
    assert len(archive.receives()) == 20 and len(archive.of("ThreadFork")) == 2


def test_an_mpi_without_a_back_end_runs_untraced(job):
    result = job.run([program("opens_plugin"), program("libother_mpi.so")])
    assert result.stdout == "the other MPI\n"
    (message,) = said(result)
    assert "no back end fits this MPI (libother_mpi.so)" in message and not job.output.exists()


@pytest.mark.parametrize("order", ["{shim}:{other}", "{other}:{shim}"])
def test_another_tool_with_its_own_libraries_works_too(job, order):
    archive = job.trace(mpirun(2, program("endings"), "normal"),
                        env={"LD_PRELOAD": order.format(shim=SHIM, other=program("libother_tool.so"))})
    assert job.result.stdout == "the other tool saw 10 sends\n"
    assert archive.calls()["MPI_Send"] == len(archive.receives()) == 10


def test_a_program_with_its_own_libpfm4_works_too(job):
    job.configure('[counters]\nevents = ["PERF_COUNT_SW_PAGE_FAULTS_MIN"]\n')
    archive = job.trace(mpirun(1, program("own_libpfm")))
    assert archive.counter_totals()["PERF_COUNT_SW_PAGE_FAULTS_MIN"] > 0


def test_ranks_without_the_preload_are_named_as_missing(job):
    command = [program("endings"), "normal"]
    archive = job.trace([*mpirun(1, *command), ":", "-n", 1, "env", f"LD_PRELOAD={PRELOAD}", *command,
                         ":", "-n", 2, *command], preload=False)
    assert archive.properties["RANKSCOPE::MISSING_RANKS"] == "0,2-3"
    assert not archive.complete and not archive.messages_complete and len(archive.receives()) == 10


def test_two_programs_in_one_job_share_a_fresh_directory(job):
    job.run([*mpirun(1, program("traffic"), 5, 0), ":", "-n", 1, program("opens_plugin"),
             program("libtraffic_plugin.so"), 5, 0], env={"RANKSCOPE_OUTPUT": None})
    (job.output,) = job.directory.iterdir()
    assert job.output.name.startswith(("rankscope-traffic-", "rankscope-opens_plugin-"))
    assert job.archive().complete


def test_ranks_that_use_only_openmp_share_an_archive(job):
    archive = job.trace(mpirun(3, program("teams-gcc"), "changing_size"))
    assert archive.complete and [len(archive.of("ThreadFork", rank=rank)) for rank in range(3)] == [4, 4, 4]
