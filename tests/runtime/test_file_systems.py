import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.file_operations import metadata_operations, under_strace
from support.job import PRELOAD, in_namespaces, mpirun, program, wait_for
from support.sanitizer import skip_if_sanitized
from waiting_jobs import left_in_memory, open_files, waiting_job


def test_no_process_maps_or_locks_a_file_of_the_run_and_no_rank_has_one_open(job):
    with waiting_job(job) as run:
        for process in job.processes():
            assert str(job.output) not in Path(f"/proc/{process}/maps").read_text()
        for rank in run.ranks:
            assert not [path for path in open_files(rank) if path.startswith(str(job.output))]
        locked = {int(line.split()[-3].split(":")[-1]) for line in Path("/proc/locks").read_text().splitlines()}
        assert not locked & {path.stat().st_ino for path in job.output.rglob("*")}
    assert job.archive().complete and not left_in_memory(run)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_slow_start_of_the_tracer_is_not_the_programs_computation(job, mode):
    job.configure(f'mode = "{mode}"')
    slow_once = ["strace", "-f", "-o", "calls", "--trace=mkdir,mkdirat", "--inject=mkdir,mkdirat:delay_enter=2s:when=1"]
    job.run([*slow_once, "env", f"LD_PRELOAD={PRELOAD}", program("teams-gcc"), "changing_size"], preload=False)
    assert "DELAYED" in (job.directory / "calls").read_text()
    assert job.report()["efficiency"]["recorded_s"] < 2


def test_a_stall_on_the_programs_own_file_does_not_end_the_trace_of_other_threads(job):
    result = job.run(mpirun(1, program("slow_under_lock")), timeout=60)
    assert "the trace ends here" not in result.stderr
    assert [region["calls"] for region in job.report()["regions"] if region["name"] == "MPI_Barrier"] == [2]


def test_journal_files_that_shrink_do_not_harm_the_job(job):
    with waiting_job(job):
        files = [*job.output.glob("journals/*.live")]
        for file in files:
            os.truncate(file, 0)
    assert len(files) == 2 and job.report()["messages"]["count"] == 11


def test_a_directory_that_is_removed_does_not_harm_the_job(job):
    with waiting_job(job) as run:
        shutil.rmtree(job.output)
    assert run.said[1:] == [f"rankscope: {job.output} was removed or moved during the run"]
    assert not job.output.exists() and not left_in_memory(run)


@pytest.mark.parametrize("mover", ["a later run", "the user"])
def test_a_run_that_is_moved_ends_in_its_new_place(job, mover):
    with waiting_job(job):
        suffix = (job.output / ".rankscope-run").read_text().split()[1] if mover == "a later run" else "mine"
        aside = f"{job.output}-{suffix}"
        job.output.rename(aside)
    report = job.report(path=aside)
    assert report["run"]["complete"] and report["messages"]["count"] == 11


def test_a_file_system_that_stops_answering_does_not_hang_the_job_and_gets_the_archive_later(job):
    if os.geteuid() != 0 or not shutil.which("bindfs") or not os.path.exists("/dev/fuse"):
        pytest.skip("needs root, bindfs and FUSE")
    disk, mount = job.directory / "disk", job.directory / "mount"
    disk.mkdir(), mount.mkdir()
    with subprocess.Popen(["bindfs", "-f", "-o", "direct_io", disk, mount]) as server:
        try:
            wait_for(mount.is_mount)
            with waiting_job(job, env={"RANKSCOPE_OUTPUT": mount / "trace"}) as run:
                server.send_signal(signal.SIGSTOP)
            assert "file system does not answer" in run.said[1]
            server.send_signal(signal.SIGCONT)
            wait_for(lambda: not any(job.processes()))
        finally:
            server.send_signal(signal.SIGCONT)
            subprocess.run(["umount", "--lazy", mount])
            server.terminate()
    job.output = disk / "trace"
    assert job.archive().complete and job.report()["messages"]["count"] == 11 and not left_in_memory(run)


def test_a_small_dev_shm_is_left_to_the_program(job):
    script = f"""mount -t tmpfs -o size=64k none /dev/shm
                 LD_PRELOAD={PRELOAD} mpirun --mca btl self -n 1 {program("traffic")} 30000 0"""
    job.run([*in_namespaces("mount"), "sh", "-c", script], preload=False)
    assert job.archive().complete and job.report()["messages"]["count"] == 30000


@skip_if_sanitized("they open files of their own")
def test_a_rank_asks_the_file_system_for_little_whatever_the_size_of_the_job(job):
    def count(ranks, threads):
        shared, log = job.directory / f"shared-{ranks}-{threads}", job.directory / "calls"
        shared.mkdir()
        job.run([*under_strace(log, "--trace=%file,%fstat,%fstatfs,getdents64,fcntl,flock,ftruncate,fallocate,fsync"),
                 "env", f"LD_PRELOAD={PRELOAD}", *mpirun(ranks, program("traffic"), 10, 0)],
                preload=False, env={"RANKSCOPE_OUTPUT": shared / "trace", "OMP_NUM_THREADS": threads})
        assert job.report(path=shared / "trace")["run"]["complete"]
        return metadata_operations(log, shared).total()

    few, many = count(6, 1), count(12, 1)
    assert 10 < many / 12 < few / 6 <= 40
    assert (count(6, 3) - few) / (6 * 2) < 8
