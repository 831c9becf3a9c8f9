"""The nanoseconds that each tracer adds to one operation."""

import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from running import HERE, in_fresh_directory, preload, timed, verdict

NO_COUNTERS = "counters.events = []"
IN_PYTHON = """import array, sys, time
from mpi4py import MPI
one, total, start = array.array("d", [1]), array.array("d", [0]), time.perf_counter_ns()
for _ in range(int(sys.argv[2])): MPI.COMM_WORLD.Allreduce(one, total)
print("each:", (time.perf_counter_ns() - start) / int(sys.argv[2]))"""


@dataclass(frozen=True)
class Case:
    name: str
    operation: str
    count: int = 2_000_000
    in_run_target: float | None = None  # as a share of what EZTrace adds
    whole_target: float | None = None
    peer_case: str = "allreduce"  # whose EZTrace figures it is held against
    ranks: int = 1
    eztrace_modules: str = "openmpi"
    settings: str = NO_COUNTERS
    program: str = "operations"
    # What passes between two cores takes up to four times as long in some spells, so it needs more rounds.
    repeats: int = 1
    times_clock: bool = False  # also runs it with the clock readings alone
    clock_target: float | None = None  # a multiple of what those add, which is met instead if it is more


CASES = [
    Case("ping-pong", "ping_pong", 2_000_000, 1 / 8, 0.4, "ping-pong", ranks=2, repeats=3, times_clock=True),
    Case("allreduce", "allreduce", 2_000_000, 1 / 10, 0.3, repeats=2, times_clock=True),
    Case("allreduce-counters", "allreduce", 2_000_000, 1 / 10, 0.5, settings=""),
    Case("requests", "requests", 2_000_000, 1 / 6, 0.4, "requests", times_clock=True),
    Case("10-requests-open", "few_open", 2_000_000, 1 / 4, 0.5, "10-requests-open"),
    Case("100000-requests-open", "many_open", 2_000_000, 1 / 4, None, "10-requests-open"),
    Case("failed-probe", "failed_probe", 4_000_000, 1 / 10, 0.2, "failed-probe", times_clock=True),
    Case("failed-test", "failed_test", 4_000_000, 1 / 10, 0.2, "failed-probe", times_clock=True),
    Case("parallel-region", "parallel_region", 300_000, 1 / 8, 0.4, "parallel-region", eztrace_modules="openmpi openmp",
         repeats=3),
    Case("parallel-region-llvm", "parallel_region", 300_000, 1 / 8, 0.4, "parallel-region", program="operations-clang",
         repeats=3),
    *(Case(name + suffix, name.replace("-", "_"), count, 1 / 4, program=program, repeats=repeats, times_clock=True,
           clock_target=1.5)
      for name, count, repeats in [("task", 2_000_000, 1), ("queued-task", 1_000_000, 1), ("two-producers", 200_000, 5),
                                   ("one-producer", 200_000, 5)]
      for suffix, program in [("", "operations"), ("-llvm", "operations-clang")]),
    Case("allreduce-profile", "allreduce", settings=NO_COUNTERS + '\nmode = "profile"'),
    Case("allreduce-fortran", "allreduce", program="fortran"),
    Case("allreduce-mpi4py", "allreduce", 500_000, 1 / 2, program="python"),
    Case("phase", "phase", 2_000_000, 1 / 6),
    Case("allreduce-mpich", "allreduce", program="mpich"),
    Case("two-threads", "two_threads"),
    Case("put-and-flush", "put"),
    Case("file-read", "file_read", 200_000),
    Case("fprintf", "print_to_file", 4_000_000, 1 / 6),
    Case("write", "write_to_file", 500_000, 1 / 6, repeats=3),
    Case("fputc", "put_characters", 10_000_000),
    Case("open-and-close", "open_and_close", 200_000),
    Case("dup-and-free", "new_communicator", 100_000),
    Case("5000-communicators", "many_communicators"),
    Case("16-random-paths", "few_random_paths", in_run_target=1 / 4),
    Case("4096-paths-in-turn", "paths_in_turn", in_run_target=3 / 4),
    Case("16384-random-paths", "many_random_paths", in_run_target=1),
    Case("10000-sites", "many_sites"),
    Case("deep-recursion", "deep_recursion"),
    Case("growing-frames", "growing_frames"),
]


@dataclass(frozen=True)
class Cost:
    """For each operation, in nanoseconds and in bytes of archive."""
    in_run: float
    whole: float
    size: float


def compiled(build: Path, name: str, command: list[object], **variables: str) -> list[object]:
    program = build / "tests/programs" / name
    timed([*command, "-O2", "-g", "-o", program], build, **variables)
    return [program]


def program_of(build: Path, case: Case, tracer: str) -> list[object]:
    source = ["-fopenmp", f"-I{HERE.parents[1]}", HERE / "operations.c"]
    if tracer == "clock":
        compiler = "clang" if case.program == "operations-clang" else "gcc"
        return compiled(build, "clock-alone", ["mpicc.openmpi", "-DCLOCK_ALONE", *source], OMPI_CC=compiler)
    if case.program == "python":
        return [sys.executable, "-c", IN_PYTHON]
    if case.program == "fortran":
        return compiled(build, case.program, ["mpif90.openmpi", HERE / "allreduce.f90"])
    if case.program == "mpich":
        return compiled(build, case.program, ["mpicc.mpich", *source])
    return [build / "tests/programs" / case.program]


def run_once(build: Path, case: Case, program: list[object], tracer: str, attempts: int = 20) -> Cost:
    launcher = "mpirun.mpich" if case.program == "mpich" else "mpirun.openmpi"
    command = [launcher, "-n", case.ranks, "--bind-to", "core" if case.ranks > 1 else "none",
               *(["eztrace", "-t", case.eztrace_modules] if tracer == "eztrace" else []), *program, case.operation, case.count]
    variables = {**preload(build), "RANKSCOPE_SET": case.settings} if tracer == "rankscope" else {}
    try:
        run = in_fresh_directory(build, command, tracer in ("rankscope", "eztrace"), variables)
    except SystemExit:
        # EZTrace's OpenMP module often aborts when the first worker starts.
        if tracer != "eztrace" or attempts == 1:
            raise
        return run_once(build, case, program, tracer, attempts - 1)
    return Cost(run.number(r"each: ([\d.]+)"), run.seconds * 1e9 / case.count, run.size / case.count)


def added_costs(build: Path, case: Case, rounds: int) -> dict[str, Cost]:
    """The tracers take turns within each round, so that a slow spell of the machine hits all alike."""
    tracers = ["none", "rankscope", *["eztrace"] * (case.peer_case == case.name), *["clock"] * case.times_clock]
    programs = {tracer: program_of(build, case, tracer) for tracer in tracers}
    runs = [{tracer: run_once(build, case, programs[tracer], tracer) for tracer in tracers}
            for _ in range(rounds * case.repeats)]
    return {tracer: Cost(median(run[tracer].in_run - run["none"].in_run for run in runs),
                         median(run[tracer].whole - run["none"].whole for run in runs),
                         runs[0][tracer].size - runs[0]["none"].size)
            for tracer in tracers[1:]}


def columns(ours: float, theirs: float, target: float | None) -> str:
    return f"{ours:10.1f}{theirs:8.0f}{ours / theirs:7.3f}{verdict(ours / theirs, target):15}"


def measure(build: Path, rounds: int, names: list[str]) -> None:
    by_name = {case.name: case for case in CASES}
    heading = f"{'rankscope':>10}{'EZTrace':>8}{'share':>7}{'target':>7}{'':8}"
    print(f"{'ns added to each':22}{'by the':>7}{'in the run':^40}{'to the whole command':^40}{'bytes of':>8}")
    print(f"{'':22}{'clock':>7}{heading}{heading}{'archive':>8}")
    measured: dict[str, dict[str, Cost]] = {}
    for case in (by_name[name] for name in names):
        for name in (case.peer_case, case.name):
            if name not in measured:
                measured[name] = added_costs(build, by_name[name], rounds)
        costs, theirs = measured[case.name], measured[case.peer_case]["eztrace"]
        ours, target = costs["rankscope"], case.in_run_target
        if case.clock_target and target:
            target = max(target, case.clock_target * costs["clock"].in_run / theirs.in_run)
        clock = f"{costs['clock'].in_run:.1f}" if case.times_clock else ""
        print(f"{case.name:22}{clock:>7}{columns(ours.in_run, theirs.in_run, target)}"
              f"{columns(ours.whole, theirs.whole, case.whole_target)}{ours.size:8.0f}", flush=True)


def measure_pauses(build: Path, rounds: int) -> None:
    """The machine pauses a program too, so the least of the runs is taken."""
    print(f"{'the longest of 7 million calls, ms':48}{'untraced':>9}{'traced':>9}{'target':>7}")
    for binding in ("none", "core"):
        command = ["mpirun.openmpi", "-n", 1, "--bind-to", binding, build / "tests/programs/operations", "longest_call",
                   7_000_000]

        def longest(variables: dict[str, str]) -> float:
            return min(in_fresh_directory(build, command, bool(variables), variables).number(r"each: ([\d.]+)") / 1e3
                       for _ in range(rounds))

        untraced = longest({})
        for name, limit in (("within the size limit", 1024), ("half of them past it", 256)):
            traced = longest({**preload(build), "RANKSCOPE_SET": f"{NO_COUNTERS}\nlimits.rank_mib = {limit}"})
            print(f"{name + (', on one core' if binding == 'core' else ''):48}{untraced:9.2f}{traced:9.2f}{verdict(traced, 1)}")
