"""Text, CSV, comparisons and the export."""

import csv
import io
import json

import pytest
from otf2.enums import RegionRole, Type
from report_support import big_trace, one, scripted, write_estimated_counter

from support.job import NO_COUNTERS, mpirun, program

HOSTILE = '=cmd|"x",\x1b[2J\n</script>'


def write_run(path, slow=3, ranks=2):
    with scripted(path, ranks, end=slow + 1) as script:
        for rank in script.ranks:
            rank.collective("Allreduce", slow if rank is script.ranks[1] else 2, slow, line=12)
        script.ranks[0].send(slow, slow + 0.5, to=1)
        script.ranks[1].receive(slow, slow + 1, sender=0)
    return path


def test_the_text_opens_with_the_finding(job):
    text = " ".join(job.tool("report", write_run(job.output, slow=10)).stdout.split())
    assert "Findings 1. Rank 1 works 8.00 s longer: imbalance before MPI_Allreduce @app.c:12. Rank 0 waits for 8.00 s." in text
    assert "from rank 1 to rank 0" in text and "That saves about 4.00 s (40.0% of the run)." in text


def test_the_report_fits_one_screen_whatever_the_names(job):
    with scripted(job.output, 2, end=None, file="directory/" + "é" * 150 + ".c") as script:
        for line in range(6):
            for rank, arrival in zip(script.ranks, [1, 9] if line % 2 else [9, 1]):
                rank.collective("Allreduce", 10 * line + arrival, 10 * line + 9, line=line + 1, role=RegionRole.COLL_ALL2ALL)
    lines = job.tool("report", job.output).stdout.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 100 and "\ufffd" not in "".join(lines)
    assert "The trace is incomplete" in lines and any(line.startswith("  1. Rank") for line in lines)
    assert "Critical path" not in "".join(lines) and "Critical path" in job.tool("report", job.output, "--all").stdout


def test_names_stay_text(job):
    with scripted(job.output, 1, end=9) as script:
        script.ranks[0].call(HOSTILE, 2, 8)
    text = job.tool("report", job.output, "--all").stdout
    assert "\x1b" not in text and r"\x1b[2J\n" in text
    job.tool("report", job.output, "--table", "regions", "-o", "regions.csv")
    with open(job.directory / "regions.csv", newline="") as file:
        assert next(csv.DictReader(file))["name"] == "'" + HOSTILE
    assert job.report()["regions"][0]["name"] == HOSTILE


def test_csv_has_the_rows_of_json(job):
    result = job.report(path=write_run(job.output))
    rows = list(csv.DictReader(job.tool("report", job.output, "--format", "csv").stdout.splitlines()))
    assert [(row["name"], float(row["time_s"])) for row in rows] == [
        (row["name"], row["time_s"]) for row in result["call_sites"] + result["computation"]]
    (summary,) = csv.DictReader(job.tool("report", job.output, "--format=csv", "--table=summary").stdout.splitlines())
    assert float(summary["efficiency.parallel"]) == result["efficiency"]["parallel"]


def test_the_threshold_sets_the_exit_status(job):
    before, after = write_run(job.directory / "a", slow=4), write_run(job.directory / "b", slow=5)
    job.tool("report", before, "-o", "kept.json")
    assert "25.0% longer" in job.tool("compare", "kept.json", after, "--threshold", 20, status=3).stderr
    result = json.loads(job.tool("compare", before, after, "--threshold", 30, "--format", "json").stdout)
    assert (result["speedup"], result["scaling_efficiency"]) == (0.8, None)
    assert {"label": "MPI_Allreduce @app.c:12", "a_s": 1, "b_s": 1.5} in result["changes"]


def test_a_run_that_died_early_fails_the_threshold(job):
    with scripted(job.directory / "dead", 2, end=None) as script:
        script.ranks[0].send(1, 2, to=1)
    assert "incomplete" in job.tool("compare", write_run(job.output), "dead", "--threshold", 5, status=3).stderr


@pytest.mark.parametrize("options, expected", [([], "80.0%"), (["--weak"], "160.0%")])
def test_scaling_efficiency(job, options, expected):
    runs = write_run(job.directory / "a", slow=8), write_run(job.directory / "b", slow=5, ranks=4)
    assert f"scaling efficiency from 2 to 4 threads: {expected}" in job.tool("compare", *runs, *options).stdout


def test_many_runs_give_pops_table_and_the_code_that_does_not_scale(job):
    for ranks in (1, 2, 4):
        with scripted(job.directory / str(ranks), ranks, end=3 + 8 / ranks) as script:
            metric = script.metric(["instructions", "cycles"], {"instructions": "counted", "cycles": "counted"})
            for rank in script.ranks:
                rank.record("metric", 1, metric, [0, 0])
                rank.collective("Barrier", 1, 1, line=10)
                rank.collective("Barrier", 3, 3, line=20)
                rank.record("metric", 3 + 8 / ranks, metric, [100 + 400 // ranks, 1000])
                rank.collective("Barrier", 3 + 8 / ranks, 3 + 8 / ranks, line=30)
    result = json.loads(job.tool("compare", 1, 2, 4, "--format", "json").stdout)
    assert [run["computation_scaling"] for run in result["runs"]] == pytest.approx([1, 10 / 12, 10 / 16])
    factors = [result["runs"][2][factor + "_scaling"] for factor in ("instruction", "ipc", "frequency")]
    assert factors == pytest.approx([500 / 800, (800 / 4000) / (500 / 1000), (4000 / 16) / (1000 / 10)])
    (loss,) = result["not_scaling"]
    assert (loss["name"], loss["loss_s"], loss["mean_s"]) == ("MPI_Barrier @app.c:10 -> MPI_Barrier @app.c:20", 1.5, [2, 2, 2])
    assert "@app.c:20 does not scale" in " ".join(job.tool("compare", 1, 2, 4).stdout.split())
    assert "RUNS" in job.tool("compare", 1, status=None).stderr


def test_work_after_finalize_is_not_compared(job):
    for ranks in (1, 2):
        with scripted(job.directory / str(ranks), ranks, end=None) as script:
            for rank in script.ranks:
                rank.call("MPI_Finalize", 1 + 8 / ranks, 1 + 8 / ranks, line=10)
                rank.call("MPI_Finalized", 20, 30, line=20)
    assert json.loads(job.tool("compare", 1, 2, "--format", "json").stdout)["not_scaling"] == []


def test_the_export_has_slices_and_arrows(job):
    events = json.loads(job.tool("export", write_run(job.output), "--from", 2.5, "--to", 4.5).stdout)["traceEvents"]
    assert [(e["ph"], e["name"], e["ts"] / 1e6) for e in events if e["pid"] == 1 and e["ph"] in "BE"] == [
        ("B", "MPI_Allreduce", 2.5), ("E", "MPI_Allreduce", 3), ("B", "MPI_Send", 3), ("E", "MPI_Send", 3.5),
        ("B", "MPI_Finalize", 4), ("E", "MPI_Finalize", 4.5)]
    assert [(e["ph"], e["pid"], e["id"]) for e in events if e["ph"] in "sf"] == [("s", 1, 1), ("f", 2, 1)]


def test_the_export_has_tracks_of_counters_only(job):
    events = json.loads(job.tool("export", write_estimated_counter(job.output)).stdout)["traceEvents"]
    assert [(e["name"], e["args"]["value"]) for e in events if e["ph"] == "C"] == [
        ("cycles (thread 0)", 200), ("cycles (thread 0)", 400)]


def test_the_export_keeps_names_and_folded_calls(job):
    with scripted(job.output, 1, end=9, file='"\\.c') as script:
        folded = script.definitions.attribute("Folded calls", type=Type.UINT64)
        script.ranks[0].call(HOSTILE, 2.000001, 8, attributes={folded: 7})
    event = one(json.loads(job.tool("export", job.output).stdout)["traceEvents"], ph="B", name=HOSTILE)
    assert (event["ts"], event["args"]) == (2000001, {"site": '"\\.c:1', "calls": 7})


def test_a_profile_cannot_be_exported(job):
    job.configure('mode = "profile"\n' + NO_COUNTERS)
    job.run(mpirun(1, program("planted-waits"), "uneven_threads"))
    assert "needs a trace" in job.tool("export", job.output, status=1).stderr


def fields(message):
    """Those of a message of Protocol Buffers, as pairs of number and value."""
    stream = io.BytesIO(message)

    def varint():
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    while stream.tell() < len(message):
        number, kind = divmod(varint(), 8)
        yield number, varint() if kind == 0 else stream.read(8 if kind == 1 else varint())


def test_the_native_export_has_the_slices_and_arrows_of_json_in_less_room(job):
    big_trace(job, "halo", 3, 40)
    job.tool("export", job.output, "-o", "trace.pftrace")
    native, text = (job.directory / "trace.pftrace").read_bytes(), job.tool("export", job.output).stdout
    events, names, own_tracks, processes = [], {}, {}, {}
    for _, packet in fields(native):
        packet = dict(fields(packet))
        sequence, interned = packet[10], dict(fields(packet.get(12, b"")))
        if 59 in packet:
            own_tracks[sequence] = dict(fields(dict(fields(packet[59]))[11])).get(11)
        if 4 in (track := dict(fields(packet.get(60, b"")))):
            processes[track[1]] = dict(fields(track[4]))[1]
        if 2 in interned:
            (_, number), (_, name) = fields(interned[2])
            names[sequence, number] = name.decode()
        if event := dict(fields(packet.get(11, b""))):
            kind = "s" if 47 in event else "f" if 48 in event else " BE"[event[9]]
            detail = names[sequence, event[10]] if kind == "B" else int.from_bytes(event.get(47, event.get(48, b"")), "little")
            events.append((kind, processes[event.get(11, own_tracks[sequence])], packet[8], detail))
    assert events == [(e["ph"], e["pid"], round(e["ts"] * 1000), e["name"] if e["ph"] == "B" else e.get("id", 0))
                      for e in json.loads(text)["traceEvents"] if e["ph"] != "M"]
    assert len(events) > 1000 and len(native) < len(text) / 3
