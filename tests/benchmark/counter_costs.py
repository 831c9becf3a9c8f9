"""What reading cycles and instructions costs. The PMU is simulated, so that every machine can tell."""

import tempfile
from pathlib import Path
from statistics import median

import operations
from running import in_fresh_directory, preload, verdict

SOFTWARE = 'counters.events = ["task-clock", "page-faults", "context-switches"]'


def each_ns(build: Path, command: list[object], variables: dict[str, str]) -> float:
    return in_fresh_directory(build, command, bool(variables), variables).number(r"each: ([\d.]+)")


def measure(build: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory(dir=build) as name:
        pmu = Path(name) / "sys/bus/event_source/devices/cpu"
        pmu.mkdir(parents=True)
        (pmu / "type").write_text("4\n")
        machine = {"LD_PRELOAD": f"{preload(build)['LD_PRELOAD']} {build}/tests/counters/libsimulated_pmu.so",
                   "SIMULATED_SYSFS": name}
        pages = {**machine, "SIMULATED_PAGES": "1"}

        peer = operations.added_costs(build, operations.Case("allreduce", "allreduce"), rounds)["eztrace"].in_run
        allreduce: list[object] = [build / "tests/programs/operations", "allreduce", 2_000_000]
        for label, variables, target in [
            ("the default, on a control page", pages, 0.5),
            ("the default, by system calls", machine, 0.5),
            ("every boundary, on a control page", {**pages, "RANKSCOPE_SET": "counters.budget_percent = 100"}, None),
        ]:
            added = median(each_ns(build, allreduce, variables) - each_ns(build, allreduce, {}) for _ in range(rounds))
            print(f"{'Allreduce: ' + label:48}{added:6.0f} ns{added / peer:7.3f} of EZTrace's{verdict(added / peer, target)}")

        dense: list[object] = [build / "tests/programs/dense_calls"]
        # The machine's pace changes by more than is to be measured, so the quickest runs are compared.
        runs = [(each_ns(build, dense, machine), each_ns(build, dense, {**machine, "RANKSCOPE_SET": SOFTWARE}))
                for _ in range(2 * rounds)]
        share = min(run[0] for run in runs) / min(run[1] for run in runs) - 1
        print(f"{'A call each microsecond: what system calls add':48}{share:16.4f} of the run  {verdict(share, 0.01)}")
