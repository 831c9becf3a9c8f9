"""What tracing with the default config does to whole programs."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

from running import HERE, Run, in_fresh_directory, preload, timed, verdict

MPIRUN = ["mpirun.openmpi", "-n", "2"]
TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
SOL {molecules}
"""


def make_water_box(directory: Path) -> Path:
    timed(["gmx_mpi", "solvate", "-cs", "spc216.gro", "-box", 3.7, 3.7, 3.7, "-o", "conf.gro"], directory)
    (directory / "topol.top").write_text(TOPOLOGY.format(molecules=(directory / "conf.gro").read_text().count("OW")))
    (directory / "grompp.mdp").write_text("nsteps = 1000\ncoulombtype = PME\ngen-vel = yes\ngen-seed = 1\n")
    timed(["gmx_mpi", "grompp", "-maxwarn", "5"], directory)
    return directory / "topol.tpr"


def write_hpcc_input(directory: Path) -> None:
    """Debian's example, on a grid of 1 x 2 ranks."""
    lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines(keepends=True)
    (directory / "hpccinf.txt").write_text("".join("1 Ps\n" if line.split()[-1:] == ["Ps"] else line for line in lines))


def link_large_program(directory: Path) -> Path:
    """The program of the operations, among half a million other functions with their debug information."""
    (directory / "filler.c").write_text("".join(
        f"static inline int inner{n}(int x) {{ return x * {n} + 1; }}\n"
        f"__attribute__((used)) static int outer{n}(int x) {{ return inner{n}(x) ^ inner{n}(x / 3); }}\n" for n in range(500)))
    timed(["cc", "-O1", "-g", "-c", "filler.c"], directory)
    timed(["mpicc.openmpi", "-O2", "-g", "-fopenmp", f"-I{HERE.parents[1]}", *["filler.o"] * 1000, HERE / "operations.c",
           "-o", "large"], directory)
    return directory / "large"


@contextlib.contextmanager
def slow_file_system(parent: Path) -> Iterator[Path]:
    """A FUSE mount that caches no data, and answers each request a millisecond late."""
    disk, mount = parent / "disk", parent / "mount"
    for directory in (disk, mount):
        directory.mkdir()
    with subprocess.Popen(["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", "--trace=writev",
                           "--inject=writev:delay_enter=1000", "bindfs", "-f", "--multithreaded", "-o", "direct_io",
                           disk, mount]) as server:
        while not mount.is_mount() and server.poll() is None:
            time.sleep(0.01)
        try:
            yield mount
        finally:
            timed(["umount", "--lazy", mount], parent)


def measure(build: Path, rounds: int) -> None:
    def compare(name: str, command: Sequence[object], target: float | None,
                seconds: Callable[[Run], float] = lambda run: run.seconds,
                as_ratio: bool = True, traced: bool = True, repeats: int = 1,
                prepare: Callable[[Path], object] = lambda directory: None, parent: Path = build) -> None:
        single = {"OMP_NUM_THREADS": "1"}
        pairs = [(seconds(in_fresh_directory(parent, command, False, single, prepare)),
                  seconds(in_fresh_directory(parent, command, traced, {**single, **preload(build)}, prepare)))
                 for _ in range(rounds * repeats)]
        values = [ours / plain if as_ratio else (ours - plain) * 1e3 for plain, ours in pairs]
        print(f"{name:44}{median(plain for plain, _ in pairs):9.3f}{median(values):9.3f}{min(values):9.3f}{max(values):9.3f}"
              f"{verdict(median(values), target)}", flush=True)

    print(f"{'':44}{'plain, s':>9}{'median':>9}{'least':>9}{'most':>9}{'target':>7}")
    compare("a process that is not traced, ms added", [shutil.which("true")], 1, as_ratio=False, traced=False, repeats=40)
    compare("a trivial job, ms added", [*MPIRUN, build / "tests/programs/operations", "allreduce", 1], 50, as_ratio=False)
    with tempfile.TemporaryDirectory(dir=build) as name:
        inputs = Path(name)
        large = link_large_program(inputs)
        compare(f"the same job of {large.stat().st_size >> 20} MiB, ms added", [*MPIRUN, large, "allreduce", 1], None,
                as_ratio=False)
        compare("hpcc, whole command, ratio", [*MPIRUN, "hpcc"], 1.15, repeats=3, prepare=write_hpcc_input)
        melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
        (inputs / "in.melt").write_text(melt.replace("\t250", "\t2500"))
        compare("LAMMPS melt, its loop time, ratio", [*MPIRUN, "lmp", "-in", inputs / "in.melt"], 1.01,
                lambda run: run.number(r"Loop time of ([\d.]+)"), repeats=2)
        obstacle = [*MPIRUN, "lmp", "-in", "/usr/share/lammps/examples/obstacle/in.obstacle"]
        compare("LAMMPS obstacle, its loop time, ratio", obstacle, 1.03, lambda run: run.number(r"Loop time of ([\d.]+)"),
                repeats=2)
        compare("the same, whole command", obstacle, 1.08, repeats=2)
        if os.geteuid() == 0:
            (inputs / "in.long").write_text(melt.replace("\t250", "\t25000"))
            with slow_file_system(inputs) as mount:
                quiet = [*MPIRUN, "lmp", "-log", "none", "-in"]
                compare("the same, with 1 ms for each file operation", [*quiet, inputs / "in.melt"], 1.02,
                        lambda run: run.number(r"Loop time of ([\d.]+)"), parent=mount)
                compare("the same, ten times as long, whole command", [*quiet, inputs / "in.long"], 1.02, parent=mount)
        else:
            print("a slow file system is skipped: mounting it needs root")
        compare("GROMACS water, its wall time, ratio", [*MPIRUN, "gmx_mpi", "mdrun", "-s", make_water_box(inputs)], 1.01,
                lambda run: run.number(r"Time: +[\d.]+ +([\d.]+)"), repeats=4)
