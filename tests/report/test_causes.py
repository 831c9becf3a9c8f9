"""Findings by cause and their gains, in archives whose every time is known and in real programs."""

import pytest
from otf2.enums import Paradigm, RegionRole
from pytest import approx
from report_support import one, scripted

from support.job import NO_COUNTERS, line_of, mpirun, program, program_findings

SOURCE = "tests/report/causes.c"


def meet(script, name, arrivals, line, lasting=0):
    """Returns when the collective ends."""
    end = max(arrivals) + lasting
    for rank, arrival in zip(script.ranks, arrivals):
        rank.collective(name, arrival, end, line=line, role=RegionRole.BARRIER if name == "Barrier" else RegionRole.COLL_ALL2ALL)
    return end


def only_finding(job):
    report = job.report()
    efficiency = report["efficiency"]
    assert efficiency["replayed_s"] == approx(efficiency["to_s"] - efficiency["from_s"])
    (finding,) = report["findings"]
    assert finding["advice"]
    return finding, efficiency


def test_all_waits_down_a_chain_are_one_finding(job):
    with scripted(job.output, 3, end=9) as script:
        first, second, third = script.ranks
        first.send(8, 8, to=1, line=10)
        second.receive(2, 8, sender=0, line=20)
        second.send(8, 8, to=2, line=21)
        third.receive(2, 8, sender=1, line=30)
    finding, _ = only_finding(job)
    assert finding["title"].startswith("Rank 0 works 6.00 s longer") and "from rank 0 to ranks 1-2" in finding["advice"]
    assert (finding["symptom"], finding["cost_s"], finding["saves_s"]) == ("uneven_work", approx(4), approx(4))
    assert (finding["worst"]["from_s"], finding["worst"]["to_s"]) == (2, 8)


def test_two_causes_are_two_findings(job):
    with scripted(job.output, 2, end=9) as script:
        meet(script, "Allreduce", [6, 2], line=10)
        meet(script, "Allreduce", [7, 9], line=20)
    assert [(finding["culprit"]["rank"], finding["line"], finding["saves_s"]) for finding in job.report()["findings"]] == [
        (0, 10, approx(2)), (1, 20, approx(1))]


def test_the_ideal_network_splits_the_communication_efficiency(job):
    with scripted(job.output, 2, end=11) as script:
        now = 1
        for late in (0, 1):
            now = meet(script, "Allreduce", [now + (4 if rank == late else 2) for rank in (0, 1)], line=10, lasting=1)
    report = job.report()
    efficiency = report["efficiency"]
    assert (efficiency["load_balance"], efficiency["serialisation"], efficiency["transfer"]) == approx((1, 6 / 8, 8 / 10))
    assert one(report["findings"], symptom="moving_imbalance")["saves_s"] == approx(2)
    assert one(report["findings"], kind="mpi_time")["saves_s"] == approx(2)


def test_time_in_io_is_a_factor_of_its_own(job):
    with scripted(job.output, 2, end=11) as script:
        script.ranks[0].call("write", 5, 9, role=RegionRole.FILE_IO)
        meet(script, "Allreduce", [9, 5], line=10, lasting=2)
    efficiency = job.report()["efficiency"]
    assert [efficiency[key] for key in ("load_balance", "serialisation", "transfer", "io")] == approx([1, 1, 8 / 10, 4 / 8])
    assert "communication = serialisation 100.0% x transfer 80.0% x I/O 50.0%" in job.tool("report", job.output).stdout


def test_a_session_that_starts_and_ends_does_not_keep_work_from_being_spread(job):
    with scripted(job.output, 2, end=9) as script:
        script.ranks[1].send(7, 7, to=0, line=10)
        script.ranks[0].receive(1, 7, sender=1, line=20)
        for rank in script.ranks:
            rank.call("MPI_Session_init", 7, 7.001, line=30)
            rank.call("MPI_Session_finalize", 7.001, 7.002, line=31)
        meet(script, "Barrier", [8, 8], line=40)
    finding, _ = only_finding(job)
    assert (finding["symptom"], finding["saves_s"]) == ("uneven_work", approx(3))


def test_a_wait_that_holds_nothing_up_saves_nothing(job):
    with scripted(job.output, 3, end=9) as script:
        script.ranks[0].send(7, 7, to=1, line=10)
        script.ranks[1].receive(2, 7, sender=0, line=20)
    report = job.report()
    assert report["waits"]["late_sender_s"] == 5 and report["findings"] == []


def test_ranks_that_take_turns_are_a_serial_chain(job):
    with scripted(job.output, 2, end=21) as script:
        first, second = script.ranks
        for now in range(1, 21, 2):
            first.send(now + 1, now + 1, to=1, line=10)
            first.receive(now + 1, now + 2, sender=1, line=11)
            second.receive(now, now + 1, sender=0, line=20)
            second.send(now + 2, now + 2, to=0, line=21)
    finding, efficiency = only_finding(job)
    assert (finding["symptom"], finding["saves_s"], efficiency["serialisation"]) == ("serial_chain", approx(10), approx(0.5))


@pytest.mark.parametrize("second_late, symptom, saves", [(1, "needless_barrier", 2), (0, "uneven_work", 1)])
def test_a_barrier_is_needless_only_if_the_run_is_shorter_without(job, second_late, symptom, saves):
    with scripted(job.output, 2, end=7) as script:
        meet(script, "Barrier", [4, 2], line=10)
        meet(script, "Allreduce", [7 if rank == second_late else 5 for rank in (0, 1)], line=20)
    findings = job.report()["findings"]
    assert [(finding["symptom"], finding["saves_s"]) for finding in findings] == [(symptom, approx(saves))] * (2 // saves)


@pytest.mark.parametrize("work_after, symptom, saves", [(3, "blocking_send", 3), (0, "uneven_work", 1.5)])
def test_a_send_is_to_blame_only_if_the_sender_has_work_left(job, work_after, symptom, saves):
    with scripted(job.output, 2, end=4 + work_after) as script:
        script.ranks[0].send(1, 4, to=1, line=10)
        script.ranks[1].receive(3.99999, 4, sender=0, line=20)
        meet(script, "Allreduce", [4 + work_after, 4], line=30)
    finding, _ = only_finding(job)
    assert (finding["symptom"], finding["saves_s"]) == (symptom, approx(saves, abs=0.001))


def test_a_root_waits_for_whichever_rank_is_last_in_the_replay(job):
    with scripted(job.output, 3, end=9) as script:
        root, steady, held_up = script.ranks
        held_up.call("MPI_Pack", 1, 5)
        root.collective("Reduce", 2, 5, root=0)
        steady.collective("Reduce", 4, 4, root=0)
        held_up.collective("Reduce", 5, 5, root=0)
        for rank in (steady, held_up):
            rank.call("MPI_Pack", 5, 9)
    assert job.report()["efficiency"]["transfer"] == approx(7 / 8)


@pytest.mark.parametrize("symptom", ["tiny_messages", "tiny_collectives"])
def test_many_tiny_calls_are_one_finding(job, symptom):
    with scripted(job.output, 2, end=1 + 600 * 4e-6) as script:
        for call in range(600):
            now = 1 + (4 * call + 1) * 1e-6
            if symptom == "tiny_collectives":
                meet(script, "Allreduce", [now, now], line=10, lasting=3e-6)
            else:
                script.ranks[0].send(now, now + 3e-6, to=1, line=10)
                script.ranks[1].receive(now, now + 3e-6, sender=0, line=20)
    finding, _ = only_finding(job)
    assert (finding["symptom"], finding["saves_s"]) == (symptom, approx(600 * 3e-6, rel=0.01))


def test_a_call_whose_partner_no_trace_tells_is_not_advised_a_whole_trace(job):
    with scripted(job.output, 2, end=9) as script:
        for rank in script.ranks:
            rank.call("MPI_Neighbor_alltoall", 2, 8, line=10)
    (finding,) = job.report()["findings"]
    assert finding["advice"].startswith("The trace does not tell whom this call waits for")


def test_many_tiny_neighbourhood_collectives(job):
    with scripted(job.output, 2, end=1 + 600 * 4e-6) as script:
        for rank in script.ranks:
            for call in range(600):
                rank.call("MPI_Neighbor_alltoall", 1 + (4 * call + 1) * 1e-6, 1 + (4 * call + 4) * 1e-6, line=10)
    assert [finding["symptom"] for finding in job.report()["findings"]] == ["tiny_collectives"]


def test_parallel_regions_too_short_to_pay(job):
    with scripted(job.output, 1, end=1 + 600 * 4e-6) as script:
        threads = [script.ranks[0], script.thread(0, "worker")]
        team = script.team(threads)
        for region in range(600):
            now = 1 + region * 4e-6
            threads[0].record("thread_fork", now, Paradigm.OPENMP, 2)
            for thread in threads:
                thread.record("thread_team_begin", now, team)
                with thread.inside("!$omp parallel", now, now + 4e-6, role=RegionRole.PARALLEL):
                    thread.call("!$omp implicit barrier", now + 1e-6, now + 4e-6, role=RegionRole.IMPLICIT_BARRIER)
                thread.record("thread_team_end", now + 4e-6, team)
            threads[0].record("thread_join", now + 4e-6, Paradigm.OPENMP)
    finding, _ = only_finding(job)
    assert (finding["symptom"], finding["saves_s"]) == ("short_regions", approx(600 * 3e-6, rel=0.01))


def test_small_losses_are_healthy(job):
    with scripted(job.output, 2, end=1 + 20 * 1.05) as script:
        now = 1
        for step in range(20):
            now = meet(script, "Allreduce", [now + (1.04 if rank == step % 2 else 1) for rank in (0, 1)], line=10, lasting=0.01)
    assert job.report()["findings"] == []


def test_clocks_that_differ_do_not_change_the_replay(job):
    with scripted(job.output, 2, end=9) as script:
        script.ranks[0].send(5.1, 5.1, to=1)
        script.ranks[1].receive(2, 5, sender=0)
        script.ranks[1].send(5, 5, to=0)
        script.ranks[0].receive(5.1, 5.2, sender=1)
    assert job.report()["efficiency"]["replayed_s"] == approx(8)


def test_serial_code_is_named_with_all_its_time(job):
    job.configure(f"samples_per_second = 500\n{NO_COUNTERS}")
    job.run(mpirun(1, program("causes"), "serial_code", 40))
    report = job.report()
    if report["samples"]["count"] == 0:
        pytest.skip("needs perf_event_paranoid of 2 or less")
    (function,) = one(report["findings"], symptom="serial_code")["functions"]
    assert function["function"] == "refine" and function["time_s"] > 0.05


@pytest.mark.parametrize("name, symptom, place, function", [
    ("uneven", "uneven_work", "MPI_Sendrecv_replace", "refine"),
    ("moving", "moving_imbalance", "&value, 1", "refine"),
    ("growing", "growing_steps", "&value, 1", "search_history"),
])
def test_the_first_finding_of_a_real_program_names_its_cause(job, name, symptom, place, function):
    job.configure(f"samples_per_second = 500\n{NO_COUNTERS}")
    job.run(mpirun(2, program("causes"), name, 60))
    report = job.report()
    first = program_findings(report)[0]
    assert (first["symptom"], first["line"]) == (symptom, line_of(SOURCE, place)), first
    assert report["steps"]["count"] == 60
    assert report["efficiency"]["replayed_s"] == approx(report["efficiency"]["to_s"] - report["efficiency"]["from_s"], rel=0.01)
    if report["samples"]["count"] > 0:
        assert first["functions"][0]["function"] == function and function in first["title"]


@pytest.mark.parametrize("name, ranks, kind, call", [
    ("window_lock", 2, "window_lock", "MPI_Win_"),
    ("shared_file", 2, "collective", "MPI_File_"),
    ("ordered", 1, "omp_ordered", "!$omp ordered"),
    ("taskwait", 1, "omp_taskwait", "!$omp taskwait"),
])
def test_the_rarer_waits_of_a_real_program_are_told_apart(job, name, ranks, kind, call):
    job.configure(NO_COUNTERS)
    job.run(mpirun(ranks, program("causes"), name, 30))
    report = job.report()
    waits = [state["time_s"] for state in report["wait_states"] if state["kind"] == kind and state["name"].startswith(call)]
    assert sum(waits) > 0.01
