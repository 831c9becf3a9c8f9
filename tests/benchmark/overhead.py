"""Runs each operation untraced, under rankscope and under EZTrace, and prints what each tracer adds."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Case:
    name: str
    operation: str
    count: int
    in_run_target: float  # as a share of what EZTrace adds
    whole_target: float | None
    ranks: int = 1
    eztrace_modules: str = "openmpi"
    counters: bool = False
    program: str = "operations"
    peer_case: str = ""  # the case whose EZTrace figures it is held against, if not its own


CASES = [
    Case("ping-pong", "ping_pong", 2_000_000, 1 / 8, 0.4, ranks=2),
    Case("allreduce", "allreduce", 2_000_000, 1 / 8, 0.4),
    Case("allreduce-counters", "allreduce", 2_000_000, 1 / 4, 1.5, counters=True, peer_case="allreduce"),
    Case("requests", "requests", 2_000_000, 1 / 4, 0.5),
    Case("10-requests-open", "few_open", 2_000_000, 1 / 4, 0.5),
    Case("100000-requests-open", "many_open", 2_000_000, 1 / 4, 0.5, peer_case="10-requests-open"),
    Case("failed-test", "failed_test", 2_000_000, 1 / 5, 0.25, peer_case="failed-probe"),
    Case("failed-probe", "failed_probe", 2_000_000, 1 / 5, 0.25),
    Case("parallel-region", "parallel_region", 300_000, 1 / 4, 0.5, eztrace_modules="openmpi openmp"),
    Case("parallel-region-llvm", "parallel_region", 300_000, 1 / 4, 0.5, program="operations-clang",
         peer_case="parallel-region"),
    Case("task", "task", 2_000_000, 1 / 4, None, peer_case="allreduce"),
    Case("deferred-task", "deferred_task", 500_000, 1 / 4, None, peer_case="allreduce"),
    Case("deferred-task-llvm", "deferred_task", 500_000, 1 / 4, None, program="operations-clang",
         peer_case="allreduce"),
    Case("task-llvm", "task", 2_000_000, 1 / 4, None, program="operations-clang", peer_case="allreduce"),
]


@dataclass(frozen=True)
class Cost:
    """Nanoseconds for each operation."""
    in_run: float
    whole: float


def run_once(build: Path, case: Case, tracer: str) -> Cost:
    environment = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                   "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
    command = ["mpirun", "-n", str(case.ranks), "--bind-to", "core" if case.ranks > 1 else "none"]
    if tracer == "eztrace":
        command += ["eztrace", "-t", case.eztrace_modules]
    elif tracer == "rankscope":
        environment["LD_PRELOAD"] = str(build / "lib/librankscope.so")
        environment["RANKSCOPE_SET"] = "" if case.counters else "counters.events = []"
    command += [str(build / "tests/programs" / case.program), case.operation, str(case.count)]

    with tempfile.TemporaryDirectory(dir=build) as directory:
        start = time.perf_counter_ns()
        result = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
        elapsed = time.perf_counter_ns() - start
        printed = re.search(r"each: ([\d.]+)", result.stdout)
        traced = any(Path(directory).glob("*/*.otf2"))
        if result.returncode != 0 or printed is None or traced != (tracer != "none"):
            raise SystemExit(f"{' '.join(command)} failed, or left no trace:\n{result.stderr}")
    return Cost(float(printed[1]), elapsed / case.count)


def added_costs(build: Path, case: Case, rounds: int) -> dict[str, Cost]:
    """The tracers take turns within each round, so that a slow spell of the machine hits all alike."""
    tracers = ["none", "rankscope"] + ([] if case.peer_case else ["eztrace"])
    runs = [{tracer: run_once(build, case, tracer) for tracer in tracers} for _ in range(rounds)]
    return {tracer: Cost(median(run[tracer].in_run - run["none"].in_run for run in runs),
                         median(run[tracer].whole - run["none"].whole for run in runs))
            for tracer in tracers[1:]}


def columns(ours: float, theirs: float, target: float | None) -> str:
    verdict = "" if target is None else f"{target:7.3f} {'met' if ours <= target * theirs else 'MISSED'}"
    return f"{ours:10.0f}{theirs:8.0f}{ours / theirs:7.3f}{verdict:15}"


def main() -> None:
    by_name = {case.name: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory, configured with -DRANKSCOPE_TESTS=ON")
    parser.add_argument("--case", action="append", choices=list(by_name), help="all, if none is given")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    heading = f"{'rankscope':>10}{'EZTrace':>8}{'share':>7}{'target':>7}{'':8}"
    print(f"{'ns added to each':22}{'in the run':^40}{'to the whole command':^40}\n{'':22}{heading}{heading}")
    measured: dict[str, dict[str, Cost]] = {}
    for case in (by_name[name] for name in options.case or by_name):
        for name in filter(None, [case.peer_case, case.name]):
            if name not in measured:
                measured[name] = added_costs(options.build.resolve(), by_name[name], options.rounds)
        ours, theirs = measured[case.name]["rankscope"], measured[case.peer_case or case.name]["eztrace"]
        print(f"{case.name:22}{columns(ours.in_run, theirs.in_run, case.in_run_target)}"
              f"{columns(ours.whole, theirs.whole, case.whole_target)}", flush=True)


if __name__ == "__main__":
    main()
