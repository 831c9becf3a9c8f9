#!/usr/bin/python3
"""Runs the counter probe under a real aarch64 kernel, on the PMU that QEMU emulates.

    guest.py BUILD_DIR "counter_probe '' verify"

The kernel, busybox and libpfm4 are the distribution's arm64 packages. They are downloaded once, with an apt
state of their own, so that this needs no root and changes nothing on the host.
"""
import getpass
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rankscope" / "arm64"
COMPILER = "aarch64-linux-gnu-g++"
TOOLS = {COMPILER: "g++-aarch64-linux-gnu", "qemu-system-aarch64": "qemu-system-arm", "cpio": "cpio"}
HOST_ONLY = ["ceilings", "commands", "evaluator"]  # the probe does without these, and without CLI11 and muParser
MARK = "@@ rankscope guest @@"


class Lacking(Exception):
    """This machine cannot run the guest."""


def fetch_packages() -> Path:
    if CACHE.is_dir():
        return CACHE
    if not shutil.which("apt-get"):
        raise Lacking("apt-get, to download an arm64 kernel")
    CACHE.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as name:
        work = Path(name)
        (work / "partial").mkdir()
        settings = {
            "APT::Architecture": "arm64",
            "APT::Architectures": "arm64",
            "Dir::State::Lists": work,
            "Dir::Cache": work,
            "Dir::State::Status": "/dev/null",
            "APT::Sandbox::User": getpass.getuser(),
        }

        def apt(program: str, *arguments: str) -> str:
            options = [f"-o{key}={value}" for key, value in settings.items()]
            done = subprocess.run([program, *options, *arguments], cwd=work, capture_output=True, text=True)
            if done.returncode != 0:
                raise Lacking(f"Debian's arm64 packages: {done.stderr.strip()}")
            return done.stdout

        apt("apt-get", "update")
        kernel = apt("apt-cache", "depends", "--important", "linux-image-cloud-arm64").split()[2]
        apt("apt-get", "download", kernel, "busybox-static", "libpfm4-dev")
        for package in work.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, work / "all"], check=True)
        (work / "kept").mkdir()
        for kept, pattern in {
            "kernel": "vmlinuz-*",
            "busybox": "bin/busybox",
            "libpfm.a": "libpfm.a",
        }.items():
            next((work / "all").rglob(pattern)).rename(work / "kept" / kept)
        (work / "kept").rename(CACHE)
    return CACHE


def build_probe(build: Path, packages: Path) -> Path:
    """Compiles the product's own sources, as one unit because that takes a third of the time."""
    folders = ["config", "config/environment", "config/system", "config/text",
               "writers/clock", "preload/counters", "tools/counters"]
    files = sorted(file for folder in folders for file in (SOURCE / folder).glob("*.?pp"))
    files += sorted(SOURCE.glob("tests/counters/*.hpp"))
    files += [SOURCE / "tests/counters/probe.cpp", SOURCE / "writers/journal/counter_definition.hpp",
              SOURCE / "writers/journal/clock_reading.hpp", SOURCE / "writers/journal/counter_recipe.hpp"]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    probe = build / "tests" / "counters" / f"arm64-probe-{digest[:12]}"
    if not probe.exists():
        sources = [file for file in files if file.suffix == ".cpp" and file.stem not in HOST_ONLY]
        unit = "".join(f'#include "{file}"\n' for file in sources)
        options = ["-std=c++20", "-Og", "-static", "-s", "-DFMT_HEADER_ONLY", f"-I{SOURCE}"]
        subprocess.run([COMPILER, *options, "-o", probe, "-xc++", "-", "-xnone", packages / "libpfm.a"],
                       input=unit, text=True, check=True)
    return probe


def run(build: Path, commands: list[str], cpu: str = "neoverse-n1", pmu: bool = True, shift: int = 2) -> list[str]:
    """Boots once, runs each shell command as root, and returns what each printed. An instruction takes 2^shift ns."""
    for tool, package in TOOLS.items():
        if not shutil.which(tool):
            raise Lacking(f"the package {package}")
    packages = fetch_packages()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name) / "root"
        for folder in ["bin", "proc", "sys", "dev"]:
            (root / folder).mkdir(parents=True)
        shutil.copy(packages / "busybox", root / "bin")
        shutil.copy(build_probe(build, packages), root / "bin/counter_probe")
        shutil.copytree(SOURCE / "preload/counters/presets", root / "share/rankscope/presets")
        lines = [
            "#!/bin/busybox sh",
            "/bin/busybox --install -s /bin",
            "export PATH=/bin",
            "chmod -R a+rX /",
            "mount -t proc none /proc",
            "mount -t sysfs none /sys",
            "mount -t devtmpfs none /dev",
            "exec >/dev/ttyAMA0 2>&1",
        ]
        for command in commands:
            lines += [
                "sysctl -q -w kernel.perf_user_access=1 kernel.perf_event_paranoid=2 2>/dev/null",
                f"sh -c {shlex.quote(command)}",
                f"echo {MARK}",
            ]
        # stty waits for the serial port to drain.
        (root / "init").write_text("\n".join([*lines, "stty -F /dev/ttyAMA0 sane", "poweroff -f", ""]))
        (root / "init").chmod(0o755)
        subprocess.run(
            "find . | cpio --quiet --create --format=newc --owner=0:0 >../initrd",
            shell=True,
            cwd=root,
            check=True,
        )
        # With -icount, the guest's clock follows its instructions, and a busy host cannot disturb a result.
        machine = ["-M", "virt", "-cpu", f"{cpu},pmu={'on' if pmu else 'off'}", "-m", "256", "-icount",
                   f"shift={shift},sleep=off"]
        devices = ["-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"]
        system = ["-kernel", packages / "kernel", "-initrd", Path(name) / "initrd",
                  "-append", "console=null panic=-1 cryptomgr.notests"]
        done = subprocess.run(["qemu-system-aarch64", *machine, *devices, *system],
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True, timeout=600)
    *outputs, rest = done.stdout.split(MARK + "\n")
    if len(outputs) != len(commands):
        raise RuntimeError(f"the guest stopped after {len(outputs)} commands: {rest}")
    return outputs


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        print(*run(Path(sys.argv[1]), sys.argv[2:]), sep="", end="")
    except Lacking as lack:
        sys.exit(f"guest.py needs {lack}")
