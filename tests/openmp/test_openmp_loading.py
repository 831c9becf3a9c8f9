import re
from pathlib import Path

import pytest
from openmp_support import both_compilers, built, check_openmp, constructs, runtime_of
from support.binaries import exports
from support.job import SHIM, program, said

LEFT_OUT = {
    r"GOMP_(loop|sections)_.*next": "one call for each chunk; the construct is timed as a whole",
    r"GOMP_atomic_.*|GOMP_doacross_.*": "part of the work of a single iteration",
    r"GOMP_cancel.*|GOMP_taskyield|GOMP_taskgroup_start|GOMP_scope_start": "takes no time of its own",
    r"GOMP_.*reduction_(register|unregister|remap)": "bookkeeping for task reductions",
    r"GOMP_(target|offload|PLUGIN).*|GOMP_teams4?": "offloading",
    r"GOMP_(alloc|free|error|warning)": "no construct",
    r"GOMP_taskwait_depend_nowait": "does not wait",
    r"omp_(init|destroy)_.*lock.*": "does not wait",
}
ENTRY_POINT = r"GOMP_\w+|omp_\w+_lock\w*"


def test_every_entry_point_of_libgomp_is_interposed_or_left_out_on_purpose():
    theirs = exports(runtime_of(built("teams", "gcc")), ENTRY_POINT)
    left_out = {name for name in theirs if any(re.fullmatch(pattern, name) for pattern in LEFT_OUT)}
    assert exports(SHIM, ENTRY_POINT) == (theirs - left_out) | exports(program("newer-libgomp.so"), ENTRY_POINT)


def test_barriers_of_the_newest_gcc_are_waits_of_their_kind(job):
    archive = check_openmp(job.trace([program("newer-gcc")]))
    assert constructs(archive) == {"parallel": 2, "single": 2, "single sblock": 1, "barrier": 2, "implicit barrier": 6}
    regions = {region["name"].partition(" @")[0]: region for region in job.report()["regions"]}
    assert regions["!$omp single sblock"]["time_s"] < 0.1
    waits = [finding for finding in job.report()["findings"] if finding["kind"] == "omp_barrier"]
    assert 0.09 < sum(wait["cost_s"] for wait in waits) < 0.3


@both_compilers
def test_a_process_without_a_construct_creates_nothing(job, compiler):
    result = job.run([built("constructs", compiler), "no_construct"])
    assert result.stderr == "" and not list(job.directory.iterdir())


@pytest.mark.parametrize("name, scenario, expected", [
    ("teams", "changing_size", {"parallel": 10, "implicit barrier": 10}),
    ("constructs", "locks", {"parallel": 2, "critical": 40, "omp_set_lock": 20}),
    ("constructs", "singles_and_sections", {"parallel": 2, "single": 2}),
    ("tasks", "dependences", {"parallel": 2, "task": 50}),
])
def test_a_gcc_binary_on_libomp_is_recorded_once(job, name, scenario, expected):
    preload = f"{SHIM} {runtime_of(built('teams', 'clang'))}"
    counts = constructs(check_openmp(job.trace([built(name, "gcc"), scenario], env={"LD_PRELOAD": preload})))
    assert {name: counts[name] for name in expected} == expected


def with_own_libgomp(job, plugin, letter):
    """A copy of the plugin that needs a renamed copy of libgomp, as auditwheel makes them."""
    name = f"libgomp-{letter}.so"
    for source, copy in (Path(runtime_of(plugin)), name), (plugin, f"plugin-{letter}.so"):
        (job.directory / copy).write_bytes(source.read_bytes().replace(b"libgomp.so.1\0", name.encode() + b"\0"))
    return job.directory / f"plugin-{letter}.so"


@pytest.mark.parametrize("when", ["first", "in-turn", "at-load"])
def test_each_plugin_reaches_its_own_libgomp(job, when):
    plugins = [with_own_libgomp(job, built("plugin.so", linked), letter)
               for linked, letter in [("gcc", "a"), ("lazy", "b"), ("gcc", "c")]]
    if when == "at-load":
        (job.directory / "run-at-load").touch()
    command = [program("opens-openmp"), when, *plugins]
    counts = constructs(check_openmp(job.trace(command, env={"LD_LIBRARY_PATH": job.directory}, timeout=30)))
    teams = 10 if when == "at-load" else 7
    assert counts == {"parallel": 2 * teams, "for": 2 * teams, "implicit barrier": 2 * teams, "barrier": 4}


def test_serial_stand_ins_keep_their_callers(job):
    command = [program("opens-openmp"), "first", built("plugin.so", "gcc"), program("stand-ins.so")]
    assert constructs(check_openmp(job.trace(command, timeout=30))) == {"parallel": 4, "for": 4, "implicit barrier": 4,
                                                                        "barrier": 1}


def test_libgomp_and_libomp_in_one_process(job):
    command = [program("opens-openmp"), "in-turn", built("plugin.so", "gcc"), built("plugin.so", "clang")]
    assert constructs(check_openmp(job.trace(command, timeout=30)))["parallel"] == 8


@pytest.mark.parametrize("variable", ["LD_PRELOAD", "OMP_TOOL_LIBRARIES"])
def test_another_ompt_tool_takes_precedence(job, variable):
    tool = program("ompt-tool.so")
    result = job.run([built("teams", "clang"), "changing_size"],
                     env={variable: f"{SHIM} {tool}" if variable == "LD_PRELOAD" else tool})
    assert result.stdout == "the other tool runs\n"
    assert len(said(result)) == 1 and "OpenMP is not traced" in said(result)[0]
