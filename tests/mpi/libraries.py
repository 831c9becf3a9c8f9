"""The MPIs to test under, and how to compile and launch with each.

They are those that the build was made from. With RANKSCOPE_MPIS, as `./setup.sh mpis` sets it, they are Debian's and
those in that directory of conda environments."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from support.binaries import output_of
from support.job import BUILD, MPICH


@dataclass
class Library:
    name: str
    file: Path
    mpirun: Path
    c: list  # the command that compiles and links
    fortran: list
    bindings: tuple = ("HEADER", "MODULE", "F08")
    environment: dict = field(default_factory=dict)
    doubtful: tuple = ()  # scenarios that it may fail even untraced


def beside(name, mpicc, file, options=(), **more):
    """An MPI whose other programs are named like its mpicc."""
    mpicc = Path(mpicc)
    mpirun, mpifort = (mpicc.with_name(mpicc.name.replace("mpicc", tool).removesuffix("_abi"))
                       for tool in ("mpirun", "mpifort"))
    if "libmpi_abi" in str(file):
        more["bindings"] = ()  # the standard ABI has no Fortran library
    more.setdefault("environment", MPICH)
    return Library(name, Path(file), mpirun, [mpicc, *options], [mpifort, *options], **more)


def of_the_build():
    return [beside(*line.split("\t")) for line in (BUILD / "tests/mpis").read_text().splitlines()]


def of_debian():
    lib = Path("/usr/lib") / output_of("gcc", "-dumpmachine").strip()
    return [beside("debian-openmpi", "/usr/bin/mpicc.openmpi", lib / "libmpi.so.40"),
            beside("debian-mpich", "/usr/bin/mpicc.mpich", lib / "libmpich.so.12")]


def of_conda(conda):
    # The modules for Fortran need conda-forge's compiler, which the wrappers call by its long name.
    environment = {**MPICH, "PATH": f"{os.environ['PATH']}:{conda}/gfortran/bin", "OMPI_MCA_btl": "self,sm",
                   "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe", "FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}
    for package, abi in [("openmpi", ""), ("mpich", ""), ("mpich", "_abi"), ("mvapich", "")]:
        prefix = conda / package
        yield beside(f"conda-{package}{abi}", prefix / f"bin/mpicc{abi}", prefix / f"lib/libmpi{abi}.so",
                     [f"-Wl,-rpath,{prefix}/lib"], environment=environment)

    # Intel's package has no headers, so programs are compiled with MPICH's. That cannot work for mpi_f08.
    prefix = conda / "impi_rt"
    link = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib,--no-as-needed"]
    environment = {"I_MPI_ROOT": prefix, "I_MPI_FABRICS": "shm", "I_MPI_PIN": "0", "PATH": f"{prefix}/bin:{os.environ['PATH']}",
                   "LD_LIBRARY_PATH": prefix / "lib", "FI_PROVIDER_PATH": prefix / "lib", "FI_TCP_IFACE": "lo"}
    headers = [word for word in output_of("mpicc.mpich", "-show").split() if word.startswith("-I")]
    yield Library("conda-impi_rt", prefix / "lib/libmpi.so", prefix / "bin/mpirun", ["gcc", *headers, *link, "-lmpi"],
                  ["gfortran", *headers, *link, "-lmpifort", "-lmpi"], ("HEADER", "MODULE"), environment, ("spawn",))
    # Its error handlers and seek modes are not those of MPICH's header for the standard ABI.
    yield Library("conda-impi_rt_abi", prefix / "lib/libmpi_abi.so", prefix / "bin/mpirun",
                  ["gcc", "-DMPI_ABI", f"-I{conda}/mpich/include", *link, "-lmpi_abi"], [], (), environment,
                  ("spawn", "files", "no_messages", "truncated"))


CONDA = os.environ.get("RANKSCOPE_MPIS")
LIBRARIES = [*of_debian(), *of_conda(Path(CONDA))] if CONDA else of_the_build()
