"""Runs the counter probe and the rankscope program, on this machine or on simulated hardware."""
import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from support.job import BUILD, PRELOAD, mpirun, program

PLANTED = program("planted")
CORE_FORMAT = {
    "format/event": "config:0-7,32-35",
    "format/umask": "config:8-15",
    "format/edge": "config:18",
    "format/offcore_rsp": "config1:0-63",
    "format/filter": "config2:0-7",
}
UNCORE_FORMAT = {"format/event": "config:0-7", "format/umask": "config:8-15", "cpumask": "0,2"}
MEMORY = {
    **UNCORE_FORMAT,
    "events/cas_count_read": "event=0x04,umask=0x03",
    "events/cas_count_read.unit": "MiB",
    "events/cas_count_read.scale": "6.103515625e-5",
}
SERVER = {
    "cpu": {
        "type": "4",
        **CORE_FORMAT,
        "events/cpu-cycles": "event=0x3c",
        "events/load": "event=0xcd,umask=?",
    },
    "power": {
        "type": "11",
        **UNCORE_FORMAT,
        "events/energy-pkg": "event=0x02",
        "events/energy-pkg.unit": "Joules",
        "events/energy-pkg.scale": "2.3283064365386962890625e-10",
    },
    "uncore_imc_0": {"type": "12", **MEMORY},
    "uncore_imc_1": {"type": "13", **MEMORY},
}
HYBRID = {
    "cpu_core": {"type": "4", "cpus": "0", **CORE_FORMAT},
    "cpu_atom": {"type": "10", "cpus": "1", **CORE_FORMAT},
}


def simulate(directory: Path, pmus: dict[str, dict[str, str]], sockets: int = 2) -> dict[str, str]:
    """The environment for a machine with these PMUs, and CPUs 0 and 2 in different sockets."""
    files = {
        f"sys/bus/event_source/devices/{pmu}/{name}": text
        for pmu, own in {"software": {"type": "1"}, **pmus}.items()
        for name, text in own.items()
    }
    files |= {
        f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id": str(cpu // 2 % sockets)
        for cpu in range(4)
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text + "\n")
    return {
        "LD_PRELOAD": str(BUILD / "tests/counters/libsimulated_pmu.so"),
        "SIMULATED_SYSFS": str(directory),
        **({"SIMULATED_HYBRID": "1"} if "cpu_atom" in pmus else {}),
    }


def trace_on(job, pmus, config, scenario, ranks=1, before=(), sockets=2):
    machine = simulate(job.directory / "machine", pmus, sockets)
    job.configure(config)
    variables = [f"LD_PRELOAD={PRELOAD} {machine.pop('LD_PRELOAD')}", *map("=".join, machine.items())]
    return job.trace(mpirun(ranks, *before, "env", *variables, PLANTED, scenario))


def toml(events: list[str], *more: str) -> str:
    return "\n".join(["[counters]", f"events = {json.dumps(events)}", *more])


@dataclass
class Probed:
    """What counter_probe printed."""

    text: str
    warnings: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    counts: dict[int, dict[str, int]] = field(default_factory=dict)
    free_files: int = 0

    def __post_init__(self) -> None:
        for kind, *words in (line.split("\t") for line in self.text.splitlines()):
            assert kind != "error", self.text
            if kind == "warning":
                self.warnings.append(words[0])
            elif kind == "definition":
                self.times[words[0]], self.details[words[0]] = words[1], json.loads(words[2])
            elif kind == "count":
                self.counts.setdefault(int(words[0]), {})[words[1]] = int(words[2])
            elif kind == "files":
                self.free_files = int(words[0])

    def enabled_ns(self, event: str) -> int:
        return self.counts[0][self.times[event]]

    def coverage(self, event: str) -> float:
        return self.counts[0][self.times[event].replace("enabled", "running")] / self.enabled_ns(event)

    def groups(self, event: str) -> set[int]:
        return {term["group"] for term in self.details[event]["terms"]}


def execute(
    name: str,
    *arguments: str,
    env: dict[str, str] | None = None,
    cwd: Path = BUILD / "bin",
    limits: tuple[str, ...] = (),
) -> subprocess.CompletedProcess[str]:
    prefix = ["prlimit", *limits] if limits else []
    return subprocess.run(
        [*prefix, str(BUILD / "bin" / name), *arguments],
        env={**os.environ, **(env or {})},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )


def probe(config: str, steps: str, env: dict[str, str] | None = None, limits: tuple[str, ...] = ()) -> Probed:
    done = execute("counter_probe", config, *steps.split(), env=env, limits=limits)
    assert done.returncode in (0, 1), done.stdout
    return Probed(done.stdout)


def explain(*arguments: str, env: dict[str, str] | None = None) -> str:
    done = execute("rankscope", "events", "explain", *arguments, env=env)
    assert done.returncode == 0, done.stdout
    return done.stdout


def need(event: str, steps: str = "plan") -> None:
    """Skips the test unless this machine really counts the event."""
    for warning in probe(toml([event]), steps).warnings:
        pytest.skip(warning)
