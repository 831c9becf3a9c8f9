"""Programs that close the counters' descriptors and reuse the numbers, on this machine's kernel."""
import os

import pytest

from counter_support import need, toml
from support.job import program
from support.sanitizer import skip_if_sanitized

PROGRAM = program("takes_descriptors")
TAKERS = ["for_a_file", "for_an_eventfd", "for_a_perf_event", "only_closes"]


def count(job, event, scenario, *config):
    """The program itself fails if its descriptors were read or closed."""
    need(event)
    job.configure("\n".join([*config, toml([event])]))
    job.run([PROGRAM, scenario])
    report = job.report()
    (counter,) = report["counters"]
    return counter, [thread["counters"][event] for thread in report["threads"]]


@pytest.mark.parametrize("scenario", ["nothing", *TAKERS])
def test_a_software_event_counts_on_and_is_marked(job, scenario):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    counter, (master, _) = count(job, "cpu-migrations", scenario)
    assert counter["status"] == ("counted" if scenario == "nothing" else "estimated")
    assert 15 <= master < 1000 and counter["coverage"] > 0.9


@pytest.mark.parametrize("mode", ["trace", "profile"])
@pytest.mark.parametrize("scenario, coverage", [*((taker, 1) for taker in TAKERS), pytest.param(
    "leaves_no_room", 0.5, marks=skip_if_sanitized("they open files of their own"))])
def test_the_missed_stretch_is_filled_in_and_marked(job, scenario, coverage, mode):
    _, undisturbed = count(job, "msr/tsc/", "nothing")
    counter, threads = count(job, "msr/tsc/", scenario, f'mode = "{mode}"')
    assert counter["status"] == "estimated" and counter["coverage"] == pytest.approx(coverage, abs=0.1)
    assert threads == pytest.approx(undisturbed, rel=0.25)


def test_a_program_that_takes_all_numbers_keeps_its_file(job):
    need("cpu-migrations")
    job.configure(toml(["cpu-migrations", "software/config=7/"]))  # a group of two, whose pages are mapped
    job.run([PROGRAM, "all_numbers"])
