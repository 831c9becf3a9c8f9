"""These CPUs are emulated, and have no MPI here: the shim runs against a stand-in, and the rest only compiles."""

import shutil
import subprocess

import pytest
from support.job import ROOT

HERE = ROOT / "tests/shipping"


@pytest.fixture(params=[("aarch64-linux-gnu", "qemu-aarch64"), ("powerpc64le-linux-gnu", "qemu-ppc64le")],
                ids=["aarch64", "ppc64le"])
def cpu(request):
    triple, emulator = request.param
    for tool in (f"{triple}-g++", emulator):
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
    return request.param


def compile_for(triple, *arguments, **options):
    subprocess.run([f"{triple}-gcc", "-Wall", "-Werror", f"-I{ROOT}", *arguments], check=True, text=True, **options)


def test_the_shims_jumps_keep_all_arguments(cpu, tmp_path):
    triple, emulator = cpu
    shim, private = ROOT / "preload/shim", tmp_path / "rankscope"
    private.mkdir()
    compile_for(triple, "-std=c++20", "-shared", "-fPIC", "-fno-exceptions", "-fno-threadsafe-statics",
                "-fvisibility=hidden", f"-Wl,--no-undefined,--version-script={shim}/versions.map",
                *shim.glob("*.cpp"), shim / "exports.S", "-o", tmp_path / "librankscope.so")
    compile_for(triple, "-shared", "-fPIC", "-Wl,-soname,libmpi.so", HERE / "stand_in_runtime.c", "-o",
                tmp_path / "libmpi.so")
    for name in ("for-openmpi.so", "librankscope-runtime.so"):
        shutil.copy(tmp_path / "libmpi.so", private / name)
    compile_for(triple, "-fopenmp", HERE / "emulated.c", tmp_path / "libmpi.so", "-o", tmp_path / "app")

    result = subprocess.run([emulator, "-L", f"/usr/{triple}", "-E", f"LD_LIBRARY_PATH={tmp_path}", "-E",
                             f"LD_PRELOAD={tmp_path}/librankscope.so", tmp_path / "app"], capture_output=True, text=True)
    assert result.stdout.split() == ["MPI_Sendrecv", "123456789012", "223456789012", "GOMP_parallel", "3"], result.stderr


def test_the_clock_the_counters_and_the_unwinder_compile(cpu, tmp_path):
    sources = [*ROOT.glob("writers/clock/*.cpp"), *ROOT.glob("preload/counters/*.cpp"),
               *(ROOT / f"preload/runtime/{name}.cpp" for name in ("earlier_call", "frame_rule", "path_walk", "signal_handler")),
               ROOT / "writers/sampling/ring.cpp", ROOT / "writers/sampling/unwinder.cpp"]
    compile_for(cpu[0], "-std=c++20", "-DFMT_HEADER_ONLY", "-Wno-subobject-linkage", "-xc++", "-c", "-", "-o",
                tmp_path / "all.o", input="".join(f'#include "{source}"\n' for source in sources))
