import json
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.binaries import output_of
from support.job import BUILD, ROOT


def errors_of(entry):
    result = subprocess.run([*shlex.split(entry["command"]), "-fsyntax-only"], cwd=entry["directory"],
                            capture_output=True, text=True)
    return result.stderr if result.returncode != 0 else ""


def otf2_alone(prefix):
    """A prefix with the OTF2 of the build under test, and none of the system's other libraries."""
    cache = dict(line.partition("=")[::2] for line in (BUILD / "CMakeCache.txt").read_text().splitlines())
    for link, target in [("include/otf2", cache["otf2_INCLUDE_DIR:PATH"] + "/otf2"),
                         ("lib/libotf2.so", cache["otf2_LIBRARY:FILEPATH"])]:
        (prefix / link).parent.mkdir(parents=True)
        (prefix / link).symlink_to(target)
    return prefix


def test_the_source_compiles_with_the_newest_gcc_and_libraries_of_conda_forge(tmp_path):
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba")
    if "RANKSCOPE_CONDA" not in os.environ:
        pytest.skip("downloads a compiler and takes minutes: run ./setup.sh newest")
    libraries, mpich = (Path(os.environ["RANKSCOPE_CONDA"]).resolve() / name for name in ("libraries", "mpich"))
    output_of(ROOT / "packaging/conda_install.sh", libraries, "--file", ROOT / "packaging/conda-packages.txt")
    output_of(ROOT / "packaging/conda_install.sh", mpich, "mpich")
    output_of(libraries / "bin/cmake", "-S", ROOT, "-B", tmp_path / "build", "-DRANKSCOPE_WERROR=ON",
              f"-DCMAKE_PREFIX_PATH={libraries};{otf2_alone(tmp_path / 'otf2')}",
              f"-DRANKSCOPE_MPICC={libraries}/bin/mpicc;{mpich}/bin/mpicc_abi",
              env={**os.environ, "PATH": f"{libraries}/bin:{os.environ['PATH']}", "CC": "gcc", "CXX": "g++"})
    entries = [entry for entry in json.loads((tmp_path / "build/compile_commands.json").read_text())
               if entry["file"].endswith(".cpp")]
    assert entries and all(entry["command"].startswith(f"{libraries}/") for entry in entries)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = "".join(pool.map(errors_of, entries))
    if errors:
        pytest.fail(errors, pytrace=False)
