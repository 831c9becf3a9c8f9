import os
import shlex
import signal
import subprocess

import pytest
from support.job import TOOL, in_namespaces, mpirun, program, said, wait_for

PROGRAM = [program("teams-gcc"), "changing_size"]


@pytest.fixture
def home(job):
    del job.environment["RANKSCOPE_OUTPUT"]
    home = job.environment["HOME"] = job.directory / "my $home"
    home.mkdir()
    return home


def archives(job):
    return [str(anchor.parent.relative_to(job.directory)) for anchor in job.directory.rglob("traces.otf2")]


@pytest.mark.parametrize("path, directory", [
    ("~/x", "my $home/x"), ("$HOME/x", "my $home/x"), ("a-${WORD}b", "a-wordb"), ("${UNSET:-~}/x", "my $home/x"),
    (r"a\$WORD", "a$WORD"), ('$(touch ran) `touch ran` "5$', '$(touch ran) `touch ran` "5$')])
def test_the_configs_output_is_expanded(job, home, path, directory):
    job.configure(f"output = '{path}'\n")
    job.run(PROGRAM, env={"WORD": "word"})
    assert archives(job) == [directory] and not (job.directory / "ran").exists()


@pytest.mark.parametrize("options, variables", [
    (["-o=~/x"], {}), (["--output=$HOME/x"], {}), (["--set", "output=~/x"], {}), (["--config=~/c.toml"], {}),
    ([], {"RANKSCOPE_OUTPUT": "~/x"}), ([], {"RANKSCOPE_CONFIG": "$HOME/c.toml"})])
def test_options_and_variables_are_expanded(job, home, options, variables):
    (home / "c.toml").write_text('output = "~/x"\n[counters]\npresets = ["~/p.toml"]\n')
    (home / "p.toml").write_text("")
    assert "Findings" in job.tool("run", *options, "--", *PROGRAM, env=variables).stdout
    assert archives(job) == ["my $home/x"]


def test_the_reports_paths_are_expanded(job, home):
    job.tool("run", "-o", home / "x", "--", *PROGRAM)
    job.tool("report", "~/x", "-o=~/report.json", "--scratch=~", "--debug-dir=$HOME")
    job.tool("compare", "$HOME/report.json", "~/x")
    job.tool("status", "~/x")


@pytest.mark.parametrize("name", ["a$b", "$HOME/x", "it's \"5$\"", "$unset"])
def test_a_name_that_has_been_through_a_shell_is_kept(job, home, name):
    (job.directory / "$HOME").mkdir()
    job.run(PROGRAM, env={"RANKSCOPE_OUTPUT": job.directory / name})
    assert archives(job) == [name] and job.report(path=name)["run"]["complete"]


def test_a_variable_that_is_not_set_stops_the_job_at_its_start(job, home):
    job.configure('\noutput = "runs/$NOWHERE"\n')
    assert said(job.run(PROGRAM, status=1)) == [
        f"rankscope: {job.directory}/rankscope.toml:2: 'runs/$NOWHERE' names the variable NOWHERE, which is not set"]
    assert "--output: '$NOWHERE/x' names" in job.tool("run", "-o", "$NOWHERE/x", "--", "true", status=1).stderr
    job.tool("run", "-o", "x", "--", *PROGRAM)
    assert archives(job) == ["x"]


@pytest.mark.parametrize("state", ["journals", "parts and journals"])
def test_a_dead_run_on_a_read_only_mount_can_be_read_and_nothing_is_left(job, state):
    def read_only(*arguments):
        script = f'mount --bind -o ro {shlex.quote(str(job.output))} {shlex.quote(str(job.output))} && exec "$@"'
        return [*in_namespaces("mount"), "sh", "-c", script, "sh", TOOL, *arguments]

    def tool(*arguments, **options):
        return job.run(read_only(*arguments), preload=False, env={"TMPDIR": scratch}, **options)

    scratch = job.directory / "scratch"
    scratch.mkdir()
    job.run(mpirun(2, program("endings"), "by_sigkill" if state == "journals" else "by_exit"), status=None)
    wait_for(lambda: not any(job.processes()))
    assert any(job.output.glob("journals/*.part")) == (state != "journals")

    assert "rank 0: in MPI_Recv" in tool("status", job.output).stdout
    assert '"traceEvents"' in tool("export", job.output).stdout
    tool("compare", job.output, job.output)
    assert "Read-only" in tool("recover", job.output, status=1).stderr
    text = tool("report", job.output).stdout
    assert not os.listdir(scratch)

    closed, pipe = os.pipe()
    os.close(closed)
    with job.start(read_only("report", job.output), preload=False, env={"TMPDIR": scratch}, stdout=pipe,
                   stderr=subprocess.DEVNULL) as report:
        os.close(pipe)
    assert report.returncode == -signal.SIGPIPE
    wait_for(lambda: not os.listdir(scratch))
    assert text == job.tool("report", job.output).stdout and "MPI_Recv" in text
