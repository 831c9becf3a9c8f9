from support.archive import attribute, kind, members


def test_one_sided(mpi):
    archive = mpi.trace("one_sided_and_io", "one_sided")
    assert archive.messages_complete
    assert [window.name for window in archive.definitions.rma_wins] == ["halo"]
    for rank in range(2):
        events = [event for event in archive.of(rank=rank) if kind(event).startswith("Rma")]
        assert " ".join(kind(event)[3:].replace("OpComplete", "") for event in events) == (
            "CollectiveBegin WinCreate CollectiveEnd "
            "CollectiveBegin CollectiveEnd Put Get CollectiveBegin NonBlocking Remote CollectiveEnd "
            "RequestLock Atomic NonBlocking Remote Atomic Atomic Get NonBlocking NonBlocking Remote ReleaseLock "
            "GroupSync GroupSync Put NonBlocking GroupSync GroupSync CollectiveBegin WinDestroy CollectiveEnd")
        transfers = archive.of("RmaPut", "RmaGet", rank=rank)
        atomics = archive.of("RmaAtomic", rank=rank)
        assert [event.bytes for event in transfers] == [4, 8, 20, 24]
        assert [(event.bytes_sent, event.bytes_received) for event in atomics] == [(12, 0), (0, 4), (8, 4)]
        assert {event.remote for event in transfers + atomics} == {1 - rank}
        assert ({event.matching_id for event in transfers + atomics} ==
                {event.matching_id for event in archive.of("RmaOpCompleteNonBlocking", rank=rank)})
        assert [members(event.group) for event in archive.of("RmaGroupSync", rank=rank)] == [[1 - rank]] * 4


def test_files(mpi, job):
    archive = mpi.trace("one_sided_and_io", "files")
    assert archive.messages_complete and not archive.sends()
    (handle,) = archive.definitions.io_handles
    assert handle.file.name == str(job.directory / "data") and handle.comm.name == "MPI_COMM_WORLD"
    for rank in range(2):
        begun, ended = archive.of("IoOperationBegin", rank=rank), archive.of("IoOperationComplete", rank=rank)
        assert [(event.bytes_request, attribute(event, "Offset")) for event in begun] == [
            (40, 40 * rank), (8, 80 + 8 * rank), (0, None), (12, None), (400, None)]
        assert [event.bytes_result for event in ended] == [40, 8, 0, 12, 20]
        assert [event.matching_id for event in begun] == [event.matching_id for event in ended]
        assert [event.offset_result for event in archive.of("IoSeek", rank=rank)] == [76]
    assert [event.file for event in archive.of("IoDeleteFile")] == [handle.file]
    # MPI-IO is built on MPI, and none of those calls is the application's.
    assert {name for name in archive.calls() if not name.startswith("MPI_File_")} == {
        "MPI_Init_thread", "MPI_Wait", "MPI_Barrier", "MPI_Finalize"}


def test_excluding_all_file_calls_loses_no_message(one_mpi, job):
    job.configure('[mpi]\nexclude = ["MPI_Iprobe", "MPI_File_*"]\n')
    archive = one_mpi.trace("one_sided_and_io", "files")
    assert archive.messages_complete and not archive.of("IoOperationBegin", "IoOperationComplete")
    assert set(archive.calls()) == {"MPI_Init_thread", "MPI_Wait", "MPI_Barrier", "MPI_Finalize"}
