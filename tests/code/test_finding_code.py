"""That the report leads to the code to change: callers, hot functions, symbols and placement."""

import os
import shutil
import subprocess

import pytest
from support.archive import kind
from support.job import ROOT, line_of, mpirun, program, program_findings

HERE = ROOT / "tests/code"


def need_samples(found):
    if found["samples"]["count"] == 0:
        pytest.skip("needs perf_event_paranoid of 2 or less")


def on_own_cores(*command):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    return mpirun(2, "--bind-to", "hwthread", "--use-hwthread-cpus", *command)


@pytest.mark.parametrize("mode", ["trace", "profile"])
@pytest.mark.parametrize("source", ["wrapped.cpp", "wrapped.f90"])
def test_a_finding_names_the_imbalanced_caller_of_a_wrapper_and_the_slow_function(job, source, mode):
    app = program("wrapped")
    if source.endswith("f90"):
        app = job.directory / "app"
        subprocess.run(["mpif90", "-O2", "-g", "-fomit-frame-pointer", HERE / source, "-o", app], cwd=job.directory, check=True)
    job.configure(f'mode = "{mode}"\n')
    job.run(on_own_cores(app))
    found = job.report()
    first = program_findings(found)[0]
    assert "imbalance" in first["title"] and first["culprit"]["rank"] == 1
    assert f"from {source}:{line_of(f'tests/code/{source}', 'after the imbalance')}" in first["title"]
    (site,) = [site for site in found["call_sites"] if site["name"] == "MPI_Allreduce"]
    assert (site["line"], site["calls"]) == (line_of(f"tests/code/{source}", "MPI_Allreduce"), 80)
    need_samples(found)
    assert "uneven_work" in first["functions"][0]["function"] and "uneven_work" in found["functions"][0]["name"]


def test_call_trees_go_both_ways(job):
    job.run(on_own_cores(program("wrapped")))
    found = job.report()

    def path(tree, node):
        return [] if node is None else [*path(tree, tree[node]["parent"]), tree[node]["name"].split("::")[-1]]

    (leaf,) = [node for node in found["top_down"] if node["name"] == "MPI_Allreduce"]
    assert path(found["top_down"], leaf["id"]) == ["main", "global_sum()", "MPI_Allreduce"]
    assert leaf["calls"] == 80 and 0 < leaf["waiting_s"] <= leaf["time_s"] < found["top_down"][0]["time_s"]
    assert ["MPI_Allreduce", "global_sum()", "main"] in [path(found["bottom_up"], node["id"]) for node in found["bottom_up"]]
    assert "    MPI_Allreduce" in job.tool("report", job.output, "--tree", "top-down").stdout


def test_callers_can_be_written_as_regions_without_changing_the_report(job):
    job.configure("callers_as_regions = true\n")
    archive = job.trace(on_own_cores(program("wrapped")))
    stack, stacks = [], set()
    for event in archive.of("Enter", "Leave", rank=0):
        stack = [*stack, event.region.name.split("::")[-1]] if kind(event) == "Enter" else stack[:-1]
        stacks.add(tuple(stack))
    assert ("main", "global_sum()", "MPI_Allreduce") in stacks and ("main", "MPI_Finalize") in stacks
    assert {region["name"] for region in job.report()["regions"]} == {"MPI_Init", "MPI_Allreduce", "MPI_Finalize"}


def test_two_ranks_on_one_core_are_the_first_finding(job):
    cpu = min(os.sched_getaffinity(0))
    job.run(mpirun(2, "taskset", "-c", cpu, program("wrapped")), env={"OMPI_MCA_mpi_yield_when_idle": 0})
    found = job.report()
    first = next(finding for finding in found["findings"] if finding["kind"] != "cpu_contention")
    assert first["kind"] == "shared_core" and f"ranks 0-1 share CPU {cpu}" in first["text"]
    assert all(thread["cpus"] == str(cpu) and thread["off_cpu_s"] > 0.05 and thread["numa_nodes"] for thread in found["threads"])
    assert found["ranks"][1]["peak_memory_bytes"] > 1 << 20


def test_a_stripped_program_is_named_later_by_its_build_id(job):
    (job.directory / "debug").mkdir()
    shutil.copy(program("wrapped"), job.directory / "app")
    subprocess.run(["objcopy", "--only-keep-debug", "app", "debug/any-name"], cwd=job.directory, check=True)
    subprocess.run(["strip", "app"], cwd=job.directory, check=True)
    shutil.copy(program("mixed"), job.directory / "debug/app.debug")
    job.run(on_own_cores("./app"))

    def allreduce(found):
        return next(site for site in found["call_sites"] if site["name"] == "MPI_Allreduce")

    assert allreduce(job.report())["function"].startswith("app+0x")
    (job.directory / "app").unlink()
    found = job.report("--debug-dir", "debug")
    assert allreduce(found)["line"] == line_of("tests/code/wrapped.cpp", "MPI_Allreduce")
    need_samples(found)
    assert "uneven_work" in found["functions"][0]["name"]


def test_libraries_that_take_turns_at_one_address_are_told_apart(job):
    for name in ("first", "other"):
        shutil.copy(HERE / "plugin.c", job.directory / f"{name}.c")
        subprocess.run(["mpicc", "-g", "-O1", "-shared", "-fPIC", f"-DWORK={name}_work", f"{name}.c", "-o", f"{name}.so"],
                       cwd=job.directory, check=True)
    job.run(mpirun(1, program("plugin_host"), "./first.so", "./other.so"))
    found = job.report()
    assert sorted(os.path.basename(site["file"]) for site in found["call_sites"] if site["name"] == "MPI_Barrier") == [
        "first.c", "other.c"]
    need_samples(found)
    assert {function["name"] for function in found["functions"][:2]} == {"first_work", "other_work"}
