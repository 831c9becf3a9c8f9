"""Runs programs under the preload and a real mpirun, in a directory of their own."""

import contextlib
import json
import os
import subprocess
import sys
import time

import pytest

from . import sanitizer
from .archive import Archive
from .build import BUILD, ROOT

SHIM = BUILD / "lib/librankscope.so"
PRELOAD = sanitizer.preload(SHIM)  # for a command that sets LD_PRELOAD itself
TOOL = BUILD / "bin/rankscope"
NO_COUNTERS = "[counters]\nevents = []\n"

# Open MPI as root, with more ranks than cores, and without looking for a network.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


# Looking for networks and devices takes MPICH longer than most tests do.
MPICH = {"UCX_TLS": "self,sm", "HWLOC_COMPONENTS": "-pci,-opencl,-gl,-linuxio"}


def program(name):
    return BUILD / "tests/programs" / name


def mpirun(ranks, *command):
    return ["mpirun", "-n", str(ranks), *command]


def in_namespaces(*kinds):
    """The start of a command that runs as root in namespaces of its own. Skips the test if it cannot."""
    command = ["unshare", *(f"--{kind}" for kind in kinds), *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        pytest.skip(f"needs {' and '.join(kinds)} namespaces")
    return command


def line_of(source, text):
    """The number of the one line of a file in the project that holds `text`."""
    (line,) = [number for number, line in enumerate((ROOT / source).read_text().splitlines(), 1) if text in line]
    return line


def said(result):
    return [line for line in result.stderr.splitlines() if line.startswith("rankscope:")]


def program_findings(report):
    """Without those that depend on the machine and its load."""
    return [finding for finding in report["findings"]
            if finding["kind"] not in ("cpu_contention", "shared_core", "migration", "tracer_time")]


def wait_for(condition, pause=0.02):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


class Job:
    def __init__(self, directory):
        self.directory = directory
        self.output = directory / "trace"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("RANKSCOPE_")}
        self.environment.update(OPEN_MPI, **sanitizer.variables(), OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive",
                                RANKSCOPE_OUTPUT=str(self.output))

    def configure(self, text):
        (self.directory / "rankscope.toml").write_text(text)

    def start(self, command, preload=True, env=None, **options):
        """A variable that is None in `env` is unset."""
        environment = {**self.environment, "LD_PRELOAD": str(SHIM) if preload else None, **(env or {})}
        environment["LD_PRELOAD"] = sanitizer.preload(environment["LD_PRELOAD"])
        return subprocess.Popen(
            [str(word) for word in command], cwd=self.directory, text=True, errors="replace",
            env={name: str(value) for name, value in environment.items() if value is not None},
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})

    def run(self, command, status=0, timeout=120, **options):
        """With `status` None, any exit status will do."""
        with self.start(command, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.terminate()
        assert status in (None, process.returncode), f"status {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def tool(self, *arguments, **options):
        return self.run([TOOL, *arguments], preload=False, **options)

    def report(self, *options, path=None, **more):
        return json.loads(self.tool("report", path or self.output, "--format", "json", *options, **more).stdout)

    def peak_kib(self, command, **options):
        """The most memory that the command, or any process that it waited for, held at once."""
        measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        return int(self.run([sys.executable, "-c", measure, *command], **options).stdout)

    def processes(self):
        """The launcher, the ranks and their companions all work in the job's directory."""
        for process in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/{process}/cwd") == str(self.directory):
                    yield int(process)

    def companions(self):
        for process in self.processes():
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/{process}/exe").endswith("rankscope-companion"):
                    yield process

    def wait_until_dead(self):
        """Ranks outlive a launcher that was killed, and a signal takes a moment."""
        wait_for(lambda: not self.tool("status", self.output, status=None).stdout.startswith("The run is going"))

    def archive(self):
        return Archive(self.output).validate()

    def trace(self, command, **options):
        """Runs a command that must succeed, and returns its archive once that has passed all checks."""
        self.result = self.run(command, **options)
        return self.archive()
