"""Reads an archive back through OTF2's own Python bindings, and checks what must hold for any archive."""

import os
from collections import Counter, defaultdict, namedtuple

import _otf2
import otf2

from .binaries import output_of
from .readers import check_for_readers

# The bindings of OTF2 3.0 give an intercommunicator a communicator's fields before its own, and cannot read it.
_fields = otf2.definitions.InterComm._fields
if "group" in [field.name for field in _fields]:
    otf2.definitions.InterComm._fields = _fields[:1] + _fields[-4:]

Message = namedtuple("Message", "sender receiver tag bytes")


def kind(event):
    return type(event).__name__


def rank_and_thread(location):
    return location._ref & 0xFFFFFFFF, location._ref >> 32


def counter_values(metric):
    members = getattr(metric.metric, "metric_class", metric.metric).members
    return {member.name: value for member, value in zip(members, metric.values)}


class Archive:
    def __init__(self, directory):
        self.directory = directory
        self.anchor = directory / "traces.otf2"
        with otf2.reader.open(str(self.anchor)) as trace:
            self.definitions = trace.definitions
            self.properties = {name: _otf2.Reader_GetProperty(trace.handle, name)
                               for name in _otf2.Reader_GetPropertyNames(trace.handle)}
            # Each is (rank, thread, event), in the order of time.
            self.events = [(*rank_and_thread(where), event) for where, event in trace.events]

    @property
    def complete(self):
        return self.properties["RANKSCOPE::COMPLETE"] == "true"

    @property
    def messages_complete(self):
        return self.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "true"

    def of(self, *kinds, rank=None, thread=None):
        """The application's events, without the tracer's own work and the region that carries a thread's last counts."""
        return [event for r, t, event in self.events
                if (kind(event) in kinds if kinds else kind(event) != "BufferFlush") and rank in (None, r) and thread in (None, t)
                and not (hasattr(event, "region") and event.region.name == "THREAD END")]

    def calls(self, **where):
        calls = Counter()
        for enter in self.of("Enter", **where):
            calls[enter.region.name] += attribute(enter, "Folded calls") or 1
        return calls

    def seconds(self, prefix, **where):
        """The time inside regions whose names start with `prefix`."""
        ticks = sum(event.time * (1 if kind(event) == "Leave" else -1)
                    for event in self.of("Enter", "Leave", **where) if event.region.name.startswith(prefix))
        return ticks / self.definitions.clock_properties.timer_resolution

    def counter_totals(self, **where):
        """The last values on one location."""
        return {name: value for metric in self.of("Metric", **where) for name, value in counter_values(metric).items()}

    def sends(self):
        """The messages, with world ranks."""
        return [message for _, message, _ in self._halves()[0]]

    def receives(self):
        return [message for _, message, _ in self._halves()[1]]

    def _halves(self):
        cancelled = {(rank, event.request_id) for rank, _, event in self.events
                     if kind(event) == "MpiRequestCancelled"}
        sends, receives = [], []
        for rank, _, event in self.events:
            name = kind(event)
            if name == "MpiSend" or (name == "MpiIsend" and (rank, event.request_id) not in cancelled):
                peer = world_rank(event.communicator, rank, event.receiver)
                sends.append((event.communicator, Message(rank, peer, event.msg_tag, event.msg_length), event.time))
            elif name in ("MpiRecv", "MpiIrecv"):
                peer = world_rank(event.communicator, rank, event.sender)
                receives.append((event.communicator, Message(peer, rank, event.msg_tag, event.msg_length), event.time))
        return sends, receives

    def validate(self):
        self._validate_nesting()
        check_for_readers(self)
        if self.messages_complete:
            self._validate_messages()
            self._validate_requests()
        judge(self.anchor, cut_short=not self.complete)
        return self

    def _validate_nesting(self):
        clock = self.definitions.clock_properties
        counts = Counter()
        stacks = defaultdict(list)
        task = {}  # regions nest within the task that a location is running
        interrupted = defaultdict(list)
        for rank, thread, event in self.events:
            here, name = (rank, thread), kind(event)
            counts[here] += 1
            assert clock.global_offset <= event.time <= clock.global_offset + clock.trace_length
            stack = stacks[task.get(here) or here]
            if name == "Enter":
                stack.append(event.region)
            elif name == "Leave":
                assert stack.pop() is event.region
            elif name == "ThreadTaskSwitch":
                task[here] = event.generation_number and (event.thread_team, event.creating_thread,
                                                          event.generation_number)
            elif name == "ThreadTeamBegin":
                interrupted[here].append(task.pop(here, None))
            elif name == "ThreadTeamEnd":
                task[here] = interrupted[here].pop()
        assert not any(stacks.values()) and not any(interrupted.values())
        for location in self.definitions.locations:
            assert location.number_of_events == counts[rank_and_thread(location)]

    def _validate_messages(self):
        channels = defaultdict(lambda: ([], []))
        for side, halves in enumerate(self._halves()):
            for communicator, message, time in halves:
                channels[communicator, message.sender, message.receiver, message.tag][side].append((time, message))
        for sent, received in channels.values():
            assert sorted(message for _, message in sent) == sorted(message for _, message in received)
            assert all(start <= end for (start, _), (end, _) in zip(sent, received))

    def _validate_requests(self):
        pending = set()
        for rank, _, event in self.events:
            if kind(event) in ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest"):
                assert (rank, event.request_id) not in pending
                pending.add((rank, event.request_id))
            elif hasattr(event, "request_id") and kind(event) != "MpiRequestTest":
                pending.remove((rank, event.request_id))
        assert not pending


def judge(anchor, cut_short):
    """OTF2's own tool must accept the archive, and so must the command in RANKSCOPE_JUDGE, if that is set."""
    commands = [["otf2-print", "--silent", "-Werror"]]
    if outside := os.environ.get("RANKSCOPE_JUDGE"):
        commands.append([outside, "--readers", *(["--cut-short"] if cut_short else [])])
    for command in commands:
        output_of(*command, anchor)


def attribute(event, name):
    return next((value for key, value in (event.attributes or {}).items() if key.name == name), None)


def call_path(enter):
    """(function, file name, line) for each frame, the innermost first."""
    frames = []
    context = attribute(enter, "Call path")
    while context is not None:
        place = context.source_code_location
        frames.append((context.region.name, place and os.path.basename(place.file), place and place.line_number))
        context = context.parent
    return frames


def members(group):
    return [rank_and_thread(location)[0] for location in group.members]


def world_rank(communicator, own_rank, peer):
    if hasattr(communicator, "groupA"):
        sides = members(communicator.groupA), members(communicator.groupB)
        return sides[own_rank in sides[0]][peer]
    return (members(communicator.group) or [own_rank])[peer]
