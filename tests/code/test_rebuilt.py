"""Names come from the code that ran, whatever has become of its files."""

import os
import re
import subprocess

import pytest
from support.job import ROOT, line_of, mpirun

SOURCE = "tests/code/rebuilt.c"
RIGHT = {"MPI_Barrier": line_of(SOURCE, "in the program"), "MPI_Bcast": line_of(SOURCE, "MPI_Bcast")}
REPLACE = "mv new/app new/libown.so ."


def build(job, build_id):
    """The files in new/ have the same code and size, on other lines."""
    for directory, shift in (job.directory, ""), (job.directory / "new", "\n" * 3):
        directory.mkdir(exist_ok=True)
        (directory / "app.c").write_text(shift + (ROOT / SOURCE).read_text())
        for options in ["-DLIBRARY", "-shared", "-fPIC", "-o", "libown.so"], ["-L.", "-lown", "-o", "app"]:
            subprocess.run(["mpicc", "-g", f"-ffile-prefix-map={directory}=.", f"-Wl,--build-id={build_id}",
                            "-Wl,-rpath,$ORIGIN", "app.c", *options], cwd=directory, check=True)


def lines(found):
    return {name: min((site["line"] for site in found["call_sites"] if site["name"] == name), key=lambda line: line or 0)
            for name in RIGHT}


def unnamed(found):
    return {os.path.basename(match[1]) for note in found["notes"] if (match := re.match(r"The code of (\S+) has addr", note))}


@pytest.fixture(params=["sha1", "none"])
def built(job, request):
    build(job, request.param)


@pytest.mark.parametrize("change", [REPLACE, "rm app libown.so"], ids=["replaced", "deleted"])
def test_files_that_change_during_the_run(job, built, change):
    job.run(mpirun(2, "./app"), env={"DURING": change})
    found = job.report()
    assert lines(found) == RIGHT and not unnamed(found)
    assert not (job.output / "journals").exists()


def test_files_that_change_before_tracing_starts(job, built):
    job.run(mpirun(1, "./app"), env={"BEFORE": REPLACE})
    found = job.report()
    assert lines(found) == {**RIGHT, "MPI_Bcast": None} and unnamed(found) == {"libown.so"}


def test_files_that_change_between_the_run_and_its_conversion(job, built):
    job.configure('[journal]\nconvert = "later"\n')
    job.run(mpirun(1, "./app"))
    subprocess.run("cp new/app new/libown.so .", shell=True, cwd=job.directory, check=True)
    found = job.report()
    assert set(lines(found).values()) == {None} and unnamed(found) == {"app", "libown.so"}


def test_a_run_that_is_killed_after_a_rebuild(job):
    build(job, "none")
    job.run(mpirun(1, "./app"), env={"DURING": REPLACE, "KILLED": 1}, status=None)
    job.wait_until_dead()
    assert f"app.c:{line_of(SOURCE, 'MPI_COMM_SELF')}" in job.tool("status", job.output, status=None).stdout
    assert lines(job.report()) == RIGHT


def test_a_program_that_is_started_through_the_dynamic_linker(job):
    build(job, "sha1")
    loader = re.search(r"interpreter: (.*)]", subprocess.check_output(["readelf", "-l", job.directory / "app"], text=True))[1]
    job.run(mpirun(1, loader, "--library-path", ".", "./app", "word"), env={"RANKSCOPE_OUTPUT": None, "DURING": REPLACE})
    (job.output,) = job.directory.glob("rankscope-app-*")
    found = job.report()
    assert found["run"]["command"] == "./app word" and lines(found) == RIGHT
