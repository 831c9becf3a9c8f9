"""The HTML report, in Chromium."""

import json
import os
import re
import shutil

import pytest
from report_support import big_trace, scripted, write_estimated_counter
from support.job import line_of, mpirun, program


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not shutil.which("chromedriver"):
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1300,1600",
                 *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver
        assert [entry for entry in driver.get_log("browser") if entry["level"] == "SEVERE"] == []


def show(job, browser):
    job.tool("report", job.output, "-o", "page.html")
    browser.get((job.directory / "page.html").as_uri())
    return lambda selector: browser.find_elements("css selector", selector)


def drawn(browser, script):
    return browser.execute_async_script(f"requestAnimationFrame(() => arguments[0]({script}))")


def colour_at(browser, lane, share):
    return drawn(browser, f"""'#' + Array.from(byId('timeline').getContext('2d').getImageData(
        timeline.left + {share} * timeline.width, timeline.y({lane}) + 2, 1, 1).data.slice(0, 3),
        (value) => value.toString(16)).join('')""")


def test_the_page_shows_the_wait_and_keeps_names_as_text(job, browser):
    name = "</script><img src=x onerror=alert(1)><!--"
    with scripted(job.output, 2, end=11, file="<b>.c") as script:
        script.ranks[0].receive(2, 9, sender=1)
        script.ranks[1].call(name, 1, 9)
        script.ranks[1].send(9, 9, to=0)
    find = show(job, browser)
    assert "Late sender in MPI_Recv @<b>.c:1" in find("#findings li")[0].text
    assert name in find("#findings li")[0].text and not find("img")
    colours = drawn(browser, "colours")
    assert [colour_at(browser, lane, 0.5) for lane in (0, 1)] == [colours["waiting"], colours["computation"]]

    assert colour_at(browser, 0, 0.05) == colours["computation"]
    find("#zoom-in")[0].click()
    assert colour_at(browser, 0, 0.05) == colours["waiting"]

    next(tab for tab in find("#tabs button") if tab.text == "Threads").click()
    for expected in (["1", "0"], ["0", "1"]):
        find("th")[2].click()
        assert [cell.text for cell in find("td:first-child")] == expected


def test_the_timeline_offers_counters_only(job, browser):
    write_estimated_counter(job.output)
    assert [option.text for option in show(job, browser)("#counter option")] == ["none", "cycles"]


def test_the_page_and_compare_show_callers_and_task_clock_as_a_time(job, browser):
    job.run(mpirun(2, program("suspects"), "different_calls"))
    find = show(job, browser)

    def rows(title):
        next(tab for tab in find("#tabs button") if tab.text == title).click()
        return [row.text for row in find("#table tr")]

    time = r"[\d.]+ m?s"
    wrapped = f"MPI_Recv @suspects.c:{line_of('tests/report/suspects.c', 'MPI_Recv(')} from suspects.c:"
    assert rows("Waiting")[1].startswith(wrapped)
    assert any(re.match(f"task-clock counted {time} {time}$", row) for row in rows("Counters"))

    # A kept report may be older than a kind of wait.
    kept = job.report()
    del kept["waits"]["omp_lock_s"]
    (job.directory / "kept.json").write_text(json.dumps(kept))
    job.run(mpirun(2, program("suspects"), "different_order"), env={"RANKSCOPE_OUTPUT": "other"})
    comparison = job.tool("compare", "kept.json", "other", "--top", 100).stdout
    assert re.search(f"{time} +{time} .*task-clock", comparison) and wrapped in comparison


def test_a_large_trace_gives_a_small_page(job, browser):
    big_trace(job, "halo", 300, 400)
    find = show(job, browser)
    assert (job.directory / "page.html").stat().st_size < 10_000_000
    assert "150 of 300 threads" in find("#timeline-note")[0].text
    assert "240,000 messages" in find("#matrix-note")[0].text
