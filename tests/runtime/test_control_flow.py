"""Jumps, signal handlers, floating-point traps, and whose time and thread is whose."""

import re

import pytest
from support.archive import judge
from support.binaries import output_of
from support.job import mpirun, program

PROGRAM = program("control_flow")
modes = pytest.mark.parametrize("mode", ["trace", "profile"])


def report_of(job, *arguments, mode="trace", ranks=1):
    job.configure(f'mode = "{mode}"\n')
    job.run(mpirun(ranks, PROGRAM, *arguments))
    report = job.report()
    judge(job.output / "traces.otf2", cut_short=False)
    assert report["run"]["complete"]
    return report, {region["name"]: region for region in report["regions"]}


@modes
@pytest.mark.parametrize("depth", [0, 40])
def test_a_call_that_is_left_by_longjmp_ends_there(job, depth, mode):
    report, regions = report_of(job, "jump", depth, mode=mode)
    assert (regions["MPI_Send"]["calls"], regions["MPI_Barrier"]["calls"]) == (21, 21)
    assert regions["MPI_Send"]["time_s"] < 0.25 * report["time"]["computation_s"]
    assert any("longjmp" in note for note in report["notes"])


def test_a_callback_stays_inside_its_call(job):
    archive = job.trace(mpirun(1, PROGRAM, "jump", 3))
    names = [event.region.name for event in archive.of("Enter", "Leave")]
    assert names[-6:-2] == ["MPI_Send", "MPI_Barrier", "MPI_Barrier", "MPI_Send"]


@pytest.mark.parametrize("delay_us", [20, 150, 400, 700, 1000, 1300, 1700, 2500])
def test_a_job_that_a_signal_handler_finalizes_is_complete(job, delay_us):
    report, regions = report_of(job, "finalize_in_handler", delay_us)
    if "MPI_Finalize" not in regions:
        assert any("signal handler" in note for note in report["notes"])


def test_a_handler_that_calls_mpi_and_returns_spoils_no_other_call(job):
    report, regions = report_of(job, "call_in_handler", 100)
    assert regions["MPI_Barrier"]["calls"] == 40_000
    assert not any("damaged" in note for note in report["notes"])


def test_a_handler_that_calls_mpi_spoils_no_openmp_record(job):
    report, _ = report_of(job, "handler_among_criticals", 100)
    criticals = [region for region in report["regions"] if region["name"].startswith("!$omp critical")]
    assert {region["calls"] for region in criticals} == {300_000}


def test_a_handler_that_interrupts_malloc_may_call_mpi_by_a_new_path(job):
    report, _ = report_of(job, "handler_within_malloc", 200)
    assert any("signal handler" in note for note in report["notes"])


def test_a_handler_on_a_stack_of_its_own_is_no_jump(job):
    _, regions = report_of(job, "handler_on_higher_stack", 200)
    assert regions["MPI_Barrier"]["calls"] == 4096


@pytest.mark.parametrize("arguments", [[], ["calls_again"]])
def test_a_jump_out_of_the_tracer_blocks_no_other_thread(job, arguments):
    result = job.run(mpirun(1, program("jump_under_lock"), *arguments), timeout=60)
    assert "the trace ends here" in result.stderr and "signal handler" in result.stderr


@modes
@pytest.mark.parametrize("traps", [0, 1])
def test_the_floating_point_state_is_the_programs(job, traps, mode):
    _, regions = report_of(job, "floating_point", traps, mode=mode)
    assert regions["MPI_Barrier"]["calls"] == 40_000


@pytest.mark.parametrize("has_flags", [0, 1])
def test_the_flags_of_long_doubles_are_the_programs(job, has_flags):
    assert report_of(job, "long_double_flags", has_flags)[1]["MPI_Barrier"]["calls"] == 40_000


def test_tracing_starts_and_ends_under_traps(job):
    job.configure("[mpi]\nstop_s = 0.1\n")
    assert job.trace([PROGRAM, "traps_without_mpi"]).complete


@modes
def test_unwinding_is_the_tracers_time(job, mode):
    report, regions = report_of(job, "new_paths", mode=mode)
    assert regions["MPI_Barrier"]["calls"] == 4096
    assert regions["MPI_Barrier"]["time_s"] < 0.5 * report["time"]["tracer_s"]


def test_a_childs_cpu_time_is_the_jobs_own(job):
    report, _ = report_of(job, "work_in_child")
    assert not any("went to threads" in note for note in report["notes"])
    definitions = output_of("otf2-print", "-G", job.output / "traces.otf2")
    assert int(re.search(r'Name: "process on cpu".*Value: (\d+)', definitions)[1]) >= 0.29e9


@modes
def test_the_master_is_the_thread_that_started_mpi(job, mode):
    report, _ = report_of(job, "mpi_in_another_thread", mode=mode, ranks=2)
    efficiency = report["efficiency"]
    assert (efficiency["mpi"] or efficiency)["load_balance"] == pytest.approx(0.625, abs=0.05)
    findings = [finding for finding in report["findings"] if finding["kind"] not in ("cpu_contention", "shared_core")]
    assert findings[0]["kind"] == {"trace": "collective", "profile": "imbalance"}[mode]
    assert "idle_threads" not in [finding["kind"] for finding in findings]
