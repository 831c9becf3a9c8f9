"""Times the default report against `otf2-print --silent`, on generated archives."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from running import timed, verdict

# Pattern, ranks and rounds, for 20 million events each.
CASES = [("pingpong", 2, 1_700_000), ("allreduce", 2, 2_600_000), ("halo", 16, 60_000)]


def best_of_three(*commands: list[object]) -> list[tuple[float, float]]:
    """For each command, the least seconds and the most MiB of three runs, taken in turns."""
    results = [(float("inf"), 0.0)] * len(commands)
    for index, command in list(enumerate(commands)) * 3:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command[0]} failed")
        seconds, mib = results[index]
        results[index] = min(seconds, time.perf_counter() - start), max(mib, usage.ru_maxrss / 1024)
    return results


def measure(build: Path, growth: bool) -> None:
    """With `growth`, against the report of an archive with ten times the events."""
    report: list[object] = [build / "bin/rankscope", "report", "-j2"]
    for pattern, ranks, rounds in CASES:
        with tempfile.TemporaryDirectory(dir=build) as directory:
            archives = [Path(directory, name) for name in ["small", "large"][:1 + growth]]
            for archive, factor in zip(archives, [1, 10]):
                timed([build / "tests/programs/big-trace", archive, pattern, ranks, rounds * factor], directory)
            os.sync()  # or the kernel would take one of the cores to write them out
            if growth:
                (small, _), (large, mib) = best_of_three(*[[*report, archive] for archive in archives])
                print(f"report of {pattern:10} {small:.2f} s; ten times the events {large:.2f} s, {mib:.0f} MiB; "
                      f"ratio {large / small:.1f}{verdict(large / small, 11)}", flush=True)
            else:
                (ours, mib), (theirs, _) = best_of_three([*report, archives[0]],
                                                         ["otf2-print", "--silent", archives[0] / "traces.otf2"])
                print(f"report of {pattern:10} {ours:.2f} s, {mib:.0f} MiB; otf2-print {theirs:.2f} s; "
                      f"ratio {ours / theirs:.2f}{verdict(ours / theirs, 1)}", flush=True)
