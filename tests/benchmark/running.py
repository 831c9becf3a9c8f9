"""Runs a command untraced, under rankscope or under EZTrace."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    size: int = 0  # of the files that it left

    def number(self, pattern: str) -> float:
        found = re.search(pattern, self.output)
        if found is None:
            raise SystemExit(f"no {pattern} in:\n{self.output}")
        return float(found[1])


def timed(command: Sequence[object], directory: Path | str, **variables: str) -> Run:
    words = [str(word) for word in command]
    start = time.perf_counter()
    result = subprocess.run(words, cwd=directory, env={**ENVIRONMENT, **variables}, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{result.stdout}")
    return Run(seconds, result.stdout)


def preload(build: Path) -> dict[str, str]:
    return {"LD_PRELOAD": str(build / "lib/librankscope.so")}


def size_of(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def in_fresh_directory(parent: Path, command: Sequence[object], leaves_trace: bool, variables: dict[str, str],
                       prepare: Callable[[Path], object] = lambda directory: None) -> Run:
    with tempfile.TemporaryDirectory(dir=parent) as directory:
        prepare(Path(directory))
        run = timed(command, directory, **variables)
        if any(Path(directory).glob("*/*.otf2")) != leaves_trace:
            raise SystemExit(f"{command} left no trace:\n{run.output}")
        return replace(run, size=size_of(Path(directory)))


def verdict(value: float, target: float | None) -> str:
    return "" if target is None else f"{target:7.3f} {'met' if value <= target else 'MISSED'}"
