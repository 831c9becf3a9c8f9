"""With a real Slurm, and MPICH through its PMI-2 unless a test says otherwise."""

import os
import pty
import select
import termios

import pytest
from cluster_support import STAYS_OPEN, directories, summaries, summary
from support.job import MPICH, NO_COUNTERS, PRELOAD, TOOL, program, said, wait_for
from support.slurm import Slurm

ENDINGS = program("endings-mpich")
SRUN = "srun --mpi=pmi2"


@pytest.fixture(scope="module")
def daemons(tmp_path_factory):
    if not ENDINGS.exists():
        pytest.skip("needs a back end for MPICH")
    slurm = Slurm(tmp_path_factory.mktemp("slurm"))
    yield slurm
    slurm.close()


@pytest.fixture
def shell(job, daemons):
    """Runs a line on the login node, which preloads nothing itself."""
    job.configure(NO_COUNTERS)
    job.environment.update(MPICH, TRACER=PRELOAD)
    yield lambda line, **options: job.run(daemons.command(job.directory, "sh", "-ec", line), preload=False, **options)
    daemons.ask("scancel", "--user=root")


def at_a_terminal(job, command, line=None, **options):
    """Types `line` at the prompt, and waits for the command's end."""
    keyboard, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 80))
    with job.start(command, preload=False, stdin=device, stdout=device, stderr=device, **options) as session:
        try:
            if line:
                assert select.select([keyboard], [], [], 60)[0]
                os.write(keyboard, f"{line}\n".encode())
            assert session.wait(60) == 0, os.read(keyboard, 4096)
        finally:
            session.kill()
            os.close(keyboard), os.close(device)


def submit(job, shell, options, script):
    (job.directory / "script").write_text(f"#!/bin/sh -e\n{script}\n")
    return shell(f"sbatch --parsable --output=log {options} script").stdout.strip()


def wait_for_end(daemons, job_id):
    wait_for(lambda: job_id not in daemons.ask("squeue", "--noheader", "--format=%i").split(), pause=0.1)


@pytest.mark.parametrize("line, ranks", [
    (f"LD_PRELOAD=$TRACER {SRUN} -N 2 -n 4 {ENDINGS} normal", 4),
    (f"srun --mpi=pmix --export=ALL,LD_PRELOAD=$TRACER -N 1 -n 3 {program('endings')} normal", 3),
    (f"{SRUN} -N 2 -n 2 {TOOL} run --no-report -- {ENDINGS} normal", 2),
], ids=["plain", "Open MPI through PMIx", "a run command for each rank"])
def test_srun_gives_one_archive(job, shell, line, ranks):
    assert len(said(shell(line))) == 1
    assert summaries(job) == [(ranks, 10)] and job.archive().complete


def test_the_steps_and_launches_of_a_batch_job_are_kept_apart(job, shell, daemons):
    job.configure(STAYS_OPEN)
    step = f"{SRUN} --export=ALL,LD_PRELOAD=$TRACER --overlap"
    wait_for_end(daemons, submit(job, shell, "-N 2 -n 4", f"""
        {step} -n 2 {ENDINGS} normal & {step} -n 3 {ENDINGS} normal; wait
        mpiexec.mpich -n 4 -genv LD_PRELOAD $TRACER {ENDINGS} normal
        LD_PRELOAD=$TRACER {program("one_region")}"""))
    assert summaries(job) == [(1, 0), (2, 10), (3, 10), (4, 10)], (job.directory / "log").read_text()


def test_srun_shares_the_work_of_recover_and_report(job, shell):
    job.configure(STAYS_OPEN)
    shell(f"LD_PRELOAD=$TRACER {SRUN} -N 2 -n 4 {ENDINGS} normal; srun -N 2 -n 3 {TOOL} recover trace")
    assert shell(f"srun -N 2 -n 3 {TOOL} report trace").stdout == job.tool("report", job.output).stdout
    assert summaries(job) == [(4, 10)]


def test_each_command_in_an_interactive_shell_is_a_run_of_its_own(job, shell, daemons):
    one = program("one_region")
    (job.directory / "sub").mkdir()
    (job.directory / "sub/rankscope.toml").write_text(STAYS_OPEN)
    (job.directory / "script").write_text(f"#!/bin/sh\n{one}; {one}\n")
    srun = daemons.command(job.directory, f"LD_PRELOAD={PRELOAD}", "srun", "--mpi=pmi2", "-n", 8, "--pty", "bash", "--norc")
    at_a_terminal(job, srun, env={"RANKSCOPE_OUTPUT": "trace"}, line=(
        f"cd sub; {one}; {one}; : $({one}); env -u PMI_FD {ENDINGS} normal; "
        f"{SRUN} --overlap -n 2 sh -c '{ENDINGS} normal; :' </dev/null; sbatch -n 1 -o /dev/null ../script; exit"))
    wait_for(lambda: not daemons.ask("squeue", "--noheader"), pause=0.1)
    assert not directories(job)
    reports = [job.report(path=directory) for directory in job.directory.glob("sub/trace*")]
    assert sorted(map(summary, reports)) == [(1, 0)] * 6 + [(2, 10)]


def test_a_program_that_has_the_terminal_itself_is_a_rank(job, shell, daemons):
    srun = daemons.command(job.directory, f"LD_PRELOAD={PRELOAD}", *SRUN.split(), "-n", 2, "--pty", ENDINGS, "normal")
    at_a_terminal(job, srun)
    assert summaries(job) == [(2, 10)]


@pytest.mark.parametrize("ending, said_by_slurm", [
    ("scancel {}", "CANCELLED"),
    # Slurm looks at time limits twice a minute.
    pytest.param("scontrol update JobId={} EndTime=now+1", "DUE TO TIME LIMIT", marks=pytest.mark.skipif(
        "RANKSCOPE_RUNS" not in os.environ, reason="needs up to a minute: run ./setup.sh cluster")),
], ids=["scancel", "time limit"])
def test_the_report_names_the_deadlock_of_a_job_that_slurm_ends(job, shell, daemons, ending, said_by_slurm):
    job_id = submit(job, shell, "-N 2 -n 4 --time=5", f"LD_PRELOAD=$TRACER {SRUN} {ENDINGS} deadlock")
    wait_for(lambda: "in a cycle" in shell(f"{TOOL} status trace", status=None).stdout, pause=0.3)
    shell(ending.format(job_id))
    wait_for_end(daemons, job_id)
    assert said_by_slurm in (job.directory / "log").read_text()
    shell(f"{TOOL} recover trace")
    report = job.report()
    assert not report["run"]["complete"] and not report["run"]["missing_ranks"] and report["messages"]["count"] == 10
    assert report["findings"][0]["kind"] == "deadlock" and "0 -> 1 -> 2 -> 0" in str(report["findings"][0])
