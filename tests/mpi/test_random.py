"""Random legal communication, compared with what the trace holds."""

import random
from collections import Counter

import pytest
from support.archive import Message
from support.job import NO_COUNTERS


@pytest.mark.parametrize("seed, ranks", [(1, 2), (2, 3)])
def test_the_trace_holds_what_was_generated(mpi, job, seed, ranks):
    pick = random.Random(seed).randrange
    lines, expected = [], Counter()
    for round_ in range(25):
        for _ in range(1 + pick(40)):
            sender, receiver, tag, count = pick(ranks), pick(ranks), pick(3), pick([4, 3000][pick(2)])
            lines.append(f"{round_} {pick(3)} {sender} {receiver} {tag} {count} {pick(5)} {pick(4)} {pick(8)}\n")
            expected[Message(sender, receiver, tag, 4 * count)] += 1
    (job.directory / "script").write_text("".join(lines))
    job.configure(NO_COUNTERS)
    archive = mpi.trace("scripted", "script", ranks=ranks)
    assert archive.messages_complete
    assert Counter(archive.sends()) == Counter(archive.receives()) == expected
