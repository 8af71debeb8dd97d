"""The console in headless Chromium, used as a hurried operator would."""

import re

import pytest
from selenium.webdriver.common.keys import Keys
from web.browser import LAPTOP, MARKUP

from support.programs import wait_for

pytestmark = pytest.mark.plain

PLOTS = "const {plots} = (await import('/panels/console.js')).panels.get('p1');"
P1, P2 = "[aria-label='Station p1']", "[aria-label='Station p2']"
LABELLED = "SELECT participant, notes, status FROM sessions WHERE participant NOT NULL"


def open_console(browser, daemon):
    browser.open(daemon, "/console/", LAPTOP, token=daemon.operator_token())
    browser.wait(".station")


def plot_titles(browser, station):
    script = """return [...document.querySelectorAll(`${args[0]} .plot h3`)]
        .filter((it) => it.checkVisibility()).map((it) => it.innerText)"""
    return set(browser.run(script, station))


def test_the_console_shows_a_station_and_operates_it(start, browser, tmp_path):
    daemon = start(
        "[station p1]\ndriver = sim\nemg = yes\nhead_start = 30\n"
        f"[station p2]\ndriver = iom\nport = {tmp_path}/none\n"
    )
    open_console(browser, daemon)
    browser.wait_text("recording session 1")
    wait_for(lambda: "proxy" not in browser.text(P1), "valence from EMG")
    browser.wait_text("Arousal, valence", P1)
    browser.wait_text("offline", P2)
    alarm = wait_for(lambda: daemon.station("p2")["alarms"])[0]["message"]
    browser.wait_text(alarm, "#alarms")
    assert browser.in_view("#alarms p")

    browser.tab_to("participant")
    browser.press(MARKUP, Keys.TAB, MARKUP, Keys.ENTER)
    browser.wait_text(f"recording session 2 · {MARKUP}")
    labels = "SELECT participant, notes FROM sessions WHERE session = 2"
    assert daemon.query(labels) == [(MARKUP, MARKUP)]

    browser.tab_to("mark")
    browser.press(MARKUP, Keys.ENTER)
    browser.wait_text("Marked.")
    assert daemon.query("SELECT origin FROM events WHERE name = ?", MARKUP) == [("operator",)]
    wait_for(lambda: MARKUP in browser.run(PLOTS + "return plots.heart.markers.map((m) => m.text)"))

    browser.fill("goal", "anxeity min", Keys.ENTER, within=P1)
    browser.wait_text("'anxiety'")
    browser.press(Keys.BACKSPACE * 11, "anxiety hold 0.3", Keys.ENTER)
    browser.wait_text("Estimate of anxiety")
    browser.wait_text("(goal 0.30)")
    assert daemon.station()["goal"] == "anxiety hold 0.3"

    def plotted_beats():
        beats = browser.run(PLOTS + "return plots.pulse.markers.map((m) => m.time)")
        return len(beats) >= 2 and beats

    for time in wait_for(plotted_beats, "beats"):
        stored = "SELECT 1 FROM beats WHERE session = 2 AND abs(time - ?) < 0.002"
        wait_for(lambda time=time, stored=stored: daemon.query(stored, time))
    assert browser.run(PLOTS + "return plots.controls.rows.length * plots.skin.rows.length") > 0
    assert browser.overflow()[0] == 0 and not browser.has_markup()
    assert (
        browser.run("return document.querySelector('.station').getBoundingClientRect().bottom")
        <= LAPTOP[1]
    )

    browser.tab_to("Stop session")
    browser.press(Keys.ENTER)
    browser.wait("dialog")
    browser.press(Keys.ENTER)
    assert not browser.has("dialog") and daemon.station()["recording"]
    browser.click("Stop session", P1)
    browser.click("End session")
    browser.wait_text("not recording", P1)
    assert not daemon.station()["recording"]


def test_no_control_acts_twice_and_what_was_set_before_start_is_kept(start, browser):
    daemon = start("[station p1]\ndriver = sim\nrecord = manual\n")
    open_console(browser, daemon)
    browser.double_click("Add")
    browser.wait(".outcome[data-tone=bad]")
    assert "not_recording" not in browser.text() and "'" not in browser.text(".outcome")

    browser.fill("goal", "fun hold 0.4", Keys.ENTER)
    browser.wait_text("fun hold 0.4", ".goal")
    browser.double_click("Rest 60 s", between=lambda: browser.wait_text("Resting"))
    assert daemon.station()["rest"]

    browser.fill("notes", "left hand", Keys.ENTER)
    browser.fill("participant", "P1")
    browser.double_click("Start session", between=lambda: browser.wait("dialog"))
    assert not daemon.query(LABELLED)
    browser.click("Start", "dialog")
    browser.wait_text("P1", ".summary")
    wait_for(lambda: (now := daemon.station())["rest"] and now["goal"] == "fun hold 0.4")

    browser.double_click("Start session")
    browser.fill("notes", Keys.ENTER)
    browser.double_click("Add", between=lambda: browser.wait_text("Marked"))
    daemon.control("goal", goal="anxiety min")
    browser.wait_text("anxiety min", ".goal")
    assert browser.find("goal").get_attribute("value") == ""
    assert daemon.query(LABELLED) == [("P1", "left hand", "open")]
    assert daemon.query("SELECT count(*) FROM events WHERE name = 'mark'") == [(1,)]

    browser.fill("participant", "P2", Keys.ENTER)
    browser.wait("dialog")
    browser.press(Keys.ENTER)
    assert daemon.station()["participant"] == "P1"


def test_the_index_leads_to_the_console_which_says_when_the_daemon_is_down(start, browser):
    daemon = start()
    browser.open(daemon, "/", LAPTOP)
    browser.wait_text("affectctl status")
    browser.fill("token", daemon.operator_token(), Keys.ENTER)
    browser.wait_text("recording session 1")
    daemon.kill()
    browser.wait_text("systemctl", "#alarms")
    assert "recording" not in browser.text(".summary") and browser.in_view("#alarms p")
    assert not browser.has(".station .controls button:enabled")
    daemon.start()
    browser.wait_text("recording session 2")
    assert not browser.text("#alarms")
    browser.forgive_outage()


def test_a_study_is_run_from_the_console_without_unblinding(study, browser):
    daemon = study(stations=["p1", "p2"], participants=4, rest=600, tutorial=600, blinded="yes")

    def step():
        return daemon.game("study_step", station="p1")["step"]

    open_console(browser, daemon)
    browser.fill("study-participant", MARKUP, Keys.TAB, "left hand", within=P1)
    browser.double_click("Start participant", P1, lambda: browser.wait_text("slot 1", P1))
    assert daemon.query(LABELLED) == [(MARKUP, "left hand", "open")]
    browser.wait_text(f"1. {MARKUP}: active", f"{P2} .roster")

    browser.double_click("Skip this step", P1, lambda: browser.wait_text(": tutorial", P1))
    browser.find("Skip this step", P1)
    assert step()["kind"] == "tutorial"
    browser.click("Skip this step", P1)
    wait_for(lambda: step()["kind"] == "play")

    daemon.game("study_begin", station="p1", step=step()["id"])
    browser.wait_text("game 1 of 2", P1)
    assert "hidden: blinded" in browser.text(P1)
    assert browser.run(PLOTS + "return plots.controls.rows") == []
    assert not {"near", "far", "fixed", "Fixed"} & set(browser.text(P1).split())
    while (now := step())["kind"] != "done":
        if now["kind"] == "play" and not now["running"]:
            daemon.game("study_begin", station="p1", step=now["id"])
        answer = {"choice": "first"} if now["kind"] == "question" else {}
        daemon.game("study_done", station="p1", step=step()["id"], **answer)

    browser.wait_text("has finished", P1)
    browser.fill("redo-reason", "a sneeze", Keys.ENTER, within=P1)
    wait_for(lambda: step()["kind"] != "done")
    assert daemon.query("SELECT 1 FROM trials WHERE reason LIKE '%a sneeze%'")

    excluded = "SELECT DISTINCT excluded FROM sessions WHERE excluded NOT NULL"
    browser.double_click(f"Replace {MARKUP}", P1, lambda: browser.wait("dialog"))
    browser.click("Replace", "dialog")
    assert not daemon.query(excluded)
    browser.fill("replace-reason", "felt unwell", Keys.ENTER)
    browser.wait_text(f"1. {MARKUP}: replaced", f"{P2} .roster")
    assert "felt unwell" in daemon.query(excluded)[0][0]
    assert browser.overflow() == [0, 0] and not browser.has_markup()


def test_named_controls_are_plotted_limited_fixed_and_released(start, browser):
    daemon = start("[station p1]\ndriver = sim\ncontrols = fog, spawn_rate\nspawn_rate_high = 40\n")
    open_console(browser, daemon)
    browser.wait_text("spawn_rate", ".plots")
    assert "distance" not in browser.text()
    # A warning that arrives just now can move the heading from under the click.
    wait_for(lambda: browser.has("[name=fog-max]") or browser.click("Limit or fix the controls"))
    browser.fill("fog-max", "0.75", Keys.TAB, "0.7")
    browser.fill("spawn_rate-fixed", "10", Keys.ENTER)
    browser.wait_text("operator", ".holders")
    station = daemon.station()
    assert station["ranges"]["fog"]["max"] == 0.75
    assert (station["state"], station["controls"]) == ("fixed", {"fog": 0.7, "spawn_rate": 10})
    wait_for(lambda: browser.run(PLOTS + "return plots.controls.rows.at(-1)")[1:] == [0.7, 0.25])

    browser.fill("fog-min", "0.9", Keys.ENTER)
    browser.wait(".outcome[data-tone=bad]")
    browser.click("Release")
    wait_for(lambda: not daemon.station()["holders"])


def test_each_station_shows_the_signals_and_sensors_that_it_has(start, browser, tmp_path):
    for name, value in [("rr", 800), ("hr", 75)]:
        rows = "".join(f"{0.8 * beat:.1f},{value + beat % 3}\n" for beat in range(1, 900))
        (tmp_path / f"{name}.csv").write_text(f"time,{name}\n{rows}")
    daemon = start(
        "[station p1]\nsensors = strap, fingers\n"
        "[sensor strap]\ndriver = replay\nfile = rr.csv\n"
        f"[sensor fingers]\ndriver = iom\nport = {tmp_path}/none\n"
        "[station p2]\ndriver = replay\nfile = hr.csv\nspeed = 4\n"
    )
    open_console(browser, daemon)
    for text in ["strap online", "fingers offline", "heart good"]:
        browser.wait_text(text, f"{P1} .summary")
    browser.wait_text("heart good", P2)
    for station in [P1, P2]:
        wait_for(lambda at=station: re.search("7[4-7] bpm", browser.text(at)))
    titles = plot_titles(browser, P2)
    assert "Heart rate" in titles and not {"Pulse", "Skin conductance"} & titles
    assert not browser.has(f"{P2} .summary [data-tone=bad]")
