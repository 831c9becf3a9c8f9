"""Hosts that are played on this machine, as on BeeGFS or on Lustre with localflock.

Each has its own name, monotonic clock, processes and /dev/shm, and its own FUSE mount of the job's directory. So it
caches on its own, and its locks do not show elsewhere. The test itself sees the directory as the file server would.
"""

import contextlib
import os
import shlex
import signal

import pytest

from .binaries import output_of
from .job import TOOL, in_namespaces
from .namespaces import Namespaces, require

OPEN_MPI = {"plm_rsh_no_tree_spawn": 1, "btl": "self,tcp", "btl_tcp_if_include": "lo", "oob_tcp_if_include": "lo",
            "if_base_do_not_resolve": 1, "rtc": "^hwloc"}


def require_cluster():
    require("bindfs", "nsenter")
    in_namespaces("pid", "mount", "uts", "time")
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        pytest.skip("needs /dev/fuse")


class Cluster:
    """Without `mmap`, the mounts refuse shared mappings, as Cray's DVS does. Leaving it ends all that runs on it."""

    def __init__(self, job, names, mmap=True):
        self.job = job
        shared = shlex.quote(str(job.directory))
        self.hosts = {name: Namespaces(["uts", "time"], [f"--monotonic={4000 * number}"], f"""
            hostname {name}; mount -t tmpfs none /dev/shm
            bindfs -o nonempty{"" if mmap else ",direct_io"} {shared} {shared}""") for number, name in enumerate(names, 1)}
        self._own_processes = set(self._processes())

    def __enter__(self):
        if not all(host.has_started for host in self.hosts.values()):
            self.__exit__()
            pytest.fail("a played host did not start")
        return self

    def __exit__(self, *exception):
        for host in self.hosts.values():
            host.close()

    def on(self, host, *words):
        return self.hosts[host].command(self.job.directory, *words)

    def tool(self, host, *arguments, **options):
        return self.job.run(self.on(host, TOOL, *arguments), preload=False, **options)

    def mpirun(self, places, *command):
        """Open MPI's, with a rank on each of `places`. It reaches them as over ssh, with an empty environment."""
        kept = [f"{name}={value}" for name, value in self.job.environment.items() if name.startswith(("OMP_", "ASAN", "UBSAN"))]
        agent = self.job.directory.parent / f"{self.job.directory.name}-ssh"
        if not agent.exists():
            shell = ["-i", "PATH=/usr/bin:/bin", "HOME=/", *kept, "sh", "-c"]
            cases = "".join(f'{name}) exec {shlex.join(host.command("/", *shell))} "$*";;\n'
                            for name, host in self.hosts.items())
            agent.write_text(f"#!/bin/sh\nhost=$1; shift\ncase $host in\n{cases}esac\n")
            agent.chmod(0o755)
        options = [word for name, value in OPEN_MPI.items() for word in ("--mca", name, value)]
        return ["mpirun", "--mca", "plm_rsh_agent", agent, *options, "--leave-session-attached",
                "--host", ",".join(places), "-n", len(places), *command]

    def _processes(self):
        return {process: path for host in self.hosts.values() for process, path in host.processes().items()}

    def processes(self, *programs):
        """Those of the programs with these names, or all that the test has started on the hosts."""
        return [process for process, path in self._processes().items()
                if (path.name in programs if programs else process not in self._own_processes and path.name != "cat")]

    def kill(self, processes):
        """Companions are stopped first, so that they cannot act on a rank's death."""
        # Not the others: nsenter stops for good when its child does.
        companions = set(self.processes("rankscope-companion")) & set(processes)
        for number, victims in [(signal.SIGSTOP, companions), (signal.SIGKILL, processes)]:
            for process in victims:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, number)

    def left_in_memory(self):
        return [f"{host}:{name}" for host in self.hosts for name in output_of(*self.on(host, "ls", "-A", "/dev/shm")).split()]
