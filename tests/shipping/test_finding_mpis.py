"""Which back ends CMake decides on."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.binaries import output_of
from support.job import ROOT


@pytest.fixture
def mpich():
    """Its header's directory, and its library."""
    if not shutil.which("mpicc.mpich") or not shutil.which("mpicc.openmpi"):
        pytest.skip("needs Debian's two MPIs")
    words = {word[:2]: word[2:] for word in output_of("mpicc.mpich", "-show").split()}
    return Path(words["-I"]), Path(words["-L"]) / "libmpich.so"


def configure(directory, *options):
    """Of the programs that the project looks for, only those in `directory` are found."""
    (directory / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.18)
        project(finding C)
        set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
        set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
        set(CMAKE_PROGRAM_PATH {directory})
        include({ROOT}/pmpi/find_mpis.cmake)""")
    result = subprocess.run(["cmake", "-S", directory, "-B", directory / "build", *options], capture_output=True, text=True)
    if result.returncode != 0:
        return " ".join(result.stderr.split())
    return {abi: os.path.basename(file) for abi, file in re.findall(r"MPI back end for (\S+), from (.*)", result.stdout)}


def test_an_mpi_that_is_installed_later_is_found(tmp_path, mpich):
    assert "No MPI was found" in configure(tmp_path)
    (tmp_path / "mpicc.openmpi").symlink_to(shutil.which("mpicc.openmpi"))
    assert configure(tmp_path) == {"openmpi": "libmpi.so"}
    (tmp_path / "mpicc.mpich").symlink_to(shutil.which("mpicc.mpich"))
    assert configure(tmp_path) == {"openmpi": "libmpi.so", "mpich": "libmpich.so"}
    assert configure(tmp_path, "-DRANKSCOPE_MPICC=mpicc.mpich") == {"mpich": "libmpich.so"}


def test_a_wrapper_that_names_the_fortran_library_first(tmp_path, mpich):
    headers, library = mpich
    (tmp_path / "libmpifort.so").symlink_to(library.with_name("libmpichfort.so"))
    (tmp_path / "libmpi.so").symlink_to(library)
    (tmp_path / "mpicc").write_text(f"#!/bin/sh\necho 'gcc -I\"{headers}\" -L\"{tmp_path}\" -lmpifort -lmpi -ldl'\n")
    (tmp_path / "mpicc").chmod(0o755)
    assert configure(tmp_path) == {"mpich": "libmpi.so"}


def test_a_header_and_a_library_need_no_mpicc(tmp_path, mpich):
    headers, library = mpich
    (tmp_path / "mpi.h").write_text("#define MPI_VERSION 3\n")
    assert configure(tmp_path, f"-DRANKSCOPE_MPI={headers}/mpi.h,{library}") == {"mpich": "libmpich.so"}
    for files, reason in [(library, "not of the form"),
                          (f"{tmp_path}/none/mpi.h,{library}", "There is no"),
                          (f"{headers}/mpi.h,{library.with_name('libmpichfort.so')}", "defines PMPI_Init"),
                          (f"{tmp_path}/mpi.h,{library}", "neither Open MPI's ABI")]:
        assert reason in configure(tmp_path, f"-DRANKSCOPE_MPI={files}")
