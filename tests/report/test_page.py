"""Ordinary tasks in Chromium, on the single file and on the page that `rankscope view` serves."""

import json
import os
import re
import shutil
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path

import pytest
from otf2.enums import RegionRole, Type
from page_support import Page, duration, viewing
from pytest import approx
from report_support import big_trace, one, scripted, write_estimated_counter
from support.job import NO_COUNTERS, ROOT, Job, line_of, mpirun, program, wait_for
from test_deadlocks import kill_after

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
SHIFT, CONTROL = 8, 2
MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;\"'"
both_kinds = pytest.mark.parametrize("show", ["file", "served"], indirect=True)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "disable-smooth-scrolling",
                 "window-size=1300,1000", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def show(request, job, browser):
    """Opens the job's page. With `sources`, a directory, it has their text."""
    with ExitStack() as stack:
        def open_page(sources=None):
            options = ["--source-dir", sources] if sources else []
            if getattr(request, "param", "file") == "served":
                return Page(browser, stack.enter_context(viewing(job, job.output, *options)).address)
            job.tool("report", job.output, "-o", "page.html", *options, *["--source"] * bool(sources))
            assert (job.directory / "page.html").stat().st_size < 10_000_000
            return Page(browser, (job.directory / "page.html").as_uri())

        yield open_page
        assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def write_late_sender(job, work="work", file="app.c"):
    with scripted(job.output, 2, end=11, file=file) as script:
        script.ranks[0].receive(2, 9, sender=1, tag=7, size=2048, line=20)
        script.ranks[1].call(work, 1, 8, line=30)
        script.ranks[1].send(8, 8.5, to=0, tag=7, size=2048, line=40)


@both_kinds
def test_a_finding_leads_to_its_longest_waits_and_its_line(job, show):
    job.configure('[counters]\nevents = ["task-clock", "page-faults"]\nderived.faults_per_ns = "page-faults / task-clock"\n')
    job.run(mpirun(2, program("planted-waits"), "late_sender"))
    report, page = job.report(), show(sources=Path(__file__).parent)
    while page.texts("#more-findings"):
        page.click("#more-findings")
    assert page.texts("#findings .title") == [finding["title"] for finding in report["findings"]]
    assert page.texts("#findings small") == [duration(finding["cost_s"]) for finding in report["findings"]]

    line = line_of("tests/report/planted_waits.c", "early recv")
    wait = one(report["wait_states"], kind="late_sender", line=line)
    page.click("#findings li", one(report["findings"], kind="late_sender")["title"])
    assert "waiting for rank 1" in page.text("#subject") and "Received 8 B from rank 1, tag 0" in page.text("#details")
    page.click("#places button", f"planted_waits.c:{line}")
    wait_for(lambda: "early recv" in page.text("#source [aria-current=true]"))
    assert duration(wait["time_s"]) in page.text("#source [aria-current=true]")
    assert "late_sender" in page.value("timeline.scene.stackRows.flat().map((run) => run.frame.name)")

    row = one(page.table("Waiting"), Where=wait["display"]["where"])
    assert (row["Time"], row["Times"]) == (duration(wait["time_s"]), str(wait["count"]))
    page.click("#table tbody tr", wait["display"]["where"])
    lengths = []
    for _ in range(wait["count"]):
        lengths.append(page.value("(currentOccurrence()[2] - currentOccurrence()[1]) / data.timeline.ticks_per_second"))
        assert f"for {duration(lengths[-1])}, waiting for rank 1" in page.text("#subject")
        page.press("n")
    assert lengths == sorted(lengths, reverse=True)
    # The tracer's own work within a wait is part of its length, and not of the report's waiting.
    assert sum(lengths) == approx(wait["time_s"], abs=report["time"]["tracer_s"] + 1e-6)

    site = one(report["call_sites"], line=line)
    row = one(page.table("Call sites"), Where=site["label"])
    assert (row["Time"], row["task-clock"]) == (duration(site["time_s"]), duration(site["counters"]["task-clock"] / 1e9))
    (metric,) = page.table("Derived metrics")
    assert float(metric["Total"]) == approx(report["derived"][0]["total"], rel=0.01)
    page.click("#counter option", "task-clock")
    assert re.match(r"task-clock: [\d.]+ .?s a second\nrank 0", page.value(
        "describePoint(timeline.scene, timeline.scene.x(state.time), timeline.scene.tracksTop + 2).join('\\n')"))


@both_kinds
def test_calls_and_messages_tell_their_peers_and_a_time_range_its_times(job, show):
    write_late_sender(job)
    page = show()
    assert page.hover(0, 4).splitlines() == [
        "MPI_Recv @app.c:20", "rank 0, at 2.00 s, for 7.00 s", "Waited 6.00 s for rank 1 (late sender)",
        "Received 2.00 KiB from rank 1, tag 7"]
    assert "Sent 2.00 KiB to rank 0, tag 7" in page.hover(1, 8.4)
    assert page.hover(0.5, 8.5).splitlines()[:2] == ["Message from rank 1 to rank 0", "2.00 KiB, tag 7"]
    assert page.hover(0, 10).startswith("Computation: ")
    assert page.colours(0)["waiting"] == approx(0.6, abs=0.03)

    page.drag(page.point(0, 4), page.point(0, 10), modifiers=SHIFT)
    since, until = page.value("[state.since / 1e9, state.until / 1e9]")
    assert (since, until) == approx((4, 10), abs=0.02)
    site = one(job.report("--from", since, "--to", until)["call_sites"], name="MPI_Recv")
    assert f"{site['label']}\t{duration(site['time_s'])}\t{duration(site['waiting_s'])}\t1" in page.texts("#statistics tr")

    page.drag(page.point(0, 4), page.point(0, 4))
    page.click("#details button", "What did rank 1 do")
    assert "work" in page.text("#details")


@both_kinds
def test_names_stay_text(job, show):
    source = job.directory / "<img src=x>.c"
    source.write_text(f"{MARKUP}\n" * 40)
    job.output = job.directory / "it's $(a) run"
    write_late_sender(job, MARKUP, str(source))
    page = show(sources=job.directory)
    assert MARKUP in page.text("#findings") and MARKUP in page.hover(1, 4) and MARKUP in page.texts("#flame button")
    assert MARKUP in [row["Region"] for row in page.table("Regions")]
    page.click("#search")
    page.press("onerror")
    assert page.texts("#results button span:first-child") == [f"{MARKUP} @<img src=x>.c:30"]
    page.press(Keys.ENTER)
    wait_for(lambda: MARKUP in page.text("#source [aria-current=true]"))
    assert not page.all("img")
    words = job.run(["sh", "-c", page.value("command('view').textContent").replace("rankscope view", "echo")], preload=False)
    assert words.stdout == f"{job.output}\n"


@both_kinds
def test_one_step_of_a_long_run_has_no_gaps(job, show, request):
    big_trace(job, "halo", 4, 30_000)
    page = show()
    waits = sum(job.report()["threads"][0]["waits"].values()) / 0.3
    colours = page.colours(0)
    assert colours["gap"] == 0 and colours["waiting"] == approx(waits, abs=0.03)
    page.open(page.browser.current_url.split("#")[0] + "#from=100001000&to=100011000")
    colours = page.colours(0)
    assert colours["gap"] == 0 and colours["waiting"] == approx(waits, abs=0.05)
    if request.node.callspec.params["show"] == "served":
        assert page.value("timeline.scene.arrows.length") == 8 and not page.texts("#timeline-note")
        return
    assert page.texts("#timeline-note code")[0] == f"rankscope view {job.output}"
    job.tool(*page.texts("#timeline-note code")[1].split()[1:])
    page.open((job.directory / "part.html").as_uri())
    assert page.value("timeline.scene.arrows.length") == 8 and not page.texts("#timeline-note")


@both_kinds
def test_thousands_of_ranks_are_a_heat_map_that_leads_to_single_ones(job, show, request, many_ranks):
    job.output, report = many_ranks
    page = show()
    assert "4,096 ranks" in page.text("#facts") and "average of 16 threads" in page.text("#drawn")
    assert "ranks 4080-4095" in page.hover(255, 5e-6)
    assert f"{report['messages']['count']:,} messages" in page.text("#matrix-note")
    page.click("#tabs button", "Threads")
    page.click("#table th button", "Computation")
    slowest = max(report["threads"], key=lambda thread: thread["computation_s"])
    first_row = page.text("#table tbody tr:first-child").split("\t")
    assert first_row[:3] == [f"{slowest['rank']:,}", "0", duration(slowest["computation_s"])]
    page.click("#tabs button", "Waiting")
    page.click("#table tbody tr", "late sender")
    assert "waiting for rank 4095" in page.text("#subject") and "for rank 4095 (late sender)" in page.text("#details")
    assert "rank 4095" in page.value("timeline.scene.lanes.map((lane) => lane.name)")
    page.click("#all-lanes")
    page.drag(page.point(100, page.shown()[0] + 1e-7), page.point(100, page.shown()[0] + 1e-7))
    if request.node.callspec.params["show"] == "served":
        assert page.value("timeline.scene.lanes.map((lane) => lane.name)") == [f"rank {rank}" for rank in range(1600, 1616)]
    else:
        assert "rankscope view" in page.text("#timeline-note")


@pytest.fixture(scope="module")
def many_ranks(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("many"))
    return big_trace(job, "halo", 4096, 2), job.report()


def test_the_busiest_pair_is_named_and_missing_ranks_are_blank(job, show):
    with scripted(job.output, 32, end=9, missing=[5]) as script:
        for sender in set(range(32)) - {4, 5}:
            script.ranks[sender].send(2, 3, to=(sender + 1) % 32, size=1010 if sender == 17 else 1000)
    busiest, page = max(job.report()["matrix"], key=lambda link: link["bytes"]), show()
    assert page.texts("#busiest button")[0] == f"{busiest['sender']} \u2192 {busiest['receiver']}"
    assert page.text("#matrix-reading").startswith("From rank 17 to rank 18")
    page.all("#matrix")[0].send_keys(Keys.ARROW_DOWN, Keys.ARROW_RIGHT)
    assert page.text("#matrix-reading").startswith("From rank 18 to rank 19")
    assert "Nothing is known of rank 5." in page.text("#incomplete") and "nothing was recorded" in page.hover(5, 5)
    assert one(page.table("Threads"), Rank="5")["Computation"] == "n/a"


def test_a_tree_keeps_its_shape_when_it_is_cut_or_sorted(job, show):
    with scripted(job.output, 1, end=5000) as script:
        definitions, time = script.definitions, 2
        path = definitions.attribute("Call path", type=Type.CALLING_CONTEXT)
        many = [f"caller {number}" for number in range(3000)]
        for call, callers, length in (("MPI_Barrier", many, 1), ("MPI_Wait", "ab", 500)):
            for index, name in enumerate(callers):
                line = definitions.source_code_location("app.c", 1 + index)
                context = definitions.calling_context(definitions.region(name), line, None)
                script.ranks[0].record("enter", time, definitions.region(call), {path: context})
                time += length + (name == "b")
                script.ranks[0].record("leave", time, definitions.region(call))
    page = show()

    def names():
        return [row["Call, and its callers"].lstrip("\u25b8\u25be\n") for row in page.rows()]

    page.table("Callers")
    assert names()[:2] == [node["name"] for node in job.report()["bottom_up"] if node["depth"] == 0][:2]
    assert "--table bottom_up" in page.text("#table-note")
    page.click("#table th button", "Call, and its callers")
    assert names() == sorted(names())


def test_the_keyboard_reaches_everything_and_a_link_restores_the_view(job, show):
    write_late_sender(job)
    page = show()
    stops = []
    while len(stops) < 60 and "TR" not in stops:
        page.browser.switch_to.active_element.send_keys(Keys.TAB)
        assert page.value("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        stops.append(page.value("document.activeElement.id || document.activeElement.tagName"))
    assert {"search", "timeline", "matrix", "TR"} <= set(stops)
    page.press(Keys.ENTER)
    assert "Waited 6.00 s" in page.text("#details")
    page.press(Keys.ARROW_DOWN, Keys.ARROW_RIGHT, "+", "+")
    details, shown = page.text("#details"), page.shown()
    assert "Sent 2.00 KiB to rank 0" in details
    page.table("Threads")
    page.click("#table th button", "Computation")
    wait_for(lambda: "sort=" in page.browser.current_url)
    page.open(page.browser.current_url)
    assert (page.text("#details"), page.shown(), [row["Rank"] for row in page.rows()]) == (details, shown, ["1", "0"])
    page.click("#zoom-all")
    page.browser.back()
    wait_for(lambda: page.shown() == shown)
    page.open(page.browser.current_url.split("#")[0] + "#from=9&to=x&first=99&end=-4&pinned=7&thread=9&time=5&counter=3&place=9"
              "&subject=constructor:0&occurrence=-1&table=__proto__&flame=99&since=-5&until=99999999999999&measure=x")
    assert page.rows()


def test_the_wheel_scrolls_the_page_which_fits_a_phone_and_can_be_dark(job, show):
    write_late_sender(job)
    page = show()
    shown = page.shown()
    page.mouse("Wheel", page.point(0, 5), deltaX=0, deltaY=-200, modifiers=CONTROL)
    wait_for(lambda: page.shown() != shown)
    shown, point, top = page.shown(), page.point(0, 5), page.value("scrollY")
    page.mouse("Wheel", point, deltaX=0, deltaY=100)
    wait_for(lambda: page.value("scrollY") > top)
    assert page.shown() == shown

    emulate = page.browser.execute_cdp_cmd
    try:
        emulate("Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False})
        emulate("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
        page.click("#findings li")
        page.click("#select-view")
        assert page.value("document.documentElement.scrollWidth") <= 360
        assert page.value("getComputedStyle(document.body).backgroundColor") == "rgb(16, 21, 28)"
    finally:
        emulate("Emulation.clearDeviceMetricsOverride", {})
        emulate("Emulation.setEmulatedMedia", {"features": []})


def test_a_profile_says_why_it_has_no_timeline(job, show):
    job.configure('mode = "profile"\n' + NO_COUNTERS)
    job.run(mpirun(2, program("planted-waits"), "late_sender"))
    page = show()
    assert "only a profile" in page.text("#no-timeline") and not page.texts("#timeline, #zoom-in")
    page.table("Call sites")
    page.click("#table tbody tr", "MPI_Recv")
    assert "--source" in page.text("#source-note")


def test_a_killed_run_opens_with_its_last_calls(job, show):
    job.configure(NO_COUNTERS)
    kill_after(job, "synchronous_sends", 0.2)
    last, page = job.report()["last_calls"], show()
    assert set(page.texts("#last-calls button")) == {call["display"]["where"] for call in last}
    page.click("#last-calls button", last[0]["display"]["where"])
    call, when = page.texts("#details p")[:2]
    assert call == last[0]["display"]["where"] and page.text("#subject-text") == when


@both_kinds
def test_samples_give_the_flame_graph_the_stacks_and_the_time_of_each_line(job, show):
    job.configure("samples_per_second = 1000\n" + NO_COUNTERS)
    job.run(mpirun(2, program("suspects"), "different_order"))
    report, page = job.report(), show(sources=Path(__file__).parent)
    hot = one(report["functions"], name="surplus")
    on_the_timeline = page.value("timeline.scene.stackRows.flat().map((run) => run.frame.name)")
    assert {"different_order", "common", "surplus"} <= set(on_the_timeline)
    node = max((node for node in report["top_down"] if node["name"] == "surplus"), key=lambda node: node["time_s"])
    assert duration(node["time_s"]) in page.value(
        "[...byId('flame').children].find((node) => node.innerText === 'surplus').ariaLabel")
    page.click("#flame button", "surplus")
    assert "common" not in page.texts("#flame button")
    page.click("#flame button", "surplus")
    wait_for(lambda: "WORK(surplus)" in page.text("#source [aria-current=true]"))
    own, inclusive = page.texts("#source [aria-current=true] td")[:2]
    assert own == duration(hot["lines"][0]["time_s"]) and inclusive


def test_phases_lie_above_the_timeline_and_lead_to_it(job, show):
    job.configure(NO_COUNTERS)
    job.run(mpirun(2, program("phased"), "steps"))
    solver, page = one(job.report()["phases"], name="solver"), show()
    outer, inner = page.value("timeline.scene.phaseRows.map((runs) => runs.map((run) => run.frame.name))")
    assert "step" in outer and inner == ["assembly", "solver"] * 5
    assert one(page.table("Phases"), Phase="solver")["Time"] == duration(solver["time_s"])
    page.click("#table tbody tr td:first-child", "solver")
    assert f"1 of the {solver['calls']} longest" in page.text("#subject")


def test_a_slow_step_leads_to_its_moment(job, show):
    ends = list(accumulate([21 if step == 30 else 1 for step in range(50)], initial=1))[1:]
    with scripted(job.output, 1, end=ends[-1]) as script:
        for end in ends:
            script.ranks[0].collective("Allreduce", end - 0.01, end, role=RegionRole.COLL_ALL2ALL)
    report, page = job.report(), show()
    slowest = max(report["step_times"], key=lambda span: span["to_s"] - span["from_s"])
    assert page.text("#steps-note").startswith(f"50 steps with a median of {duration(report['steps']['median_s'])}")
    page.all("#steps")[0].send_keys(Keys.HOME, *[Keys.ARROW_RIGHT] * 30)
    assert re.match(r"Step 31, .*: 21.0 s", page.text("#steps-reading"))
    page.press(Keys.ENTER)
    assert page.shown() == approx([slowest["from_s"], slowest["to_s"]])
    finding = one(report["findings"], kind="slowdown")
    page.click("#findings li", finding["title"])
    assert finding["advice"] in page.text("#findings") and "for 21.0 s" in page.text("#subject")


def test_verdicts_and_the_roofline_of_a_simulated_pmu(job, show, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/counters")
    import test_verdicts as pmu
    streaming = pmu.zen5(0.1, 0.05, 0.05, 0.7, 0.1, gb=8, packed=2)
    pmu.run(job, pmu.ZEN5, pmu.toml(pmu.SETS, "budget_percent = 100"), [pmu.SPINNING, streaming], "40 1370 1")
    figures = {"gflops": 50, "gflops_single": 100, "gflops_scalar": 12, "gb_per_s": 10}
    ceilings = {"host": "n01", "cpu": pmu.ZEN5, "threads": 1, "alone": figures, "together": figures}
    (job.directory / "rankscope-ceilings.json").write_text(json.dumps(ceilings))
    report, page = job.report(), show()
    verdict, point = report["verdicts"][0], report["roofline"]["points"][0]
    assert page.text("#roofline-note") == report["roofline"]["note"] and verdict["advice"] in page.text("#verdicts")
    assert float(one(page.table("Roofline"), Code=point["name"])["GFLOP/s for each thread"]) == approx(point["gflops"], rel=0.01)
    page.click("#verdicts button", verdict["title"])
    assert verdict["name"] in page.text("#details")


def test_the_timeline_offers_counters_only(job, show):
    write_estimated_counter(job.output)
    assert [option.text for option in show().all("#counter option")] == ["none", "cycles"]


def test_the_page_and_compare_show_callers_and_task_clock_as_a_time(job, show):
    job.run(mpirun(2, program("suspects"), "different_calls"))
    page = show()
    time = r"[\d.]+ m?s"
    wrapped = f"MPI_Recv @suspects.c:{line_of('tests/report/suspects.c', 'MPI_Recv(')} from suspects.c:"
    assert page.table("Waiting")[0]["Where"].startswith(wrapped)
    assert re.match(time, one(page.table("Counters"), Counter="task-clock")["Total"])

    # A kept report may be older than a kind of wait.
    kept = job.report()
    del kept["waits"]["omp_lock_s"]
    (job.directory / "kept.json").write_text(json.dumps(kept))
    job.run(mpirun(2, program("suspects"), "different_order"), env={"RANKSCOPE_OUTPUT": "other"})
    comparison = job.tool("compare", "kept.json", "other", "--top", 100).stdout
    assert re.search(f"{time} +{time} .*task-clock", comparison) and wrapped in comparison
