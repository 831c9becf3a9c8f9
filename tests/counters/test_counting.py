"""Grouping and counting on this machine's kernel, and on simulated PMUs."""
import os
from pathlib import Path

import pytest

from counter_support import execute, need, probe, toml
from simulated_machines import HYBRID, SERVER, simulate

SOFTWARE = ["task-clock", "page-faults", "context-switches"]


@pytest.mark.parametrize("user", ["", "ordinary"])
def test_software_counters_match_loops_of_known_count(user: str) -> None:
    need("page-faults", f"{user} plan")
    text = probe("", f"{user} verify").text
    for name in SOFTWARE:
        assert [
            line
            for line in text.splitlines()
            if line.startswith(name) and "mapped" in line and line.endswith("ok")
        ], text


@pytest.mark.parametrize("read", ["user-space", "system-call"])
def test_this_machines_pmu_counts_a_loop_of_known_length(read: str) -> None:
    need("instructions:u")
    counts = probe(
        toml(["instructions:u"], f'read = "{read}"'), "threads=3 rounds=30000000 pieces=10 count"
    ).counts
    assert [counts[thread]["instructions:u"] for thread in range(3)] == pytest.approx(
        [9e7, 18e7, 27e7], rel=0.001
    )


def test_a_real_sysfs_pmu_counts() -> None:
    need("msr/tsc/")
    probed = probe(toml(["msr/tsc/"]), "rounds=10000000 count")
    assert 0.5 < probed.counts[0]["msr/tsc/"] / probed.enabled_ns("msr/tsc/") < 7  # GHz


def test_three_hundred_events_take_turns_and_are_scaled(tmp_path: Path) -> None:
    events = [f"r{number:x}0{number % 16:x}" for number in range(1, 301)]
    probed = probe(toml(events), "rounds=10000000 count", simulate(tmp_path, SERVER))
    assert len({group for event in events for group in probed.groups(event)}) == 75
    for number, event in enumerate(events, 1):
        assert probed.counts[0][event] / probed.enabled_ns(event) == pytest.approx(number % 16 + 1, rel=0.01)
        assert probed.coverage(event) == pytest.approx(1 / 75, rel=0.01)


def test_a_formulas_events_share_a_group_and_need_not_be_listed(tmp_path: Path) -> None:
    config = toml(
        ["r01", "r02", "r03", "r04", "r05", "r06"],
        "[counters.derived]",
        'a = "r01 / (R06 + r07)"',
        'b = "r02 - r05"',
    )
    probed = probe(config, "plan", simulate(tmp_path, SERVER))
    assert probed.groups("r01") == probed.groups("r06") == probed.groups("r07")
    assert probed.groups("r02") == probed.groups("r05") != probed.groups("r01")


def test_names_for_one_event_share_a_counter(tmp_path: Path) -> None:
    probed = probe(
        toml(["cycles", "Cycles", "PAPI_TOT_CYC", "r01", "r02", "r03"]), "plan", simulate(tmp_path, SERVER)
    )
    assert "Cycles" not in probed.details and probed.groups("PAPI_TOT_CYC") == probed.groups("r03") == {1}


def test_groups_names_the_events_that_conflict(tmp_path: Path) -> None:
    (tmp_path / "rankscope.toml").write_text(toml(["r01", "rc1", "rc2"], "derived.x = 'rc1 / rc2'"))
    text = execute("rankscope", "events", "groups", env=simulate(tmp_path, SERVER), cwd=tmp_path).stdout
    assert text.count("one of 2 that take turns") == 2
    assert text.count("Conflict") == 1 and "Conflict: rc1 and rc2 never fit together" in text
    assert "the events of 'x' are not in one group" in text


def test_a_hybrid_cpus_counts_are_added_and_not_scaled(tmp_path: Path) -> None:
    probed = probe(
        toml(["instructions", "cpu_atom/event=3/"]), "rounds=30000000 count", simulate(tmp_path, HYBRID)
    )
    assert probed.counts[0]["instructions"] / probed.enabled_ns("instructions") == pytest.approx(2, rel=0.02)
    assert probed.coverage("instructions") == pytest.approx(1, rel=0.02)
    assert probed.counts[0]["cpu_atom/event=3/"] / probed.enabled_ns("cpu_atom/event=3/") == pytest.approx(
        4 / 2, rel=0.02
    )
    assert "never scaled" in probed.details["cpu_atom/event=3/"]["caveats"][0]


def test_the_minimum_interval_skips_reads_and_loses_no_count(tmp_path: Path) -> None:
    machine = simulate(tmp_path, SERVER)
    steps = "rounds=10000000 pieces=100 count"
    assert probe(toml(["r01"], "budget_percent = 100"), steps, machine).counts[0]["readings"] == 100
    probed = probe(toml(["r01"], "min_interval_us = 1e9"), steps, machine)
    assert probed.counts[0]["readings"] == 1
    assert probed.counts[0]["r01"] == 2 * probed.enabled_ns("r01") > 0


def test_64_threads_with_8_events_leave_the_application_its_descriptors(tmp_path: Path) -> None:
    probed = probe(
        toml([f"r0{number}" for number in range(8)]),
        "threads=64 count",
        simulate(tmp_path, SERVER),
        ("--nofile=256",),
    )
    assert probed.free_files >= 256 * 3 // 4 - 3
    assert any("r00" in counts for counts in probed.counts.values())
    assert probed.warnings and all("ulimit -n" in warning for warning in probed.warnings)


def test_the_default_software_counters_hold_no_descriptor() -> None:
    need("page-faults")
    probed = probe(toml(SOFTWARE), "threads=16 count", limits=("--nofile=256",))
    assert probed.free_files == 256 - 3
    assert all(set(SOFTWARE) <= set(counts) for counts in probed.counts.values())


def test_a_seccomp_filter_is_named_as_the_cause() -> None:
    (warning,) = probe("", "seccomp count").warnings
    assert warning.startswith("cannot count task-clock, page-faults, context-switches: a seccomp filter")


def test_check_passes_a_good_config_and_names_each_problem_of_a_bad_one(tmp_path: Path) -> None:
    machine = simulate(tmp_path, SERVER)
    (tmp_path / "good.toml").write_text(toml(["r01", "r02", "r03", "r04", "r05", "power/energy-pkg/"]))
    good = execute("rankscope", "check", "good.toml", env={**machine, "OMP_NUM_THREADS": "2"}, cwd=tmp_path)
    assert good.returncode == 0 and good.stdout.startswith(os.uname().nodename)
    assert (
        "r05: estimated from 50% of the time" in good.stdout
        and "energy-pkg/ on socket 1: counted" in good.stdout
    )

    (tmp_path / "rankscope.toml").write_text(
        'output = "good.toml/trace"\n' + toml(["r01", "rdead", "task-clock:k"])
    )
    bad = execute(
        "rankscope", "check", env={**machine, "OMP_NUM_THREADS": "64"}, cwd=tmp_path, limits=("--nofile=64",)
    )
    problems = [line for line in bad.stdout.splitlines() if "problem: " in line]
    assert bad.returncode == 1 and len(problems) == 4
    for problem, remedy in zip(
        problems, ["drop the qualifier", "rdead: its group never", "ulimit -n", "set `output`"]
    ):
        assert remedy in problem
