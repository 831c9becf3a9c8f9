"""That samples lead to the user's code: whole stacks, every thread, and the time off the CPU."""

import platform
import shutil
import subprocess

import pytest
from pytest import approx
from support.archive import Archive, kind
from support.job import ROOT, in_namespaces, line_of, mpirun, program, program_findings
from support.sanitizer import skip_if_sanitized

MODES = ["trace", "profile"]


def run(job, scenario, ranks=1, mode="trace", rate=500, launcher=(), app=None, **options):
    job.configure(f'mode = "{mode}"\nsamples_per_second = {rate}\n')
    job.run([*launcher, *mpirun(ranks, app or program("stacks"), scenario)], **options)
    report = job.report()
    if report["samples"]["count"] == 0:
        assert any("kernel refused" in note for note in report["notes"])
        pytest.skip("needs perf_event_paranoid of 2 or less")
    return report


def paths(tree):
    """Each node by the names from its root."""
    names = []
    for node in tree:
        names.append((*(names[node["parent"]] if node["parent"] is not None else ()), node["name"]))
    return dict(zip(names, tree))


def time_under(report, *path, leaves=("(computation)", "(kernel)")):
    """On the CPU by default, which does not depend on the machine's load. Other frames may lie between those of `path`."""
    def follows(names):
        rest = iter(names)
        return all(name in rest for name in path)
    return sum(node["time_s"] for names, node in paths(report["top_down"]).items() if names[-1] in leaves and follows(names))


def function(report, name):
    (found,) = [entry for entry in report["functions"] if entry["name"] == name]
    return found


def about(seconds):
    return approx(seconds, rel=0.25)


@pytest.mark.parametrize("mode", MODES)
def test_one_tree_has_the_computation_and_the_calls_of_each_caller(job, mode):
    report = run(job, "two_callers", 2, mode)
    tree = paths(report["top_down"])
    (start,) = {names[:names.index("two_callers") + 1] for names in tree if "two_callers" in names}
    assert start[0] == "main" and (*start, "predictor", "inlined", "relax", "(computation)") in tree
    assert time_under(report, "predictor", "relax") == about(0.2) and time_under(report, "corrector", "relax") == about(0.6)
    assert time_under(report, "global_sum") < 0.01
    assert tree[(*start, "corrector", "global_sum", "MPI_Allreduce")]["calls"] == 20
    assert ("(computation)", "relax", "corrector", "two_callers") in paths(report["bottom_up"])
    if mode == "trace":
        assert tree[(*start, "corrector")]["waiting_s"] > 0.05

    relax, corrector = function(report, "relax"), function(report, "corrector")
    assert report["functions"][0] == relax and relax["time_s"] == about(0.8) and corrector["time_s"] < 0.02
    assert corrector["inclusive_s"] == approx(tree[(*start, "corrector")]["time_s"])
    assert relax["inclusive_min_s"] + relax["inclusive_max_s"] == approx(relax["inclusive_s"])
    assert (relax["inclusive_min_at"]["rank"], relax["inclusive_max_at"]["rank"]) == (0, 1)
    assert report["samples"]["cut"] <= 0.02 * report["samples"]["count"]

    clock = {names: node["counters"]["task-clock"] for names, node in tree.items()}
    assert clock[(*start, "predictor")] == about(0.2e9)


def test_a_span_of_time_has_its_own_samples(job):
    run(job, "two_halves")
    archive = job.archive()
    clock = archive.definitions.clock_properties
    (middle,) = [event.time for event in archive.of("Enter") if event.region.name == "MPI_Barrier"]
    seconds = (middle - clock.global_offset) / clock.timer_resolution
    before, after = job.report("--to", seconds), job.report("--from", seconds)
    assert time_under(before, "predictor") == about(0.3) and time_under(before, "corrector") == 0
    assert time_under(after, "corrector") == about(0.2) and time_under(after, "predictor") == 0


def test_stacks_go_through_large_frames_and_those_that_change_size(job):
    report = run(job, "large_frames")
    assert time_under(report, "main", "large_frames", "with_large_array") == about(0.2)
    assert time_under(report, "main", "large_frames", "with_growing_array", "relax") == about(0.1)
    assert time_under(report, "main", "large_frames", "with_growing_array", "usleep", leaves=["(blocked)"]) > 0.15


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_stacks_go_through_assembly_with_wrong_unwind_tables(job):
    assert time_under(run(job, "assembly"), "main", "assembly", "assembly_loop") == about(0.2)


def test_stacks_go_through_a_signal_handler(job):
    assert time_under(run(job, "handler"), "main", "handler", "on_signal", "relax") == about(0.2)


def test_a_stack_that_is_too_deep_is_marked(job):
    report = run(job, "too_deep")
    assert time_under(report, "(cut stack)", "recurse", "relax") == about(0.2) and report["samples"]["cut"] > 50


@pytest.mark.parametrize("mode", MODES)
def test_the_stacks_of_workers_go_on_at_their_fork(job, mode):
    report = run(job, "two_forks", mode=mode)
    assert time_under(report, "main", "forward", "sweep", "relax") == about(0.1)
    assert time_under(report, "main", "backward", "sweep", "relax") == about(0.3)
    assert all(names[0] == "main" for names in paths(report["top_down"]) if "sweep" in names)
    callers = {names[names.index("relax") - 1] for names in paths(report["top_down"]) if "relax" in names}
    assert all(caller.startswith("!$omp parallel") for caller in callers)


@skip_if_sanitized("they have a memcpy of their own")
def test_a_finding_names_the_users_line_and_then_the_library_routine(job):
    first = program_findings(run(job, "library_routine", 2))[0]
    blamed = first["functions"][0]
    assert (blamed["function"], blamed["line"]) == ("copy_halo", line_of("tests/code/stacks.c", "the copy"))
    assert "mem" in blamed["routine"] or blamed["routine"].startswith("libc")
    assert blamed["routine"] in first["title"] + first["text"]


@pytest.mark.parametrize("mode", MODES)
def test_threads_that_call_neither_mpi_nor_openmp_are_sampled_and_counted(job, mode):
    report = run(job, "plain_threads", 2, mode, rate=99)
    assert report["functions"][0]["name"] == "assist" and report["functions"][0]["time_s"] == about(0.38)
    first = program_findings(report)[0]
    assert first["culprit"]["rank"] == 1 and [entry["function"] for entry in first["functions"]] == ["assist"]
    assert not any(finding["kind"] == "blocked" for finding in report["findings"])
    late = report["other_threads"][1]
    assert late["rank"] == 1 and late["cpu_s"] == about(0.3) and late["counters"]["task-clock"] == about(0.3e9)


def test_thousands_of_threads_in_turn_leave_no_files_and_little_data(job):
    (job.directory / "plugin.c").write_text(
        '#include "tests/support/compute.h"\nvoid plugin_work(double seconds) { compute(seconds); }')
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT}", "plugin.c", "-o", "plugin.so"], cwd=job.directory, check=True)
    report = run(job, "churn", rate=99)
    # A thread that is not followed has loaded it.
    assert time_under(report, "main", "churn", "plugin_work") > 0.12
    assert time_under(report, "main", "relax") == approx(0.1, abs=0.04) and len(report["threads"]) == 1
    files = [file for file in job.output.rglob("*") if file.is_file()]
    assert len(files) < 10 and sum(file.stat().st_size for file in files) < 200_000


def test_a_note_tells_of_threads_that_were_not_sampled(job):
    job.configure("samples_per_second = 0\n")
    job.run(mpirun(1, program("stacks"), "queue_of_threads"))
    assert any("went to threads" in note for note in job.report()["notes"])


def test_a_new_thread_that_waits_for_a_cpu_is_not_running(job):
    report = run(job, "queue_of_threads", rate=99, launcher=[*in_namespaces("user"), "--map-root-user", "taskset", "-c", "0"])
    # The companion stands in the same queue, so some of the threads have ended before it gets to them.
    assert 0.3 < report["other_threads"][0]["cpu_s"] / (48 * 0.012) < 1.2
    assert time_under(report, leaves=["(kernel)"]) < 0.15


def test_256_threads_at_once_are_all_sampled(job):
    assert time_under(run(job, "crowd", rate=1000), "crowd_member") == about(256 * 0.004)


@pytest.mark.parametrize("mode, is_ordinary_user", [("trace", False), ("trace", True), ("profile", True)])
def test_time_in_the_kernel_and_asleep_has_its_call_path(job, mode, is_ordinary_user):
    launcher = [*in_namespaces("user"), "--map-root-user"] if is_ordinary_user else []
    report = run(job, "all_states", mode=mode, launcher=launcher)
    parts = report["computation_parts"]
    assert (parts["user_s"], parts["kernel_s"], parts["blocked_s"]) == (about(0.2), about(0.3), about(0.3))
    assert sum(parts.values()) == approx(report["time"]["computation_s"], rel=0.02)
    assert time_under(report, "main", "draw_numbers", leaves=["(kernel)"]) > 0.5 * parts["kernel_s"]
    assert time_under(report, "main", "nap", leaves=["(blocked)"]) > 0.75 * parts["blocked_s"]
    (blocked,) = [finding for finding in report["findings"] if finding["kind"] == "blocked"]
    assert blocked["cost_s"] == about(0.3) and f"nap (stacks.c:{line_of('tests/code/stacks.c', 'the sleep')}" in blocked["text"]


def test_waiting_for_a_cpu_has_its_call_path(job):
    report = run(job, "assembly" if platform.machine() == "x86_64" else "handler", 2, launcher=["taskset", "-c", "0"])
    assert report["computation_parts"]["waiting_for_cpu_s"] > 0.2
    assert time_under(report, "main", "run_scenario", leaves=["(waiting for a CPU)"]) > 0.2


def test_a_long_stretch_loses_no_samples(job):
    report = run(job, "long_stretch", rate=5000)
    assert report["samples"]["lost"] < 250 and function(report, "relax")["samples"] > 4500


@pytest.mark.parametrize("mode", MODES)
def test_samples_survive_a_kill(job, mode):
    report = run(job, "killed", mode=mode, status=None)
    assert not report["run"]["complete"] and time_under(report, "main", "killed", "relax") == about(0.33)


@pytest.mark.parametrize("config", ['mode = "profile"', "limits.rank_mib = 4"])
def test_samples_keep_their_stretch_where_records_are_summed(job, config):
    job.configure(f"{config}\nsamples_per_second = 500\n")
    job.run(mpirun(1, program("stacks"), "chatty"))
    report = job.report()
    relax = function(report, "relax")
    assert report["run"]["mode"] != "trace" and relax["time_s"] == about(0.2)
    assert sum(stretch["time_s"] for stretch in relax["within"]) > 0.95 * relax["time_s"]


def test_stripped_code_is_summed_by_function(job):
    app = shutil.copy(program("stacks"), job.directory / "app")
    symbols = subprocess.run(["nm", app], capture_output=True, text=True, check=True).stdout
    start = next(int(line.split()[0], 16) for line in symbols.splitlines() if line.endswith(" with_large_array"))
    subprocess.run(["strip", app], check=True)
    report = run(job, "large_frames", app=app)
    assert report["functions"][0]["name"] == f"app+{start:#x}" and report["functions"][0]["time_s"] == about(0.2)
    assert any("--debug-dir" in note and " app " in note for note in report["notes"])


def test_stacks_can_be_exported_as_regions(job):
    report = run(job, "two_callers", 2)
    job.tool("export", job.output, "--format", "otf2", "-o", job.directory / "stacks")
    exported = job.report(path=job.directory / "stacks/traces.otf2")
    times = {region["name"]: region["time_s"] for region in exported["regions"]}
    for name in ("predictor", "corrector", "relax"):
        assert times[name] == approx(function(report, name)["inclusive_s"], rel=0.2)
    stack, stacks = [], set()
    for event in Archive(job.directory / "stacks").of("Enter", "Leave", rank=0):
        stack = [*stack, event.region.name] if kind(event) == "Enter" else stack[:-1]
        stacks.add(tuple(stack[-3:]))
    assert ("corrector", "global_sum", "MPI_Allreduce") in stacks and not stack
