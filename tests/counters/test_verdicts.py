"""From a simulated PMU, whose counts follow what the program says it is doing, to the report's verdicts."""
import json
import re

import pytest

from counter_support import toml
from simulated_machines import WITH_SLOTS, play_cpu, trace_on
from support.job import said

CYCLES, INSTRUCTIONS = 0, 1
ZEN5 = "AuthenticAMD-26-2"
SETS = ["top-down", "memory", "roofline"]
AFTER = ["MPI_Barrier", "MPI_Bcast", "MPI_Allreduce", "MPI_Scan", "MPI_Alltoall", "MPI_Allgather"]


def run(job, cpu, config, behaviours, arguments, ranks=1):
    """A behaviour gives the counts for each nanosecond by config, or by config and config1. MPI has the first."""
    lines = [
        "{} {} {} {}".format(number, *(code if isinstance(code, tuple) else (code, 0)), rate)
        for number, rates in enumerate(behaviours)
        for code, rate in rates.items()
    ]
    (job.directory / "rates").write_text("\n".join(lines))
    play_cpu(job.directory / "machine", cpu)
    trace_on(job, WITH_SLOTS, config, arguments, ranks, name="behaves", more={"SIMULATED_RATES": str(job.directory / "rates")})
    return job.report()


def before(entries, call):
    """The entry of the stretch that ends at that call."""
    (entry,) = [entry for entry in entries if re.search(f"-> {call} ", entry["name"])]
    return entry


def zen5(retiring, front, wrong, memory, core, gb=0, remote=0, scalar=0, packed=0):
    """At 3 GHz, with 8 slots in a cycle."""
    slots = 24
    return {
        CYCLES: 3, INSTRUCTIONS: slots * retiring, 0xC1: slots * retiring, 0x7AA: slots * (retiring + wrong),
        0x1000001A0: slots * front, 0x100001EA0: slots * (memory + core), 0x2D6: memory + core, 0xA2D6: memory, 0xC3: wrong,
        0x100000865: gb / 64 * (1 - remote), 0x100004065: gb / 64 * remote, 0x8F03: scalar, 0xAF03: packed,
    }


SPINNING = zen5(0.9, 0.02, 0.02, 0.01, 0.05)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_counts_that_take_turns_do_not_leak_between_computation_and_mpi(job, mode):
    events = [f"r{number:x}0" for number in range(1, 13)]
    rates = [{int(event[1:], 16): rate for event in events} for rate in (0, 4, 1)]
    report = run(job, ZEN5, f'mode = "{mode}"\n' + toml([*events, "task-clock"]), rates, "300 300 1 2")
    spinning = next(region for region in report["regions"] if region["name"] == "MPI_Reduce_local")
    for event in events:
        for call, rate in [("MPI_Barrier", 4), ("MPI_Bcast", 1)]:
            counts = before(report["computation"], call)["counters"]
            assert counts[event] / counts["task-clock"] == pytest.approx(rate, rel=0.1), (event, call)
        assert spinning["counters"][event] < 0.02 * spinning["counters"]["task-clock"]


def test_each_bound_is_named_with_its_figures_and_placed_under_the_ceilings(job):
    behaviours = [
        SPINNING,
        zen5(0.1, 0.05, 0.05, 0.7, 0.1, gb=8, remote=0.5, packed=2),
        zen5(0.3, 0.05, 0.05, 0.1, 0.5, gb=0.1, scalar=3),
        zen5(0.3, 0.5, 0.1, 0.05, 0.05),
        zen5(0.3, 0.2, 0.4, 0.05, 0.05),
        zen5(0.8, 0.05, 0.05, 0.05, 0.05, gb=0.5, packed=10),
        zen5(0.1, 0.05, 0.05, 0.7, 0.1, gb=1),
    ]
    report = run(job, ZEN5, toml(SETS, "budget_percent = 100"), behaviours, "40 1370 1 2 3 4 5 6")
    verdicts = [before(report["verdicts"], call) for call in AFTER]
    assert [verdict["bound"] for verdict in verdicts] == ["memory", "core", "front_end", "speculation", "retiring", "memory"]
    assert "NUMA" in verdicts[0]["advice"] and "vectorise" in verdicts[1]["advice"]
    shares = re.match(r"Pipeline: (\d+)% useful, (\d+)% memory, (\d+)% core", verdicts[0]["text"]).groups()
    assert list(map(int, shares)) == pytest.approx([10, 70, 10], abs=4)
    assert report["roofline"]["ceilings"] is None and "rankscope ceilings" in report["roofline"]["note"]
    assert before(report["roofline"]["points"], "MPI_Barrier")["intensity"] == pytest.approx(2 / 8, rel=0.05)

    figures = {"gflops": 50, "gflops_single": 100, "gflops_scalar": 12, "gb_per_s": 10}
    ceilings = {"host": "n01", "cpu": ZEN5, "threads": 1, "alone": figures, "together": figures}
    (job.directory / "rankscope-ceilings.json").write_text(json.dumps(ceilings))
    report = job.report()
    assert report["roofline"]["ceilings"] == figures
    assert "latency" in before(report["verdicts"], "MPI_Allgather")["title"]
    text = " ".join(job.tool("report", job.output, "--all").stdout.split())
    assert "Bound by the front end: MPI_Bcast @behaves.c" in text and "measured on n01" in text
    assert job.tool("report", job.output).stdout.count("  Bound by ") == 2

    for spoilt, words in [(json.dumps({**ceilings, "cpu": "GenuineIntel-6-55"}), "are not used"), ("{]", "cannot be read")]:
        (job.output / "rankscope-ceilings.json").write_text(spoilt)
        roofline = job.report()["roofline"]
        assert roofline["ceilings"] is None and words in roofline["note"]


# At 2 GHz, each has these shares: 20% retiring, 10% front end, 10% bad speculation and 60% back end, of which 45 points
# are memory. Each moves 6.4 GB/s, a quarter of it remote, and does 3.2 GFLOP/s. The codes are from the vendors' lists.
XEON_FLOPS = {0x01C7: 0.8, 0x40C7: 0.3}
STALLS = {0x40004A3: 1.0, 0x140014A3: 0.9, 0x02A6: 0.1, 0x04A6: 0.5}
METRICS = {0x400: 10, 0x8000: 2, 0x8100: 1, 0x8200: 1, 0x8300: 6}
NEOVERSE = {0x3A: 2, 0x3B: 3, 0x24: 1, 0x4005: 0.75, 0x37: 0.1, 0x31: 0.025, 0x80C1: 0.8}
CPUS = {
    "GenuineIntel-6-55": {0x2C2: 1.6, 0x10E: 2.0, 0x10D: 0.1, 0x19C: 0.8, **STALLS, **XEON_FLOPS,
                          (0x1B7, 0x6040005B3): 0.075, (0x1B7, 0x63B8005B3): 0.025},
    "GenuineIntel-6-6A": {**METRICS, **STALLS, **XEON_FLOPS, (0x1B7, 0x73C000477): 0.04, (0x1B7, 0x730000477): 0.01,
                          (0x1B7, 0x94002380): 0.04, (0x1B7, 0xFBFF80822): 0.02},
    "GenuineIntel-6-8F": {**METRICS, 0x8700: 4.5, **XEON_FLOPS, (0x12A, 0x73C004477): 0.08, (0x12A, 0x730004477): 0.02,
                          (0x12A, 0xFBFF80822): 0.02},
    "AuthenticAMD-25-11": {0xC1: 2.4, 0x7AA: 3.6, 0x1000001A0: 1.2, 0x100001EA0: 7.2, 0x2D6: 1, 0xA2D6: 0.75, 0x844: 0.03,
                           0x4044: 0.01, 0x1F72: 0.06, 0xF03: 3.2},
    "0x41-0xd49-r0p0": {**NEOVERSE, 0x3F: 7 + 2, 0x3E: 1 + 2, 0x3D: 6, 0x80C0: 2.4},
    "0x41-0xd40-r1p1": {**NEOVERSE, 0x3F: 11.2, 0x3E: 1.6, 0x3D: 9.6, 0x80C0: 1.2},
    "0x46-0x001-r1p0": {0x190: 1.6, 0x18C: 0.3, 0x18D: 0.1, 0x184: 0.8, 0x189: 0.3, 0x17: 0.03, 0x325: 0.008, 0x326: 0.002,
                        0x18: 0.005, 0x80C1: 0.8, 0x80C0: 0.6},
}


@pytest.mark.parametrize("cpu", CPUS)
def test_each_family_of_cpus_gives_the_planted_figures(job, cpu):
    behaviours = [{CYCLES: 2, INSTRUCTIONS: 1}, {CYCLES: 2, INSTRUCTIONS: 1, **CPUS[cpu]}]
    report = run(job, cpu, toml(SETS, "budget_percent = 100"), behaviours, "20 5300 1")
    assert len(said(job.result)) == 1
    stretch = before(report["computation"], "MPI_Barrier")
    expected = {"retiring": 0.2, "frontend-bound": 0.1, "bad-speculation": 0.1, "backend-bound": 0.6, "memory-bound": 0.45,
                "core-bound": 0.15, "remote-share": 0.25, "intensity": 0.5, "ipc": 0.5}
    if cpu.startswith("0x46"):
        del expected["bad-speculation"], expected["remote-share"]
    assert {name: stretch["derived"][name] for name in expected} == pytest.approx(expected, abs=0.03)
    assert stretch["derived"]["gflops"] == pytest.approx(stretch["derived"]["flop-count"] / stretch["time_s"] / 1e9)
    assert stretch["derived"]["flop-count"] / stretch["counters"]["cycles"] == pytest.approx(1.6, rel=0.05)
    assert before(report["verdicts"], "MPI_Barrier")["bound"] == "memory"


def test_cpus_with_fewer_events_get_the_verdict_that_those_allow(job):
    behaviours = [{}, {CYCLES: 2, INSTRUCTIONS: 1, 0x23: 0.1, 0x24: 1.4}]
    report = run(job, "0x41-0xd0c-r3p1", toml(["top-down"]), behaviours, "20 2300 1")
    assert before(report["verdicts"], "MPI_Barrier")["bound"] == "back_end"

    behaviours = [{}, {CYCLES: 2, INSTRUCTIONS: 1, 0x844: 0.2, 0xF03: 0.01}, {CYCLES: 2, INSTRUCTIONS: 5, 0xF03: 30}]
    report = run(job, "AuthenticAMD-25-1", toml(SETS), behaviours, "20 2300 1 2")
    assert before(report["verdicts"], "MPI_Barrier")["bound"] is None
    figures = {"gflops": 0.5, "gflops_single": 1, "gflops_scalar": 0.1, "gb_per_s": 0.5}
    ceilings = {"host": "n01", "cpu": "AuthenticAMD-25-1", "threads": 1, "alone": figures, "together": figures}
    (job.output / "rankscope-ceilings.json").write_text(json.dumps(ceilings))
    titles = [before(job.report()["verdicts"], call)["title"] for call in AFTER[:2]]
    assert titles == ["Bound by memory bandwidth", "Bound by the peak flop rate"]


def test_the_default_events_tell_why_a_rank_is_slow(job):
    behaviours = [{CYCLES: 3, INSTRUCTIONS: 9}, {CYCLES: 3, INSTRUCTIONS: 6}, {CYCLES: 3, INSTRUCTIONS: 1},
                  {CYCLES: 0.5, INSTRUCTIONS: 1}]
    report = run(job, ZEN5, "", behaviours, "20 1000 1/1/600 1/2/600 1/3/600", ranks=2)
    ranks = [before(report["verdicts"], call)["ranks"] for call in AFTER[:3]]
    assert [(own["slow_rank"], own["cause"]) for own in ranks] == [(1, "work"), (1, "ipc"), (1, "clock")]
    assert re.search(r"IPC 0\.3\d against", ranks[1]["text"])
    assert "top-down" in report["verdicts"][0]["advice"] and report["roofline"] is None


def test_ceilings_must_be_of_enough_threads_and_the_plot_has_those_of_the_text(job):
    streaming = zen5(0.1, 0.05, 0.05, 0.7, 0.1, gb=4, packed=2)
    run(job, ZEN5, toml(SETS, "budget_percent = 100"), [SPINNING, streaming], "40 1370 p1 1")
    figures = {"gflops": 50, "gflops_single": 100, "gflops_scalar": 12, "gb_per_s": 10}

    def report_with(threads):
        ceilings = {"host": "n01", "cpu": ZEN5, "threads": threads, "alone": figures, "together": figures}
        (job.output / "rankscope-ceilings.json").write_text(json.dumps(ceilings))
        return job.report()

    roofline = report_with(1)["roofline"]
    assert roofline["ceilings"] is None and "with 1 thread, and this run has 2" in roofline["note"]

    report = report_with(2)
    roofline = report["roofline"]
    plotted = {point["name"] for point in roofline["points"]}
    ceilings = {True: set(), False: set()}
    for verdict in report["verdicts"]:
        if (found := re.search(r"([\d.]+) GB/s \((\d\d+)% of", verdict["text"])) and "MPI_Init" not in verdict["name"]:
            ceilings[verdict["name"] in plotted].add(5 * round(float(found[1]) / int(found[2]) * 20))
    assert ceilings[True] == {roofline["ceilings"]["gb_per_s"]} and ceilings[False] == {5, 10} - ceilings[True]
    assert "leaves out" in roofline["note"]


def test_a_parallel_region_and_its_phase_have_verdicts_and_rates_of_all_their_threads(job):
    config = toml(["top-down"], "derived.rate = 'instructions / wall-time'")
    report = run(job, ZEN5, config, [SPINNING, zen5(0.3, 0.5, 0.1, 0.05, 0.05)], "20 2300 p1")
    assert {(verdict["name"][:14], verdict["bound"]) for verdict in report["verdicts"] if verdict["time_s"] > 0.09
            and "MPI_Init" not in verdict["name"]} == {("!$omp parallel", "front_end"), ("phase 'solver'", "front_end")}
    (phase,) = report["phases"]
    assert phase["derived"]["rate"] == pytest.approx(phase["counters"]["instructions"] / phase["max_s"] / 1e9)
    body = max(report["computation"], key=lambda row: row["counters"]["cycles"] or 0)
    assert body["derived"]["rate"] == pytest.approx(body["counters"]["instructions"] / (body["time_s"] / 2) / 1e9)
    assert report["ranks"][0]["derived"]["rate"] == pytest.approx(
        next(metric["total"] for metric in report["derived"] if metric["name"] == "rate"))


def test_a_stretch_that_was_hardly_counted_gets_no_verdict(job):
    report = run(job, ZEN5, toml(SETS), [SPINNING, zen5(0.1, 0.05, 0.05, 0.7, 0.1)], "1 2000 1")
    verdict = before(report["verdicts"], "MPI_Barrier")
    assert verdict["bound"] is None and "run longer" in verdict["text"]


def test_energy_is_given_in_watts_and_what_the_machine_lacks_is_left_out(job):
    report = run(job, ZEN5, toml(["energy"]), [{}, {}], "20 5000 1")
    derived = {metric["name"]: metric["total"] for metric in report["derived"]}
    assert set(derived) == {"package-joules", "package-watts"} and len(said(job.result)) == 1
    assert derived["package-watts"] == pytest.approx((3 + 9) * 1e9 / 2**32, rel=0.1)


def test_measured_ceilings_are_in_order_and_need_a_directory(job):
    job.tool("ceilings")
    file = json.loads((job.directory / "rankscope-ceilings.json").read_text())
    assert file["alone"]["gflops_single"] > file["alone"]["gflops_scalar"] > 0 and file["together"]["gb_per_s"] > 0
    assert "cannot write absent/rankscope-ceilings.json" in job.tool("ceilings", "absent", status=1).stderr
