#!/usr/bin/python3
"""Compares the codes and formulas of the shipped sets with the vendors' published lists.

    compare_with_lists.py BUILD_DIR LINUX PERFMON TELEMETRY

LINUX is a source tree from 6.10 on, PERFMON is intel/perfmon, and TELEMETRY is Arm's telemetry-solution. A formula is
compared by its value, for random counts. Those that no list has are named, and are left to the reader.
"""
import json
import random
import re
import subprocess
import sys
from functools import reduce
from operator import or_, truediv
from pathlib import Path
from typing import Any

Entries = dict[str, dict[str, Any]]
Code = tuple[int, int]

XEONS = {"55": "SKX/skylakex", "6A": "ICX/icelakex", "8F": "SPR/sapphirerapids", "CF": "EMR/emeraldrapids",
         "AD": "GNR/graniterapids"}
ZENS = {"23-31": "amdzen2", "25-1": "amdzen3", "25-11": "amdzen4", "26-2": "amdzen5"}
NEOVERSES = {"d0c": "n1", "d49-r0p2": "n2", "d49": "n2-r0p3", "d40": "v1", "d4f": "v2"}
# The kernel's own names, from arch/x86/events/intel/core.c, and Intel's for the same.
INTEL_METRICS = {"topdown-retiring": "retiring", "topdown-bad-spec": "bad_speculation", "topdown-fe-bound": "frontend_bound",
                 "topdown-be-bound": "backend_bound", "topdown-br-mispredict": "branch_mispredicts",
                 "topdown-fetch-lat": "fetch_latency", "topdown-mem-bound": "memory_bound"}
SAME_COUNT = {
    "cpu_clk_unhalted.thread": "cycles", "ls_not_halted_cyc": "cycles", "cpu_cycles": "cycles", "topdown.slots": "slots",
    "br_misp_retired.all_branches": "mispredicted-branches", "ex_ret_brn_misp": "mispredicted-branches",
    "empty_frontend_cycles": "empty-frontend-cycles",
    **{f"perf_metrics.{theirs}": ours for ours, theirs in INTEL_METRICS.items()},
}


def by_name(entries: list[dict[str, Any]]) -> Entries:
    return {entry[key].lower(): entry for entry in entries for key in ("EventName", "MetricName") if key in entry}


def linux_list(*files: Path) -> Entries:
    return by_name([entry for file in files for entry in json.loads(file.read_text())])


def code_of(entry: dict[str, Any]) -> Code:
    def field(key: str) -> int:
        return int(entry.get(key, "0").split(",")[0], 0)

    if "code" in entry:
        return field("code"), 0
    event = field("EventCode")
    flags = field("UMask") << 8 | field("EdgeDetect") << 18 | field("Invert") << 23 | field("CounterMask") << 24
    return event & 0xFF | event >> 8 << 32 | flags, field("MSRValue")


def listed_code(label: str, events: Entries) -> Code | None:
    """A label may have alternatives A|B for one of its parts, whose bits add up, and may end with ,cmask=N."""
    label, _, cmask = label.lower().replace(":", ".").partition(",cmask=")
    parts = label.split(".")
    place = next((index for index, part in enumerate(parts) if "|" in part), 0)
    names = [".".join([*parts[:place], one, *parts[place + 1:]]) for one in parts[place].split("|")]
    if not all(name in events for name in names):
        return None
    configs, offcores = zip(*(code_of(events[name]) for name in names))
    return reduce(or_, configs) | int(cmask or 0) << 24, reduce(or_, offcores)


def evaluate(formula: str, pattern: str, value_of: Any) -> float:
    words = {"max", "min", "d_ratio", "if", "else"}
    text = re.sub(pattern, lambda found: found[0] if found[0] in words else f"({value_of(found[0])})", formula)
    return float(eval(text, {"__builtins__": {"max": max, "min": min, "d_ratio": truediv}}))


def compare(build: Path, cpu: str, events: Entries, metrics: dict[str, str]) -> int:
    command = [str(build / "bin/rankscope"), "events", "explain", "--cpu", cpu, "top-down", "memory", "roofline", "energy"]
    blocks = re.findall(r"^(\S+)\n((?:  .*\n)+)", subprocess.check_output(command, text=True), re.MULTILINE)
    results: dict[str, bool | None] = {}
    for name, block in blocks:
        terms = re.findall(r"(?:counts|plus|minus) +(?:\d+ \* )?(\S+)\n.* type=4 config=(\w+)(?: config1=(\w+))?", block)
        for label, config, config1 in terms:
            label = name if re.fullmatch(r"r[0-9a-f]+(:config1=\w+)?", label) else label
            listed = listed_code(label, events)
            results[f"code {label}"] = listed and listed == (int(config, 16), int(config1 or "0", 16))

    formulas = {name: found for name, block in blocks if (found := re.search(r"formula +(.*)\n +source +(.*), in ", block))}
    counts: dict[str, float] = {}

    def count(name: str) -> float:
        return counts.setdefault(SAME_COUNT.get(name, name), random.uniform(1, 100))

    def ours(name: str) -> float:
        return evaluate(formulas[name][1], r"(?<![\w.])[a-z_][\w.]*(?:-[a-z][\w.]*)*", ours) if name in formulas else count(name)

    def theirs(name: str) -> float:
        if name in ("smt_on", "core_wide"):
            return name == "core_wide"
        return evaluate(metrics[name], r"(?<![\w.])[a-z_][\w.]*", theirs) if name in metrics else count(name)

    for name, found in formulas.items():
        verdicts = []
        for _ in range(50 if found[2] in metrics and name != "flop-count" else 0):
            counts.clear()
            verdicts.append(abs(ours(name) - theirs(found[2])) < 1e-9)
        results[f"formula {name}"] = all(verdicts) if verdicts else None
    named = {outcome: [name for name, own in results.items() if own is outcome] for outcome in (True, False, None)}
    print(f"{cpu}: {len(named[True])} agree\n  differ: {', '.join(named[False]) or 'none'}")
    print(f"  in no list: {', '.join(named[None])}")
    return len(named[False])


def xeon(linux: Path, perfmon: Path, model: str) -> tuple[Entries, dict[str, str]]:
    folder, name = XEONS[model].split("/")
    events = by_name(json.loads((perfmon / folder / "events" / f"{name}_core.json").read_text())["Events"])
    driver = (linux / "arch/x86/events/intel/core.c").read_text()
    named = re.findall(r'EVENT_ATTR_STR\(([\w-]+),\s+\w+,\s+"event=0x00,umask=(\w+)"', driver)
    events |= {own: {"UMask": mask} for own, mask in named}
    listed = json.loads((perfmon / folder / "metrics" / f"{name}_metrics.json").read_text())["Metrics"]
    metrics = {"tma_" + entry["MetricName"].lower(): entry["BaseFormula"].strip() for entry in listed if "BaseFormula" in entry}
    return events, {name: re.sub(r":\w+", "", text) for name, text in metrics.items()}


def zen(lists: Path, model: str) -> tuple[Entries, dict[str, str]]:
    entries = linux_list(*(lists / "x86" / ZENS[model]).glob("*.json"))
    metrics = {name: re.sub(r"cpu@.*?@", "empty_frontend_cycles", entry["MetricExpr"])
               for name, entry in entries.items() if "MetricExpr" in entry}
    return entries, metrics


def main(build: Path, linux: Path, perfmon: Path, telemetry: Path) -> int:
    lists = linux / "tools/perf/pmu-events/arch"
    wrong = sum(compare(build, f"GenuineIntel-6-{model}", *xeon(linux, perfmon, model)) for model in XEONS)
    wrong += sum(compare(build, f"AuthenticAMD-{model}", *zen(lists, model)) for model in ZENS)
    for part, name in NEOVERSES.items():
        data = json.loads((telemetry / f"data/pmu/cpu/neoverse/neoverse-{name}.json").read_text())
        metrics = {own: f"({entry['formula'].lower()}) / 100" for own, entry in data["metrics"].items()}
        wrong += compare(build, f"0x41-0x{part}", {own.lower(): entry for own, entry in data["events"].items()}, metrics)
    entries = linux_list(*lists.glob("arm64/*.json"), *lists.glob("arm64/fujitsu/a64fx/*.json"))
    return wrong + compare(build, "0x46-0x001", {name: {"code": entry.get("EventCode")} for name, entry in entries.items()}, {})


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) != 5 else min(main(*map(Path, sys.argv[1:])), 1))
