"""Compares the gain that the first finding predicts with what mending the program really saves."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from programs import MPIRUN, make_water_box
from running import preload, timed, verdict

OF_RANKS = ["uneven", "moving", "moving_halo", "chain", "tiny_messages", "tiny_collectives", "barrier", "blocking_send",
            "growing", "spikes", "neighbours", "window_lock", "shared_file"]
OF_THREADS = ["uneven_threads", "serial_code", "critical", "ordered", "taskwait", "short_regions"]
# The atoms fill the left part of the box, so the first rank has nearly all of them.
SLAB = """units lj
processors * 1 1
lattice fcc 0.8442
region box block 0 32 0 12 0 12
create_box 1 box
region slab block 1 19.5 INF INF INF INF
create_atoms 1 region slab
mass 1 1.0
velocity all create 0.5 87287
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
{balance}
run 400
"""


def report_of(build: Path, parent: Path, command: Sequence[object], threads: int) -> Any:
    with tempfile.TemporaryDirectory(dir=parent) as directory:
        timed(command, directory, **preload(build), RANKSCOPE_OUTPUT="trace", OMP_NUM_THREADS=str(threads),
              OMP_PROC_BIND=str(threads > 1))
        return json.loads(timed([build / "bin/rankscope", "report", "trace", "--format", "json"], directory).output)


def length(report: Any) -> float:
    return float(report["efficiency"]["to_s"] - report["efficiency"]["from_s"])


def measure(build: Path, rounds: int) -> None:
    def compare(name: str, faulty: Sequence[object], mended: Sequence[object], threads: int = 1) -> None:
        pairs = [(report_of(build, parent, faulty, threads), report_of(build, parent, mended, threads)) for _ in range(rounds)]
        firsts = [before["findings"][0] if before["findings"] else {} for before, _ in pairs]
        predicted = median((first.get("saves_s") or 0) / length(before) for first, (before, _) in zip(firsts, pairs))
        real = median(1 - length(after) / length(before) for before, after in pairs)
        replay = max(abs((before["efficiency"]["replayed_s"] or 0) / length(before) - 1) for before, _ in pairs)
        print(f"{name:17} predicted {predicted:6.1%} real {real:6.1%}{verdict(abs(predicted - real), 0.05)}; replay off by "
              f"{replay:.3%}; findings once mended: {median(len(after['findings']) for _, after in pairs)}\n"
              f"    {firsts[-1].get('title')}", flush=True)

    with tempfile.TemporaryDirectory(dir=build) as directory:
        parent = Path(directory)
        causes = build / "tests/programs/causes"
        for name in OF_RANKS:
            compare(name, [*MPIRUN, causes, name], [*MPIRUN, causes, name, "mended"])
        for name in OF_THREADS:
            one_rank = [MPIRUN[0], "--bind-to", "none", "-n", 1, causes, name]
            compare(name, one_rank, [*one_rank, "mended"], threads=2)
        (parent / "uneven.in").write_text(SLAB.format(balance=""))
        (parent / "balanced.in").write_text(SLAB.format(balance="balance 1.0 shift x 20 1.0"))
        lammps = [*MPIRUN, "lmp", "-log", "none", "-in"]
        compare("LAMMPS", [*lammps, parent / "uneven.in"], [*lammps, parent / "balanced.in"])
        mdrun = [*MPIRUN, "gmx_mpi", "mdrun", "-s", make_water_box(parent), "-notunepme", "-noconfout", "-npme"]
        compare("GROMACS", [*mdrun, 1], [*mdrun, 0])
