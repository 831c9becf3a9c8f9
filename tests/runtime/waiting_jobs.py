import contextlib
import os
from pathlib import Path

from support.job import mpirun, program


@contextlib.contextmanager
def waiting_job(job, **options):
    """Two ranks that have exchanged 10 messages. They exchange one more and end when the block does."""
    with job.start(mpirun(2, program("endings"), "until_told"), **options) as run:
        try:
            run.ranks = [int(run.stdout.readline()) for _ in range(2)]
            run.local_journals = {path for rank in run.ranks for path in open_files(rank) if "/dev/shm/rankscope-" in path}
            yield run
        finally:
            (job.directory / "go").touch()
        run.said = [line for line in run.communicate(timeout=60)[1].splitlines() if line.startswith("rankscope:")]
    assert run.returncode == 0


def open_files(process):
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            yield os.readlink(descriptor)


def left_in_memory(run):
    assert len(run.local_journals) == 4
    return [path for path in run.local_journals if os.path.exists(path)]
