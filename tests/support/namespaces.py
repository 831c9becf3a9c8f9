"""Linux namespaces that last, so that a test can run commands in them at any time."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .job import in_namespaces


def require(*programs):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    for name in programs:
        if not shutil.which(name):
            pytest.skip(f"needs {name}")


class Namespaces:
    """A shell runs `start` as their first process. It ends all others when its input closes, even if the tests are killed."""

    def __init__(self, kinds, options, start):
        self.kinds = ["pid", "mount", *kinds]
        # While it waits for cat, the shell also reaps orphans.
        script = f"(set -e; {start}) >&2; echo $?; cat; exit"
        self.holder = subprocess.Popen([*in_namespaces(*self.kinds), *options, "--mount-proc", "--fork", "sh", "-c", script],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/", start_new_session=True)
        self.has_started = self.holder.stdout.readline() == "0\n"

    def _file(self, kind):
        name = {"mount": "mnt", "pid": "pid_for_children", "time": "time_for_children"}.get(kind, kind)
        return f"/proc/{self.holder.pid}/ns/{name}"

    def command(self, directory, *words):
        return ["nsenter", *(f"--{kind}={self._file(kind)}" for kind in self.kinds),
                "env", f"--chdir={directory}", *map(str, words)]

    def processes(self):
        """The path of each one's program, by its id outside."""
        own, found = os.readlink(self._file("pid")), {}
        for process in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/{process}/ns/pid") == own:
                    found[int(process)] = Path(os.readlink(f"/proc/{process}/exe"))
        return found

    def close(self):
        self.holder.communicate()
