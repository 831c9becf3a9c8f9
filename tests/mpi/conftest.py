"""Runs each test under each MPI."""

import shutil

import pytest
from libraries import CONDA, LIBRARIES
from support.job import ROOT, program


class Mpi:
    def __init__(self, job, library, programs):
        if not shutil.which(library.mpirun):
            pytest.skip(f"there is no {library.mpirun}")
        self.job, self.library, self.programs = job, library, programs
        job.environment.update(library.environment)

    def compile(self, *arguments):
        self.job.run([*self.library.c, "-g", "-D_GNU_SOURCE", f"-I{ROOT}", *arguments], preload=False)

    def program(self, name):
        if not CONDA:
            return program(f"{name}-{self.library.name}")
        path = self.programs / f"{name}-{self.library.name}"
        if not path.exists():
            self.compile("-O2", "-pthread", ROOT / f"tests/mpi/{name}.c", "-o", path)
        return path

    def mpirun(self, ranks, *command):
        return [self.library.mpirun, "-n", ranks, *command]

    def command(self, name, *arguments, ranks=2):
        if ranks == 1:
            # On a busy machine, each poll would give away a whole time slice.
            self.job.environment["OMPI_MCA_mpi_yield_when_idle"] = "0"
        return self.mpirun(ranks, self.program(name), *arguments)

    def run(self, name, *arguments, ranks=2, **options):
        result = self.job.result = self.job.run(self.command(name, *arguments, ranks=ranks), timeout=60, **options)
        if "lacks:" in result.stdout:
            pytest.skip(f"this MPI {result.stdout.splitlines()[0]}")
        return result

    def trace(self, name, scenario, *arguments, ranks=2, doubtful=False):
        if doubtful or scenario in self.library.doubtful:
            if self.run(name, scenario, *arguments, ranks=ranks, preload=False, status=None).returncode != 0:
                pytest.skip(f"{self.library.name} fails '{scenario}' even untraced")
        self.run(name, scenario, *arguments, ranks=ranks)
        return self.job.archive()


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return tmp_path_factory.mktemp("programs")


@pytest.fixture(params=LIBRARIES, ids=lambda library: library.name)
def mpi(request, job, programs):
    return Mpi(job, request.param, programs)


@pytest.fixture
def one_mpi(job, programs):
    """For what does not depend on the library."""
    return Mpi(job, LIBRARIES[0], programs)
