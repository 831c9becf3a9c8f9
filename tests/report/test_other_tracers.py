"""The habits of other tracers, told apart from damage."""

import os
import struct

import _otf2
import otf2
import pytest
from otf2.enums import LocationType, MetricMode, MetricOccurrence, Paradigm, Type
from report_support import TICKS_PER_SECOND, one, scripted


def write_work(path, calls=50, declared=None, span=None, creator=None):
    """One rank, whose listed thread has no events. Its other thread works for half of each second."""
    with scripted(path, 1, end=None, missing=[0]) as script:
        worker = script.thread(0, "worker")
        for second in range(calls):
            worker.call("work", second + 1, second + 1.5)
        if declared is not None:
            for thread in (script.ranks[0], worker):
                thread.location._number_of_events_written = declared
        if span:
            script.trace._first_timestamp, script.trace._last_timestamp = (time * TICKS_PER_SECOND for time in span)
        if creator:
            _otf2.Archive_SetCreator(script.trace.handle, creator)


def change_time(path, seconds, change):
    ticks = round(seconds * TICKS_PER_SECOND)
    content = path.read_bytes()
    assert content.count(struct.pack("<BQ", 5, ticks)) == 1
    path.write_bytes(content.replace(struct.pack("<BQ", 5, ticks), struct.pack("<BQ", 5, change(ticks))))


@pytest.mark.parametrize("declared", [0, 79, 1000])
def test_declared_event_counts_are_not_trusted(job, declared):
    write_work(job.output, declared=declared)
    with otf2.reader.open(str(job.output / "traces.otf2")) as trace:
        assert {location.number_of_events for location in trace.definitions.locations} == {declared}
    result = job.report()
    assert (result["run"]["complete"], result["run"]["events"]) == (True, 100)
    assert one(result["regions"], name="work")["time_s"] == 25


@pytest.mark.parametrize("keep", [10, 500, -3])
def test_a_truncated_file_is_damage_whatever_is_declared(job, keep):
    write_work(job.output, declared=1)
    file = job.output / "traces/1.evt"
    os.truncate(file, keep % file.stat().st_size)
    assert "is damaged" in job.tool("report", job.output, status=1).stderr


def test_our_own_counts_are_binding(job):
    write_work(job.output, declared=1000, creator="rankscope 0.1")
    assert "is damaged" in job.tool("report", job.output, status=1).stderr


@pytest.mark.parametrize("creator", ["rankscope 0.1", "another"])
@pytest.mark.parametrize("seconds", [20, 50.5])
def test_a_flipped_bit_in_a_timestamp_is_damage(job, creator, seconds):
    write_work(job.output, creator=creator)
    change_time(job.output / "traces/1.evt", seconds, lambda ticks: ticks ^ 1 << 57)
    assert "after the archive's own span of 49.5 s" in job.tool("report", job.output, status=1).stderr


@pytest.mark.parametrize("span", [(0, 0), (10, 11), (1, 50)])
def test_a_careless_span_is_no_damage(job, span):
    write_work(job.output, span=span)
    assert one(job.report()["regions"], name="work")["time_s"] == 25


def test_metrics_on_locations_of_their_own(job):
    with scripted(job.output, 1, end=9) as script:
        definitions = script.definitions
        for name, values in [("energy", [700, 900, 1500]), ("power", [5, 9, 7]), ("silent", [])]:
            member = definitions.metric_member(name, metric_mode=MetricMode.ACCUMULATED_START, value_type=Type.UINT64)
            location = definitions.location(name, type=LocationType.METRIC, group=script.groups[0])
            metric = definitions.metric_instance(definitions.metric_class([member], MetricOccurrence.ASYNCHRONOUS),
                                                 location, scope=script.groups[0])
            writer = script.trace.event_writer_from_location(location)
            for index, value in enumerate(values):
                writer.metric((2 + 2 * index) * TICKS_PER_SECOND, metric, [value])
    counters = job.report()["counters"]
    assert one(counters, name="energy", status="counted")["total"] == 800
    assert "values fall" in one(counters, name="power", status="unavailable")["reason"]
    assert "no values" in one(counters, name="silent", status="unavailable")["reason"]
    assert one(job.report("--from", 3, "--to", 5)["counters"], name="energy")["total"] == 400


@pytest.mark.parametrize("creator, mpi_s", [("rankscope 0.1", 0), ("another", 3)])
def test_only_other_tracers_regions_are_mpi_by_name(job, creator, mpi_s):
    with scripted(job.output, 1, end=9) as script:
        _otf2.Archive_SetCreator(script.trace.handle, creator)
        region = script.definitions.region("MPI_Send", paradigm=Paradigm.COMPILER)
        script.ranks[0].record("enter", 2, region)
        script.ranks[0].record("leave", 5, region)
    assert job.report()["ranks"][0]["mpi_s"] == mpi_s
