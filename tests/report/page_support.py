"""Starts `rankscope view`, and uses the page as a person would."""

import http.client
import json
import signal
import urllib.parse
from contextlib import contextmanager

from support.job import TOOL, wait_for


class Viewer:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        parts = urllib.parse.urlsplit(self.address)
        self.port, self.root = parts.port, parts.path

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def ask(self, what, parameters):
        status, text = self.request(f"{self.root}{what}?{urllib.parse.urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)

    def data(self):
        return page_data(self.request(self.root)[1])


def page_data(page):
    return json.loads(page.split('id="data">')[1].split("</script>")[0])


@contextmanager
def viewing(job, *arguments):
    with job.start([TOOL, "view", *(arguments or [job.output])], preload=False) as process:
        try:
            yield Viewer(process)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def duration(seconds):
    """As the page writes it."""
    value = round(seconds * 1e9)
    if value < 1000:
        return f"{value} ns" if value else "0"
    for unit in ("\u00b5s", "ms", "s"):
        value /= 1000
        if value < 999.5 or unit == "s":
            return f"{value * (1 + 1e-12):#.3g}".rstrip(".") + " " + unit


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        self.open(address)

    def open(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)
        self.settle()

    def settle(self):
        """Waits until the page has drawn, and has no request under way."""
        wait_for(lambda: self.browser.execute_async_script(
            "requestAnimationFrame(() => arguments[0](!isScheduled && !pictures.isAsking && !isAskingForStatistics))"), 0.005)

    def value(self, expression):
        return self.browser.execute_script("return " + expression)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((one) => one.checkVisibility()).map((one) => one.innerText)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def click(self, selector, text=""):
        self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].find((one) => one.innerText.includes(arguments[1]))",
            selector, text).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
            self.settle()

    def table(self, title):
        """Its rows, each by the titles of the columns."""
        self.click("#tabs button", title)
        return self.rows()

    def rows(self):
        titles = self.texts("#table th")
        return [dict(zip(titles, line.split("\t"))) for line in self.texts("#table tbody tr")]

    def point(self, lane, seconds):
        """The place in the window of a moment on a lane, which may be a fraction."""
        self.value('timeline.canvas.scrollIntoView({block: "nearest"})')
        self.settle()
        return self.value(f"""(({{canvas, scene}}) => {{
            const box = canvas.getBoundingClientRect();
            return [box.left + scene.x(toTicks({seconds})), box.top + scene.y({lane}) + scene.laneHeight / 2];
        }})(timeline)""")

    def mouse(self, kind, point, **details):
        event = {"type": "mouse" + kind, "x": point[0], "y": point[1], **details}
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)
        self.settle()

    def hover(self, lane, seconds):
        self.mouse("Moved", self.point(lane, seconds))
        return self.text("#tooltip")

    def drag(self, start, end, **details):
        self.mouse("Pressed", start, button="left", clickCount=1, **details)
        self.mouse("Moved", end, button="left", **details)
        self.mouse("Released", end, button="left", clickCount=1, **details)

    def shown(self):
        """The seconds at the two ends of the timeline."""
        return self.value("[timeline.scene.from, timeline.scene.to].map((time) => time / data.timeline.ticks_per_second)")

    def colours(self, lane):
        """Each colour's share of a lane's pixels. A pixel counts for the nearest, and as "gap" if it is clear."""
        return self.value(f"""(({{canvas, scene}}) => {{
            const pixels = canvas.getContext("2d").getImageData(scene.left, scene.y({lane}), scene.width, scene.laneHeight).data;
            const palette = colourNames.map((name) => [1, 3, 5].map((at) => parseInt(themeColour(name).slice(at, at + 2), 16)));
            const shares = Object.fromEntries([...colourNames, "gap"].map((name) => [name, 0]));
            for (let at = 0; at < pixels.length; at += 4) {{
                const distances = palette.map((colour) => Math.hypot(...colour.map((own, part) => own - pixels[at + part])));
                const nearest = colourNames[distances.indexOf(Math.min(...distances))];
                shares[pixels[at + 3] < 200 ? "gap" : nearest] += 4 / pixels.length;
            }}
            return shares;
        }})(timeline)""")
