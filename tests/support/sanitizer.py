"""What the tests need in a build with RANKSCOPE_SANITIZE. In any other, all of this is empty."""

import re

import pytest

from .binaries import loaded_with
from .build import BUILD, ROOT

RUNTIME = loaded_with(BUILD / "lib/rankscope/librankscope-runtime.so", "lib[at]san")


def skip_if_sanitized(reason):
    return pytest.mark.skipif(RUNTIME is not None, reason=f"needs a build without sanitizers: {reason}")


def preload(*libraries):
    """A value for LD_PRELOAD, or None. A sanitizer's runtime cannot be loaded later, as rankscope's is."""
    return ":".join(str(library) for library in (RUNTIME, *libraries) if library) or None


def variables(log_directory=None):
    """Without a directory, reports go to stderr."""
    if RUNTIME is None:
        return {}
    # Programs crash on purpose, and must end as they would without a sanitizer.
    common = "handle_segv=0" + (f":log_path={log_directory}/report" if log_directory else "")
    here = ROOT / "tests/support"
    return {
        # MPI, Python and the shells free little at exit. `rankscope run` puts the shim first.
        "ASAN_OPTIONS": f"{common}:detect_leaks=0:verify_asan_link_order=0:suppressions={here}/asan.supp",
        # Beside ASan, GCC's UBSan writes only its summary to the log, and the rest to stderr.
        "UBSAN_OPTIONS": f"{common}:print_summary=1:print_stacktrace=1",
        # MPI and the OpenMP runtimes are not instrumented, so their own calls of memcpy and free seem to race.
        "TSAN_OPTIONS": f"{common}:ignore_noninstrumented_modules=1:suppressions={here}/tsan.supp",
        # UCX, which MPICH uses, patches mmap, and that crashes any threaded program under TSan.
        "UCX_MEM_EVENTS": "no",
    }


def reports(log_directory):
    text = "".join(path.read_text(errors="replace") for path in sorted(log_directory.iterdir()))
    # ASan says this of any program with coroutines.
    return re.sub(r".*WARNING: ASan doesn't fully support makecontext.*\n", "", text)
