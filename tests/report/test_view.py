"""The server of `rankscope view`: who it answers, which files it gives, and that its answers are the report's."""

import os
import random
from collections import Counter
from pathlib import Path

import pytest
from page_support import page_data, viewing
from pytest import approx
from report_support import big_trace, scripted

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def write_run(job, files=("app.c",)):
    with scripted(job.output, 1, end=20) as script:
        for index, file in enumerate(files):
            script.file = str(file)
            script.ranks[0].call("MPI_Barrier", 2 + index, 2.5 + index)


def test_it_answers_only_with_the_token_and_a_local_host_name(job):
    write_run(job)
    with viewing(job) as viewer, viewing(job) as other:
        assert len(viewer.root) == 34 and viewer.root != other.root
        for host in (f"127.0.0.1:{viewer.port}", "localhost:8000", "localhost", "[::1]:8000"):
            assert viewer.request(viewer.root, Host=host)[0] == 200
        for host in ("example.org", f"example.org:{viewer.port}", "localhost.example.org", "127.0.0.1.example.org:80", ""):
            assert viewer.request(viewer.root, Host=host)[0] == 403
        for path in ("/", "/source?file=0", other.root, viewer.root[:-2] + "/", viewer.root[:-1] + "0/"):
            assert viewer.request(path) == (403, "Open the whole address that rankscope view printed.\n")
        assert viewer.request(viewer.root, "POST")[0] == 405


def test_it_listens_on_loopback_only_and_does_not_share_its_port(job):
    write_run(job)
    with viewing(job) as viewer:
        sockets = {os.readlink(path) for path in Path(f"/proc/{viewer.process.pid}/fd").iterdir()}
        entries = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
        assert [entry[1] for entry in entries if f"socket:[{entry[9]}]" in sockets] == [f"0100007F:{viewer.port:04X}"]
        refusal = job.tool("view", job.output, "--port", viewer.port, status=1).stderr
        assert f"cannot listen on port {viewer.port}" in refusal and "in use" in refusal


def test_only_source_files_that_the_archive_names_are_given(job):
    source, private, link, pipe = (job.directory / name for name in ("app.F90", "private", "link.c", "pipe.c"))
    source.write_text("call work\n")
    private.write_text("not for others")
    (job.directory / "unnamed.c").write_text("not for others")
    link.symlink_to(private)
    os.mkfifo(pipe)
    write_run(job, [source, private, link, pipe, "gone.c"])
    with viewing(job) as viewer:
        paths = [file["path"] for file in viewer.data()["sources"]]
        given = {path: viewer.ask("source", {"file": number}) for number, path in enumerate(paths)}
        assert given.pop(str(source)) == {"text": "call work\n", "is_newer": False}
        assert len(given) == 5 and all(list(answer) == ["problem"] for answer in given.values())
        for path in ("source?file=6", "source?file=-1", "source?file=unnamed.c", "source", "unnamed.c", "../unnamed.c"):
            assert viewer.request(viewer.root + path)[0] in (400, 404)
    plain, with_source = (job.tool("report", job.output, "--format=html", *flag).stdout for flag in ([], ["--source"]))
    assert "call work" not in plain and "call work" in with_source and "not for others" not in with_source


@pytest.mark.parametrize("wrong", ["from=x", "to=0", "to=99999999999999999999", "end=2", "columns=0", "columns=9999999",
                                   "pinned=1", "stacks=1", "counter=0"])
def test_a_wrong_request_is_named(job, wrong):
    write_run(job)
    name, value = wrong.split("=")
    query = {"from": 0, "to": 100, "first": 0, "end": 1, "columns": 10, name: value}
    with viewing(job) as viewer:
        status, text = viewer.request(viewer.root + "picture?" + "&".join(f"{key}={own}" for key, own in query.items()))
        assert status == 400 and name in text


def test_it_writes_nothing_to_the_archive_and_leaves_no_index(job):
    big_trace(job, "halo", 2, 500)
    scratch = job.directory / "scratch"
    scratch.mkdir()

    def listing():
        return {path: path.stat().st_mtime_ns for path in [job.output, *job.output.rglob("*")]}

    before = listing()
    with viewing(job, job.output, "--memory", 0, "--scratch", scratch) as viewer:
        assert viewer.ask("statistics", {"from": 0, "to": 10**6, "first": 0, "end": 2})
    assert listing() == before and not list(scratch.iterdir())


def unpack(text):
    number, shift = 0, 0
    for letter in text:
        number, shift = number | (DIGITS.index(letter) & 31) << shift, shift + 5
        if DIGITS.index(letter) < 32:
            yield number
            number, shift = 0, 0


def colour_times(picture, colours):
    """The ticks of each colour within the picture, and the length of its longest piece that is a summary."""
    times, longest = Counter(), 0
    for lane in picture["lanes"]:
        def add(colour, begin, end, share=1):
            times[colour] += max(0, min(end, picture["to"]) - max(begin, picture["from"])) * share * lane["count"]

        numbers = unpack(lane["pieces"])
        end = next(numbers)
        for length in numbers:
            begin, end, header, _ = end, end + length, next(numbers), next(numbers)
            if header == 0:
                _, mask, longest = next(numbers), next(numbers), max(longest, length)
                for colour in [name for bit, name in enumerate(colours) if mask >> bit & 1]:
                    add(colour, begin, end, next(numbers) / 10_000)
                continue
            waited = [next(numbers) for _ in range(3)][0] if header & 16 else 0
            if header & 32:
                next(numbers)
            add("waiting", begin, begin + waited)
            add(colours[header % 16 - 1], begin + waited, end)
    return times, longest


@pytest.mark.parametrize("ranks, rounds", [(3, 6000), (300, 60)])
def test_every_zoom_has_the_times_of_the_report_for_that_time_range(job, ranks, rounds):
    big_trace(job, "halo", ranks, rounds)
    choice, columns = random.Random(ranks), 300
    with viewing(job) as viewer:
        colours = viewer.data()["timeline"]["colours"]
        for zoom in range(6):
            length = round(3000 * (rounds * 3) ** (zoom / 5))
            begin = choice.randint(1000, rounds * 10_000 - length)
            time_range = {"from": begin, "to": begin + length, "first": 0, "end": ranks}
            # Half a tick more, so that rounding cannot move an end.
            report = job.report("--from", (begin + 0.5) / 1e9, "--to", (begin + length + 0.5) / 1e9)
            waiting = sum(report["waits"].values()) * 1e9
            truth = {"computation": report["time"]["computation_s"] * 1e9, "mpi": report["time"]["mpi_s"] * 1e9 - waiting,
                     "waiting": waiting}

            rows = viewer.ask("statistics", time_range)
            assert sum(row["waited"] for row in rows) == approx(waiting)
            assert sorted(row["time"] for row in rows if row["time"] > 0) == approx(
                sorted(row["time_s"] * 1e9 for row in report["call_sites"] + report["computation"] if row["time_s"] > 0))

            times, longest = colour_times(viewer.ask("picture", {**time_range, "columns": columns}), colours)
            assert longest <= 2 * (length / columns + 1)
            assert sum(times.values()) == approx(ranks * length, rel=2e-3), "there are gaps"
            assert {name: times[name] for name in truth} == approx(truth, abs=2 * ranks * length / columns)


def test_the_file_stays_small_whatever_the_trace(job):
    big_trace(job, "halo", 6, 40_000)
    page = job.tool("report", job.output, "--format=html", "--source").stdout
    data, report = page_data(page), job.report()
    assert len(page.encode()) < 10_000_000
    times, _ = colour_times(data["pictures"][0], data["timeline"]["colours"])
    assert times["waiting"] == approx(sum(report["waits"].values()) * 1e9, rel=1e-3)
    assert report["findings"]
    for finding, shown in zip(report["findings"], data["tables"]["findings"]["rows"]):
        (location, begin, end, _), worst = shown["occurrences"][0], finding["worst"]
        assert [location, begin, end] == approx([worst["rank"], worst["from_s"] * 1e9, worst["to_s"] * 1e9], abs=1)
        assert any(close["from"] <= begin and end <= close["to"] and close["messages"] for close in data["pictures"][1:])
