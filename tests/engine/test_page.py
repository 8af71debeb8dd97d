"""The static page, from a plain web server. Bluetooth is a mock, and no real sensor is involved."""

import pytest
from engine.packages import project
from web.browser import LAPTOP, SMALL
from web.test_strap import BLUETOOTH

from support.programs import wait_for

pytestmark = pytest.mark.plain


@pytest.fixture
def address(tmp_path, host):
    project("page", tmp_path / "some/folder")
    return f"{host}/some/folder/"


def read(browser, expression):
    return browser.run(
        f'const {{ player, stage }} = await import("./play.js"); return {expression}'
    )


def test_a_simulated_players_fright_lifts_the_fog_and_nothing_leaves(browser, address):
    browser.resize(SMALL)
    with browser.before_pages("delete Navigator.prototype.bluetooth"):
        browser.driver.get(address)
    browser.wait("[data-state=unpaired]")
    wait_for(lambda: "Web Bluetooth" in browser.text("#trouble"))
    assert "simulated" in browser.text("#source") and browser.has("#pair:disabled")
    calm = read(browser, 'player.unit("fog")')
    browser.double_click("Give the player a fright")
    wait_for(lambda: read(browser, 'player.unit("fog")') < calm - 0.15)
    browser.wait_text("eart rate rose by", "#story")
    with browser.holding("\ue013"):
        wait_for(lambda: not read(browser, "stage.automatic"))
    assert browser.overflow()[0] == 0
    browser.resize(LAPTOP)
    assert browser.in_view("#fright") and browser.in_view("#story") and browser.overflow() == [0, 0]
    loaded = browser.run('return performance.getEntriesByType("resource").map((each) => each.name)')
    assert loaded and all(name.startswith(address) for name in loaded)
    assert browser.errors() == []


def test_a_strap_replaces_the_simulated_player_and_comes_back(browser, address):
    browser.resize(SMALL)
    with browser.before_pages(BLUETOOTH):
        browser.driver.get(address)
    browser.wait("#pair:enabled")
    browser.double_click("Connect a strap")
    browser.wait("[data-state=connected]")
    assert "Mock <b>H1" in browser.text("#source") and not browser.has("#fright")
    wait_for(lambda: read(browser, "!player.simulated && player.engine.state") == "adapting")
    bpm = wait_for(lambda: read(browser, "player.engine.heartRate"))
    assert bpm == pytest.approx(77.5, abs=1)
    browser.run("sensor.inRange = false; sensor.gatt.disconnect()")
    browser.wait("[data-state=reconnecting]")
    browser.run("sensor.inRange = true")
    browser.wait("[data-state=connected]")
    browser.click("Use a simulated player")
    wait_for(lambda: read(browser, "Boolean(player.simulated)"))
    assert browser.errors() == []
