"""What must hold in the report of any program. RANKSCOPE_PROGRAMS=N tries more of them."""

import os
import random
import subprocess

import pytest
from pytest import approx
from random_programs import Program

from support.job import NO_COUNTERS, mpirun, program_findings

ACTIVITIES = ["computation_s", "mpi_s", "openmp_s", "idle_s", "tracer_s"]
ROUNDING = 1e-6


def check_sums(report):
    efficiency, threads = report["efficiency"], report["threads"]
    runtime = efficiency["to_s"] - efficiency["from_s"]
    assert efficiency["recorded_s"] <= runtime + ROUNDING <= report["run"]["wall_s"] + 2 * ROUNDING
    for finding in report["findings"]:
        assert finding["kind"] == "migration" or 0 < finding["cost_s"] <= efficiency["recorded_s"] + ROUNDING, finding
        assert 0 <= (finding["saves_s"] or 0) <= runtime + ROUNDING, finding
    if efficiency["replayed_s"] is not None:
        assert efficiency["replayed_s"] == approx(runtime, rel=0.01)
    if efficiency["parallel"] is not None:
        assert 0 <= efficiency["parallel"] <= efficiency["load_balance"] <= 1 + ROUNDING
        assert efficiency["parallel"] == approx(efficiency["load_balance"] * efficiency["communication"])
    assert sum(report["time"][key] for key in ACTIVITIES) == approx(runtime * efficiency["threads"], rel=0.002)
    for key in ACTIVITIES:
        assert sum(rank[key] for rank in report["ranks"]) == approx(sum(thread[key] for thread in threads))
    if report["run"]["mode"] == "profile":
        return
    for thread in threads:
        waits = thread["waits"]
        assert waits["late_sender_s"] + waits["late_receiver_s"] + waits["collective_s"] <= thread["mpi_s"] + ROUNDING
        assert waits["omp_barrier_s"] + waits["omp_lock_s"] <= thread["openmp_s"] + ROUNDING
        assert waits["idle_threads_s"] <= thread["idle_s"] + ROUNDING
    assert sum(state["time_s"] for state in report["wait_states"]) == approx(sum(report["waits"].values()))
    for state in report["wait_states"]:
        assert sum(rank["time_s"] for rank in state["ranks"]) == approx(state["time_s"])
        assert sum(cause["time_s"] for cause in state["causes"]) <= state["time_s"] + ROUNDING
    assert sum(thread["critical_path_s"] for thread in threads) == approx(runtime)


def check_first_finding(report, program):
    first = program_findings(report)[0]
    assert first["kind"] in program.kinds and program.culprit.items() <= first["culprit"].items(), first
    assert program.line in (first["cause"]["from"]["line"], first["cause"]["to"]["line"]), first


def check_work(report, output):
    worked = {int(rank): times for rank, *times in (map(float, line.split()) for line in output.splitlines())}
    for thread in report["threads"]:
        truth = worked[thread["rank"]][thread["thread"]]
        # A thread may also wait for a CPU in the code around its work.
        assert 0.98 * truth <= thread["computation_s"] <= 1.02 * truth + 0.01 + (thread["waiting_for_cpu_s"] or 0)


def counts(report):
    return report["messages"]["count"], {(site["name"], site["line"]): site["calls"] for site in report["call_sites"]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANKSCOPE_PROGRAMS", 8))))
def test_the_report_adds_up_and_finds_the_planted_cause(job, seed):
    program = Program(seed)
    (job.directory / "app.c").write_text(program.text)
    subprocess.run(["mpicc", "-g", "-fopenmp", "app.c", "-o", "app"], cwd=job.directory, check=True)
    reports = {}
    for mode in ("trace", "profile"):
        job.configure(f'mode = "{mode}"\n{NO_COUNTERS}')
        result = job.run(mpirun(program.ranks, "./app") if program.ranks else ["./app"], env={"RANKSCOPE_OUTPUT": mode})
        reports[mode] = report = job.report(path=mode)
        check_sums(report)
        check_work(report, result.stdout)
        check_first_finding(report, program)
        assert (report["efficiency"]["parallel"] is None) == program.pauses
    assert counts(reports["trace"]) == counts(reports["profile"])

    start, stop = sorted(random.Random(seed).sample(range(100), 2))
    percent = reports["trace"]["run"]["wall_s"] / 100
    check_sums(job.report("--from", start * percent, "--to", stop * percent, path="trace"))
