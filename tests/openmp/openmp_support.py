import re
from collections import Counter

import pytest
from support.archive import call_path, kind
from support.binaries import loaded_with
from support.job import program

both_compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def built(name, compiler):
    stem, dot, suffix = name.partition(".")
    path = program(f"{stem}-{compiler}{dot}{suffix}")
    if not path.exists() and (compiler == "clang" or name == "fortran"):
        pytest.skip("needs gfortran" if name == "fortran" else "needs Clang with libomp")
    return path


def runtime_of(binary):
    return loaded_with(binary, "libg?omp")


def constructs(archive, **where):
    """How often each kind of region was entered, wherever it stands."""
    counts = Counter()
    for name, calls in archive.calls(**where).items():
        counts[name.partition(" @")[0].removeprefix("!$omp ")] += calls
    return counts


def task_ids(archive, record):
    return sorted((id(event.thread_team), event.creating_thread, event.generation_number)
                  for event in archive.of(record))


def check_openmp(archive):
    """What must hold for the OpenMP records of any whole run."""
    created = task_ids(archive, "ThreadTaskCreate")
    assert created == task_ids(archive, "ThreadTaskComplete") and len(set(created)) == len(created)
    records = Counter(kind(event) for event in archive.of())
    assert records["ThreadFork"] == records["ThreadJoin"]
    assert records["ThreadAcquireLock"] == records["ThreadReleaseLock"]
    functions = {frame[0] for enter in archive.of("Enter") for frame in call_path(enter)}
    assert not [name for name in functions if re.search(r"kmp|GOMP|libg?omp|rankscope", name)]
    assert archive.complete
    return archive


def trace(job, name, compiler, scenario, **options):
    return check_openmp(job.trace([built(name, compiler), scenario], **options))
