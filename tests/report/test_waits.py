"""Waits, causes, efficiencies and the critical path, in archives whose every time is known."""

import json

import pytest
from otf2.enums import CollectiveOp, IoOperationFlag, IoOperationMode, IoParadigmClass, IoParadigmFlag
from otf2.enums import LockType, MeasurementMode, Paradigm, RegionRole, Type
from pytest import approx
from report_support import NO_ROOT, one, scripted


def waits(result, kind):
    return [rank["waits"][kind + "_s"] for rank in result["ranks"]]


def test_a_chain_of_waits_is_blamed_on_its_first_rank(job):
    with scripted(job.output, 3, end=9) as script:
        first, second, third = script.ranks
        first.send(7, 7, to=1, line=10)
        second.receive(2, 7, sender=0, line=20)
        second.send(7, 7, to=2, line=21)
        third.receive(2, 7.5, sender=1, line=30)
    result = job.report()
    assert waits(result, "late_sender") == [0, 5, 5]
    state = one(result["wait_states"], line=30)
    assert state["awaited"] == [{"rank": 1, "thread": 0, "time_s": 5}]
    assert (state["culprit"]["rank"], state["cause"]["to"]["line"]) == (0, 10)
    assert result["efficiency"]["parallel"] == approx((8 + 3 + 2.5) / 24)
    assert result["critical_path"][0]["time_s"] == approx(6, rel=0.01)


@pytest.mark.parametrize("name, root, expected", [
    ("Allreduce", NO_ROOT, [3, 2, 0, 1]),
    ("Bcast", 1, [1, 0, 0, 0]),
    ("Reduce", 1, [0, 2, 0, 0]),
    ("Scan", NO_ROOT, [0, 0, 0, 1]),
])
def test_each_kind_of_collective_waits_for_its_own_ranks(job, name, root, expected):
    with scripted(job.output, 4, end=6) as script:
        for rank, arrival in zip(script.ranks, [2, 3, 5, 4]):
            rank.collective(name, arrival, 6, root)
    assert waits(job.report(), "collective") == expected


def test_ranks_are_those_of_the_communicator(job):
    with scripted(job.output, 3, end=9) as script:
        comm = script.comm([2, 0])
        script.ranks[0].collective("Bcast", 2, 5, root=0, comm=comm)
        script.ranks[2].collective("Bcast", 4, 5, root=0, comm=comm)
        script.ranks[0].call("MPI_Send", 6, 6, ("mpi_send", 0, comm, 0, 100))
        script.ranks[2].call("MPI_Recv", 5, 7, ("mpi_recv", 1, comm, 0, 100))
    result = job.report()
    assert (waits(result, "collective"), waits(result, "late_sender")) == ([2, 0, 0], [0, 0, 1])
    assert result["matrix"] == [{"sender": 0, "receiver": 2, "count": 1, "bytes": 100}]
    assert result["message_sizes"] == [{"min_bytes": 64, "max_bytes": 127, "count": 1, "bytes": 100}]


def test_a_call_that_awaits_several_messages_waits_once(job):
    with scripted(job.output, 3, end=9) as script:
        script.ranks[1].send(4, 4, to=0)
        script.ranks[2].send(7, 7, to=0)
        script.ranks[0].call("MPI_Irecv", 1, 1, ("mpi_irecv_request", 1), ("mpi_irecv_request", 2))
        script.ranks[0].call("MPI_Waitall", 2, 8, *[("mpi_irecv", r, script.world, 0, 8, r) for r in (1, 2)])
    state = one(job.report()["wait_states"], kind="late_sender")
    assert (state["time_s"], state["count"], state["culprit"]["rank"]) == (5, 1, 2)


def test_receives_match_by_tag_and_in_the_order_of_posting(job):
    with scripted(job.output, 2, end=9) as script:
        receiver, sender = script.ranks
        for time, tag in [(1.5, 5), (2, 0), (6, 0)]:
            sender.send(time, time, to=0, tag=tag)
        receiver.call("MPI_Irecv", 1.1, 1.1, ("mpi_irecv_request", 1))
        receiver.call("MPI_Irecv", 1.2, 1.2, ("mpi_irecv_request", 2))
        receiver.call("MPI_Wait", 3, 6, ("mpi_irecv", 1, script.world, 0, 8, 2))
        receiver.call("MPI_Wait", 7, 7.5, ("mpi_irecv", 1, script.world, 0, 8, 1))
        receiver.receive(8, 8.5, sender=1, tag=5)
    result = job.report()
    assert waits(result, "late_sender") == [3, 0]
    assert result["messages"]["unmatched_sends"] == result["messages"]["unmatched_receives"] == 0


def test_only_a_send_that_blocks_has_a_late_receiver(job):
    with scripted(job.output, 2, end=9) as script:
        sender, receiver = script.ranks
        sender.send(1, 1.5, to=1)
        sender.call("MPI_Isend", 2, 2, ("mpi_isend", 1, script.world, 0, 8, 1))
        sender.call("MPI_Wait", 3, 8, ("mpi_isend_complete", 1))
        receiver.receive(6, 6, sender=0)
        receiver.receive(7, 8, sender=0)
    state = one(job.report()["wait_states"], kind="late_receiver")
    assert (state["name"], state["time_s"]) == ("MPI_Wait", 4)


def test_folded_polls_count_as_calls_and_hold_the_wait(job):
    with scripted(job.output, 2, end=9) as script:
        folded = script.definitions.attribute("Folded calls", type=Type.UINT64)
        script.ranks[0].call("MPI_Iprobe", 2, 6, attributes={folded: 5000})
        script.ranks[0].receive(6, 6.1, sender=1)
        script.ranks[1].send(6, 6, to=0)
    result = job.report()
    assert one(result["regions"], name="MPI_Iprobe")["calls"] == 5000
    assert one(result["wait_states"], name="MPI_Iprobe", kind="late_sender")["time_s"] == 4


def test_a_non_blocking_collective_waits_where_it_is_completed(job):
    with scripted(job.output, 2, end=9) as script:
        for rank, start in zip(script.ranks, [1, 5]):
            rank.call("MPI_Ibarrier", start, start, ("non_blocking_collective_request", 1))
            done = ("non_blocking_collective_complete", CollectiveOp.BARRIER, script.world, NO_ROOT, 0, 0, 1)
            rank.call("MPI_Wait", start + 1, 7, done)
    assert waits(job.report(), "collective") == [3, 0]


def test_hybrid_factors_follow_the_model(job):
    with scripted(job.output, 1, end=11) as script:
        master, worker = script.ranks[0], script.thread(0, "worker")
        team = script.team([master, worker])
        master.record("thread_fork", 3, Paradigm.OPENMP, 2)
        for thread, arrival in [(master, 6), (worker, 9)]:
            thread.record("thread_team_begin", 3, team)
            with thread.inside("!$omp parallel", 3, 9, role=RegionRole.PARALLEL):
                thread.call("!$omp implicit barrier", arrival, 9, role=RegionRole.IMPLICIT_BARRIER)
            thread.record("thread_team_end", 9, team)
        master.record("thread_join", 9, Paradigm.OPENMP)
        master.collective("Barrier", 9, 11)
    result = job.report()
    efficiency = result["efficiency"]
    assert [thread["computation_s"] for thread in result["threads"]] == [5, 6]
    assert (efficiency["parallel"], efficiency["load_balance"]) == approx((0.55, 5.5 / 6))
    assert (efficiency["mpi"]["parallel"], efficiency["openmp"]["parallel"]) == approx((0.8, 0.55 / 0.8))
    assert (result["waits"]["omp_barrier_s"], result["waits"]["idle_threads_s"]) == (3, 4)
    assert [thread["critical_path_s"] for thread in result["threads"]] == [4, 6]


def test_a_chosen_time_range_cuts_every_figure(job):
    with scripted(job.output, 2, end=9) as script:
        script.ranks[0].collective("Barrier", 2, 6)
        script.ranks[1].collective("Barrier", 6, 6)
        script.ranks[1].send(8, 8, to=0)
        script.ranks[0].receive(7, 8, sender=1)
    result = job.report("--from", 1.5, "--to", 5.5)
    assert (result["waits"]["collective_s"], result["waits"]["late_sender_s"]) == (3.5, 0)
    assert (result["efficiency"]["parallel"], result["messages"]["count"]) == (4.5 / 8, 0)
    assert [(region["name"], region["time_s"]) for region in result["regions"]] == [("MPI_Barrier", 3.5)]


def test_a_flush_is_overhead_and_a_pause_is_not(job):
    with scripted(job.output, 1, end=20) as script:
        script.ranks[0].call("TRACE BUFFER FLUSH", 2, 3)
        script.ranks[0].record("measurement_on_off", 4, MeasurementMode.OFF)
        script.ranks[0].record("measurement_on_off", 14, MeasurementMode.ON)
    assert job.report()["run"]["overhead_s"] == approx(1, abs=0.001)


def test_a_single_tick_is_not_the_cost_of_tracing(job):
    with scripted(job.output, 1, end=9) as script:
        script.ranks[0].call("MPI_Comm_rank", 2, 2 + 1e-9)
        script.ranks[0].call("MPI_Comm_rank", 3, 3 + 30e-9)
    assert job.report()["run"]["overhead_s"] == approx(7 * 30e-9)


def test_counters_keep_computation_apart_from_spinning(job):
    with scripted(job.output, 1, end=9) as script:
        metric = script.metric(["ops", "cycles"], {"ops": "counted", "cycles": "counted", "misses": "unavailable"})
        rank = script.ranks[0]
        for begin, end, before, after in [(1, 2, [0, 0], [10, 100]), (4, 8, [410, 300], [420, 1000])]:
            rank.record("metric", begin, metric, before)
            with rank.inside("MPI_Barrier", begin, end):
                rank.record("metric", end, metric, after)
        script.set_property("RANKSCOPE::DERIVED", json.dumps({"ipc": "ops / cycles", "rate": "0 * misses"}))
    result = job.report()
    assert one(result["regions"], name="MPI_Barrier")["counters"] == {"ops": 20, "cycles": 800, "misses": None}
    assert result["computation"][0]["derived"] == {"ipc": 2, "rate": None}
    assert one(result["counters"], name="ops", total=420)["in_computation"] == 400
    assert one(result["counters"], name="misses", status="unavailable")["total"] is None


def test_one_sided_and_file_volume(job):
    with scripted(job.output, 1, end=9) as script:
        definitions, rank = script.definitions, script.ranks[0]
        window = definitions.rma_win("window", script.world)
        paradigm = definitions.io_paradigm("MPI-IO", "MPI-IO", IoParadigmClass.PARALLEL, IoParadigmFlag.NONE)
        handle = definitions.io_handle("file", definitions.io_regular_file("file", scope=None), paradigm)
        rank.call("MPI_Put", 2, 3, ("rma_put", window, 0, 64, 1))
        begin = ("io_operation_begin", handle, IoOperationMode.READ, IoOperationFlag.NONE, 99, 1)
        rank.call("MPI_File_read", 4, 5, begin, ("io_operation_complete", handle, 70, 1))
    volume = job.report()["volume"]
    assert {kind: amount["bytes"] for kind, amount in volume.items() if amount["count"]} == {"put": 64, "file_read": 70}


def test_a_cut_short_run_with_a_missing_rank(job):
    with scripted(job.output, 3, end=None, missing=[2]) as script:
        script.ranks[0].send(2, 3, to=2)
        script.ranks[0].call("MPI_Barrier", 4, None, line=7)
        script.ranks[1].receive(2, 5, sender=2)
    result = job.report()
    assert (result["run"]["complete"], result["run"]["missing_ranks"]) == (False, [2])
    assert [(last["rank"], last["name"]) for last in result["last_calls"]] == [(0, "MPI_Barrier"), (1, "MPI_Recv")]
    assert (result["messages"]["unmatched_sends"], result["messages"]["unmatched_receives"]) == (1, 1)
    assert (result["efficiency"]["threads"], result["ranks"][2]["computation_s"]) == (2, None)
    text = job.tool("report", job.output).stdout
    assert "Nothing is known of rank 2" in text and "Last call of rank 0: MPI_Barrier @app.c:7" in text


def test_a_window_lock_is_awaited_where_mpi_takes_it(job):
    with scripted(job.output, 3, end=9) as script:
        window = script.definitions.rma_win("window", script.world)
        for rank, lock, unlock in zip(script.ranks, [(1, 1), (2, 4), (3, 3)], [(3.9, 4), (5.9, 6), (3, 7)]):
            rank.call("MPI_Win_lock", *lock, ("rma_request_lock", window, 0, 0, LockType.EXCLUSIVE))
            rank.call("MPI_Win_unlock", *unlock, ("rma_release_lock", window, 0, 0))
    result = job.report()
    assert waits(result, "window_lock") == [0, 2, 3]
    assert {(state["name"], state["awaited"][0]["rank"]) for state in result["wait_states"]} == {
        ("MPI_Win_lock", 0), ("MPI_Win_unlock", 1)}


def test_a_collective_file_access_waits_only_if_it_outlasts_the_last_arrival(job):
    with scripted(job.output, 2, end=9) as script:
        definitions = script.definitions
        paradigm = definitions.io_paradigm("MPI-IO", "MPI-IO", IoParadigmClass.PARALLEL, IoParadigmFlag.NONE)
        handle = definitions.io_handle("file", definitions.io_regular_file("file", scope=None), paradigm, comm=script.world)
        records = [("io_operation_begin", handle, IoOperationMode.WRITE, IoOperationFlag.COLLECTIVE, 9, 1),
                   ("io_operation_complete", handle, 9, 1)]
        for rank, calls in zip(script.ranks, [[(1, 5), (6, 7)], [(4, 5), (8, 9)]]):
            for begin, end in calls:
                rank.call("MPI_File_write_all", begin, end, *records)
    assert waits(job.report(), "collective") == [3, 0]


def test_ordered_and_taskwait_wait_for_another_thread(job):
    with scripted(job.output, 1, end=11) as script:
        master, worker = script.ranks[0], script.thread(0, "worker")
        team = script.team([master, worker])
        for thread, turn in [(master, (1, 3)), (worker, (3, 4))]:
            thread.record("thread_team_begin", 1, team)
            with thread.inside("!$omp ordered", 1, turn[1], role=RegionRole.ORDERED):
                thread.call("!$omp ordered sblock", *turn, role=RegionRole.ORDERED_SBLOCK)
        worker.call("!$omp task", 4, 9, ("thread_task_complete", team, 0, 1), role=RegionRole.TASK)
        master.call("!$omp taskwait", 5, 10, role=RegionRole.TASK_WAIT)
    result = job.report()
    assert [(thread["waits"]["omp_ordered_s"], thread["waits"]["omp_taskwait_s"]) for thread in result["threads"]] == [
        (0, 4), (2, 0)]
