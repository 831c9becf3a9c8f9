from support.archive import kind
from support.job import NO_COUNTERS, line_of, program


def test_each_thread_is_a_location_and_each_size_a_team(job):
    job.configure(NO_COUNTERS)
    archive = job.trace([program("parallel"), "teams_of_changing_size"])
    place = f"@parallel.c:{line_of('tests/openmp/parallel.c', 'reduction(+ : members)')}"
    assert archive.calls() == {f"!$omp parallel {place}": 10, f"!$omp implicit barrier {place}": 10}
    assert [kind(event) for event in archive.of(thread=0)[1:9]] == [
        "ThreadFork", "ThreadTeamBegin", "Enter", "Enter", "Leave", "Leave", "ThreadTeamEnd", "ThreadJoin"]
    assert [fork.number_of_requested_threads for fork in archive.of("ThreadFork")] == [1, 2, 3, 4]
    names = ["Master thread", "OMP thread 1", "OMP thread 2", "OMP thread 3"]
    assert [[member.name for member in begin.thread_team.group.members]
            for begin in archive.of("ThreadTeamBegin", thread=0)] == [names[:size] for size in range(1, 5)]


def test_a_workers_barrier_ends_with_the_region(job):
    archive = job.trace([program("parallel"), "imbalance_then_serial"])
    assert [end.time for end in archive.of("ThreadTeamEnd", thread=1)] == [
        join.time for join in archive.of("ThreadJoin")]
    assert 0.1 < archive.seconds("!$omp implicit barrier", thread=1) <= archive.seconds("!$omp parallel", thread=0)
