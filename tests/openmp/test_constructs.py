from collections import defaultdict

import pytest
from openmp_support import both_compilers, built, check_openmp, constructs, trace
from support.archive import kind
from support.job import line_of
from support.sanitizer import skip_if_sanitized

# Barriers are compared in sum, since libgomp has one call for a directive and for the end of a single.
COUNTS = {
    "loops": {"parallel": 2, "for": 14, "barriers": 12},
    "combined": {"parallel": 4, "for": 2, "sections": 2, "barriers": 4},
    "ordered": {"parallel": 2, "for": 4, "ordered": 10, "ordered sblock": 10},
    "singles_and_sections": {"parallel": 2, "single": 4, "single sblock": 2, "sections": 2},
    "locks": {"critical": 40, "critical sblock": 40, "omp_set_lock": 20, "omp_unset_lock": 20,
              "omp_set_nest_lock": 40, "omp_unset_nest_lock": 40},
}


@both_compilers
@pytest.mark.parametrize("scenario", COUNTS)
def test_counts(job, compiler, scenario):
    counts = constructs(trace(job, "constructs", compiler, scenario))
    counts["barriers"] = counts["barrier"] + counts["implicit barrier"]
    assert {name: counts[name] for name in COUNTS[scenario]} == COUNTS[scenario]


@both_compilers
def test_a_team_goes_on_after_a_cancelled_loop(job, compiler):
    counts = constructs(trace(job, "constructs", compiler, "cancelled_loop", env={"OMP_CANCELLATION": "true"}))
    assert (counts["for"], counts["critical"]) == (2, 2)


@both_compilers
def test_only_libomp_shows_a_static_loop(job, compiler):
    assert constructs(trace(job, "constructs", compiler, "static_loop")) == {
        "gcc": {"parallel": 2, "barrier": 2, "implicit barrier": 2},
        "clang": {"parallel": 2, "for": 2, "implicit barrier": 4}}[compiler]


@both_compilers
def test_each_lock_has_its_acquisitions_in_order(job, compiler):
    archive = trace(job, "constructs", compiler, "locks")
    orders = defaultdict(lambda: defaultdict(list))
    for event in archive.of("ThreadAcquireLock", "ThreadReleaseLock"):
        orders[event.lock_id][kind(event)].append(event.acquisition_order)
    assert len(orders) == 4
    for lock in orders.values():
        assert lock["ThreadAcquireLock"] == sorted(set(lock["ThreadReleaseLock"]))
        assert len(lock["ThreadAcquireLock"]) == 20


@both_compilers
def test_a_failed_test_acquires_nothing_and_takes_no_time(job, compiler):
    archive = trace(job, "constructs", compiler, "failed_test")
    assert len(archive.of("ThreadAcquireLock")) == 1 and constructs(archive)["barrier"] == 4
    assert archive.seconds("omp_", thread=1) * archive.definitions.clock_properties.timer_resolution < 1.5  # ticks


@both_compilers
@skip_if_sanitized("they put a frame of their own at the start of each thread")
def test_a_tail_call_is_named_by_the_region_around_it(job, compiler):
    line = line_of("tests/openmp/constructs.c", "ends in a barrier")
    calls = trace(job, "constructs", compiler, "tail_call").calls()
    (barrier,) = [name for name in calls if name.startswith("!$omp barrier")]
    assert calls[barrier] == 2 and barrier.endswith((f"@constructs.c:{line}", f"@constructs.c:{line + 3}"))


@both_compilers
def test_the_detail_regions_leaves_locks_out(job, compiler):
    assert trace(job, "constructs", compiler, "locks").properties["OTF2::THREAD_LOCK_EVENT_COMPLETE"] == "true"
    job.configure('[openmp]\ndetail = "regions"\n')
    archive = trace(job, "constructs", compiler, "locks")
    assert constructs(archive) == {"parallel": 2, "implicit barrier": 2}
    assert archive.properties["OTF2::THREAD_LOCK_EVENT_COMPLETE"] == "false"


def test_fortran(job):
    assert constructs(check_openmp(job.trace([built("fortran", "gcc")]))) == {
        "parallel": 2, "for": 2, "implicit barrier": 4, "omp_set_lock": 10, "omp_unset_lock": 10,
        "omp_set_nest_lock": 2, "omp_test_nest_lock": 2, "omp_unset_nest_lock": 4,
        "create task": 2, "task": 2, "critical": 2, "critical sblock": 2}


def test_the_calls_of_old_compilers(job):
    assert constructs(check_openmp(job.trace([built("old", "gcc")]))) == {
        "parallel": 4, "implicit barrier": 4, "for": 2}
