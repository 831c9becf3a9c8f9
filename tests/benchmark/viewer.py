"""`rankscope view` on 200 million events: its first picture, its slowest zoom, and its memory."""

import math
import random
import re
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

from running import timed, verdict

EVENTS = 200_000_000
EVENTS_PER_ROUND = 22
TICKS_PER_ROUND = 10_000
ZOOMS = 100


def seconds_to_get(address: str) -> float:
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
        response.read()
    return time.perf_counter() - start


def measure_trace(tool: Path, trace: Path, ranks: int, ticks: int) -> None:
    report = min(timed([tool, "report", trace], trace.parent).seconds for _ in range(2))
    start = time.perf_counter()
    with subprocess.Popen([tool, "view", trace], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            seconds_to_get(address)
            first_picture = time.perf_counter() - start
            zooms, choice = [], random.Random(1)
            for zoom in range(ZOOMS):
                length = round(math.pow(ticks / 1000, zoom / (ZOOMS - 1)) * 1000)
                begin = choice.randint(0, ticks - length)
                query = {"from": begin, "to": begin + length, "first": 0, "end": ranks, "columns": 1500, "stacks": 0}
                zooms.append(seconds_to_get(f"{address}picture?{urllib.parse.urlencode(query)}"))
            peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]) / 1024
        finally:
            server.terminate()
    print(f"{ranks} ranks: report {report:.2f} s, first picture {first_picture:.2f} s, "
          f"median zoom {sorted(zooms)[ZOOMS // 2] * 1e3:.0f} ms")
    for name, value, target in (("first picture against report", first_picture / report, 2),
                                ("slowest zoom, in ms", max(zooms) * 1e3, 200), ("peak memory, in MiB", peak, 512)):
        print(f"  {name:46}{value:7.2f} {verdict(value, target)}", flush=True)


def measure_viewer(build: Path) -> None:
    for ranks in (8, 256, 4096):
        rounds = EVENTS // EVENTS_PER_ROUND // ranks + 1
        with tempfile.TemporaryDirectory(dir=build) as name:
            trace = Path(name) / "trace"
            timed([build / "tests/programs/big-trace", trace, "halo", ranks, rounds], name)
            measure_trace(build / "bin/rankscope", trace, ranks, rounds * TICKS_PER_ROUND)
