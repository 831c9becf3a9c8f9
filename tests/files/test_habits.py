import pytest

from support.job import program, said

from test_files import bytes_by_file


def run(job, habit, name="file_habits"):
    archive = job.trace([program(name), habit])
    assert archive.complete and len(said(job.result)) <= 2
    files = bytes_by_file(job.report())
    del files["fifo"]
    return archive, files


@pytest.mark.parametrize("habit, expected", [
    ("keeps_errno", {"errno": (0, 1)}),
    ("children", {"parent": (0, 4)}),
    ("cancelled", {"thread": (0, 10)}),
])
def test_a_habit_works_and_the_rest_is_counted(job, habit, expected):
    assert run(job, habit)[1] == expected


def test_a_thread_with_the_smallest_stack_survives(job):
    run(job, "small_stack")
    assert (job.directory / "small stack").stat().st_size == 10


def test_signal_handlers_that_write_are_left_out(job):
    assert run(job, "handlers")[1] == {"main": (0, (job.directory / "main").stat().st_size), "handler": (0, 0)}


def test_a_call_that_is_left_by_longjmp_holds_no_later_ones(job):
    archive, files = run(job, "jumps_out")
    assert files == {"after jump": (0, 10)}
    names = [(type(event).__name__, event.region.name) for event in archive.of("Enter", "Leave")]
    assert names[names.index(("Enter", "read")):][:3] == [("Enter", "read"), ("Leave", "read"), ("Enter", "MPI_Barrier")]


@pytest.mark.parametrize("name", ["file_habits", "file_habits-fixed"])
def test_a_function_keeps_its_address(job, name):
    assert "by address" in run(job, "compares_addresses", name)[1]
