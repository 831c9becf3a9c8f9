"""What names mean. Where a PMU is needed it is simulated, so that every machine gives the same result."""
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies

from counter_support import execute, explain, probe, toml, x86_only
from simulated_machines import HYBRID, SERVER, simulate


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    return simulate(tmp_path_factory.mktemp("server"), SERVER)


def attrs(text: str) -> list[str]:
    return re.findall(r"^ +(.*: type=.*)$", text, re.MULTILINE)


@pytest.mark.parametrize(
    "name, attr",
    [
        ("instructions", "type=0 config=0x1"),
        ("instructions:u", "type=0 config=0x1 exclude_kernel exclude_hv"),
        ("instructions:k", "type=0 config=0x1 exclude_user exclude_hv"),
        ("instructions:u=0", "type=0 config=0x1 exclude_user"),
        ("instructions:uk", "type=0 config=0x1"),
        ("branch-misses:u", "type=0 config=0x5 exclude_kernel exclude_hv exclude_guest"),
        ("LLC-load-misses", "type=3 config=0x10002 exclude_guest"),
        ("PAPI_TOT_INS:u", "type=0 config=0x1 exclude_kernel exclude_hv"),
        (
            "r01b7:config1=0x3f84000001:config2=5:u",
            "type=4 config=0x1b7 config1=0x3f84000001 config2=0x5 exclude_kernel exclude_hv",
        ),
        (
            "cpu/event=0x1b7,umask=2,edge,offcore_rsp=0x10001,filter=3/",
            "type=4 config=0x1000402b7 config1=0x10001 config2=0x3",
        ),
        ("cpu/config=0x12,config1=7/k", "type=4 config=0x12 config1=0x7 exclude_user exclude_hv"),
        ("default_core/event=0x44,period=0x186a3,umask=0x8/", "type=4 config=0x844"),
        ("cpu/load,umask=1/:u", "type=4 config=0x1cd exclude_kernel exclude_hv"),
    ],
)
def test_a_name_reaches_the_kernel_in_any_letter_case(name: str, attr: str, server: dict[str, str]) -> None:
    for spelling in (name, name.swapcase()):
        assert attrs(explain(spelling, env=server)) == ["cpu: " + attr]


@x86_only
def test_a_native_name_with_masks_and_modifiers(server: dict[str, str]) -> None:
    text = explain(
        "offcore_response_0:dmnd_data_rd:L3_MISS_LOCAL:u",
        "UOPS_ISSUED.ANY:c=2:i",
        env={**server, "LIBPFM_FORCE_PMU": "skx"},
    )
    assert attrs(text) == [
        "cpu: type=4 config=0x1b7 config1=0x3f84000001 exclude_kernel exclude_hv exclude_guest",
        "cpu: type=4 config=0x280010e exclude_guest",
    ]


def test_a_generic_event_shows_what_the_kernel_maps_it_to(server: dict[str, str]) -> None:
    assert "cycles = cpu/event=0x3c/" in explain("cycles", env=server)


def test_an_uncore_event_is_opened_on_each_box_at_each_sockets_cpu(server: dict[str, str]) -> None:
    text = explain("imc/cas_count_read/", env=server)
    assert attrs(text) == [
        f"uncore_imc_{box} on CPU {cpu}: type={12 + box} config=0x304" for cpu in (0, 2) for box in (0, 1)
    ]
    assert re.findall(r"scope +(.*)", text) == ["socket 0", "socket 1"]
    assert re.search(r"unit +MiB\n +scale +6.10352e-05", text)


def test_an_event_of_sysfs_needs_no_pmu_before_its_name(server: dict[str, str]) -> None:
    assert attrs(explain("cas_count_read", env=server)) == attrs(explain("imc/cas_count_read/", env=server))


@x86_only
@pytest.mark.parametrize("table, cause", [("ix86arch", "libpfm4 does not know this CPU"), ("skx", "only other CPUs have it")])
def test_libpfm4s_architectural_table_does_not_count_as_knowing_the_cpu(table: str, cause: str, server: dict[str, str]) -> None:
    machine = {**server, "LIBPFM_FORCE_PMU": table}
    assert cause in explain("RETIRED_SSE_AVX_FLOPS:ANY", env=machine)


def test_a_hybrid_cpu_gets_a_generic_event_on_each_core_type(tmp_path: Path) -> None:
    assert attrs(explain("instructions", env=simulate(tmp_path, HYBRID))) == [
        "cpu_atom: type=0 config=0xa00000001",
        "cpu_core: type=0 config=0x400000001",
    ]


@pytest.mark.parametrize(
    "name, complaint",
    [
        ("cylces", "did you mean 'cycles'?"),
        ("page_faults", "did you mean 'page-faults'?"),
        ("PAPI_TOT_CY", "did you mean 'PAPI_TOT_CYC'?"),
        ("", "no such event"),
        ("tma_memory_bound", "did you mean 'memory-bound'?"),
        ("duration_time", "formulas have it as wall-time"),
        ("ls_future_event.all", "that `perf list --details` shows"),
        ("cycles,instructions", "a string of its own"),
        ("cycles:x", "no mask or modifier 'x'"),
        ("cycles:u=0:k=0", "excludes every privilege level"),
        ("cycles:u:u=0", "both wants and excludes"),
        ("cycles:u=2", "takes 0 or 1"),
        ("r12:umask=1", "a raw code takes"),
        ("cpu/event=1", "PMU/NAME/"),
        ("cpu/evnt=1/", "did you mean 'event'?"),
        ("cpu/umask=0x100/", "only 8 bits"),
        ("cpu/load/", "'umask' needs a number"),
        pytest.param("x" * 501, "at most 500 characters", id="long"),
        pytest.param("INST_RETIRED:ANY_Q", "no mask or modifier 'any_q'; did you mean", marks=x86_only),
    ],
)
def test_a_bad_name_is_refused_with_its_place(
    name: str, complaint: str, server: dict[str, str], tmp_path: Path
) -> None:
    (tmp_path / "rankscope.toml").write_text(toml(["page-faults", name]))
    done = execute("rankscope", "check", env=server, cwd=tmp_path)
    assert done.returncode == 1
    assert "rankscope.toml:2: " in done.stdout and complaint in done.stdout


@pytest.mark.parametrize(
    "name, reason",
    [
        ("task-clock:u", "ignores privilege levels"),
        ("context-switches:u", "only ever happens in the kernel"),
        ("power/energy-pkg/k", "cannot tell privilege levels apart"),
        ("power/energy-ram/", "no event 'energy-ram' on this machine"),
        ("cpu/topdown-retiring/", "no event 'topdown-retiring' on this machine"),
        ("cpu/event=1,in_tx_cp=1/", "no field 'in_tx_cp' on this machine"),
        ("uncore_imx/event=1/", "no PMU 'uncore_imx'; did you mean 'uncore_imc'?"),
        pytest.param("cycles:h", "no separate hypervisor level", marks=x86_only),
    ],
)
def test_what_cannot_take_effect_is_unavailable_with_the_reason(
    name: str, reason: str, server: dict[str, str]
) -> None:
    probed = probe(toml([name, "cycles"]), "count", server)
    assert (
        len(probed.warnings) == 1
        and f"cannot count {name}: " in probed.warnings[0]
        and reason in probed.warnings[0]
    )
    assert name not in probed.counts[0] and probed.counts[0]["cycles"] > 0


@pytest.mark.parametrize(
    "formula, complaint",
    [
        ("cycles /", "ends where an event"),
        ("(cycles", "')' is missing"),
        ("cycles)", 'expected one of + - * / ^ at ")"'),
        ("cycles instructions", "expected one of"),
        ("'cycles", "expected an event or a number"),
        ("(cycles, 1)", "expected one of"),
        ("1 / 2", "names no event"),
        ("cycles / instructons", "did you mean 'instructions'?"),
    ],
)
def test_a_bad_formula_is_refused_with_its_place(formula: str, complaint: str, tmp_path: Path) -> None:
    (tmp_path / "my.toml").write_text(f'[counters.derived]\nx = "{formula}"\n')
    done = execute("rankscope", "check", "my.toml", cwd=tmp_path)
    assert done.returncode == 1 and "my.toml:2: " in done.stdout and complaint in done.stdout


PIECES = ["cycles", "cpu", "r", "1", "0x", "/", ":", "::", "u", "k", "=", ",", "event", "flops", "perf", ".", " ", "é"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(pieces=strategies.lists(strategies.sampled_from(PIECES), min_size=1, max_size=7))
def test_any_name_is_explained_or_refused(pieces: list[str], server: dict[str, str]) -> None:
    done = execute("rankscope", "events", "explain", "".join(pieces), env=server)
    assert done.returncode == 0 or (
        done.returncode == 1 and done.stdout.startswith("rankscope: command line: event '")
    )


def test_list_shows_what_can_be_counted_and_searches_descriptions(
    server: dict[str, str], tmp_path: Path
) -> None:
    found = execute("rankscope", "events", "search", "ENERGY", "pkg", env=server)
    assert re.findall(r"^  (\S+)", found.stdout, re.MULTILINE) == ["power/energy-pkg/"]
    assert "PAPI_TOT_CYC" in execute("rankscope", "events", "list", "core clock", env=server).stdout
    assert execute("rankscope", "events", "list", "nothing like this").returncode == 1
