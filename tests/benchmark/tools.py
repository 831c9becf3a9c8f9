"""How the work after a run grows with the job, and what each command takes."""

import tempfile
from pathlib import Path

from running import preload, size_of, timed, verdict


def measure_scale(build: Path) -> None:
    print(f"{'ranks x 4 threads':18}{'ms a rank to convert':>22}{'KiB a rank':>12}{'s to seal':>11}{'s to report':>13}")
    per_rank = {}
    for ranks in (256, 1024, 4096):
        with tempfile.TemporaryDirectory(dir=build) as name:
            run = Path(name) / "run"
            converting, sealing = map(float, timed([build / "tests/programs/many-ranks", run, ranks], name).output.split())
            report = timed([build / "bin/rankscope", "report", run, "--format", "csv", "--table", "summary"], name)
            per_rank[ranks] = converting / ranks, size_of(run) / ranks, sealing / ranks
            print(f"{ranks:18}{converting / ranks * 1e3:22.2f}{per_rank[ranks][1] / 1024:12.1f}{sealing:11.2f}"
                  f"{report.seconds:13.2f}", flush=True)
    for name, small, large in zip(("converting", "data", "sealing"), per_rank[256], per_rank[4096]):
        print(f"{name + ' for each rank, 4,096 against 256':48}{large / small:7.2f}{verdict(large / small, 1.5)}")


def measure_commands(build: Path) -> None:
    tool = build / "bin/rankscope"
    print(f"{'a ping-pong of':24}{'1,000 messages':>18}{'2 million':>18}")
    seconds: dict[str, list[float]] = {}
    for messages in (1000, 2_000_000):
        with tempfile.TemporaryDirectory(dir=build) as name:
            timed(["mpirun.openmpi", "-n", 2, build / "tests/programs/operations", "ping_pong", messages], name,
                  RANKSCOPE_OUTPUT="run", RANKSCOPE_SET='journal.convert = "later"\ncounters.events = []', **preload(build))
            for command in ("status run", "recover run", "report run", "report run -o page.html", "compare run run",
                            "export run -o trace.json"):
                seconds.setdefault(command, []).append(timed([tool, *command.split()], name).seconds)
    for command, times in seconds.items():
        print(f"{command:24}" + "".join(f"{time:16.3f} s" for time in times))
