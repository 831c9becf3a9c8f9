import shutil
import signal

import pytest

from support.archive import call_path
from support.job import ROOT, SHIM, line_of, mpirun, program
from support.sanitizer import skip_if_sanitized

SOURCE = "tests/files/files.c"
STDIO_BYTES = 10_000 * 13 + 10_000 + len("end") + 50
EVERY_CALL = {"posix": (160, 250), "stdio": (STDIO_BYTES, STDIO_BYTES), "early": (0, 7), "replacement": (0, 9)}
PROFILE = 'mode = "profile"\n'


def bytes_by_file(report):
    return {file["name"]: (file["read_bytes"], file["written_bytes"]) for file in report["files"]}


def io_findings(report):
    return [finding for finding in report["findings"] if finding["kind"] == "io"]


@pytest.mark.parametrize("name", ["files", pytest.param(
    "files-hardened", marks=skip_if_sanitized("they stand in for __fprintf_chk, but not for __vfprintf_chk"))])
def test_every_call_has_its_file_bytes_and_line(job, name):
    archive = job.trace([program(name), "every_call"])
    report = job.report()
    assert bytes_by_file(report) == EVERY_CALL
    assert report["time"]["io_s"] >= sum(file["time_s"] for file in report["files"]) * 0.99 > 0

    calls = archive.calls()
    assert [calls[name] for name in ("fprintf", "fputc", "fscanf", "fgetc")] == [10_000, 10_000, 9_998, 10_000]
    assert len(archive.of("Enter")) < 4000
    (site,) = [site for site in report["call_sites"] if site["name"] == "fprintf"]
    assert (site["function"], site["line"], site["activity"]) == ("stdio_calls", line_of(SOURCE, "13 bytes"), "io")
    (fsync,) = [enter for enter in archive.of("Enter") if enter.region.name == "fsync"]
    assert [frame[0] for frame in call_path(fsync)] == ["posix_calls", "every_call", "run_scenario", "main"]

    active = set()
    for event in archive.of("IoCreateHandle", "IoDestroyHandle", "IoOperationBegin", "IoOperationComplete"):
        if type(event).__name__ == "IoCreateHandle":
            active.add(event.handle)
        assert event.handle in active
        if type(event).__name__ == "IoDestroyHandle":
            active.remove(event.handle)
    paradigms = {handle.name.rpartition("/")[2]: handle.io_paradigm.identification for handle in archive.definitions.io_handles}
    assert (paradigms["posix"], paradigms["stdio"]) == ("POSIX", "ISOC")


def test_profile_mode_has_the_same_bytes_and_calls(job):
    job.configure(PROFILE)
    job.run([program("files"), "every_call"])
    report = job.report()
    assert bytes_by_file(report) == EVERY_CALL
    assert [region["calls"] for region in report["regions"] if region["name"] == "fprintf"] == [10_000]
    assert report["time"]["io_s"] >= sum(file["time_s"] for file in report["files"]) * 0.9 > 0


def test_the_config_turns_it_off(job):
    job.configure("files = false\n")
    assert set(job.trace([program("files"), "every_call"]).calls()) == {"MPI_Init_thread", "MPI_Finalize"}
    assert job.report()["files"] == []


@pytest.mark.parametrize("config", ["", PROFILE])
@pytest.mark.parametrize("scenario, names", [("all_write", {"field.0", "field.1"}), ("one_writes", {"field.0"})])
def test_checkpoints_are_a_finding(job, config, scenario, names):
    job.configure(config)
    job.run(mpirun(2, program("files"), scenario))
    report = job.report()
    assert bytes_by_file(report) == dict.fromkeys(names, (0, 30 * (4 << 20)))
    (finding,) = io_findings(report)
    assert finding["functions"][0]["function"] == "checkpoint"
    assert finding["line"] in (line_of(SOURCE, '"field.0"'), line_of(SOURCE, "sizeof field, file"))
    assert set(finding["files"]) == names and all(name in finding["text"] for name in names)
    assert finding["advice"]
    if scenario == "one_writes":
        assert finding["culprit"]["rank"] == 0
    assert "field.0" in job.tool("report", job.output, "--all").stdout


@pytest.mark.parametrize("config", ["", PROFILE])
def test_mpi_io_is_counted_once(job, config):
    job.configure(config)
    job.run(mpirun(2, program("files"), "mpi_io"))
    report = job.report()
    assert bytes_by_file(report) == {"shared": (0, 2000)}
    assert report["time"]["io_s"] == 0 and report["files"][0]["time_s"] > 0


def test_threads_that_never_call_mpi(job):
    archive = job.trace([program("files"), "threads"])
    assert bytes_by_file(job.report()) == {"plain": (0, 20_000), "team": (0, 3000)}
    assert len(archive.definitions.locations) == 4  # the master, one for all plain threads, and two workers


def test_a_library_that_is_opened_later(job):
    job.trace([program("files"), "plugin", program("libfile_plugin.so")])
    assert bytes_by_file(job.report()) == {"plugin": (0, 7)}


@pytest.mark.parametrize("order", ["ours io", "io ours", "ours passing io"])
def test_another_tool_still_sees_its_calls(job, order):
    preload = ":".join(str(SHIM if name == "ours" else program(f"lib{name}_tool.so")) for name in order.split())
    job.trace([program("files"), "posix_calls"], env={"LD_PRELOAD": preload})
    assert "the tool saw 100 bytes" in job.result.stdout
    assert bytes_by_file(job.report()) == {"posix": (160, 250)}


@pytest.mark.parametrize("config", ["", PROFILE])
def test_a_killed_run_has_its_files_and_the_call_that_hung(job, config):
    job.configure(config)
    job.run([program("files"), "hang"], status=-signal.SIGALRM)
    job.wait_until_dead()
    job.tool("recover", job.output)
    job.archive()
    report = job.report()
    assert bytes_by_file(report)["stdio"] == (STDIO_BYTES, STDIO_BYTES)
    (last,) = report["last_calls"]
    assert last["name"] == "pwrite" and (config == PROFILE or last["line"] == line_of(SOURCE, "pwrite(stuck"))
    assert report["time"]["io_s"] > 0.5


def test_past_the_limit_files_count_together(job):
    job.configure(PROFILE)
    job.run([program("files"), "many_files"])
    report = job.report()
    files = bytes_by_file(report)
    assert len(files) == 10_001 and files["(other files)"] == (0, 100)
    assert any("over 10000 files" in note for note in report["notes"])


def test_cpp_streams(job):
    job.run([program("streams")])
    report = job.report()
    assert bytes_by_file(report) == {"lines": (200_000, 200_000)}
    finding = io_findings(report)[0]
    assert "save" in finding["function"] and finding["line"] == line_of("tests/files/streams.cpp", "std::endl")
    assert "only 10 B" in finding["advice"]


def test_fortran(job):
    if not shutil.which("mpif90"):
        pytest.skip("needs mpif90")
    job.run(["mpif90", "-O2", "-g", ROOT / "tests/files/records.f90", "-o", "app"], preload=False)
    job.run(["./app"])
    report = job.report()
    assert bytes_by_file(report) == {"records": (0, 50 * (800_000 + 3 * 4))}  # the first marker is written twice
    finding = io_findings(report)[0]
    assert (finding["function"], finding["line"]) == ("save", line_of("tests/files/records.f90", "write(unit)"))
