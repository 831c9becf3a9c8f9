"""Writes small archives whose every time is known, and asks for their reports."""

import json
from contextlib import contextmanager

import _otf2
import otf2
from otf2.enums import CollectiveOp, GroupType, MetricMode, MetricOccurrence, Paradigm, RegionRole, Type

from support.job import program

NO_ROOT = 0xFFFFFFFF
TICKS_PER_SECOND = 10**9


def big_trace(job, pattern, ranks, rounds, name="trace"):
    job.run([program("big-trace"), job.directory / name, pattern, ranks, rounds], preload=False)
    return job.directory / name


def one(entries, **wanted):
    (entry,) = [entry for entry in entries if wanted.items() <= entry.items()]
    return entry


class Thread:
    """Times are in seconds."""

    def __init__(self, script, location):
        self.script, self.location = script, location
        self.writer = script.trace.event_writer_from_location(location)

    def record(self, name, time, *fields):
        getattr(self.writer, name)(round(time * TICKS_PER_SECOND), *fields)

    @contextmanager
    def inside(self, name, begin, end, line=1, role=RegionRole.FUNCTION, attributes=None):
        definitions = self.script.definitions
        paradigm = {"M": Paradigm.MPI, "!": Paradigm.OPENMP}.get(name[0], Paradigm.USER)
        region = definitions.region(name, paradigm=paradigm, region_role=role)
        site = {self.script.site: definitions.source_code_location(self.script.file, line)}
        self.writer.enter(round(begin * TICKS_PER_SECOND), region, attributes={**site, **(attributes or {})})
        yield
        if end is not None:
            self.record("leave", end, region)

    def call(self, name, begin, end, *records, **options):
        """Each record is its name and fields. Those that start something come first in the call, others last."""
        with self.inside(name, begin, end, **options):
            for record, *fields in records:
                starts = record in ("mpi_send", "mpi_isend", "mpi_irecv_request")
                self.record(record, begin if starts else end, *fields)

    def send(self, begin, end, to, tag=0, size=8, **options):
        self.call("MPI_Send", begin, end, ("mpi_send", to, self.script.world, tag, size), **options)

    def receive(self, begin, end, sender, tag=0, size=8, **options):
        self.call("MPI_Recv", begin, end, ("mpi_recv", sender, self.script.world, tag, size), **options)

    def collective(self, name, begin, end, root=NO_ROOT, comm=None, **options):
        operation = getattr(CollectiveOp, name.upper())
        record = ("mpi_collective_end", operation, comm or self.script.world, root, 8, 8)
        self.call("MPI_" + name, begin, end, record, **options)


class Script:
    def __init__(self, trace, ranks, file):
        self.trace, self.definitions, self.file = trace, trace.definitions, file
        node = self.definitions.system_tree_node("host")
        self.site = self.definitions.attribute("site", type=Type.SOURCE_CODE_LOCATION)
        self.groups = [self.definitions.location_group(f"rank {r}", system_tree_parent=node) for r in range(ranks)]
        self.ranks = [self.thread(rank, "master") for rank in range(ranks)]
        self.definitions.group("all", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI,
                               members=[rank.location for rank in self.ranks])
        self.world = self.comm(range(ranks))

    def thread(self, rank, name):
        return Thread(self, self.definitions.location(name, group=self.groups[rank]))

    def comm(self, members, paradigm=Paradigm.MPI):
        name = f"{paradigm} {list(members)}"
        group = self.definitions.group(name, group_type=GroupType.COMM_GROUP, paradigm=paradigm, members=list(members))
        return self.definitions.comm(name, group=group)

    def team(self, threads):
        self.definitions.group("threads", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.OPENMP,
                               members=[thread.location for thread in threads])
        return self.comm(range(len(threads)), Paradigm.OPENMP)

    def metric(self, names, statuses):
        """Counters with running totals, and what rankscope's archives say of each."""
        members = [self.definitions.metric_member(name, metric_mode=MetricMode.ACCUMULATED_START, value_type=Type.UINT64)
                   for name in names]
        self.set_property("RANKSCOPE::COUNTERS", json.dumps([{"name": n, "status": s} for n, s in statuses.items()]))
        return self.definitions.metric_class(members, MetricOccurrence.SYNCHRONOUS)

    def set_property(self, name, value):
        _otf2.Archive_SetProperty(self.trace.handle, name, value, True)


@contextmanager
def scripted(path, ranks, end, missing=(), file="app.c"):
    """MPI_Init ends at 1 s. MPI_Finalize begins at `end`, unless that is None."""
    with otf2.writer.open(str(path), timer_resolution=TICKS_PER_SECOND) as trace:
        script = Script(trace, ranks, file)
        present = [thread for rank, thread in enumerate(script.ranks) if rank not in missing]
        for thread in present:
            thread.call("MPI_Init", 0, 1)
        yield script
        for thread in present if end is not None else ():
            thread.call("MPI_Finalize", end, end + 1, line=99)


def write_estimated_counter(path):
    """The times enabled and running are members of the metric, but no counters."""
    with scripted(path, 1, end=9) as script:
        metric = script.metric(["time enabled", "time running", "cycles"], {"cycles": "estimated"})
        for time in (2, 4):
            script.ranks[0].record("metric", time, metric, [2 * time, time, 100 * time])
            script.ranks[0].call("MPI_Barrier", time, time + 1)
    return path
