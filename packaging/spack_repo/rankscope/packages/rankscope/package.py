from pathlib import Path

from spack.package import depends_on, requires, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Rankscope(CMakePackage):
    """Traces MPI and OpenMP programs without recompiling them, and reports why they are slow."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    version("main", branch="main")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.18:", type="build")
    for headers in ("cli11", "cpp-httplib", "fmt", "nlohmann-json", "robin-map", "tomlplusplus@3:", "xxhash"):
        depends_on(headers, type="build")
    for library in ("elfutils", "libpfm4", "mpi", "muparser", "otf2@3:"):
        depends_on(library)

    def cmake_args(self):
        return [self.define("RANKSCOPE_MPICC", self.spec["mpi"].mpicc)]

    def setup_run_environment(self, env):
        env.set("RANKSCOPE_LIBRARY", self.prefix.lib.join("librankscope.so"))
