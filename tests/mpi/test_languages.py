import importlib.util
import re
import shutil
import sys

import pytest
from support.archive import call_path
from support.binaries import exports
from support.job import ROOT, SHIM, line_of, mpirun

SOURCE = "tests/mpi/languages.F90"
NEWER_LOCAL_CALLS = (r"Abi_\w+|\w+_(to|from)int|Remove_error_\w+|Status_[gs]et_\w+|Get_hw_resource_info|Type_get_value_index|"
                     r"\w+_attach_buffer(_c)?|\w+_iflush(_buffer)?")


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran_calls_are_recorded_once_at_the_users_line(mpi, job, binding):
    if binding not in mpi.library.bindings:
        pytest.skip("this MPI has no such binding")
    if not shutil.which("gfortran") or not shutil.which(mpi.library.fortran[0]):
        pytest.skip(f"there is no gfortran, or no {mpi.library.fortran[0]}")
    mpi.compile("-c", ROOT / "tests/mpi/barrier_from_c.c")
    job.run([*mpi.library.fortran, "-g", "-O2", f"-D{binding}", ROOT / SOURCE, "barrier_from_c.o"], preload=False)
    archive = job.trace(mpi.mpirun(2, "./a.out"))
    report = job.report()
    assert report["run"]["complete"] and (report["messages"]["count"], report["messages"]["bytes"]) == (2, 24)
    assert [(site["file"].rpartition("/")[2], site["line"]) for site in report["call_sites"] if site["name"] == "MPI_Send"] == [
        ("languages.F90", line_of(SOURCE, "call MPI_Send("))]
    assert archive.messages_complete and sorted(archive.receives()) == [(0, 1, 5, 12), (1, 0, 5, 12)]
    assert [event.size_sent for event in archive.of("MpiCollectiveEnd", rank=0)] == [0, 12, 0, 0]
    enters = archive.of("Enter", rank=0)
    assert [enter.region.name[4:] for enter in enters] == [
        "Init", "Irecv", "Send", "Wait", "Allreduce", "Barrier", "Finalize"]
    for enter in enters:
        name, (_, file, line) = enter.region.name, call_path(enter)[0]
        assert file == "languages.F90" or name == "MPI_Barrier"
        # In its debug information, gfortran 12 gives some calls through generic interfaces an earlier line.
        if name in ("MPI_Send", "MPI_Allreduce") or (binding == "HEADER" and name != "MPI_Barrier"):
            assert line == line_of(SOURCE, f"call {name}(")


def test_mpi4py(job):
    if not importlib.util.find_spec("mpi4py"):
        pytest.skip("there is no mpi4py")
    script = """if True:
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        if world.rank == 0:
            world.send("hello", 1, tag=3)
            print(len(MPI.pickle.dumps("hello")))
        else:
            assert world.recv() == "hello"
        """
    (job.directory / "hello.py").write_text(script)
    archive = job.trace(mpirun(2, sys.executable, "hello.py"))
    assert archive.messages_complete and archive.receives() == [(0, 1, 3, int(job.result.stdout))]
    assert [archive.calls()[name] for name in ("MPI_Send", "MPI_Mprobe", "MPI_Mrecv")] == [1, 1, 1]


def functions_of(library):
    return exports(library, r"P?MPI_(T_)?[A-Za-z][a-z_0-9]*")


def test_every_function_of_the_library_is_interposed(mpi):
    theirs = functions_of(mpi.library.file)
    assert len(theirs) > 800
    left_out = theirs - functions_of(SHIM)
    assert {"MPI_Initialized", "MPI_Finalized"} <= left_out  # programs without MPI probe for these by weak symbol
    assert not [name for name in left_out if not re.fullmatch(f"P?MPI_(Initialized|Finalized|{NEWER_LOCAL_CALLS})", name)]
