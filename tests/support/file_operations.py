"""Counts, with strace, what a job asks of a directory's file system."""

import re
import shutil
from collections import Counter

import pytest

DATA_CALLS = {"read", "write", "pread64", "pwrite64", "writev", "close", "lseek", "mmap", "sync_file_range"}


def under_strace(log, *options):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    return ["strace", "--follow-forks", "--seccomp-bpf", "--decode-fds=path", "--string-limit=0", "--output", log, *options]


def metadata_operations(log, directory):
    """By system call. Duplicating a descriptor asks nothing."""
    calls = (re.match(r"\d+ +(\w+)\(", line) for line in log.read_text().splitlines()
             if re.search(f'["<]{re.escape(str(directory))}', line) and "F_DUPFD" not in line)
    return Counter(call[1] for call in calls if call and call[1] not in DATA_CALLS)
