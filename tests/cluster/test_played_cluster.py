"""Four ranks on hosts a and b, and a login node. RANKSCOPE_RUNS sets the number of runs in each test.

Several runs go on at once, each on a cluster of its own. That keeps the machine busy.
"""

import mmap
import os
import random
import shutil
import struct
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster_support import as_launcher, directories, summary
from support.cluster import Cluster, require_cluster
from support.job import TOOL, Job, program, wait_for

RUNS = int(os.environ.get("RANKSCOPE_RUNS", 0))
PLACES = ["a", "a", "b", "b"]
ROUNDS = 150
# The promise is a second, but on a busy machine a companion may be late.
MOST_SECONDS_LOST = 1.5

cores = threading.Semaphore(4)
reading = threading.Lock()  # OTF2's bindings are not for threads


class Ring:
    """A run of `traffic`, which shows its progress in a file beside the shared directory."""

    def __init__(self, cluster, rounds, pause):
        path = cluster.job.directory.with_suffix(".progress")
        path.write_bytes(bytes(16 * len(PLACES)))
        with open(path) as file:
            self.progress = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.history = []
        self.cluster = cluster
        self.launcher = cluster.job.start(cluster.mpirun(PLACES, program("traffic"), rounds, pause, path))

    def sent(self):
        sent = struct.unpack(f"{2 * len(PLACES)}q", self.progress)[1::2]
        self.history.append((time.monotonic(), sent))
        return sent

    def sent_by(self, moment):
        return max((sent for then, sent in self.history if then <= moment), default=[0] * len(PLACES))

    def reach(self, round):
        wait_for(lambda: min(self.sent()) >= round, pause=0.002)

    def end(self):
        stderr = self.launcher.communicate(timeout=120)[1]
        return self.launcher.returncode, stderr

    def end_after_a_kill(self):
        try:
            self.launcher.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            # Open MPI's launcher may hang when a rank dies in MPI_Init. A batch system would end it.
            self.cluster.kill(self.cluster.processes("orted", "traffic"))
            self.launcher.kill()
            self.end()


@pytest.fixture
def repeat(job):
    """Calls `one_run(cluster, number, choose)` for each run, with and without mappings, and tells of all that failed."""
    require_cluster()

    def attempt(one_run, number, maps):
        own = Job(job.directory / f"{number}-{'mmap' if maps else 'no-mmap'}")
        own.directory.mkdir()
        own.environment = {**job.environment, "RANKSCOPE_OUTPUT": own.output}
        try:
            with Cluster(own, ["a", "b", "login"], mmap=maps) as cluster:
                one_run(cluster, number, random.Random(own.directory.name))
                wait_for(lambda: not cluster.processes())
                assert cluster.left_in_memory() == []
            shutil.rmtree(own.directory)
        except Exception:
            return f"{own.directory}: {traceback.format_exc()}"

    def all_runs(one_run, unless_set):
        runs = [(number, maps) for number in range(RUNS or unless_set) for maps in (True, False)]
        # Most of them only wait out a silence.
        with ThreadPoolExecutor(24) as pool:
            failures = [*filter(None, pool.map(lambda run: attempt(one_run, *run), runs))]
        if failures:
            pytest.fail("\n".join([f"{len(failures)} of {len(runs)} runs failed", *failures]), pytrace=False)
    return all_runs


def recorded_sends(job):
    with reading:
        counts = Counter(message.sender for message in job.archive().sends())
    return [counts[rank] for rank in range(len(PLACES))]


def check_whole(job, rounds):
    assert not (job.output / "journals").exists()
    assert summary(job.report()) == (len(PLACES), len(PLACES) * rounds)
    assert recorded_sends(job) == [rounds] * len(PLACES)


def test_a_host_has_its_own_name_clock_memory_and_locks(job):
    require_cluster()
    look = ("import mmap, os, time; file = open('file', 'r+');"
            "print(os.uname().nodename, time.monotonic(), os.listdir('/dev/shm')); mmap.mmap(file.fileno(), 1)")
    (job.directory / "file").write_text("shared")
    with Cluster(job, ["a", "b"], mmap=False) as cluster:
        job.run(cluster.on("a", "touch", "/dev/shm/kept"), preload=False)
        on_a, on_b = (job.run(cluster.on(host, sys.executable, "-c", look), preload=False, status=1) for host in "ab")
        with job.start(cluster.on("a", "flock", "file", "cat"), preload=False, stdin=subprocess.PIPE):
            wait_for(lambda: job.run(cluster.on("a", "flock", "-n", "file", "true"), preload=False, status=None).returncode)
            job.run(cluster.on("b", "flock", "-n", "file", "true"), preload=False)
    (a, a_time, a_memory), (b, b_time, b_memory) = on_a.stdout.split(), on_b.stdout.split()
    assert (a, a_memory, b, b_memory) == ("a", "['kept']", "b", "[]") and float(b_time) - float(a_time) > 1000
    assert "No such device" in on_a.stderr


def test_ordinary_runs_are_whole(repeat):
    def one_run(cluster, number, choose):
        with cores:
            status, stderr = Ring(cluster, 20, 0).end()
        assert status == 0 and stderr.count("rankscope:") == 1, stderr
        assert os.listdir(cluster.job.directory) == ["trace"]
        check_whole(cluster.job, 20)

    repeat(one_run, unless_set=2)


def test_a_job_without_an_id_is_joined_from_another_host(repeat):
    def one_run(cluster, number, choose):
        with cores:
            cluster.job.run(cluster.mpirun(PLACES, *as_launcher("RANKSCOPE_OUTPUT=trace"), program("traffic"), 20, 0),
                            preload=False)
        cluster.tool("login", "recover", "trace")
        assert os.listdir(cluster.job.directory) == ["trace"]
        check_whole(cluster.job, 20)

    repeat(one_run, unless_set=1)


def wait_for_a_moment_to_kill(job, ring, stage, choose):
    """The stages are too unequal in length for one span of time to hit them all."""
    if stage == "start":
        wait_for(lambda: any(path.stat().st_size > 0 for path in job.output.glob("journals/*.blocks")), pause=0.002)
        time.sleep(choose.uniform(0, 0.2))
    elif stage == "middle":
        ring.reach(choose.randrange(ROUNDS))
    else:
        ring.reach(ROUNDS)
        time.sleep(choose.uniform(0, 0.3))


def test_runs_that_are_killed_at_random_recover(repeat):
    def one_run(cluster, number, choose):
        job = cluster.job
        victims, recovering = [("ranks", ["login"]), ("all", ["a", "b"]), ("all", ["login", "b", "a"])][number % 3]
        with cores:
            # From elsewhere, only a run of some seconds has anything that must not be lost.
            ring = Ring(cluster, ROUNDS, 20000 if len(recovering) == 3 else 500)
            wait_for_a_moment_to_kill(job, ring, choose.choice(["start", "middle", "middle", "end"]), choose)
            killed_at = time.monotonic()
            if victims == "ranks":
                ranks = cluster.processes("traffic")
                cluster.kill(choose.sample(ranks, choose.randint(min(1, len(ranks)), len(ranks))))
            else:
                wait_for(lambda: cluster.kill(cluster.processes()) or not cluster.processes(), pause=0)
            ring.end_after_a_kill()
            wait_for(lambda: not cluster.processes("traffic"))

        for host in recovering:
            cluster.tool(host, "recover", "trace")
            if host == "login" and victims == "all":
                due = ring.sent_by(killed_at - MOST_SECONDS_LOST)
                assert all(least <= found for least, found in zip(due, recorded_sends(job))), due
        # A send is recorded before the program counts it.
        assert all(sent <= found <= sent + 1 for sent, found in zip(ring.sent(), recorded_sends(job))), ring.sent()

    repeat(one_run, unless_set=3)


def test_nothing_from_another_host_harms_a_live_run(repeat):
    def one_run(cluster, number, choose):
        job = cluster.job
        commands = [[TOOL, name, "trace"] for name in ("status", "report", "recover")] + [[program("one_region")]]
        choose.shuffle(commands)

        def disturb(command, round, delay):
            ring.reach(round)
            time.sleep(delay)
            result = job.run(cluster.on("login", *command), preload=command[0] != TOOL, status=None)
            if round > 0 and max(ring.sent()) < ROUNDS:
                assert "run is going" in result.stdout or "still going" in result.stderr, result

        # One comes as the run starts, two while it goes, and one as it is sealed.
        moments = [(0, choose.uniform(0, 0.2)), (choose.randrange(ROUNDS), 0), (choose.randrange(ROUNDS // 4), 0),
                   (ROUNDS, choose.uniform(0, 0.3))]
        with cores, ThreadPoolExecutor(len(commands)) as pool:
            ring = Ring(cluster, ROUNDS, 12000)
            wait_for((job.output / ".rankscope-run").exists, pause=0.002)
            disturbances = [pool.submit(disturb, command, *moment) for command, moment in zip(commands, moments)]
            status, stderr = ring.end()
        assert status == 0 and stderr.count("rankscope:") == 1, stderr
        for disturbance in disturbances:
            disturbance.result()

        # A second job that comes after the end rightly moves the run aside.
        assert all((path / "traces.otf2").exists() and not (path / "journals").exists() for path in directories(job))
        (_, second), (_, job.output) = sorted((job.report(path=path)["run"]["ranks"], path) for path in directories(job))
        assert summary(job.report(path=second)) == (1, 0)
        check_whole(job, ROUNDS)

    repeat(one_run, unless_set=1)
