"""Fails if the product's folders include each other in a cycle, or if its top-level folders do."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PRODUCT = ["config", "writers", "preload", "pmpi", "tools"]


def includes() -> list[tuple[Path, Path]]:
    return [(file.relative_to(ROOT), Path(included))
            for folder in PRODUCT for file in (ROOT / folder).rglob("*") if file.suffix in (".cpp", ".hpp", ".h", ".S")
            for included in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)]


def check(depth: int | None) -> None:
    examples: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file, included in includes():
        user, used = (Path(*path.parent.parts[:depth]) for path in (file, included))
        if user != used:
            examples[user][used] = f"{file} includes {included}"
    try:
        graphlib.TopologicalSorter(examples).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        sys.exit("\n  ".join(["These folders depend on each other:",
                              *(examples[user][used] for used, user in zip(cycle, cycle[1:]))]))


check(depth=1)
check(depth=None)
