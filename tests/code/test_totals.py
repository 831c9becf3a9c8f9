import pytest
from support.job import mpirun, program

ROUNDS = 8000  # several windows of the journal


def run(job, name, config, rounds=ROUNDS, kill=False):
    job.configure(config)
    directory = job.directory / name
    job.run(mpirun(2, program("mixed"), rounds, *["kill"] * kill), status=None if kill else 0,
            env={"RANKSCOPE_OUTPUT": directory})
    return job.report(path=directory)


def exact_totals(report):
    return {"regions": {region["name"]: region["calls"] for region in report["regions"]},
            "sites": {(site["name"], site["line"]): site["calls"] for site in report["call_sites"]},
            "matrix": report["matrix"], "sizes": report["message_sizes"], "volume": report["volume"]}


@pytest.mark.parametrize("config, mode", [('mode = "profile"\n', "profile"),
                                          ("limits.rank_mib = 2\n", "trace, then totals")])
def test_totals_equal_those_of_a_full_trace(job, config, mode):
    trace, totals = run(job, "full", ""), run(job, "totals", config)
    assert totals["run"]["mode"] == mode and exact_totals(totals) == exact_totals(trace)
    assert totals["messages"]["count"] == 4 * ROUNDS
    assert 0 < totals["efficiency"]["parallel"] < 1 and any("need" in note for note in totals["notes"])
    assert (totals["waits"]["collective_s"] is None) == (mode == "profile")
    if any(counter["status"] == "counted" for counter in trace["counters"]):
        assert {c["name"]: c["status"] for c in totals["counters"]} == {c["name"]: c["status"] for c in trace["counters"]}

    worker = totals["threads"][1]
    assert 0.08 < worker["openmp_s"] < totals["efficiency"]["to_s"] - totals["efficiency"]["from_s"] - 0.09
    assert "times as long" in job.tool("compare", job.directory / "full", job.directory / "totals").stdout


@pytest.mark.parametrize("share, mode", [(0.7, "trace, then totals"), (1.3, "trace")])
def test_totals_that_are_summed_ahead_of_the_limit_count_each_call_once(job, share, mode):
    trace = run(job, "full", "", 8 * ROUNDS)
    # The limit goes by an upper estimate, which is about half as much again.
    needed_mib = 1.5 * sum(file.stat().st_size for file in (job.directory / "full").rglob("*.evt")) / 2 / 2**20
    limited = run(job, "limited", f"limits.rank_mib = {round(share * needed_mib)}\n", 8 * ROUNDS)
    assert limited["run"]["mode"] == mode and exact_totals(limited) == exact_totals(trace)


def test_ten_times_the_calls_give_a_profile_of_the_same_size(job):
    sizes = []
    for rounds in (ROUNDS, 10 * ROUNDS):
        run(job, str(rounds), 'mode = "profile"\nsamples_per_second = 0\n', rounds)
        sizes.append(sum(file.stat().st_size for file in (job.directory / str(rounds)).rglob("*") if file.is_file()))
    assert sizes[1] < 1.05 * sizes[0] < 50_000


def test_totals_survive_a_kill(job):
    report = run(job, "killed", 'mode = "profile"\n', kill=True)
    assert not report["run"]["complete"] and report["messages"]["count"] == 4 * ROUNDS
    assert "MPI_Barrier" in job.tool("status", job.directory / "killed").stdout


def test_damaged_totals_are_an_error_that_names_them(job):
    run(job, "profile", 'mode = "profile"\n', 100)
    file = job.directory / "profile/traces.totals"
    contents = file.read_bytes()
    for damaged in (contents[:-20], contents[:100] + bytes([contents[100] ^ 1]) + contents[101:]):
        file.write_bytes(damaged)
        assert "traces.totals is damaged" in job.tool("report", file.parent, status=1).stderr
