"""A shortened study in headless Chromium."""

import contextlib
import os
import re
import signal

import pytest
from selenium.webdriver.common.keys import Keys
from web.browser import LAPTOP, MARKUP

from support.programs import children_of, wait_for
from support.sensor import Iom

pytestmark = pytest.mark.plain

ANSWERS = "SELECT question, choice FROM answers ORDER BY rowid"
TRIALS = "SELECT status FROM trials ORDER BY trial"
COUNTED = "SELECT question, choice FROM study_answers ORDER BY question DESC"


def step_of(daemon):
    return daemon.game("study_step")["step"]


def press_start(browser, daemon, kind):
    step = wait_for(lambda: (now := step_of(daemon))["kind"] == kind and now, kind)
    browser.wait_text(step["text"])
    wait_for(lambda: browser.focused() == "Start")
    browser.press(Keys.ENTER)
    return step


def play_unseen(daemon, games=2):
    for op in ["study_begin", "study_done"] * games:
        daemon.game(op, step=step_of(daemon)["id"])


def go_through(browser, daemon, kind):
    step = press_start(browser, daemon, kind)
    wait_for(lambda: step_of(daemon)["number"] > step["number"], f"the end of {kind}")


def test_maze_ball_plays_a_study_through_a_reload_and_a_restart(study, browser):
    daemon = study(rest=600, tutorial=1, far='game = {"walls": "low"}')
    browser.open(daemon, "/game/")
    browser.wait_text(step_of(daemon)["text"])
    daemon.control("study_start", participant="P01")
    press_start(browser, daemon, "rest")
    browser.wait_text("9:", ".remaining")
    daemon.control("study_skip")
    browser.wait_text("Roll with the arrow keys")
    go_through(browser, daemon, "tutorial")

    walls = []
    for _ in range(2):
        go_through(browser, daemon, "play")
        walls.append(
            browser.run("return (await import('/game/main.js')).stage.view.scenery.wallHeight")
        )

    browser.wait_text("Which game was more fun?")
    browser.resize(LAPTOP)
    assert browser.overflow() == [0, 0]
    daemon.kill()
    browser.press(Keys.ENTER, Keys.DOWN, Keys.DOWN, Keys.ENTER)
    browser.wait_text("Saving")
    daemon.start()
    browser.wait_text(MARKUP)
    browser.forgive_outage()
    browser.driver.refresh()
    browser.wait_text(MARKUP)
    assert not browser.has_markup()
    browser.press("4")
    wait_for(lambda: browser.run("return !!document.querySelector('[data-kind=done]')"))

    assert daemon.query(ANSWERS) == [("fun", "second"), ("anxiety", "neither")]
    games = "SELECT condition, status FROM trials WHERE condition IN ('near', 'far') ORDER BY trial"
    conditions, statuses = zip(*daemon.query(games), strict=True)
    assert statuses == ("complete", "complete")
    assert [height < 1 for height in walls] == [name == "far" for name in conditions]


def test_a_game_in_progress_is_played_again_whatever_spoils_it(study, browser):
    daemon = study(play=600)
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/game/")

    def restart():
        daemon.kill()
        daemon.start()

    def hide():
        with browser.other_tab():
            pass

    def leave_and_go_back():
        browser.open(daemon, "/")
        browser.driver.back()

    def cut_link():
        gateway = children_of(daemon.process)[0]
        os.kill(gateway, signal.SIGSTOP)
        browser.wait_text("Saving")
        with contextlib.suppress(ProcessLookupError):
            os.kill(gateway, signal.SIGCONT)

    spoilers = [
        browser.driver.refresh,
        restart,
        hide,
        cut_link,
        leave_and_go_back,
        lambda: daemon.control("study_redo", reason="a sneeze"),
    ]
    for spoil in spoilers:
        press_start(browser, daemon, "play")
        wait_for(lambda: browser.run("return !document.querySelector('.hud').hidden"))
        spoil()
    wait_for(lambda: browser.focused() == "Start")
    wait_for(lambda: daemon.query("SELECT status FROM trials") == [("spoiled",)] * len(spoilers))
    assert "lost the camera" in daemon.query("SELECT reason FROM trials ORDER BY trial")[3][0]
    browser.forgive_outage()


def test_the_question_page_runs_a_study_for_another_game(study, browser):
    daemon = study()
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/questions/", LAPTOP)
    go_through(browser, daemon, "play")
    go_through(browser, daemon, "play")
    for text, keys in [("more fun", ["1"]), (MARKUP, [Keys.UP, Keys.UP, Keys.SPACE])]:
        browser.wait_text(text)
        browser.press(*keys)
    wait_for(lambda: daemon.query(ANSWERS) == [("fun", "first"), ("anxiety", "both")])


def test_a_bouncing_key_answers_only_one_question(study, browser):
    daemon = study()
    daemon.control("study_start", participant="P01")
    play_unseen(daemon)
    browser.open(daemon, "/questions/")
    browser.wait_text("more fun")
    browser.run(
        """for (const end = performance.now() + 500; performance.now() < end; ) {
            dispatchEvent(new KeyboardEvent("keydown", { key: "1" }));
            await new Promise((done) => setTimeout(done, 10));
        }"""
    )
    browser.wait_text(MARKUP)
    assert wait_for(lambda: daemon.query(ANSWERS)) == [("fun", "first")]


def test_a_mistaken_answer_can_be_changed_until_the_next_game(study, browser):
    daemon = study(pairs=2, both_orders="yes", play=600)
    daemon.control("study_start", participant="P01")
    play_unseen(daemon)
    browser.open(daemon, "/questions/", LAPTOP)
    browser.wait_text("more fun")
    assert not browser.has(".back")
    browser.press("1")
    browser.wait(".back")
    browser.press(Keys.BACKSPACE)
    browser.wait_text("more fun")
    browser.press("2")
    browser.wait_text(MARKUP)
    browser.press("3")
    browser.wait("[data-kind=play] .back")
    browser.double_click(step_of(daemon)["words"]["back"])
    browser.wait_text(MARKUP)
    browser.press("4")
    press_start(browser, daemon, "play")
    browser.wait(".remaining")
    assert not browser.has(".back")
    given = [("fun", "first"), ("fun", "second"), ("anxiety", "both"), ("anxiety", "neither")]
    assert daemon.query(ANSWERS) == given
    assert daemon.query(COUNTED) == [("fun", "second"), ("anxiety", "neither")]


def test_a_second_page_leaves_the_running_game_alone(study, browser):
    daemon = study(play=600)
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/game/")
    browser.wait_text("arrow keys", ".step")  # although there was no tutorial
    step = press_start(browser, daemon, "play")
    browser.wait(".hud")
    with browser.other_tab("window"):
        browser.open(daemon, "/questions/")
        browser.wait_text(step["words"]["elsewhere"])
        assert not browser.has("button")
        browser.press(Keys.ENTER)
    assert browser.has(".hud") and daemon.query(TRIALS) == [("open",)]


def test_an_outside_game_plays_beside_the_question_page(study, browser):
    daemon = study(play=600)
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/questions/", LAPTOP)
    for _ in range(2):
        browser.wait_text(step_of(daemon)["text"])
        step = daemon.game("study_begin", step=step_of(daemon)["id"], client="outside")["step"]

        def stands_back(step=step):
            daemon.game("study_step", client="outside")
            return step["words"]["elsewhere"] in browser.text() and not browser.has("button")

        wait_for(stands_back)
        daemon.game("study_done", step=step["id"], client="outside")
    browser.wait_text("more fun")
    browser.press("2")
    assert wait_for(lambda: daemon.query(ANSWERS)) == [("fun", "second")]
    assert daemon.query(TRIALS) == [("complete",)] * 2


def test_a_long_question_leaves_every_choice_in_view_and_none_lit(study, browser):
    daemon = study(more=f"[question fun]\ntext = {'Which one was it, all in all? ' * 30}\n")
    daemon.control("study_start", participant="P01")
    play_unseen(daemon)
    browser.open(daemon, "/questions/", LAPTOP)
    browser.wait(".choices")
    for size in [(360, 560), LAPTOP]:
        browser.resize(size)
        wait_for(lambda: browser.in_view(".choices button"), f"every choice in view at {size}")
    browser.mouse("mouseMoved", browser.place(step_of(daemon)["choices"][1]["text"]))
    browser.wait(".choices :hover")
    looks = browser.run(
        """return [...document.querySelectorAll('.choices button')].map((it) => {
          const {border, background, color, outline} = getComputedStyle(it);
          return [border, background, color, outline].join();
        })"""
    )
    assert len(looks) == 4 and len(set(looks)) == 1


ARABIC = """[question fun]
text = A أم B: أيهما كان أمتع؟
first = الأولى
second = الثانية
both = كلتاهما
neither = لا شيء
[text]
language = ar
first = اللعبة الأولى.
start = ابدأ
controls = استخدم الأسهم.
choose = اختر رقما.
score = النقاط
time = الوقت
"""


def test_a_study_in_arabic_shows_no_english_and_runs_right_to_left(study, browser):
    daemon = study(more=ARABIC, title="دراسة", play=600)
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/game/")

    def english():
        return re.findall("[A-Za-z]{2,}", browser.text())

    browser.wait_text("استخدم الأسهم")
    assert not english()
    browser.click("ابدأ")
    browser.wait_text("النقاط")
    assert not english()
    daemon.control("study_redo", reason="enough")
    play_unseen(daemon)
    browser.wait_text("اختر رقما")
    assert not english()
    first, last = browser.run(
        """const text = document.querySelector('h1').firstChild, range = new Range();
        return [0, text.length - 1].map((at) => {
          range.setStart(text, at);
          range.setEnd(text, at + 1);
          return range.getBoundingClientRect().x;
        })"""
    )
    assert first > last, "it starts on the right, although its first letter is Latin"
    browser.key("Digit2", "é")
    assert wait_for(lambda: daemon.query(ANSWERS)) == [("fun", "second")]


def test_losing_the_sensor_repeats_a_rest_and_a_game(study, browser):
    with Iom() as sensor:
        daemon = study(sensor=f"driver = iom\nport = {sensor.port}", rest=10, play=25)
        sensor.start()
        wait_for(lambda: daemon.station()["online"])
        daemon.control("study_start", participant="P01")
        browser.open(daemon, "/game/")
        rest = press_start(browser, daemon, "rest")
        browser.wait(".remaining")
        sensor.stop()
        browser.wait_text("sensor", ".step .warning")
        again = wait_for(lambda: (now := step_of(daemon))["id"] != rest["id"] and now)
        assert again["kind"] == "rest" and not again["running"]
        browser.find("Start")

        daemon.control("study_skip")
        sensor.start()
        wait_for(lambda: daemon.station()["online"])
        game = press_start(browser, daemon, "play")
        browser.wait(".hud")
        wait_for(lambda: daemon.station()["quality"]["sc"] == "good")
        sensor.stop()
        browser.wait("[data-kind=play] .warning")
        browser.wait_text("sensor", ".step .warning")
        assert step_of(daemon)["number"] == game["number"]
        wait_for(lambda: daemon.query(TRIALS) == [("spoiled",)])


def test_a_restart_during_a_blinded_game_shows_no_arm(study, browser):
    daemon = study(play=600, blinded="yes")
    daemon.control("study_start", participant="P01")
    browser.open(daemon, "/game/")
    game = press_start(browser, daemon, "play")
    browser.wait(".hud")
    daemon.kill()
    daemon.start()
    browser.wait("[data-kind=play]")
    assert not {"near", "far", "fixed"} & set(browser.text().split())
    assert browser.run("return getComputedStyle(document.querySelector('canvas')).opacity") == "0"
    assert press_start(browser, daemon, "play")["number"] == game["number"]
    wait_for(lambda: daemon.query(TRIALS) == [("spoiled",), ("open",)])
    assert len(daemon.query("SELECT DISTINCT condition FROM trials")) == 1
    assert daemon.station()["blinded"]
    browser.forgive_outage()
