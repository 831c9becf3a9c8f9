"""A back end serves an ABI, whatever the library is called, and no library that might have another."""

import shutil
from pathlib import Path

import pytest
from libraries import LIBRARIES
from support.archive import call_path
from support.binaries import loaded_with, needed, output_of
from support.job import BUILD, MPICH, ROOT, said


def test_no_back_end_is_linked_to_an_mpi():
    back_ends = list(BUILD.glob("lib/rankscope/for-*"))
    assert back_ends and not [name for back_end in back_ends for name in needed(back_end) if "mpi" in name]


def test_mpich_under_the_names_that_cray_gives_it(job):
    if not shutil.which("mpifort.mpich") or not shutil.which("gfortran"):
        pytest.skip("needs Debian's MPICH, and gfortran")
    job.run(["mpicc.mpich", "-c", ROOT / "tests/mpi/barrier_from_c.c"], preload=False)
    job.run(["mpifort.mpich", "-g", ROOT / "tests/mpi/languages.F90", "barrier_from_c.o", "-o", "app"], preload=False)
    app = job.directory / "app"
    names = {"libmpich.so.12": "libmpi_cray.so", "libmpichfort.so.12": "libmpifort_cray.so"}
    for source, copy in [*((Path(loaded_with(app, old)), job.directory / new) for old, new in names.items()), (app, app)]:
        content = source.read_bytes()
        for old, new in names.items():
            content = content.replace(f"{old}\0".encode(), f"{new}\0".encode())
        copy.write_bytes(content)
    archive = job.trace(["mpirun.mpich", "-n", 2, app], env={**MPICH, "LD_LIBRARY_PATH": job.directory})
    assert "libmpi_cray.so" in needed(app) and job.report()["messages"]["count"] == 2
    assert {call_path(enter)[0][1] for enter in archive.of("Enter") if enter.region.name == "MPI_Send"} == {"languages.F90"}


@pytest.mark.parametrize("soname, options, reason", [
    ("libmpi.so.40", [], "neither Open MPI's ABI, MPICH's nor the standard one"),
    ("libmpi.so.12", ["-DSTANDARD_ABI=-1"], "neither"),
    ("libtranslator.so", ["-Wl,--no-as-needed", LIBRARIES[0].file], "neither"),
    ("libmpi_abi.so.0", [], "a version of the standard ABI other than 1"),
    ("libmpi.so.2", ["-DSTANDARD_ABI=2"], "a version of the standard ABI other than 1"),
    ("libmpi.so.1", ["-DLIKE_OPEN_MPI", "-UVERSION", "-DVERSION=2"], "an ABI from before MPI 3.1"),
    ("libmpi.so.40", ["-DLIKE_OPEN_MPI"], "lacks PMPI_Type_size_x"),
], ids=["a known soname", "not the standard ABI", "a layer on a known MPI", "a draft", "too new", "too old", "too little"])
def test_a_library_that_only_looks_familiar_runs_untraced(job, soname, options, reason):
    if "lacks" in reason and not (BUILD / "lib/rankscope/for-openmpi.so").exists():
        pytest.skip("needs the back end for Open MPI")
    (job.directory / "app.c").write_text("int MPI_Init(void); int main(void) { return MPI_Init(); }")
    output_of("cc", "-shared", "-fPIC", "-DVERSION=4", ROOT / "tests/mpi/other_abi.c", *options, f"-Wl,-soname,{soname}",
              "-o", soname, cwd=job.directory)
    output_of("cc", "app.c", soname, f"-Wl,-rpath,{job.directory}", cwd=job.directory)
    result = job.run(["./a.out"])
    (message,) = said(result)
    assert result.stdout == "the other MPI\n" and f"({soname})" in message and reason in message
