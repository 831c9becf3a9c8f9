import os
import stat
import subprocess

from support.archive import Archive
from support.job import TOOL, mpirun, program, said


def traffic(rounds):
    return mpirun(2, program("traffic"), rounds, 0)


def other_directories(job):
    return sorted(path for path in job.directory.glob("trace-*"))


def test_earlier_runs_are_moved_beside_the_newest(job):
    for rounds in (1, 2, 3):
        assert len(job.trace(traffic(rounds)).receives()) == 2 * rounds
    assert sorted(len(Archive(path).receives()) for path in other_directories(job)) == [2, 4]
    assert sorted(os.listdir(job.output)) == [".rankscope-run", "traces", "traces.def", "traces.otf2", "traces.totals"]


def test_other_files_are_left_alone(job):
    job.output.mkdir()
    (job.output / "thesis.tex").write_text("mine")
    (message,) = said(job.run(traffic(1)))
    (elsewhere,) = other_directories(job)
    assert f"tracing to {elsewhere} ({job.output} holds other files)" in message
    assert os.listdir(job.output) == ["thesis.tex"] and Archive(elsewhere).complete


def test_a_live_run_is_never_disturbed(job):
    with job.start(mpirun(2, program("endings"), "until_told")) as first:
        first.stdout.readline()
        assert "a run that is still going" in said(job.run(traffic(1)))[0]
        for command in ("recover", "report"):
            assert "still going" in job.tool(command, job.output, status=1).stderr
        (job.directory / "go").touch()
    assert first.returncode == 0 and len(job.archive().receives()) == 11
    assert len(Archive(other_directories(job)[0]).receives()) == 2


def test_an_unwritable_directory_gives_one_warning(job):
    result = job.run(traffic(1), env={"RANKSCOPE_OUTPUT": "/proc/no/such/place"})
    (message,) = said(result)
    assert result.stdout and "/proc/no/such/place" in message and "runs untraced" in message


def test_files_respect_the_umask_and_hold_no_environment(job):
    job.run(mpirun(2, program("endings"), "by_exit"), status=3, umask=0o027, env={"PASSWORD": "open-sesame"})
    files = [*job.output.rglob("*")]
    job.tool("recover", job.output, umask=0o027)
    for path in {*files, *job.output.rglob("*")}:
        if path.exists():
            assert stat.S_IMODE(path.stat().st_mode) == (0o750 if path.is_dir() else 0o640), path
            assert path.is_dir() or b"open-sesame" not in path.read_bytes()


def test_journals_on_local_storage_are_gone_afterwards(job):
    job.configure('[journal]\ndirectory = "$SCRATCH/of mine"\n')
    local = job.directory / "scratch/of mine"
    with job.start(mpirun(2, program("endings"), "until_told"), env={"SCRATCH": local.parent}) as run:
        run.stdout.readline(), run.stdout.readline()
        files = os.listdir(local)
        (job.directory / "go").touch()
    assert len(files) == 4 and not os.listdir(local) and job.archive().complete


def test_conversion_can_be_left_to_a_parallel_recover(job):
    job.configure('[journal]\nconvert = "later"\n')
    job.run(mpirun(4, program("traffic"), 5, 0))
    assert not (job.output / "traces.otf2").exists()
    job.run(mpirun(3, TOOL, "recover", job.output), preload=False)
    archive = job.archive()
    assert archive.complete and len(archive.receives()) == 20 and not (job.output / "journals").exists()


def test_two_programs_that_claim_one_rank_are_both_kept(job):
    farm = [job.start([program("endings"), "until_told"], env={"PMI_RANK": rank, "PMI_SIZE": 2, "PALS_APID": 1},
                      stderr=subprocess.DEVNULL) for rank in range(2)]
    for task in farm:
        task.stdout.readline()
    (job.directory / "go").touch()
    assert [task.communicate() and task.returncode for task in farm] == [0, 0]
    directories = [*job.directory.glob("trace*")]
    assert len(directories) == 2
    for directory in directories:
        job.tool("recover", directory)
        assert Archive(directory).calls()["MPI_Finalize"] == 1
