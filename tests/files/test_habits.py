import pytest

from support.job import SHIM, program, said
from support.sanitizer import skip_if_sanitized

from test_files import bytes_by_file


def run(job, habit, name="file_habits"):
    archive = job.trace([program(name), habit])
    assert archive.complete and len(said(job.result)) <= 2
    return archive, bytes_by_file(job.report())


@pytest.mark.parametrize("habit, expected", [
    ("keeps_errno", {"errno": (0, 1)}),
    ("children", {"parent": (0, 4)}),
    pytest.param("cancelled", {"thread": (0, 10)}, marks=skip_if_sanitized("a cancelled thread leaves its stack poisoned")),
])
def test_a_habit_works_and_the_rest_is_counted(job, habit, expected):
    assert run(job, habit)[1] == expected


def test_a_thread_with_the_smallest_stack_survives(job):
    run(job, "small_stack")
    assert (job.directory / "small stack").stat().st_size == 10


@skip_if_sanitized("they need more stack")
def test_calls_with_little_stack_left_are_left_out(job):
    # In each of two rounds, four threads have over 32 KiB left.
    assert run(job, "little_stack_left")[1] == {"shallow": (0, 200), "deep": (0, 80)}
    assert [(job.directory / name).stat().st_size for name in ("deep", "coroutine")] == [380, 20]


@skip_if_sanitized("they have an allocator of their own")
@pytest.mark.parametrize("name, preload, expected", [
    ("file_habits", f"{SHIM}:{program('liblogging_allocator.so')}", {"own": (0, 10)}),
    ("file_habits-allocator", SHIM, {}),
], ids=["library", "program"])
def test_an_allocator_may_write_under_its_lock(job, name, preload, expected):
    job.trace([program(name), "allocates"], env={"LD_PRELOAD": str(preload)})
    report = job.report()
    assert bytes_by_file(report) == expected and (job.directory / "allocations").read_text() == "big\n"
    assert any("defines malloc" in note for note in report["notes"])


def test_a_number_that_is_used_again_is_not_the_old_file(job):
    files = run(job, "reuses_numbers")[1]
    (temporary,) = job.directory.glob("temporary*")
    assert files == {"closed": (0, 6), "other": (0, 6), temporary.name: (0, 3)}


def test_a_named_pipe_is_no_file_and_opening_it_takes_no_time(job):
    archive, files = run(job, "named_pipe")
    assert files == {"own": (0, 10)}
    enter, leave = [event for event in archive.of("Enter", "Leave") if event.region.name == "open"][:2]
    assert leave.time - enter.time <= 1  # no region is shorter than a tick


def test_signal_handlers_that_write_are_left_out(job):
    assert run(job, "handlers")[1] == {"main": (0, (job.directory / "main").stat().st_size), "handler": (0, 0)}


def test_a_call_that_is_left_by_longjmp_holds_no_later_ones(job):
    archive, files = run(job, "jumps_out")
    assert files == {"too long": (0, 0), "after jump": (0, 10)}
    names = [(type(event).__name__, event.region.name) for event in archive.of("Enter", "Leave")]
    first = names.index(("Enter", "pwritev"))
    assert names[first + 1:first + 3] == [("Leave", "pwritev"), ("Enter", "MPI_Barrier")]


@pytest.mark.parametrize("name", ["file_habits", "file_habits-fixed"])
def test_a_function_keeps_its_address(job, name):
    assert "by address" in run(job, "compares_addresses", name)[1]
