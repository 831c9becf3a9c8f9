"""RANKSCOPE_KILLS sets the number of runs that are killed."""

import contextlib
import mmap
import os
import random
import shutil
import signal
import struct
import time
from collections import Counter

import pytest
from support.archive import judge
from support.job import NO_COUNTERS, TOOL, mpirun, program, wait_for

ROUNDS = 1500


def kill_everything(job):
    for _ in range(2):
        for process in job.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANKSCOPE_KILLS", 12))))
def test_a_kill_at_any_moment_loses_no_finished_send(job, seed):
    choose = random.Random(seed)
    (job.directory / "progress").write_bytes(bytes(32))
    with open(job.directory / "progress") as file:
        progress = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)

    def sent():
        return struct.unpack("4q", progress)[1::2]

    def journals():
        return [*job.output.glob("journals/*.blocks")]

    # The stages are too unequal in length for one span of time to hit them all.
    reached, span = [
        (lambda: any(path.stat().st_size > 0 for path in journals()), 0.05),
        (lambda round=choose.randrange(ROUNDS): sent()[0] > round, 0),
        (lambda: sent()[0] == ROUNDS, 0.06),
        (lambda: any(job.output.glob("journals/*.staged")) or (job.output / "traces.otf2").exists(), 0.006),
    ][seed % 4]
    with job.start(mpirun(2, program("traffic"), ROUNDS, 1, "progress")):
        wait_for(reached, pause=0.0002)
        time.sleep(choose.uniform(0, span))
        kill_everything(job)
    job.wait_until_dead()

    job.tool("recover", job.output)
    recorded = Counter(message.sender for message in job.archive().sends())
    for rank in range(2):
        assert sent()[rank] <= recorded[rank] <= sent()[rank] + 1


@pytest.fixture
def unconverted(job):
    job.configure(NO_COUNTERS + '[journal]\nconvert = "later"\n')
    job.run(mpirun(2, program("traffic"), 20000, 0))
    return job


def test_a_kill_during_recovery_loses_nothing(unconverted):
    job, choose = unconverted, random.Random(1)
    shutil.copytree(job.output, job.directory / "copy")
    start = time.monotonic()
    job.tool("recover", job.directory / "copy")
    duration = time.monotonic() - start
    for _ in range(20):
        with job.start([TOOL, "recover", job.output], preload=False) as recovery:
            time.sleep(choose.uniform(0, duration * 0.7))
            recovery.kill()
    found = job.report()
    assert found["run"]["complete"] and found["messages"]["count"] == 40000


@pytest.mark.parametrize("damage", ["flip the middle", "flip the start", "truncate", "lose the buffer"])
def test_a_damaged_journal_gives_up_only_its_damaged_part(unconverted, damage):
    job = unconverted
    (blocks,) = job.output.glob("journals/1-*.blocks")
    contents = bytearray(blocks.read_bytes())
    if damage == "truncate":
        del contents[len(contents) // 2:]
    elif damage == "lose the buffer":
        blocks.with_suffix(".live").write_bytes(b"")
    else:
        contents[len(contents) // 2 if damage == "flip the middle" else 60] ^= 0x55
    blocks.write_bytes(contents)

    assert "journal of rank 1 is damaged" in job.tool("recover", job.output).stderr
    found = job.report()
    lost = 40000 - found["messages"]["count"]
    assert not found["run"]["complete"] and found["run"]["missing_ranks"] == []
    assert lost == 0 if damage == "flip the start" else 0 < lost < 15000
    judge(job.output / "traces.otf2", cut_short=True)


def test_a_journal_of_another_version_is_refused_and_kept(unconverted):
    (live,) = unconverted.output.glob("journals/0-*.live")
    with open(live, "r+b") as file:
        file.seek(4)
        file.write(struct.pack("I", 99))
    assert "in format 99" in unconverted.tool("recover", unconverted.output, status=1).stderr
    assert live.exists()
