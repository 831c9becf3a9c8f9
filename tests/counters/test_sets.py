"""Sets as the commands and the start of a run see them. PMUs are simulated."""
import re
from pathlib import Path

import pytest

from counter_support import execute, explain, probe, toml
from simulated_machines import SERVER, WITH_SLOTS, play_cpu, simulate

XEONS = [f"GenuineIntel-6-{model}" for model in ["55", "6A", "8F", "CF", "AD"]]
ZENS = [f"AuthenticAMD-{model}" for model in ["23-31", "25-1", "25-11", "25-A0", "26-2", "26-11"]]
ARMS = ["0x41-0xd0c", "0x41-0xd49", "0x41-0xd49-r0p2", "0x41-0xd40", "0x41-0xd4f", "0x46-0x001"]


@pytest.mark.parametrize("cpu", XEONS + ZENS + ARMS)
def test_every_set_is_whole_and_each_formula_has_a_meaning_and_a_source(cpu: str) -> None:
    text = explain("--cpu", cpu, "top-down", "memory", "roofline", *([] if cpu.startswith("0x41") else ["energy"]))
    assert "no definition" not in text and "this set was never run on real hardware" in text
    formulas = len(re.findall(r"\n  meaning .*\n  formula .*\n  source +\S.*, in sets-\w+.toml:\d+", text))
    assert formulas == text.count("\n  formula ") >= 9


def test_an_erratum_changes_the_formula_of_early_revisions_only() -> None:
    has_it = ["stall_slot - cycles" in explain("--cpu", f"0x41-0xd49-r0p{minor}", "retiring") for minor in (2, 3)]
    assert has_it == [True, False]


def test_intels_top_down_events_are_opened_behind_slots(tmp_path: Path) -> None:
    (tmp_path / "rates").write_text("0 0x8000 0 3\n")
    machine = {**simulate(tmp_path, WITH_SLOTS), "SIMULATED_RATES": str(tmp_path / "rates")}
    probed = probe(toml(["r01", "cpu/topdown-retiring/", "cpu/slots/"]), "rounds=1000000 count", machine)
    assert probed.warnings == [] and probed.groups("cpu/slots/") == probed.groups("cpu/topdown-retiring/")
    assert probed.counts[0]["cpu/topdown-retiring/"] == pytest.approx(3 * probed.enabled_ns("r01"), rel=0.01)


def test_a_set_that_the_cpu_lacks_is_one_warning(tmp_path: Path) -> None:
    play_cpu(tmp_path, "GenuineIntel-6-1")
    (warning,) = probe(toml(["top-down", "roofline"]), "plan", simulate(tmp_path, SERVER)).warnings
    assert warning.startswith("cannot count top-down, roofline: the preset has no definition for this CPU")


def test_a_user_extends_a_set_and_replaces_one_of_its_formulas(tmp_path: Path) -> None:
    play_cpu(tmp_path, "AuthenticAMD-26-2")
    (tmp_path / "mine.toml").write_text(
        '[ours]\nmemory.set = ["loads", "lines"]\nlines.formula = "memory-bytes / 64"\n'
        'memory-bytes = { formula = "64 * r0123", source = "our own tests" }\n'
    )
    (tmp_path / "rankscope.toml").write_text(toml([], 'presets = ["mine.toml"]'))
    text = execute("rankscope", "events", "explain", "memory", env=simulate(tmp_path, SERVER), cwd=tmp_path).stdout
    assert {"loads", "lines", "r0123", "remote-share", "memory-gb-per-s"} <= set(text.splitlines())
    assert re.search("64 \\* r0123\n  source +our own tests, in .*mine.toml:4", text)


def test_a_preset_can_subtract(tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text('[a]\nx.sum = ["3 * r07", "-2 * r01", "-r02"]\nbelow.sum = ["r01", "-r07"]\n')
    config = toml(["x", "below"], f'presets = ["{tmp_path}/mine.toml"]')
    probed = probe(config, "rounds=1000000 pieces=5 count", simulate(tmp_path, SERVER))
    assert probed.counts[0]["x"] == (3 * 8 - 2 * 2 - 3) * probed.enabled_ns("x")
    assert probed.counts[0]["below"] == probed.counts[0]["drops"] == 0


@pytest.mark.parametrize(
    "text, complaint",
    [
        ('x.set = ["x"]', "mine.toml:2: presets nest at most 8 deep"),
        ('x.formula = "y + 1"\ny.formula = "x"', "presets nest at most 8 deep"),
        ('x.formula = "y + 1"\ny.set = ["r01"]', "mine.toml:2: 'y' is a set"),
        ('x.formula = "r01 +"', "mine.toml:2: formula 'x'"),
        ('x.set = ["cylces"]', "mine.toml:2: event 'cylces'"),
        ('x.sum = ["ipc"]', "it is a set or a formula"),
        ('x = { formula = "r01", sum = ["r01"] }', "'x' needs sum"),
    ],
)
def test_a_bad_set_is_refused_with_its_place(text: str, complaint: str, tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text("[a]\n" + text)
    (tmp_path / "rankscope.toml").write_text(toml(["x"], 'presets = ["mine.toml"]'))
    done = execute("rankscope", "check", cwd=tmp_path)
    assert done.returncode == 1 and complaint in done.stdout
