#!/usr/bin/python3
"""Times the default report against `otf2-print --silent`, on generated archives or on those that are named.

usage: report_benchmark.py BUILD [--scale] [ARCHIVE_DIRECTORY...]
With --scale, times the report of each generated archive against that of one with ten times the events.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Pattern, ranks and rounds, for 20 million events each.
CASES = [("pingpong", 2, 1_700_000), ("allreduce", 2, 2_600_000), ("halo", 16, 60_000)]


def measure(*commands: list[object]) -> list[tuple[float, float]]:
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


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, scale = Path(sys.argv[1]), "--scale" in sys.argv
    report: list[object] = [build / "bin/rankscope", "report", "-j2"]

    def against_printer(name: str, archive: Path) -> None:
        (ours, mib), (theirs, _) = measure([*report, archive], ["otf2-print", "--silent", archive / "traces.otf2"])
        print(f"{name:12} {ours:.2f} s, {mib:.0f} MiB; otf2-print {theirs:.2f} s; ratio {ours / theirs:.2f}")

    named = [Path(word) for word in sys.argv[2:] if word != "--scale"]
    for archive in named:
        against_printer(archive.name, archive)
    for pattern, ranks, rounds in [] if named else CASES:
        with tempfile.TemporaryDirectory() as directory:
            archives = [Path(directory, name) for name in ["small", "large"][:1 + scale]]
            for archive, factor in zip(archives, [1, 10]):
                generator = str(build / "tests/programs/big-trace")
                subprocess.run([generator, str(archive), pattern, str(ranks), str(rounds * factor)], check=True)
            if not scale:
                against_printer(pattern, archives[0])
                continue
            (small, _), (large, mib) = measure(*[[*report, archive] for archive in archives])
            print(f"{pattern:12} {small:.2f} s; ten times: {large:.2f} s, {mib:.0f} MiB; ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
