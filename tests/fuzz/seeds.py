"""The fuzzers' first inputs. All come from the project's own programs and files, or from the kernel."""

import os
import re
import struct
import subprocess
import sys
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUFFER = 256 * 1024
FORMULA = 'counters.derived.rate = "page-faults / task-clock"\n'
LATER = 'journal.convert = "later"\n'
PROFILE = 'mode = "profile"\n'


def make_runs(build, directory):
    """Leaves the program `assorted`, its runs in `runs`, and the JSON report of one."""
    subprocess.run(["mpicc.openmpi", "-g", "-O2", "-fopenmp", f"-I{ROOT}", ROOT / "tests/support/assorted.c", "-o", "assorted"],
                   cwd=directory, check=True)
    for name, settings, arguments in [("trace", "", []), ("profile", PROFILE, []), ("journals", LATER, []),
                                      ("profile-journals", PROFILE + LATER, []), ("parts", "", ["die"])]:
        environment = {**os.environ, "LD_PRELOAD": str(build / "lib/librankscope.so"), "RANKSCOPE_OUTPUT": f"runs/{name}",
                       "RANKSCOPE_SET": FORMULA + settings, "OMP_WAIT_POLICY": "passive"}
        subprocess.run(["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2", "./assorted",
                        *arguments], cwd=directory, env=environment, capture_output=True, check=not arguments)
    subprocess.run([build / "bin/rankscope", "recover", "runs/parts"], cwd=directory, check=True, capture_output=True)
    (directory / "runs/parts/journals/sealed-2.flag").unlink()
    subprocess.run([build / "bin/rankscope", "report", "runs/trace", "-o", "report.json"], cwd=directory, check=True)


def files_of_runs(directory, suffixes):
    for file in sorted((directory / "runs").rglob("*")):
        if file.suffix in suffixes:
            contents = file.read_bytes()
            pieces = {0: contents} if file.suffix != ".live" else {
                offset: contents[offset:offset + BUFFER].rstrip(b"\0") for offset in range(0, len(contents), BUFFER)}
            for offset, piece in pieces.items():
                yield f"{file.relative_to(directory / 'runs')} {offset}\n".encode() + piece


def archive(directory):
    return (seed for seed in files_of_runs(directory, {".otf2", ".def", ".evt", ".totals"})
            if seed.startswith((b"trace/", b"profile/")))


def dead_run(directory):
    return files_of_runs(directory, {".blocks", ".live", ".part"})


def journal(directory):
    """A step that appends the start of a thread's records."""
    for file in sorted(directory.glob("runs/journals/journals/*.live")):
        yield b"\0\xff" + file.read_bytes()[BUFFER + 64:][:255]


def examples_in_manual():
    for page in sorted(ROOT.glob("docs/*.md")):
        yield from re.findall(rb"```toml\n(.*?)```", page.read_bytes(), re.DOTALL)


def config(_):
    yield from (b"\n\n" + example for example in examples_in_manual())
    yield b"cycles,cpu/event=1,umask=2/u\nmpi.ranks=0-3,7\n" + rb"output = '~/${HOME:-a}/$HOME/\$'"


def event_names(_):
    for name in ("cycles:u", "r1a2:config1=3", "cpu/event=0x3c,edge/k", "msr/tsc/", "top-down", "l2-misses"):
        yield name.encode() + b"\n"
    shipped = (section for file in sorted(ROOT.glob("preload/counters/presets/*.toml"))
               for section in re.split(rb"\n(?=\[)", file.read_bytes()))
    for text in (*examples_in_manual(), *shipped):
        if names := re.findall(rb"^([\w-]+)(?:\.\w+)? = ", text, re.MULTILINE):
            yield names[-1] + b"\n" + re.sub(rb"(?ms)^cpus = \[.*?\]", b"", text)


def kept_report(directory):
    yield (directory / "report.json").read_bytes()


def kernel_files(_):
    names = ["stat", "cpuinfo", "self/stat", "self/maps", "self/cgroup", "self/cmdline"]
    for file in (*(Path("/proc", name) for name in names), *Path("/sys/bus/event_source/devices").glob("*/format/*")):
        yield file.read_bytes()[:4096]
    yield from (b"0-3,8\n", b"event=0x3c,umask=?\n")


def perf_sample(_):
    for registers in range(8, 40):  # their number depends on the CPU
        yield struct.pack(f"IHH3Q{registers}QQ64xQ", 9, 2, 0, 1, 1, 2, *range(registers), 64, 48)


def python_code(_):
    for script in sorted(ROOT.glob("tests/python/*.py")):
        module = compile(script.read_text(), script.name, "exec")
        for code in (module, *(value for value in module.co_consts if isinstance(value, types.CodeType))):
            yield code.co_linetable
    yield struct.pack("64Q", *[64, 0, 8, 0, 0xe4, 0, 64, 64] * 8)  # each pointer leads to a short ASCII string


def requests(_):
    selection = b"from=0&to=200000000&first=0&end=4"
    return [b"picture?" + selection + b"&columns=800&pinned=1&stacks=0&counter=0", b"statistics?" + selection, b"source?file=0"]


def section(program, name):
    return subprocess.check_output(["objcopy", "-O", "binary", "-j", name, program, "/dev/stdout"])


def unwind_index(directory):
    yield section(directory / "assorted", ".eh_frame_hdr")


def unwind_rule(directory):
    table, offset, entries = section(directory / "assorted", ".eh_frame"), 0, {}
    while length := int.from_bytes(table[offset:offset + 4], sys.byteorder):
        entries[offset] = table[offset + 8:offset + 4 + length]
        if distance := int.from_bytes(table[offset + 4:offset + 8], sys.byteorder):
            common = entries[offset + 4 - distance]
            yield bytes([len(common)]) + common + entries[offset]
        offset += 4 + length
