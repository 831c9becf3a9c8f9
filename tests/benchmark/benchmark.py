"""Prints all of rankscope's speed figures, each as a ratio within one run, beside its target."""

import argparse
from pathlib import Path

import counter_costs
import gains
import operations
import programs
import reports
import tools
import viewer


def main() -> None:
    cases = [case.name for case in operations.CASES]
    parts = ["operations", "pauses", "counters", "programs", "scale", "commands", "gains", "report"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory, configured with -DRANKSCOPE_TESTS=ON")
    parser.add_argument("--part", action="append", choices=[*parts, "report-growth", "view"],
                        help="by default, all but the last two")
    parser.add_argument("--case", action="append", choices=cases, help="only these operations")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    build = options.build.resolve()
    for part in options.part or (["operations"] if options.case else parts):
        if part == "operations":
            operations.measure(build, options.rounds, options.case or cases)
        elif part == "pauses":
            operations.measure_pauses(build, options.rounds)
        elif part == "counters":
            counter_costs.measure(build, options.rounds)
        elif part == "programs":
            programs.measure(build, options.rounds)
        elif part == "scale":
            tools.measure_scale(build)
        elif part == "commands":
            tools.measure_commands(build)
        elif part == "view":
            viewer.measure_viewer(build)
        elif part == "gains":
            gains.measure(build, options.rounds)
        else:
            reports.measure(build, growth=part == "report-growth")
        print()


if __name__ == "__main__":
    main()
