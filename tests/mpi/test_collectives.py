import pytest

# (sent, received) on each of three ranks. The root is rank 1.
SEPARATE_BUFFERS = {
    "BARRIER": [(0, 0)] * 3,
    "BCAST": [(0, 8), (24, 8), (0, 8)],
    "SCATTER": [(0, 8), (24, 8), (0, 8)],
    "SCATTERV": [(0, 4), (24, 8), (0, 12)],
    "GATHER": [(8, 0), (8, 24), (8, 0)],
    "GATHERV": [(4, 0), (8, 24), (12, 0)],
    "REDUCE": [(8, 0), (8, 24), (8, 0)],
    "ALLREDUCE": [(24, 24)] * 3,
    "ALLGATHER": [(24, 24)] * 3,
    "ALLGATHERV": [(12, 24), (24, 24), (36, 24)],
    "ALLTOALL": [(24, 24)] * 3,
    "ALLTOALLV": [(24, 24)] * 3,
    "ALLTOALLW": [(12, 12)] * 3,
    "REDUCE_SCATTER": [(24, 12), (24, 24), (24, 36)],
    "REDUCE_SCATTER_BLOCK": [(24, 24)] * 3,
    "SCAN": [(24, 8), (16, 16), (8, 24)],
    "EXSCAN": [(16, 0), (8, 8), (0, 16)],
}
IN_PLACE = {
    **SEPARATE_BUFFERS,
    "SCATTER": [(0, 8), (16, 0), (0, 8)],
    "SCATTERV": [(0, 4), (16, 0), (0, 12)],
    "GATHER": [(8, 0), (0, 16), (8, 0)],
    "GATHERV": [(4, 0), (0, 16), (12, 0)],
    "REDUCE": [(8, 0), (0, 16), (8, 0)],
    "ALLREDUCE": [(16, 16)] * 3,
    "ALLGATHER": [(16, 16)] * 3,
    "ALLGATHERV": [(8, 20), (16, 16), (24, 12)],
    "ALLTOALL": [(16, 16)] * 3,
    "ALLTOALLV": [(16, 16)] * 3,
    "ALLTOALLW": [(8, 8)] * 3,
    "REDUCE_SCATTER": [(20, 8), (16, 16), (12, 24)],
    "REDUCE_SCATTER_BLOCK": [(16, 16)] * 3,
    "SCAN": [(16, 0), (8, 8), (0, 16)],
}


@pytest.mark.parametrize("form, record", [("blocking", "MpiCollectiveEnd"),
                                          ("nonblocking", "NonBlockingCollectiveComplete")])
@pytest.mark.parametrize("scenario, expected", [("separate_buffers", SEPARATE_BUFFERS), ("in_place", IN_PLACE)])
def test_operations_roots_and_bytes(mpi, job, scenario, expected, form, record):
    job.environment["FORM"] = form
    archive = mpi.trace("collectives", scenario, ranks=3)
    found = {}
    for rank in range(3):
        for event in archive.of(record, rank=rank):
            operation = str(event.collective_op).split(".")[-1]
            if not operation.endswith("HANDLE"):
                found.setdefault(operation, []).append((event.size_sent, event.size_received))
                rooted = operation in ("BCAST", "SCATTER", "SCATTERV", "GATHER", "GATHERV", "REDUCE")
                assert event.root == (1 if rooted else 0xFFFFFFFF)
    assert found == expected


def test_all_members_agree_on_each_new_communicator(mpi):
    archive = mpi.trace("collectives", "constructors", ranks=3)
    assert archive.messages_complete
    assert {message.tag: (message.sender, message.receiver) for message in archive.receives()} == {
        1: (0, 2), 2: (2, 1), 3: (0, 2), 4: (0, 1), 5: (2, 0), 6: (0, 2), 7: (1, 0)}
    assert len({event.communicator for event in archive.of("MpiRecv")}) == 7
