"""The counter code under a real arm64 kernel, on the PMU that QEMU emulates: six counters and one for cycles."""
import re
import shlex

import pytest

import guest
from counter_support import BUILD, Probed, toml

ROUNDS = 10_000_000
INSTRUCTIONS = [
    "instructions",
    "instructions:u",
    "r8",
    "r8:u",
    "INST_RETIRED:u",
    "armv8_pmuv3/inst_retired/u",
]
CYCLES = ["cycles", "cycles:u", "r11", "r11:u", "CPU_CYCLES:u", "armv8_pmuv3/event=0x11/u"]
CYCLES_PER_INSTRUCTION = 4  # set by -icount
READS = {"user-space": "mrs", "system-call": "read()"}


def command(events: list[str], steps: str, *more: str, before: str = "") -> str:
    return f"{before} counter_probe {shlex.quote(toml(events, *more))} {steps}"


def paranoid(level: int) -> str:
    return f"sysctl -q -w kernel.perf_event_paranoid={level};"


COMMANDS = {
    **{
        f"loop {read}": command(
            ["instructions:u", "cycles:u"], f"threads=3 rounds={ROUNDS} count", f'read = "{read}"'
        )
        for read in READS
    },
    **{
        f"twelve {read}": command(
            INSTRUCTIONS + CYCLES, f"rounds={3 * ROUNDS} pieces=20 count", f'read = "{read}"'
        )
        for read in READS
    },
    **{
        f"lost {read}": command(
            ["instructions:u", "cycles:u"], f"rounds={ROUNDS} pieces=10 lose=4 count", f'read = "{read}"'
        )
        for read in READS
    },
    "levels": command(["instructions", "instructions:u", "instructions:k"], f"rounds={ROUNDS} count"),
    "watchdog": command(INSTRUCTIONS + CYCLES[:1], f"hold=2 rounds={3 * ROUNDS} count"),
    "never runs": command(["instructions"], "hold=7 check"),
    "no user access": command(
        ["instructions:u"],
        f"rounds={ROUNDS} count",
        'read = "user-space"',
        before="sysctl -q -w kernel.perf_user_access=0;",
    ),
    "descriptors": command(INSTRUCTIONS + CYCLES[:2], "threads=64 count", before="ulimit -n 256;"),
    "locked memory": command(
        ["page-faults", "task-clock", "instructions:u"], "ordinary threads=64 count", before="ulimit -l 0;"
    ),
    # Eight pages for each CPU and one for each process, as with pages of 64 KiB and the usual limits.
    **{
        f"few pages, {limit} KiB": f"sysctl -q -w kernel.perf_event_mlock_kb=32; ulimit -l {limit};"
        "counter_probe 'counters.read = \"user-space\"' ordinary count check; sysctl -q -w kernel.perf_event_mlock_kb=516"
        for limit in (4, 256)
    },
    "paranoid 2": command(["instructions", "cycles:k", "cpu-migrations"], f"ordinary rounds={ROUNDS} count"),
    "paranoid 3": command(["instructions", "page-faults"], "ordinary count", before=paranoid(3)),
    "paranoid 4": command(["instructions", "page-faults"], "ordinary count", before=paranoid(4)),
    "verify": command(
        [], "verify", 'presets = ["/mine.toml"]', before="""echo 'any.flops.sum = ["instructions"]' >/mine.toml;"""
    ),
}


def boot(commands: list[str], cpu: str = "neoverse-n1", pmu: bool = True, shift: int = 2) -> list[Probed]:
    try:
        return [Probed(text) for text in guest.run(BUILD, commands, cpu, pmu, shift)]
    except guest.Lacking as lack:
        pytest.skip(f"needs {lack}")


@pytest.fixture(scope="module")
def ran() -> dict[str, Probed]:
    return dict(zip(COMMANDS, boot(list(COMMANDS.values()))))


@pytest.mark.parametrize("read", READS)
def test_a_loop_of_known_length_on_several_threads(ran: dict[str, Probed], read: str) -> None:
    probed = ran[f"loop {read}"]
    assert probed.details["instructions:u"]["read"] == READS[read] and probed.coverage("instructions:u") == 1
    for thread in range(3):
        instructions = 3 * ROUNDS * (thread + 1)
        assert probed.counts[thread]["instructions:u"] == pytest.approx(instructions, rel=0.001)
        assert probed.counts[thread]["cycles:u"] == pytest.approx(
            instructions * CYCLES_PER_INSTRUCTION, rel=0.001
        )


def test_user_and_kernel_add_up_to_the_whole(ran: dict[str, Probed]) -> None:
    counts = ran["levels"].counts[0]
    assert counts["instructions:k"] > 0.002 * counts["instructions"]
    assert counts["instructions:u"] + counts["instructions:k"] == pytest.approx(
        counts["instructions"], rel=0.0002
    )


def test_the_cheaper_way_of_reading_is_the_default(ran: dict[str, Probed]) -> None:
    details = ran["levels"].details["instructions"]
    assert details["read"] == ("mrs" if details["user_space_ns"] < details["system_call_ns"] else "read()")


@pytest.mark.parametrize("read", READS)
def test_twelve_events_take_turns(ran: dict[str, Probed], read: str) -> None:
    probed = ran[f"twelve {read}"]
    assert probed.counts[0]["drops"] == 0
    for event in INSTRUCTIONS + CYCLES:
        expected = 9 * ROUNDS * (CYCLES_PER_INSTRUCTION if event in CYCLES else 1)
        assert probed.counts[0][event] == pytest.approx(expected, rel=0.02), event
        assert probed.coverage(event) == pytest.approx(0.5, abs=0.05)


def test_groups_leave_room_for_pinned_events(ran: dict[str, Probed]) -> None:
    probed = ran["watchdog"]
    assert {group for event in INSTRUCTIONS for group in probed.groups(event)} == {1, 2}
    for event in INSTRUCTIONS:
        assert probed.counts[0][event] == pytest.approx(9 * ROUNDS, rel=0.02)


def test_check_names_a_group_that_never_runs(ran: dict[str, Probed]) -> None:
    assert "problem: instructions: its group never had a turn" in ran["never runs"].text


def test_read_is_used_where_user_space_may_not_read(ran: dict[str, Probed]) -> None:
    probed = ran["no user access"]
    assert (
        probed.details["instructions:u"]["read"] == "read()"
        and "kernel.perf_user_access" in probed.warnings[0]
    )
    assert probed.counts[0]["instructions:u"] == pytest.approx(3 * ROUNDS, rel=0.001)


def test_the_application_keeps_its_descriptors(ran: dict[str, Probed]) -> None:
    probed = ran["descriptors"]
    assert probed.free_files >= 256 * 3 // 4 - 3
    assert sum("cycles:u" in counts for counts in probed.counts.values()) >= 24
    assert probed.warnings and all("ulimit -n" in warning for warning in probed.warnings)


@pytest.mark.parametrize("read, coverage", [("user-space", 1), ("system-call", 0.9)])
def test_a_lost_descriptor_costs_one_piece_and_a_mapped_counter_nothing(
    ran: dict[str, Probed], read: str, coverage: float
) -> None:
    probed = ran[f"lost {read}"]
    assert probed.coverage("instructions:u") == pytest.approx(coverage, abs=0.01) and probed.counts[0]["drops"] == 0
    assert probed.counts[0]["instructions:u"] == pytest.approx(3 * ROUNDS, rel=0.01)


def test_little_locked_memory_costs_only_the_mapped_counters(ran: dict[str, Probed]) -> None:
    probed = ran["locked memory"]
    assert 0 < sum("page-faults" in counts for counts in probed.counts.values()) < 64
    assert all(counts["instructions:u"] > 0 for counts in probed.counts.values())
    assert (
        probed.free_files == 256
        and probed.warnings
        and all("ulimit -l" in warning for warning in probed.warnings)
    )


def test_control_pages_yield_to_the_other_ranks_and_check_foresees_a_full_node(ran: dict[str, Probed]) -> None:
    tight, ample = ran["few pages, 4 KiB"], ran["few pages, 256 KiB"]
    assert [probed.details["cycles"]["read"] for probed in (tight, ample)] == ["read()", "mrs"]
    assert {"cycles", "page-faults", "task-clock"} <= set(tight.counts[0])
    assert "need 16 KiB for counters and 144 KiB for samples; the user has 32 KiB" in tight.text
    assert "raise `ulimit -l` to 144 KiB" in tight.text and "on a full node" not in ample.text


def test_paranoid_2_gives_the_user_level_and_says_so(ran: dict[str, Probed]) -> None:
    probed = ran["paranoid 2"]
    assert (
        probed.details["instructions"]["levels"] == "user"
        and "user level only" in probed.details["instructions"]["caveats"][0]
    )
    assert probed.counts[0]["instructions"] == pytest.approx(3 * ROUNDS, rel=0.001)
    (warning,) = probed.warnings
    assert re.match("cannot count cycles:k, cpu-migrations: .*paranoid is 2, .* needs 1 or less", warning)


@pytest.mark.parametrize("level", [3, 4])
def test_higher_paranoid_levels_are_named(ran: dict[str, Probed], level: int) -> None:
    (warning,) = ran[f"paranoid {level}"].warnings
    assert re.match(
        f"cannot count instructions, page-faults: .*paranoid is {level}, .* needs 2 or less", warning
    )


def test_verify_passes_good_counters_and_catches_one_that_qemu_lacks(ran: dict[str, Probed]) -> None:
    verdicts = {
        (line.split()[0], line.split()[1]): line.split()[-1] for line in ran["verify"].text.splitlines()
    }
    assert verdicts["instructions:u", "mrs"] == verdicts["instructions:u", "read()"] == "ok"
    assert verdicts["retired-branches:u", "read()"] == "WRONG"


def test_verify_expects_its_own_count_of_each_width_and_of_an_fma(ran: dict[str, Probed]) -> None:
    """QEMU counts no flops, so a preset passes off instructions as flops: 16 in each round, of which 14 are arithmetic."""
    lines = [line.split() for line in ran["verify"].text.splitlines() if line.startswith("flops:u ") and "mrs" in line]
    assert {words[2]: round(int(words[3]) / int(words[4]) * 16 / 14) for words in lines} == {
        f"{width}-{name}-{precision}": elements * flops
        for width, precision, elements in [("scalar", "double", 1), ("scalar", "single", 1), ("128", "double", 2),
                                           ("128", "single", 4)]
        for name, flops in [("add", 1), ("fma", 2)]
    }
    assert {words[-1] for words in lines} == {"WRONG"}


# Three names for each, which differ in their attributes and so do not share a counter.
TWELVE = {
    f"{name}:{level}": f"{names[0]}:{level}"
    for names in (["instructions", "r8", "INST_RETIRED"], ["cycles", "r11", "CPU_CYCLES"])
    for name in names
    for level in "uk"
}


@pytest.fixture(scope="module")
def ran_at_one_gigahertz() -> dict[str, Probed]:
    steps = "rounds=75 pieces=150 plan alternate"
    commands = {
        "truth": command(sorted(set(TWELVE.values())), steps, 'read = "user-space"'),
        **{read: command(list(TWELVE), steps, f'read = "{read}"') for read in READS},
        "dense": "sysctl -q -w kernel.perf_user_access=0; counter_probe '' rounds=60000000 pieces=200000 count",
    }
    return dict(zip(commands, boot(list(commands.values()), shift=0)))


@pytest.mark.parametrize("read", READS)
def test_twelve_events_do_not_leak_between_short_stretches(ran_at_one_gigahertz: dict[str, Probed], read: str) -> None:
    """The truth is a run whose four events need no turns."""
    truth, probed = ran_at_one_gigahertz["truth"], ran_at_one_gigahertz[read]
    assert len({group for event in TWELVE for group in probed.groups(event)}) == 2
    assert truth.counts[0]["instructions:u"] > 2 * truth.counts[1]["instructions:u"]
    assert truth.counts[0]["instructions:u"] == pytest.approx(150 * 75 * 800 * 3, rel=0.15)
    for kind in range(2):
        assert probed.counts[kind]["ns"] / 150 == pytest.approx(0.3e6, rel=0.25)
        for event, same in TWELVE.items():
            assert probed.counts[kind][event] == pytest.approx(truth.counts[kind][same], rel=0.05), (event, kind)


def test_system_calls_keep_to_their_budget_in_a_dense_program(ran_at_one_gigahertz: dict[str, Probed]) -> None:
    probed = ran_at_one_gigahertz["dense"]
    details, counts = probed.details["cycles"], probed.counts[0]
    assert details["read"] == "read()" and probed.enabled_ns("cycles") / 200000 < 1200
    assert 100 < counts["readings"] < 0.01 * probed.enabled_ns("cycles") / details["system_call_ns"]
    assert counts["instructions"] == pytest.approx(probed.enabled_ns("cycles"), rel=0.01)


def test_a_cpu_that_libpfm4_does_not_know() -> None:
    (probed,) = boot(
        [command(["L1D_CACHE_RD", "INST_RETIRED:u", "armv8_pmuv3/inst_retired/u"], f"rounds={ROUNDS} count")], cpu="cortex-a35"
    )
    (warning,) = probed.warnings
    assert warning.startswith("cannot count L1D_CACHE_RD: libpfm4 does not know this CPU (0x41-0xd04)")
    counts = probed.counts[0]
    assert counts["INST_RETIRED:u"] == counts["armv8_pmuv3/inst_retired/u"] == pytest.approx(3 * ROUNDS, rel=0.001)


def test_a_machine_without_a_pmu() -> None:
    asked, defaults = boot(
        [command(["cycles", "INST_RETIRED", "loads", "top-down", "page-faults"], "count"), "counter_probe '' count"],
        pmu=False,
    )
    (warning,) = asked.warnings
    assert warning.startswith("cannot count cycles, INST_RETIRED, loads, top-down: this machine has no PMU")
    assert "page-faults" in asked.counts[0] and "cycles" not in asked.counts[0]
    assert defaults.warnings == [] and "task-clock" in defaults.counts[0]
