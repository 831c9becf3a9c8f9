import signal

import pytest
from support.job import MPICH, TOOL, mpirun, program, said

NORMAL = mpirun(2, program("endings"), "normal")


def test_run_prints_the_report_of_a_fresh_directory(job):
    result = job.tool("run", "--", *NORMAL, env={"RANKSCOPE_OUTPUT": None})
    (job.output,) = job.directory.iterdir()
    assert result.stdout == job.tool("report", job.output).stdout and "\nFindings\n" in result.stdout


def test_options_override_the_config(job):
    (job.directory / "mine.toml").write_text('output = "unused"\n[counters]\nevents = ["task-clock"]\n')
    job.output = job.directory / "chosen"
    result = job.tool("run", "-c", "mine.toml", "-o", "chosen", "-e", "page-faults, context-switches", "--set",
                      "clock=monotonic", "--no-report", "--", *NORMAL)
    archive = job.archive()
    assert result.stdout == "" and list(archive.counter_totals(rank=0)) == ["page-faults", "context-switches"]
    assert archive.definitions.clock_properties.timer_resolution == 10**9


@pytest.mark.parametrize("options", [["-e", ""], ["--set", "counters.events=[]"]])
def test_counters_can_be_switched_off(job, options):
    job.tool("run", *options, "--", *NORMAL)
    assert not job.archive().of("Metric")


def test_the_commands_arguments_reach_it_unchanged(job):
    words = ["-o", "[a,b]", "--", "", "a b", "report", "--help", "++"]
    assert job.tool("run", "--", "printf", "%s|", *words).stdout == "|".join(words) + "|"


def test_a_mistyped_setting_launches_nothing(job):
    result = job.tool("run", "--set", "counters.evnets=[]", "--", "echo", "launched", status=1)
    assert result.stdout == "" and "did you mean 'events'?" in result.stderr


@pytest.mark.parametrize("command, reason", [(mpirun(2, "true"), "no process called MPI_Init"),
                                             (mpirun(1, program("own_mpi")), "MPI linked into it statically")])
def test_run_says_why_there_is_no_trace(job, command, reason):
    assert reason in job.tool("run", "--", *command).stderr


def test_a_run_that_is_terminated_is_recovered(job):
    with job.start([TOOL, "run", "--", *mpirun(3, program("endings"), "deadlock")], preload=False) as run:
        for _ in range(3):
            run.stdout.readline()
        run.send_signal(signal.SIGTERM)
        assert "MPI_Recv" in run.stdout.read()
    assert run.returncode != 0 and len(job.archive().receives()) == 10
    assert not job.report()["run"]["complete"]


def test_run_finds_the_trace_of_a_script_that_changes_directory(job):
    (job.directory / "sub").mkdir()
    script = f"cd sub && mpirun -n 2 {program('endings')} normal"
    assert "\nFindings\n" in job.tool("run", "--", "sh", "-c", script, env={"RANKSCOPE_OUTPUT": None}).stdout


@pytest.mark.parametrize("launcher, name, scenario, status", [
    ("mpirun", "endings", "normal", 0), ("mpirun", "endings", "failure_after_finalize", 5),
    ("mpiexec.mpich", "endings-mpich", "normal", 0)])
def test_with_a_run_command_for_each_rank_there_is_one_report(job, launcher, name, scenario, status):
    if not program(name).exists():
        pytest.skip("needs MPICH")
    result = job.run([launcher, "-n", 3, TOOL, "run", "--", program(name), scenario], preload=False, status=status,
                     env={**MPICH, "RANKSCOPE_OUTPUT": None})
    (job.output,) = job.directory.iterdir()
    assert result.stdout == job.tool("report", job.output).stdout and "3 ranks" in result.stdout
    assert [line.split()[1] for line in said(result)] == ["tracing"]


def test_a_run_command_on_only_some_ranks_reports_those(job):
    rank = [program("endings"), "normal"]
    result = job.run([*mpirun(1, *rank), ":", "-n", 2, TOOL, "run", "--", *rank], preload=False)
    assert result.stdout.count("Nothing is known of rank 0") == 1 and "no trace" not in result.stderr


def test_a_run_command_for_each_rank_does_not_hold_up_a_job_whose_rank_dies(job):
    job.run(mpirun(2, TOOL, "run", "--", program("endings"), "by_exit"), preload=False, status=3, timeout=30)
    job.wait_until_dead()
    assert len(job.report()["last_calls"]) == 2


def test_ranks_without_a_trace_say_so_once(job):
    assert len(said(job.run(mpirun(3, TOOL, "run", "--", "true"), preload=False))) == 1
