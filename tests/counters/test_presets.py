import re
from functools import reduce
from operator import or_
from pathlib import Path

import pytest

from counter_support import execute, explain, probe, toml, x86_only
from simulated_machines import SERVER, simulate
from support.build import ROOT

# Where libpfm4 4.13 has no table for a CPU, that of its predecessor stands in.
X86_TABLES = {
    "GenuineIntel-6-55": "skx",
    "GenuineIntel-6-6A": "icx",
    "GenuineIntel-6-6C": "icx",
    "GenuineIntel-6-8F": "spr",
    "GenuineIntel-6-CF": "spr",
    "GenuineIntel-6-AD": "spr",
    "GenuineIntel-6-AE": "spr",
    "AuthenticAMD-23-31": "amd64_fam17h_zen2",
    "AuthenticAMD-25-1": "amd64_fam19h_zen3",
    "AuthenticAMD-25-11": "amd64_fam19h_zen4",
    "AuthenticAMD-26-2": "amd64_fam19h_zen4",
}
PRESETS = ROOT / "preload/counters/presets"


def shipped_names(*families: str) -> list[str]:
    text = "".join((PRESETS / f"{family}.toml").read_text() for family in families)
    return sorted(set(re.findall(r"^\[.*\.(.*)\]$", text, re.MULTILINE)))


def codes(text: str) -> list[int]:
    return [int(code, 16) for code in re.findall(r" config=(\w+)", text)]


@x86_only
@pytest.mark.parametrize("cpu", X86_TABLES)
def test_every_x86_preset_has_the_code_that_libpfm4_gives_its_name(cpu: str, tmp_path: Path) -> None:
    names = shipped_names("intel" if "Intel" in cpu else "amd")
    if cpu == "AuthenticAMD-23-31":
        names.remove("l1d-misses")  # Zen 2 has no one event for all fills
    text = explain("--cpu", cpu, *names)
    assert "unavailable" not in text and text.count("never run on real hardware") == len(names) >= 9
    labels = re.findall(r"\n  (?:counts|plus) +(?:\d+ \* )?(\S+)", text)
    labels = [
        re.sub("REFERENCE$", "REFERENCES", label) if X86_TABLES[cpu] == "icx" else label for label in labels
    ]
    table = {**simulate(tmp_path, SERVER), "LIBPFM_FORCE_PMU": X86_TABLES[cpu]}
    if "no such event" in execute("rankscope", "events", "explain", f"{X86_TABLES[cpu]}::{labels[0]}").stdout:
        pytest.skip(f"needs a libpfm4 with the table {X86_TABLES[cpu]}")
    for label, code in zip(labels, codes(text), strict=True):
        # libpfm4 refuses to combine some masks that the vendors' lists do combine.
        event, *masks = label.split(":")
        singles = [f"{event}:{mask}" for mask in masks] or [event]
        assert reduce(or_, codes(explain(*singles, env=table))) == code, label


def test_intels_flops_weigh_each_vector_by_its_elements() -> None:
    text = explain("--cpu", "GenuineIntel-6-8F", "PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_FP_OPS")
    terms = re.findall(r"(?:(\d+) \* )?FP_ARITH_INST_RETIRED:(\S+)", text)
    assert len(terms) == 13
    for weight, masks in terms:
        for mask in masks.split(":"):
            element = 64 if mask.endswith("DOUBLE") else 32
            assert int(weight or 1) == (1 if mask.startswith("SCALAR") else int(mask[:3]) // element)


def test_every_papi_name_has_a_meaning_on_a_xeon() -> None:
    names = re.findall(r"^PAPI_\w+", (PRESETS / "common.toml").read_text(), re.MULTILINE)
    text = explain("--cpu", "GenuineIntel-6-6A", *names)
    assert "unavailable" not in text and text.count("\n  counts ") == len(names) > 10


def test_a_cpu_without_a_definition_is_told_how_to_add_one() -> None:
    assert re.search(
        "unavailable .*GenuineIntel-6-1.*counters.presets",
        explain("--cpu", "GenuineIntel-6-1", "PAPI_FP_OPS"),
    )


def test_a_user_overrides_and_extends_the_presets(tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text(
        '[here]\nflops.sum = ["3 * r01", "r02"]\ntwice.sum = ["2 * flops"]\n'
        '[there]\ncpus = ["Other-*"]\ncycles.sum = ["r07"]\n'
    )
    config = toml(["PAPI_FP_OPS", "twice", "cycles"], f'presets = ["{tmp_path}/mine.toml"]')
    probed = probe(config, "rounds=1000000 count", simulate(tmp_path, SERVER))
    rates = [probed.counts[0][name] / probed.enabled_ns(name) for name in ("PAPI_FP_OPS", "twice", "cycles")]
    assert rates == [3 * 2 + 3, 2 * 9, 1]
    assert "mine.toml:2" in probed.details["PAPI_FP_OPS"]["source"]


def test_a_sum_has_each_caveat_of_its_addends_once(tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text(
        '[tried]\nlate.sum = ["r01", "new"]\n[untried]\nran_on_hardware = false\nnew.sum = ["r02"]\nnested.sum = ["new"]\n'
    )
    config = toml(["late", "nested"], f'presets = ["{tmp_path}/mine.toml"]')
    details = probe(config, "plan", simulate(tmp_path, SERVER)).details
    assert details["late"]["caveats"] == details["nested"]["caveats"] == ["this preset was never run on real hardware"]


@pytest.mark.parametrize(
    "text, complaint",
    [
        ('[a]\nx.sum = ["x"]', "mine.toml:2: presets nest at most 8 deep"),
        ('[a]\nx.sum = ["0.5 * r01"]', "mine.toml:2: write an addend as"),
        ('[a]\nx.sum = ["cylces"]', "mine.toml:2: event 'cylces'"),
        ('[a]\nx.sum = ["r01", "page-faults"]', "use a formula"),
        ('[a]\nx.summ = ["r01"]', "mine.toml:2: 'x' needs sum"),
        (None, "mine.toml: cannot read"),
    ],
)
def test_a_bad_preset_file_is_found_beside_the_config_and_refused(
    text: str | None, complaint: str, tmp_path: Path
) -> None:
    (tmp_path / "config.toml").write_text(toml(["x"], 'presets = ["mine.toml"]'))
    if text:
        (tmp_path / "mine.toml").write_text(text)
    done = execute("rankscope", "check", str(tmp_path / "config.toml"))
    assert done.returncode == 1 and complaint in done.stdout
