import json
import os
import re
import shutil

import pytest
from support.binaries import output_of
from support.job import BUILD, ROOT, TOOL, Job, mpirun


def check_installation(prefix, directory):
    """Moves it, and then traces and reports as a user would."""
    moved = directory / "moved"
    prefix.rename(moved)
    job = Job(directory)
    job.configure('[counters]\nevents = ["page-faults", "PAPI_TOT_CYC"]\n[counters.derived]\ntwice = "2 * \'page-faults\'"\n')
    output_of("mpicc", "-g", "-O2", "-fopenmp", moved / "share/doc/rankscope/examples/heat.c", "-lm", "-o", directory / "heat")
    archive = job.trace(mpirun(2, "./heat"), env={"LD_PRELOAD": moved / "lib/librankscope.so"})
    report = json.loads(job.run([moved / "bin/rankscope", "report", job.output, "--format", "json"], preload=False).stdout)
    assert archive.complete and report["messages"]["count"] == 400
    for file in [moved / "bin/rankscope", *moved.glob("lib/rankscope/*")]:
        assert str(BUILD) not in output_of("objdump", "-p", file).partition("\n\n")[2]
    return moved


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs dpkg-dev")
    directory = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", directory)
    return directory


def test_the_tarball_works_anywhere_with_its_module_file(packages, tmp_path):
    (tarball,) = packages.glob("*.tar.gz")
    output_of("tar", "-xf", tarball, "-C", tmp_path)
    prefix = check_installation(tmp_path / tarball.name.removesuffix(".tar.gz"), tmp_path)
    shell = f"""source /usr/share/modules/init/bash; module use {prefix}/share/modulefiles; module load rankscope
                command -v rankscope; echo $RANKSCOPE_LIBRARY; man -w rankscope"""
    assert output_of("bash", "-c", shell).split() == [f"{prefix}/bin/rankscope", f"{prefix}/lib/librankscope.so",
                                                      f"{prefix}/share/man/man1/rankscope.1"]


def test_the_debian_package_works_and_names_what_it_needs(packages, tmp_path):
    (package,) = packages.glob("*.deb")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    check_installation(tmp_path / "root/usr", tmp_path)
    assert "libpfm4" in output_of("dpkg-deb", "--field", package, "Depends")


def test_the_man_page_has_every_subcommand():
    listed = re.findall(r"^  (\w+)  ", output_of(TOOL, "--help").partition("Subcommands:")[2], re.MULTILINE)
    page = output_of("man", "--warnings", "-l", BUILD / "packaging/rankscope.1").partition("SUBCOMMANDS")[2]
    assert len(listed) > 5 and not [name for name in listed if not re.search(rf"^ +{name}\b", page, re.MULTILINE)]


def test_a_clone_builds_and_installs_with_plain_cmake(tmp_path):
    options = os.environ.get("RANKSCOPE_CLONE_OPTIONS")
    if options is None:
        pytest.skip("builds everything again, so it needs RANKSCOPE_CLONE_OPTIONS, with any options for CMake")
    output_of("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    output_of("sh", "-c", f"cmake -S . -B build {options} && cmake --build build -j {os.cpu_count()} && "
              f"cmake --install build --prefix {tmp_path}/prefix", cwd=tmp_path / "clone",
              env={**os.environ, "CCACHE_BASEDIR": str(tmp_path / "clone")})
    shutil.rmtree(tmp_path / "clone")
    check_installation(tmp_path / "prefix", tmp_path)
