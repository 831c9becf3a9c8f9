"""Programs that are built with a sanitizer run and are traced, and the sanitizer finds what it would untraced."""

import subprocess

import pytest
from support.job import ROOT, TOOL, mpirun, said
from support.sanitizer import skip_if_sanitized

pytestmark = skip_if_sanitized("a process takes one sanitizer runtime")
SHARED_BY_CLANG = "clang address -shared-libsan"


def build(job, how, *options):
    compiler, sanitizer, *more = how.split()
    if how == SHARED_BY_CLANG:
        more.append("-Wl,-rpath," + subprocess.check_output(["clang", "-print-runtime-dir"], text=True).strip())
    built = subprocess.run(["env", f"OMPI_CC={compiler}", "mpicc" if "-DWITH_MPI" in options else compiler, "-g",
                            f"-fsanitize={sanitizer}", *more, *options, ROOT / "tests/runtime/sanitized.c", "-o", "app"],
                           cwd=job.directory, capture_output=True, text=True)
    if built.returncode != 0 and "cannot find" in built.stderr:
        pytest.skip(f"needs the runtime of: {how}")
    assert built.returncode == 0, built.stderr


def calls(job, name):
    return sum(region["calls"] for region in job.report()["regions"] if region["name"].startswith(name))


@pytest.mark.parametrize("how, fault, words", [
    ("gcc address", "overrun", "heap-buffer-overflow"),
    ("gcc address -static-libasan", "overrun", "heap-buffer-overflow"),
    ("gcc leak", "leak", "Direct leak of"),
    ("gcc undefined", "overflow", "signed integer overflow"),
    ("clang address", "leak", "Direct leak of"),
    (SHARED_BY_CLANG, "overrun", "heap-buffer-overflow"),
])
def test_only_the_programs_own_faults_are_found(job, how, fault, words):
    build(job, how, "-fopenmp")
    result = job.run(["./app"])
    assert result.stderr.splitlines() == said(result)
    assert job.report()["run"]["complete"] and calls(job, "!$omp parallel") == 6
    result = job.run(["./app", fault], status=None, env={"ASAN_OPTIONS": "symbolize=0"})
    assert words in result.stderr and "librankscope" not in result.stderr


@pytest.mark.parametrize("how, start", [("gcc address", []), ("gcc address", [TOOL, "run", "--no-report", "--"]),
                                        ("gcc thread", []), ("clang thread", [])])
def test_an_mpi_job_is_traced(job, how, start):
    build(job, how, "-DWITH_MPI")
    # MPI itself leaks.
    result = job.run([*start, *mpirun(2, "./app")], preload=not start, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "Sanitizer" not in result.stderr
    assert job.report()["run"]["complete"] and calls(job, "MPI_Allreduce") == 6


def test_the_users_options_stay_in_force(job):
    build(job, "gcc address", "-fopenmp", "-DOWN_OPTIONS")
    job.run(["./app", "overrun"], status=41)
    job.run(["./app", "overrun"], status=42, env={"ASAN_OPTIONS": "exitcode=42"})


def test_archer_keeps_its_place_so_that_no_false_race_is_found(job):
    build(job, "clang thread", "-fopenmp")
    options = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}
    if job.run(["./app"], preload=False, status=None, env=options).returncode != 0:
        pytest.skip("needs libarcher.so")
    (message,) = said(job.run(["./app"], env=options))
    assert "OpenMP is not traced" in message and "Archer" in message
