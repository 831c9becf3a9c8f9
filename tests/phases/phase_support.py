import os
from collections import Counter
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def by_name(rows):
    return {row["name"]: row for row in rows}


def calls(report):
    return {phase["name"]: phase["calls"] for phase in report["phases"]}


def has_note(report, text):
    return any(text in note for note in report["notes"])


def assert_times_match_timers(report, output):
    """The program prints `timer NAME SECONDS` for each instance."""
    timers = Counter()
    for line in output.splitlines():
        if line.startswith("timer "):
            timers[line.split()[1]] += float(line.split()[2])
    regions = by_name(report["regions"])
    tracer = report["time"]["tracer_s"]  # is in the program's timers, and in no phase's time
    assert timers
    for name, seconds in timers.items():
        assert 0.98 * seconds - tracer < regions[name]["time_s"] < 1.02 * seconds, name


def nvtx_prefix():
    prefix = Path(os.environ.get("RANKSCOPE_PYTHONS", "/nonexistent")) / "nvtx"
    if not prefix.exists():
        pytest.skip("needs NVTX from conda-forge, which ./setup.sh pythons installs")
    return prefix
