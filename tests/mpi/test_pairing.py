"""The report's waits, where the trace lacks or folds some of the ranks' calls."""

from collections import Counter, defaultdict

import pytest

CANNOT_TELL = "waiting cannot be told from transfer"


def true_waits(output):
    """Rank 0's, in the operations that both ranks recorded."""
    arrivals = defaultdict(dict)
    for name, operation, rank, time in map(str.split, output.splitlines()):
        arrivals[name, operation][rank] = float(time)
    waits = Counter()
    for (name, _), times in arrivals.items():
        waits[name] += max(0, times["1"] - times["0"]) if {"0", "1"} <= times.keys() else 0
    return waits


def findings_at(report, name):
    return [finding for finding in report["findings"] if finding["name"] == name]


@pytest.mark.parametrize("scenario", ["pauses", "pauses_and_threads", "persistent"])
def test_collectives_pair_across_pauses_that_differ(mpi, job, scenario):
    mpi.trace("pairing", scenario)
    waits = Counter()
    for state in job.report()["wait_states"]:
        waits[state["name"]] += sum(rank["time_s"] for rank in state["ranks"] if rank["rank"] == 0)
    truth = true_waits(job.result.stdout)
    assert {name: waits[name] for name in truth} == pytest.approx(truth, rel=0.15)


@pytest.mark.parametrize("scenario, ranks", [("ring", 2), ("graph", 2), ("one_way", 3)])
def test_a_neighbourhood_collective_waits_for_its_neighbours_only(mpi, job, scenario, ranks):
    mpi.trace("pairing", scenario, ranks=ranks)
    report = job.report()
    (state,) = [state for state in report["wait_states"] if state["name"] == "MPI_Neighbor_allgather"]
    waits = {rank["rank"]: rank["time_s"] for rank in state["ranks"]}
    assert waits[0] == pytest.approx(true_waits(job.result.stdout)[state["name"]], rel=0.15) and 2 not in waits
    assert (state["kind"], state["awaited"][0]["rank"]) == ("collective", 1)
    assert (report["messages"]["count"], report["messages"]["unmatched_receives"]) == (0, 0)
    assert scenario == "ring" or report["efficiency"]["replayed_s"] is not None


def test_a_window_shows_the_imbalance(one_mpi, job):
    """Rank 0 is nearly always inside a call as the window opens, and so leaves out one more than rank 1."""
    job.configure("[mpi]\nstart_s = 0.25\n")
    one_mpi.trace("pairing", "steady")
    report = job.report()
    first = findings_at(report, "MPI_Allreduce")[0]
    assert (first["kind"], first["culprit"]["rank"]) == ("collective", 1)
    (site,) = [site for site in report["call_sites"] if site["name"] == "MPI_Allreduce"]
    assert site["waiting_s"] > 0.015 * (site["calls"] // 2 - 1)


def test_a_long_run_of_polls_is_all_waiting(one_mpi, job):
    one_mpi.trace("pairing", "polls")
    (site,) = [site for site in job.report()["call_sites"] if site["name"] == "MPI_Test"]
    assert site["waiting_s"] > 0.8 * site["time_s"]


@pytest.mark.parametrize("scenario, name", [("steady", "MPI_Allreduce"), ("messages", "MPI_Recv"),
                                            ("graph", "MPI_Neighbor_allgather")])
def test_waiting_for_an_unknown_partner_is_not_called_communication(one_mpi, job, scenario, name):
    job.configure('[mpi]\nranks = "0"\n')
    one_mpi.trace("pairing", scenario)
    report = job.report()
    (finding,) = findings_at(report, name)
    assert finding["title"].startswith("Time in") and CANNOT_TELL in finding["text"]
    if scenario == "steady":
        (site,) = [site for site in report["call_sites"] if site["name"] == name]
        assert finding["cost_s"] == pytest.approx(site["time_s"])
    assert any(CANNOT_TELL in note for note in report["notes"])
    assert report["efficiency"]["load_balance"] is None
