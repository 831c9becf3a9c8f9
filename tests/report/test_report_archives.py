"""Other tracers' archives, large ones and damaged ones, and the same result however the work is shared."""

import json
import os
import random
import resource
from pathlib import Path

import pytest
from report_support import big_trace, one, scripted

from support.job import TOOL, mpirun


@pytest.mark.parametrize("name", ["scorep-lammps", "scorep-hybrid"])
def test_totals_of_score_p_traces_equal_an_outside_count(job, name):
    if "RANKSCOPE_SHARED" not in os.environ:
        pytest.skip("RANKSCOPE_SHARED does not name a folder with Score-P traces")
    shared = Path(os.environ["RANKSCOPE_SHARED"])
    anchor = shared / "traces" / name / "traces.otf2"
    judged = json.loads(job.run([shared / "bin/check-trace", anchor], status=None, preload=False).stdout)
    result = job.report(path=anchor)
    assert (result["run"]["ranks"], result["run"]["threads"]) == (judged["ranks"], judged["locations"])
    assert result["run"]["events"] == sum(judged["records"].values())
    assert (result["messages"]["count"], result["messages"]["bytes"]) == (judged["messages"], judged["bytes"])
    assert {region["name"]: region["calls"] for region in result["regions"]} == judged["calls"]
    assert {"{sender}>{receiver}".format(**p): [p["count"], p["bytes"]] for p in result["matrix"]} == judged["matrix"]
    assert {str(t["thread"] << 32 | t["rank"]): t["counters"] for t in result["threads"]} == judged["counters"]


def test_threads_scratch_files_and_processes_change_nothing(job):
    big_trace(job, "halo", 5, 35000)
    alone = job.report("-j", 1)
    assert alone["messages"]["count"] == 350000 and alone["messages"]["unmatched_sends"] == 0
    # Two neighbours of the slow rank wait 2 us in each round.
    assert alone["waits"]["late_sender_s"] == pytest.approx(35000 * 2 * 2e-6, rel=0.1)
    assert one(alone["wait_states"], kind="late_sender")["culprit"]["rank"] == 4
    assert job.report("-j", 4, "--memory", 0) == alone
    for processes in (2, 7):
        shared = job.run(mpirun(processes, TOOL, "report", job.output, "--format", "json"), preload=False)
        assert json.loads(shared.stdout) == alone and "one process" not in shared.stderr
    assert os.listdir(job.directory) == ["trace"]


def test_damage_that_one_process_meets_ends_them_all(job):
    os.truncate(big_trace(job, "halo", 2, 100) / "traces/1.evt", 100)
    result = job.run(mpirun(2, TOOL, "report", job.output), preload=False, status=1, timeout=30)
    assert "cannot read the events of rank 1" in result.stderr


def test_without_an_mpi_for_the_launcher_the_first_process_works_alone(job):
    big_trace(job, "halo", 2, 100)
    first, second = [job.tool("report", job.output, env={"PMI_RANK": rank, "PMI_SIZE": 2}) for rank in (0, 1)]
    assert first.stdout == job.tool("report", job.output).stdout and "one process does all the work" in first.stderr
    assert second.stdout == second.stderr == ""


def test_the_text_keeps_the_call_sites_that_matter_within_its_memory(job):
    with scripted(job.output, 1, end=9) as script:
        for line in range(1, 1501):
            script.ranks[0].call("MPI_Pack", 1 + line / 1e4, 1 + line / 1e4 + 1e-5, line=line)
        script.ranks[0].call("MPI_Pack", 2, 9, line=2000)
    text = " ".join(job.tool("report", job.output, "--all", "--memory", 0).stdout.split())
    assert "501 call sites with least time" in text and "1. Communication in MPI_Pack @app.c:2000" in text
    assert len(job.report("--memory", 0)["call_sites"]) == 1503


def test_json_names_as_many_call_sites_as_fit_its_memory(job):
    big_trace(job, "sites", 2, 12_000)
    report = job.report("--memory", 0)
    assert "2,002 call sites with least time" in report["notes"][0] and len(report["call_sites"]) <= 10_003
    assert sum(site["calls"] for site in report["call_sites"] if site["name"] == "MPI_Allreduce") == 24_000


def test_a_scratch_file_past_the_size_limit_is_an_error(job):
    big_trace(job, "halo", 2, 1000)
    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    result = job.tool("report", job.output, "--memory", 0, env={"TMPDIR": ""}, status=1, **small)
    assert "scratch file in /tmp: File too large" in result.stderr


def test_4096_ranks_need_few_descriptors_and_few_lines(job):
    big_trace(job, "halo", 4096, 2)
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))}
    text = job.tool("report", job.output, "--all", **few).stdout
    assert "4,096 ranks" in text and "16,384" in text
    assert len(text.splitlines()) < 100 and max(map(len, text.splitlines())) < 120


@pytest.mark.parametrize("file", ["traces.otf2", "traces.def", "traces/1.evt"])
@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_missing_or_truncated_file_is_an_error(job, file, keep):
    damaged = big_trace(job, "halo", 2, 100) / file
    damaged.unlink() if keep is None else os.truncate(damaged, int(damaged.stat().st_size * keep))
    result = job.tool("report", job.output, status=1)
    assert result.stdout == "" and len(result.stderr.splitlines()) == 1
    assert result.stderr.startswith("rankscope: " + str(job.output))


def test_a_file_cut_after_its_first_chunk_is_an_error(job):
    os.truncate(big_trace(job, "halo", 2, 20000) / "traces/1.evt", 2_500_000)
    assert "rank 1" in job.tool("report", job.output, status=1).stderr


@pytest.mark.parametrize("top_byte", [0x40, 0x80, 0xff])
def test_a_damaged_count_of_properties_is_an_error(job, top_byte):
    anchor = big_trace(job, "halo", 2, 20) / "traces.otf2"
    header, strings = anchor.read_bytes()[:46], anchor.read_bytes()[46:].split(b"\0", 3)
    strings[3] = bytes([1, 0, 0, top_byte]) + strings[3][4:]
    anchor.write_bytes(header + b"\0".join(strings))
    assert "more properties than it can hold" in job.tool("report", job.output, status=1).stderr


def test_no_changed_byte_of_the_anchor_file_crashes_the_report(job):
    anchor = big_trace(job, "halo", 2, 20) / "traces.otf2"
    original = anchor.read_bytes()
    for offset, byte in enumerate(original):
        anchor.write_bytes(original[:offset] + bytes([byte ^ 0x80]) + original[offset + 1:])
        result = job.tool("report", job.output, status=None)
        assert result.returncode == 0 or (result.returncode == 1 and "damaged" in result.stderr), (offset, result.stderr)


def test_scrambled_bytes_never_crash_the_report(job):
    big_trace(job, "halo", 2, 20)
    chance = random.Random(1)
    for _ in range(40):
        file = job.output / chance.choice(["traces.def", "traces/0.evt"])
        original = file.read_bytes()
        scrambled = bytearray(original)
        scrambled[chance.randrange(len(original))] = chance.randrange(256)
        file.write_bytes(scrambled)
        result = job.tool("report", job.output, status=None)
        assert result.returncode == 0 or (result.returncode == 1 and "damaged" in result.stderr), result.stderr
        file.write_bytes(original)


@pytest.mark.parametrize("options, cause", [
    (["--from", 5], "past the end"),
    (["--from", 0.0002, "--to", 0.0001], "before --to"),
    (["--to", "nan"], "not a number"),
    (["-o", "nowhere/report.txt"], "cannot write nowhere/report.txt"),
    (["-o", "/dev/full"], "No space left"),
])
def test_bad_options_name_their_cause(job, options, cause):
    result = job.tool("report", big_trace(job, "halo", 2, 100), *options, status=None)
    assert result.returncode != 0 and cause in result.stderr
