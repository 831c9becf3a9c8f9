import os

import pytest
from support.job import mpirun, program, said

NORMAL = mpirun(2, program("endings"), "normal")


@pytest.mark.parametrize("text, place, words", [
    (b'[counters]\n\nevnets = []\n', 3, "unknown key 'counters.evnets'; did you mean 'events'?"),
    (b'[counter]\nevents = []\n', 1, "did you mean 'counters'?"),
    (b'events = []\n', 1, "did you mean 'events' in [counters]?"),
    (b'[counters]\noutput = "x"\n', 2, "did you mean 'output' above the first table?"),
    (b'\n[counters]\nevents = "cycles"\n', 3, "must be a list of strings"),
    (b'[limits]\nrank_mib = 0\n', 2, "must be a whole number from 1"),
    (b'output = "x\n', 1, "string"),
    ('output = "x"'.encode("utf-16"), 1, "save it as UTF-8"),
    (b"a" + b".a" * 20000 + b" = 1", 1, "dots in one line"),
    (b"[\n", 1, "expected bare key"),
    ("größe = 1".encode(), 1, "key"),
], ids=range(11))
def test_a_fault_is_named_with_its_line(job, text, place, words):
    (job.directory / "rankscope.toml").write_bytes(text)
    (message,) = said(job.run([program("teams-gcc"), "changing_size"], status=1))
    assert message.startswith(f"rankscope: {job.directory}/rankscope.toml:{place}: ") and words in message


def test_a_fault_stops_the_whole_job_at_its_start_with_one_message(job):
    job.configure("[counters]\nevnets = []\n")
    result = job.run(mpirun(3, program("traffic"), 1, 0), status=1)
    assert len(said(result)) == 1 and result.stdout == ""
    assert os.listdir(job.directory) == ["rankscope.toml"]


def test_a_named_config_must_exist(job):
    (message,) = said(job.run(NORMAL, status=1, env={"RANKSCOPE_CONFIG": "absent.toml"}))
    assert "absent.toml: cannot read the config: No such file" in message


def test_a_config_saved_on_windows_works_and_is_named_once(job):
    (job.directory / "mine.toml").write_bytes(
        b'\xef\xbb\xbfoutput = "mine"\r\n[counters]\r\nevents = ["Page-Faults"]\r\n')
    job.output = job.directory / "mine"
    archive = job.trace(NORMAL, env={"RANKSCOPE_CONFIG": "mine.toml", "RANKSCOPE_OUTPUT": None})
    assert said(job.result) == [f"rankscope: tracing to {job.output}, with config {job.directory}/mine.toml"]
    assert [name.lower() for name in archive.counter_totals(rank=1)] == ["page-faults"]


def test_an_event_that_cannot_be_counted_gets_one_warning(job):
    job.configure('[counters]\nevents = ["cycles", "page-faults"]\n')
    archive = job.trace(NORMAL)
    if "cycles" in archive.counter_totals(rank=0):
        pytest.skip("needs a machine without a PMU")
    assert len([line for line in said(job.result) if "cycles" in line]) == 1
    assert archive.counter_totals(rank=1)["page-faults"] > 0
