import signal

import pytest
from openmp_support import both_compilers, built, check_openmp, constructs, trace
from support.archive import call_path, kind
from support.job import NO_COUNTERS, line_of, mpirun

pytestmark = both_compilers


def test_each_thread_is_a_location_and_each_size_a_team(job, compiler):
    job.configure(NO_COUNTERS)
    archive = trace(job, "teams", compiler, "changing_size")
    place = f"@teams.c:{line_of('tests/openmp/teams.c', 'counts its members')}"
    assert archive.calls() == {f"!$omp parallel {place}": 10, f"!$omp implicit barrier {place}": 10}
    assert archive.of("Enter")[0].region.canonical_name == f"!$omp parallel {place} in run_team"
    assert [kind(event) for event in archive.of(thread=0)[1:9]] == [
        "ThreadFork", "ThreadTeamBegin", "Enter", "Enter", "Leave", "Leave", "ThreadTeamEnd", "ThreadJoin"]
    assert [fork.number_of_requested_threads for fork in archive.of("ThreadFork")] == [1, 2, 3, 4]
    names = ["Master thread", "OMP thread 1", "OMP thread 2", "OMP thread 3"]
    assert [[member.name for member in begin.thread_team.group.members]
            for begin in archive.of("ThreadTeamBegin", thread=0)] == [names[:size] for size in range(1, 5)]


def test_imbalance_is_barrier_time_and_serial_time_is_not(job, compiler):
    archive = trace(job, "teams", compiler, "imbalance_then_serial")
    assert [end.time for end in archive.of("ThreadTeamEnd", thread=1)] == [
        join.time for join in archive.of("ThreadJoin")]
    assert archive.seconds("!$omp implicit barrier", thread=1) == pytest.approx(float(job.result.stdout), abs=0.04)


def test_nested_teams_reuse_their_locations(job, compiler):
    archive = trace(job, "teams", compiler, "nested")
    assert constructs(archive) == {"parallel": 140, "implicit barrier": 140}
    assert len(archive.of("ThreadFork")) == 60 and len(archive.definitions.locations) == 6


def test_nested_teams_of_one(job, compiler):
    assert constructs(trace(job, "teams", compiler, "nested_but_serial")) == {
        "parallel": 8, "for": 2, "implicit barrier": 10}


def test_short_lived_threads_do_not_pile_up(job, compiler):
    archive = trace(job, "teams", compiler, "short_lived_threads")
    assert constructs(archive) == {"parallel": 4002, "implicit barrier": 4002}
    assert len(archive.definitions.locations) <= 6


def test_a_league_of_teams(job, compiler):
    counts = constructs(trace(job, "teams", compiler, "league", env={"KMP_TEAMS_THREAD_LIMIT": 2}))
    assert (counts["teams"], counts["parallel"]) == (2, 2)


def test_a_forked_child_is_not_recorded(job, compiler):
    assert constructs(trace(job, "teams", compiler, "forked_child"))["parallel"] == 3


def test_a_run_killed_inside_a_task_is_well_formed(job, compiler):
    job.run([built("teams", compiler), "killed_in_a_task"], status=-signal.SIGKILL)
    job.tool("recover", job.output)
    archive = job.archive()
    assert not archive.complete and not archive.of("ThreadTaskComplete")
    assert (constructs(archive)["task"], constructs(archive)["critical sblock"]) == (1, 1)


def test_mpi_inside_regions_and_tasks(job, compiler):
    archive = check_openmp(job.trace(mpirun(2, built("hybrid", compiler))))
    assert sorted((message.sender, message.tag) for message in archive.sends()) == [
        (rank, tag) for rank in range(2) for tag in range(3)]
    for rank in range(2):
        counts = constructs(archive, rank=rank)
        assert (counts["parallel"], counts["task"], counts["MPI_Sendrecv_replace"]) == (6, 1, 3)
        assert constructs(archive, rank=rank, thread=1)["MPI_Sendrecv_replace"] >= 1
    assert {call_path(enter)[0] for enter in archive.of("Enter") if enter.region.name == "MPI_Sendrecv_replace"} == {
        ("exchange", "hybrid.c", line_of("tests/openmp/hybrid.c", "MPI_Sendrecv_replace"))}
