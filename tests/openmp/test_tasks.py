import json

import pytest
from openmp_support import both_compilers, built, constructs, trace
from support.binaries import output_of
from support.job import NO_COUNTERS, line_of
from support.sanitizer import skip_if_sanitized

pytestmark = both_compilers
CANCELLATION = {"OMP_CANCELLATION": "true"}

# The programs check their own results.
COUNTS = {
    "copied_objects": {"task": 300},
    "dependences": {"task": 50, "taskwait": 2},
    "undeferred": {"task": 10},
    "detached": {"task": 3, "taskwait": 1},
    "reductions": {"task": 12, "parallel": 4},
    "taskloops": {"task": 12, "taskloop": 2},
    "team_in_a_task": {"task": 3, "parallel": 4},
    "from_std_threads": {"task": 20, "parallel": 4},
}


@pytest.mark.parametrize("scenario", COUNTS)
def test_counts(job, compiler, scenario):
    archive = trace(job, "tasks", compiler, scenario)
    counts = constructs(archive)
    assert {name: counts[name] for name in COUNTS[scenario]} == COUNTS[scenario]
    assert len(archive.of("ThreadTaskCreate")) == counts["create task"] == counts["task"]


def test_a_task_is_named_by_its_directive(job, compiler):
    calls = trace(job, "tasks", compiler, "copied_objects").calls()
    assert calls[f"!$omp task @tasks.cpp:{line_of('tests/openmp/tasks.cpp', 'copies an object')}"] == 300


def test_over_aligned_data(job, compiler):
    assert constructs(trace(job, "tasks", compiler, "over_aligned"))["task"] == 20
    rows = [line.split() for line in job.result.stdout.splitlines()]
    assert [value for value, _ in rows] == ["9"] * 20
    assert compiler == "clang" or {aligned for _, aligned in rows} == {"1"}


@pytest.mark.parametrize("scenario, tasks", [("untied", 464), ("outside_a_team", 14)])
def test_untied_tasks(job, compiler, scenario, tasks):
    archive = trace(job, "tasks", compiler, scenario)
    assert len(archive.of("ThreadTaskCreate")) == tasks
    assert constructs(archive)["taskwait"] == tasks // 2 and constructs(archive)["task untied"] >= tasks


def test_a_cancelled_taskgroup_discards_its_tasks(job, compiler):
    archive = trace(job, "tasks", compiler, "cancelled_taskgroup", env=CANCELLATION)
    counts = constructs(archive)
    assert (len(archive.of("ThreadTaskComplete")), counts["task"], counts["taskgroup"]) == (21, 1, 1)


def test_a_cancelled_region_ends_its_tasks(job, compiler):
    archive = trace(job, "tasks", compiler, "cancelled_parallel", env=CANCELLATION)
    assert (len(archive.of("ThreadTaskComplete")), constructs(archive)["parallel"]) == (50, 20)


def test_the_detail_regions_leaves_tasks_out_and_says_so(job, compiler):
    job.configure('[openmp]\ndetail = "regions"\n')
    archive = trace(job, "tasks", compiler, "dependences")
    assert not archive.of("ThreadTaskCreate") and not {"task", "taskwait"} & set(constructs(archive))
    assert any("Tasks are left out" in note for note in json.loads(archive.properties["RANKSCOPE::NOTES"]))


@skip_if_sanitized("they take memory of their own")
def test_memory_does_not_grow_with_the_number_of_tasks(job, compiler):
    job.configure(NO_COUNTERS)
    assert job.peak_kib([built("tasks", compiler), "many"], env={"TASKS": 1_000_000}) < 64 * 1024
    definitions = output_of("otf2-print", "-G", job.output / "traces.otf2")
    events = sum(int(part.partition(",")[0]) for part in definitions.split("# Events: ")[1:])
    assert 8_000_000 < events < 8_010_000
