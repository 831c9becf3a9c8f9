"""What Scalasca, Pipit and otf-profiler need of an archive, beyond what OTF2 itself demands."""

import os
import re
from collections import Counter, defaultdict

import otf2
from otf2.events import Enter, Leave, Metric, ProgramBegin, ThreadAcquireLock


def check_for_readers(archive):
    check_regions(archive)
    check_metrics(archive)
    if archive.complete:
        check_locks(archive)


def check_regions(archive):
    """Scalasca aborts without the program's region, and finds no waits in regions that it cannot classify."""
    regions = list(archive.definitions.regions)
    programs = {(region.name, region.canonical_name) for region in regions
                if (region.region_role, region.paradigm) == (otf2.RegionRole.ARTIFICIAL, otf2.Paradigm.MEASUREMENT_SYSTEM)}
    for _, _, event in archive.events:
        if isinstance(event, ProgramBegin):
            assert (os.path.basename(event.program_name), " ".join([event.program_name, *event.program_arguments])) in programs
    for file, pattern in (("MPI", r"MPI_\w+"), ("OMP", r"omp_\w+_lock")):
        known = [region for region in regions if re.fullmatch(pattern, region.name)]
        assert all(region.source_file == file for region in known)
        assert set(Counter(region.name for region in known).values()) <= {1}


def check_metrics(archive):
    """Each Enter and Leave of a thread that counts has the same strict classes just before it, and nothing else has any."""
    pending = defaultdict(list)
    classes = defaultdict(set)
    for rank, thread, event in archive.events:
        here = rank, thread
        if isinstance(event, Metric):
            if isinstance(event.metric, otf2.definitions.MetricClass):
                assert event.metric.occurrence == otf2.MetricOccurrence.SYNCHRONOUS_STRICT
                pending[here].append(event)
        elif isinstance(event, (Enter, Leave)):
            assert all(metric.time == event.time for metric in pending[here])
            classes[here].add(tuple(metric.metric for metric in pending.pop(here, ())))
        else:
            assert not pending[here]
    assert not any(pending.values())
    for (first, *others) in classes.values():
        assert not others
        assert all(len(metric.members) == 255 for metric in first[:-1])  # Pipit takes only one


def check_locks(archive):
    """Scalasca drops an acquisition numbered 0, and hangs at a gap."""
    numbers = defaultdict(list)
    for rank, _, event in archive.events:
        if isinstance(event, ThreadAcquireLock):
            numbers[rank, event.lock_id].append(event.acquisition_order)
    for in_order_of_time in numbers.values():
        assert in_order_of_time == list(range(1, len(in_order_of_time) + 1))
