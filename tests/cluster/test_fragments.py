"""Jobs under a launcher that gives them no id. It is played by its variables, over a real MPI."""

import itertools
import os
import random
import shutil
import signal
import subprocess

import pytest
from cluster_support import STAYS_OPEN, as_launcher, directories, summaries, summary
from support.job import NO_COUNTERS, TOOL, mpirun, program, said

RANK_AND_SIZE = "PMI_RANK=$rank PMI_SIZE=$ranks"


def launch(ranks, *command, variables=RANK_AND_SIZE):
    return mpirun(ranks, *as_launcher(variables), *command)


def traffic(ranks, rounds, **options):
    return launch(ranks, program("traffic"), rounds, 0, **options)


def files(job):
    return sorted(path for directory in directories(job) for path in directory.rglob("*") if path.is_file())


@pytest.mark.parametrize("variables", [RANK_AND_SIZE, "PMIX_RANK=$rank", ""], ids=["rank and size", "rank", "nothing"])
def test_the_fragments_of_a_job_are_small_and_are_joined(job, variables):
    job.configure(NO_COUNTERS)
    lines = said(job.run(traffic(4, 5, variables=variables), preload=False))
    assert len(directories(job)) == 4 and len(files(job)) <= 4 * 8
    assert sum("rankscope recover" in line for line in lines) == 1
    assert sum("tracing to" in line for line in lines) == (1 if variables else 4)
    assert "joined the 4 directories" in job.tool("recover", job.output).stderr
    assert sorted(os.listdir(job.directory)) == ["rankscope.toml", "trace"] and not (job.output / "journals").exists()
    assert job.archive().complete and summaries(job) == [(4, 20)]


def test_report_tells_jobs_apart_by_their_time(job):
    for rounds in (1, 2):
        job.run(traffic(2, rounds), preload=False, env={"RANKSCOPE_OUTPUT": None})
    found = []
    while left := [path for path in job.directory.glob("rankscope-*") if (path / "journals").exists()]:
        found.append(summary(job.report(path=left[0])))
    assert sorted(found) == [(2, 2), (2, 4)]


def test_the_fragments_of_a_crash_are_joined(job):
    job.run(launch(2, program("endings"), "by_segfault"), preload=False, status=None)
    for job.output in directories(job):
        job.wait_until_dead()
    report = job.report()
    assert not report["run"]["complete"] and not report["run"]["missing_ranks"] and report["messages"]["count"] == 10


@pytest.mark.parametrize("command", [
    [TOOL, "run", "--", *traffic(3, 2)],
    launch(3, TOOL, "run", "--", program("traffic"), 2, 0),
], ids=["around the launcher", "for each rank"])
def test_run_prints_one_report(job, command):
    assert job.run(command, preload=False).stdout.count("3 ranks") == 1
    assert directories(job) == [job.output] and summaries(job) == [(3, 6)]


def test_jobs_that_ran_at_once_are_joined_only_by_name(job):
    job.configure(NO_COUNTERS)
    # Each rank's directory has its name, so that the test knows what belongs together.
    jobs = [job.start(launch(ranks, program("endings"), "until_told", variables=f"RANKSCOPE_OUTPUT=trace-{name}$rank"),
                      preload=False, stderr=subprocess.DEVNULL) for name, ranks in [("a", 2), ("b", 2), ("c", 3)]]
    for launcher, ranks in zip(jobs, (2, 2, 3)):
        for _ in range(ranks):
            launcher.stdout.readline()
    assert "still going" in job.tool("recover", "trace-c0", "trace-c1", status=1).stderr
    (job.directory / "go").touch()
    assert [launcher.communicate() and launcher.returncode for launcher in jobs] == [0, 0, 0]

    for name in ("trace-a0", "trace-a1"):
        assert "nothing is joined" in job.tool("recover", name).stderr
    assert job.report(path="trace-a0")["run"]["missing_ranks"] == [1]
    (job.directory / "trace-b1/notes.txt").write_text("mine")
    for other, reason in [("trace-a0", "has rank 0"), ("trace-c1", "different jobs"), ("trace-b1", "other files"),
                          ("trace-b2", "not a directory")]:
        assert reason in job.tool("recover", "trace-b0", other, status=1).stderr
    assert len(directories(job)) == 7
    (job.directory / "trace-b1/notes.txt").unlink()

    for _ in range(2):
        job.tool("recover", "trace-a0", "trace-a1/")
    job.tool("recover", "trace-b1")
    job.tool("recover", "trace-c2")
    assert [path.name for path in directories(job)] == ["trace-a0", "trace-b1", "trace-c2"]
    assert summaries(job) == [(2, 11), (2, 11), (3, 11)]
    assert sorted(os.listdir(job.directory / "trace-a0/traces")) == ["0.def", "0.evt", "1.def", "1.evt"]


@pytest.mark.parametrize("config", [NO_COUNTERS, STAYS_OPEN], ids=["parts", "journals"])
def test_a_kill_at_any_rename_of_the_joining_loses_nothing(job, config):
    job.configure(config)
    job.run(traffic(3, 4), preload=False, env={"RANKSCOPE_OUTPUT": "original/trace"})
    work, choose = job.directory / "work", random.Random(1)
    for renames in itertools.count():
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(job.directory / "original", work)
        killed = job.tool("recover", work / "trace", status=None,
                          env={"LD_PRELOAD": program("libkill_at_rename.so"), "RENAMES": renames})
        if killed.returncode == 0:
            break
        assert killed.returncode == -signal.SIGKILL
        # The user may well try again with another of the directories.
        assert summary(job.report(path=choose.choice(sorted(work.iterdir())))) == (3, 12)
        assert len(os.listdir(work)) == 1
    assert renames > 6
