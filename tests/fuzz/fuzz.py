"""Runs each fuzzer for a while. What they have learnt is kept, so a further run goes on from there."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import seeds


def fuzz(program, directory, seconds):
    name = program.name.removeprefix("fuzz-")
    inputs, log = directory / "inputs" / name, directory / f"{name}.log"
    inputs.mkdir(parents=True, exist_ok=True)
    for seed in getattr(seeds, name)(directory):
        (inputs / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    # The OTF2 library leaks what it has read of a damaged file.
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0:external_symbolizer_path=/usr/bin/addr2line",
                   "UBSAN_OPTIONS": "print_stacktrace=1", "DEBUGINFOD_URLS": ""}
    command = [program, inputs, f"-max_total_time={seconds}", "-timeout=60", "-print_final_stats=1", "-print_funcs=0",
               f"-artifact_prefix={name}-"]
    with log.open("w") as output:
        status = subprocess.run(command, cwd=directory, env=environment, stdout=output, stderr=output).returncode
    tried = "".join(re.findall(r"number_of_executed_units: *(\d+)", log.read_text(errors="replace")))
    print(f"{name}: {tried} inputs, " + ("no fault" if status == 0 else f"a fault; see {log}"), flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="an ordinary build, which makes the first inputs")
    parser.add_argument("fuzzers", type=Path, help="the build of the fuzzers")
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=60, help="for each")
    options = parser.parse_intermixed_args()
    programs, directory = options.fuzzers.resolve() / "tests/fuzz", options.fuzzers.resolve() / "work"
    if not (directory / "report.json").exists():
        directory.mkdir(exist_ok=True)
        seeds.make_runs(options.build.resolve(), directory)
    chosen = [programs / f"fuzz-{name}" for name in options.names] or sorted(programs.glob("fuzz-*"))
    sys.exit(0 if chosen and all([fuzz(program, directory, options.seconds) for program in chosen]) else 1)


if __name__ == "__main__":
    main()
