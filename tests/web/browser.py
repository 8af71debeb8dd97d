"""Headless Chromium on a daemon's pages."""

import contextlib
import os
import re
import shutil
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains

from support.programs import need, wait_for

LAPTOP = (1366, 650)  # what a 1366 by 768 screen leaves to a page
SMALL = (400, 320)  # WebGL is drawn in software here
MARKUP = "<img src=x>&amp"
OUTAGE = re.compile("WebSocket connection to|icon.svg - Failed to load resource: net::")
# Else drawing in software takes every core that there is.
FEW_FRAMES = """requestAnimationFrame = (draw) => setTimeout(draw, 125);
    cancelAnimationFrame = clearTimeout;"""
FLAGS = """--headless --enable-unsafe-swiftshader --use-angle=swiftshader --disable-gpu-compositing
    --mute-audio --no-first-run --disable-quic --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage --no-proxy-server""".split()


class Browser:
    def __init__(self):
        need(shutil.which("chromium") and shutil.which("chromedriver"), "chromium-driver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.slow_frames()

    def slow_frames(self):
        if not os.environ.get("AFFECTD_FULL"):
            self.driver.execute_cdp_cmd(
                "Page.addScriptToEvaluateOnNewDocument", {"source": FEW_FRAMES}
            )

    def open(self, daemon, path, size=SMALL, **query):
        self.resize(size)
        self.driver.get(f"http://{daemon.keys['web']}{path}?{urlencode(query)}")

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def run(self, body, *arguments):
        """The result of an async function's body, which has `args`."""
        return self.driver.execute_script(
            f"return (async (...args) => {{ {body} }})(...arguments)", *arguments
        )

    def text(self, selector="body"):
        return self.run("return document.querySelector(args[0])?.innerText ?? ''", selector)

    def wait_text(self, wanted, selector="body"):
        try:
            wait_for(lambda: wanted in self.text(selector), repr(wanted), seconds=60)
        except AssertionError:
            print(self.text(), self.errors())
            raise

    def focused(self):
        """The name, or else the text, of what has the keyboard."""
        return self.run(
            "const at = document.activeElement;"
            "return at === document.body ? '' : at.name || at.id || at.innerText"
        )

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def tab_to(self, name):
        for _ in range(60):
            if self.focused().startswith(name):
                return
            self.press("\t")
        raise AssertionError(f"Tab never reaches {name!r}")

    def find(self, name, within="body"):
        """The visible control with this name, label or text, once it can be used."""
        script = """return [...document
            .querySelectorAll(`${args[1]} :is(a, button, input, summary)`)]
            .find((it) => [it.name, it.ariaLabel, it.innerText].includes(args[0])
                && it.checkVisibility() && !it.matches(':disabled'))"""
        return wait_for(lambda: self.run(script, name, within), f"the control {name!r}")

    def place(self, name, within="body"):
        """Its middle, once it is in view and the page has stopped moving it."""
        script = """const middle = () => {
                const {x, y, width, height} = args[0].getBoundingClientRect();
                return {x: x + width / 2, y: y + height / 2};
            };
            args[0].scrollIntoView({block: 'nearest'});
            const before = JSON.stringify(middle());
            await new Promise((resolve) => setTimeout(resolve, 200));
            return args[0].isConnected && JSON.stringify(middle()) === before && middle()"""
        return wait_for(lambda: self.run(script, self.find(name, within)), f"{name!r} to rest")

    def mouse(self, kind, place, **more):
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **place, **more})

    def click_at(self, place, count=1):
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, place, button="left", clickCount=count)

    def click(self, name, within="body"):
        self.click_at(self.place(name, within))

    def double_click(self, name, within="body", between=lambda: None):
        """The second click lands on whatever is there by then."""
        place = self.place(name, within)
        self.click_at(place)
        between()
        self.click_at(place, count=2)

    def fill(self, name, *keys, within="body"):
        self.click(name, within)
        self.press(*keys)

    def key(self, code, key):
        """A press of the key at `code` on a layout that prints `key` on it."""
        for kind in ["rawKeyDown", "keyUp"]:
            self.driver.execute_cdp_cmd(
                "Input.dispatchKeyEvent", {"type": kind, "code": code, "key": key}
            )

    def has(self, selector):
        return self.run("return !!document.querySelector(args[0])?.checkVisibility()", selector)

    def wait(self, selector):
        wait_for(lambda: self.has(selector), selector, seconds=60)

    def in_view(self, selector):
        """Whether there are any, and both ends of each can be seen without scrolling."""
        return self.run(
            """const all = [...document.querySelectorAll(args[0])];
            return all.length > 0 && all.every((it) => {
              const {x, width, top, bottom} = it.getBoundingClientRect();
              return [top + 2, bottom - 2].every((y) =>
                it.contains(document.elementFromPoint(x + width / 2, y)));
            })""",
            selector,
        )

    @contextlib.contextmanager
    def other_tab(self, kind="tab"):
        """A new window leaves the first page visible, and a new tab hides it."""
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window(kind)
        self.slow_frames()
        try:
            yield
        finally:
            self.driver.close()
            self.driver.switch_to.window(first)

    @contextlib.contextmanager
    def before_pages(self, source):
        """Runs a script before each page's own."""
        added = self.driver.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": source}
        )
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", added)

    @contextlib.contextmanager
    def holding(self, key):
        ActionChains(self.driver).key_down(key).perform()
        yield
        ActionChains(self.driver).key_up(key).perform()

    def overflow(self):
        """How far the page reaches beyond the window: right, down."""
        return self.run(
            "const page = document.documentElement;"
            "return [page.scrollWidth - page.clientWidth, page.scrollHeight - page.clientHeight]"
        )

    def errors(self):
        """Those in the console since the last call."""
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["level"] == "SEVERE"]

    def forgive_outage(self, pattern=OUTAGE):
        """Chromium logs each refused connection, and no page can stop it."""
        others = [line for line in self.errors() if not re.search(pattern, line)]
        assert not others, others

    def has_markup(self):
        """Whether MARKUP has become an element."""
        return self.run("return document.images.length > 0")
