"""Runs the counter probe and the rankscope program, on this machine or on a simulated one."""
import json
import os
import platform
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from support import sanitizer
from support.build import BUILD

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs libpfm4's x86 tables")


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
    done = subprocess.run(
        [*prefix, str(BUILD / "bin" / name), *arguments],
        env={**os.environ, **sanitizer.variables(), **(env or {})},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )
    assert "Sanitizer:" not in done.stdout, done.stdout
    return done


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
