from spack.package import depends_on, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class RobinMap(CMakePackage):
    """Hash tables for C++, as headers only. It is the one library of rankscope's that Spack lacks."""

    homepage = "https://github.com/Tessil/robin-map"
    url = "https://github.com/Tessil/robin-map/archive/refs/tags/v1.4.0.tar.gz"

    version("1.4.0", sha256="7930dbf9634acfc02686d87f615c0f4f33135948130b8922331c16d90a03250c")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
