"""Runs each test under each MPI that has a back end."""

import shutil
from pathlib import Path

import pytest
from support.job import BUILD, MPICH, program


class Mpi:
    def __init__(self, job, soname, mpicc, library):
        self.job, self.soname, self.mpicc, self.library = job, soname, Path(mpicc), library
        self.is_open_mpi = soname.startswith("libmpi.so.4")

    def tool(self, name):
        """A program of this MPI's, such as mpirun."""
        path = self.mpicc.with_name(self.mpicc.name.replace("mpicc", name))
        if not shutil.which(path):
            pytest.skip(f"there is no {path}")
        return path

    def command(self, name, *arguments, ranks=2):
        if ranks == 1:
            # On a busy machine, each poll would give away a whole time slice.
            self.job.environment["OMPI_MCA_mpi_yield_when_idle"] = "0"
        return [self.tool("mpirun"), "-n", ranks, program(f"{name}-{self.soname}"), *arguments]

    def trace(self, name, *arguments, ranks=2):
        archive = self.job.trace(self.command(name, *arguments, ranks=ranks), timeout=60)
        if "lacks:" in self.job.result.stdout:
            pytest.skip(f"this MPI {self.job.result.stdout.splitlines()[0]}")
        return archive


MPIS = [line.split("\t") for line in (BUILD / "tests/mpis").read_text().splitlines()]


@pytest.fixture(params=MPIS, ids=[soname for soname, _, _ in MPIS])
def mpi(request, job):
    job.environment.update(MPICH)
    return Mpi(job, *request.param)


@pytest.fixture
def one_mpi(job):
    """For what does not depend on the library."""
    return Mpi(job, *MPIS[0])
