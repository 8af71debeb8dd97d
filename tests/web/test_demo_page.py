"""The demo as a visitor meets it."""

import re
import signal
import subprocess

import pytest
from selenium.webdriver.common.keys import Keys
from web.browser import LAPTOP, SMALL

from support.daemon import usual_ports
from support.programs import BUILD, wait_for

pytestmark = pytest.mark.plain

NEWEST = """const {plots, stage} = await import('/panels/demo.js');
    const [heart, skin, tension] = [plots.heart, plots.skin, plots.estimate]
        .map((plot) => plot.rows.at(-1)?.[1] || null);
    const fog = Number(getComputedStyle(document.querySelector('.fog')).getPropertyValue('--fog'));
    return {heart, skin, tension, fog, height: stage.view.camera.position.y}"""


@pytest.fixture
def demo_link(tmp_path):
    command = [BUILD / "affectd", "--demo", "--speed", "2", "--database", tmp_path / "demo.db"]
    with usual_ports(), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield next(line for line in demo.stdout if "/demo/" in line).split()[-1]
        finally:
            demo.send_signal(signal.SIGINT)


def test_a_fright_moves_body_tension_camera_and_fog(demo_link, browser):
    browser.resize(SMALL)
    browser.driver.get(demo_link)
    browser.wait_text("simulated")
    browser.wait(".story p + p")
    before = wait_for(lambda: all((now := browser.run(NEWEST)).values()) and now)
    browser.click("Give the player a fright")
    least = {"heart": 3, "skin": 0.02 * before["skin"], "tension": 0.1, "height": 1.5, "fog": -0.15}
    untold = {r"fright.* \d+ bpm", "tension went from", "camera pulls back", "fog lifts"}

    def all_have_answered():
        now = browser.run(NEWEST)
        story = browser.text(".story")
        untold.difference_update([words for words in untold if re.search(words, story)])
        for name, change in list(least.items()):
            if now[name] and (now[name] - before[name]) / change >= 1:
                del least[name]
        return not least and not untold

    wait_for(all_have_answered, (least, untold))

    browser.press(Keys.UP)
    wait_for(lambda: not browser.has(".hint") and browser.has(".hud"))
    browser.press("p")
    browser.wait_text("Paused")
    browser.resize(LAPTOP)
    wait_for(lambda: browser.in_view("aside :is(button, .story, .plot:not([hidden]))"))
    assert browser.overflow() == [0, 0]
