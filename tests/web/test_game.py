"""Maze-Ball in headless Chromium, against the real daemon."""

import itertools
import json
import math

import numpy as np
import pytest
from scipy.optimize import least_squares
from selenium.webdriver.common.keys import Keys

from support.programs import wait_for

pytestmark = pytest.mark.plain

STAGE = "const {stage} = await import('/game/main.js');"
MODULES = """const {Maze, CELLS, SIDE, CELL, cellAt, seededRandom} = await import('/game/maze.js');
    const {World} = await import('/game/world.js');
    const {autopilot} = await import('/game/autopilot.js');
    const {FollowCamera, withSmoothing} = await import('/game/follow.js');
    const {VARIANTS} = await import('/game/variants.js');"""
ARROWS = {(-1, 0): Keys.LEFT, (1, 0): Keys.RIGHT, (0, -1): Keys.UP, (0, 1): Keys.DOWN}


def sees_camera(browser, distance, height):
    """Of the camera that three.js draws with."""
    x, y, z = browser.run(
        STAGE + "const {position} = stage.view.camera, {ball} = stage.world;"
        "return [position.x - ball.x, position.y, position.z - ball.z]"
    )
    return math.dist([x, y, z], [0, height, distance]) < 0.05


def test_rules_and_camera(start, browser):
    browser.open(start(), "/")
    browser.wait_text("p1 (simulated)")

    variants = browser.run(MODULES + "return VARIANTS")
    profiles = {
        each["name"]: tuple(each["camera"][axis] for axis in ["distance", "height", "coherence"])
        for each in variants
        if each["camera"]
    }
    assert sorted(profiles.values()) == list(itertools.product([2.5, 6], [6, 15], [0.01, 0.35]))
    assert (profiles["1"], profiles["6"]) == ((2.5, 6, 0.01), (2.5, 15, 0.35))  # the paper's Fig. 5
    assert [each["name"] for each in variants if each["lowWalls"]] == ["9"]

    games = browser.run(
        MODULES
        + """return [1, 2, 3].map((seed) => {
          const maze = new Maze(seed), random = seededRandom(seed);
          let throughWalls = 0;
          const play = (keys) => {
            const world = new World(maze, 90, seed);
            for (let step = 0, push; world.time < 90; step++) {
              if (step % 12 === 0) push = keys(world, step) ?? push;
              const from = cellAt(world.ball);
              world.step(push);
              const to = cellAt(world.ball);
              // Cutting an open corner is two steps; the way round a wall is at least three.
              throughWalls += to !== from && maze.stepsFrom([from])[to] > 2;
            }
            return {score: world.score, hits: world.hits, zombies: world.zombies.length};
          };
          const any = () => Math.floor(3 * random()) - 1;
          return {
            reachable: maze.stepsFrom([0]).every(Number.isFinite),
            deadEnds: maze.exits.filter((exits) => exits.length < 2).length,
            still: play(() => ({x: 0, z: 0})),
            mashing: play((_, step) => (step % 48 ? null : {x: any(), z: any()})),
            careful: play(autopilot),
            throughWalls,
          };
        })"""
    )
    for game in games:
        assert (game["reachable"], game["deadEnds"], game["throughWalls"]) == (True, 0, 0)
        assert game["still"]["zombies"] == 10 and game["still"]["hits"] >= 10
        assert game["careful"]["hits"] < game["mashing"]["hits"]
        assert game["careful"]["score"] > 5 * game["mashing"]["score"]

    once, often = browser.run(
        MODULES
        + """return [1, 24].map((frames) => {
          const camera = new FollowCamera();
          const steering = withSmoothing({distance: 6, height: 15, coherence: 0.35});
          for (let i = 0; i < frames; i++) camera.step({x: 2, z: -1}, steering, 0.2 / frames);
          return [camera.position.x, camera.position.y, camera.position.z];
        })"""
    )

    def misses(place):
        constraints = [place[0] - 2, place[1] - 15, place[2] + 1 - 6]
        movement = place - [0, 10.5, 4.25]
        return np.r_[math.sqrt(0.65) * np.array(constraints), math.sqrt(0.35) * movement]

    assert once == pytest.approx(least_squares(misses, np.zeros(3)).x, abs=1e-6)
    assert often == pytest.approx(once)


def test_keys_play_a_game_under_the_daemons_camera(start, browser):
    daemon = start()
    browser.open(daemon, "/game/", seconds=600)
    wait_for(lambda: browser.focused() == "Play")
    browser.press(Keys.ENTER)
    browser.wait(".hud")
    for camera in [(6, 15), (2.5, 6)]:
        daemon.game("fixed", camera={"distance": camera[0], "height": camera[1], "coherence": 0.01})
        wait_for(lambda at=camera: sees_camera(browser, *at), "the camera to follow")

    def events(name):
        return daemon.query("SELECT value, time FROM events WHERE name = ?", name)

    def roll():
        push = browser.run(STAGE + MODULES + "return autopilot(stage.world)")
        with browser.holding(ARROWS.get((push["x"], push["z"]), Keys.UP)):
            browser.run("await new Promise((done) => setTimeout(done, 150))")
        return events("token")

    assert wait_for(roll, "a token", seconds=90)[0][0] == 10
    # Walking into a zombie would take as long as chance liked.
    browser.run(STAGE + "const {ball, zombies: [{x, z}]} = stage.world; ball.x = x; ball.z = z")
    wait_for(lambda: events("zombie_hit"), "a hit")
    wait_for(lambda: daemon.query("SELECT 1 FROM shown_camera WHERE abs(height - 6) < 0.05"))
    words = browser.text().split()
    assert not {"bpm", "µS", "fixed", "fun"} & set(words), words

    browser.press("p")
    wait_for(lambda: events("pause") and browser.focused() == "Carry on")
    browser.tab_to("Give up")
    browser.press(Keys.ENTER)
    spoiled = [("adaptive", "the player gave up")]
    wait_for(lambda: daemon.query("SELECT condition, reason FROM trials") == spoiled)
    assert len(events("resume")) == 1


def test_a_variant_is_recorded_and_leaves_nothing_to_the_next_game(start, browser):
    daemon = start()
    browser.open(daemon, "/game/", variant=6, seconds=2)
    wait_for(lambda: browser.focused() == "Play")
    browser.press(Keys.ENTER)
    wait_for(lambda: browser.focused() == "Play again")
    assert sees_camera(browser, 2.5, 15)
    complete = "SELECT condition, data FROM trials WHERE status = 'complete'"
    [(condition, data)] = wait_for(lambda: daemon.query(complete))
    assert condition == "6" and json.loads(data)["maze"] == 1
    wait_for(lambda: daemon.station()["state"] != "fixed")

    daemon.game("fixed", camera={"distance": 6, "height": 15, "coherence": 0.35})
    first_view = browser.run(
        STAGE
        + """document.querySelector('#variant').value = 'adaptive';
        document.querySelector('.primary').click();
        while (!stage.round) await new Promise((done) => setTimeout(done, 1));
        return stage.follow.shown"""
    )
    assert first_view == pytest.approx({"distance": 4.25, "height": 10.5, "coherence": 0.18}, 0.05)
    assert daemon.station()["state"] != "fixed"


def test_an_unknown_variant_plays_nothing(start, browser):
    browser.open(start(), "/game/", variant=10)
    browser.wait_text('"10"', "[role=alert]")
    assert not browser.has("button")


def test_the_letter_keys_keep_their_places_on_azerty(start, browser):
    azerty = """navigator.keyboard.getLayoutMap = async () =>
        new Map(Object.entries({KeyW: 'z', KeyA: 'q', KeyS: 's', KeyD: 'd'}))"""
    with browser.before_pages(azerty):
        browser.open(start(), "/game/")
        browser.wait_text("Z Q S D")
    for code, key, push in [("KeyW", "z", (0, -1)), ("KeyA", "q", (-1, 0)), ("KeyD", "d", (1, 0))]:
        browser.key(code, key)
        assert browser.run(STAGE + "const {x, z} = stage.keys.read(); return [x, z]") == [*push]


def test_free_play_outlasts_a_second_game_pauses_when_hidden_and_ends_on_leaving(start, browser):
    daemon = start()
    browser.open(daemon, "/game/", seconds=600)
    browser.click("Play")
    browser.wait(".hud")
    with browser.other_tab("window"):
        browser.open(daemon, "/game/", variant=6)
        browser.click("Play")
        browser.find("Try again")
    assert daemon.query("SELECT condition, status FROM trials") == [("adaptive", "open")]
    assert daemon.station()["state"] != "fixed"
    with browser.other_tab():
        wait_for(lambda: daemon.station()["state"] == "holding")
    browser.click("Carry on")
    wait_for(lambda: daemon.station()["state"] != "holding")

    browser.open(daemon, "/")
    wait_for(lambda: daemon.query("SELECT status FROM trials") == [("spoiled",)])
    browser.driver.back()
    browser.click("Play")
    wait_for(lambda: daemon.query("SELECT status FROM trials") == [("spoiled",), ("open",)])
    assert daemon.station()["state"] != "holding"
    browser.forgive_outage()


def test_the_game_rides_out_a_restart(start, browser):
    daemon = start()
    browser.open(daemon, "/game/", seconds=600)
    wait_for(lambda: browser.focused() == "Play")
    browser.press(Keys.ENTER)
    browser.wait(".hud")
    far = {"distance": 6, "height": 15, "coherence": 0.01}
    daemon.game("fixed", camera=far)
    wait_for(lambda: sees_camera(browser, 6, 15))

    daemon.kill()
    browser.press("p")
    browser.run("await new Promise((done) => setTimeout(done, 500))")
    browser.press("p")
    wait_for(lambda: sees_camera(browser, 4.25, 10.5), "the home camera")
    daemon.start()
    daemon.game("fixed", camera=far)
    wait_for(lambda: sees_camera(browser, 6, 15))
    queued = "SELECT name, time FROM events WHERE name IN ('pause', 'resume')"
    wait_for(lambda: len(daemon.query(queued)) == 2, "the queued events")
    stamps = dict(daemon.query(queued))
    assert stamps["resume"] - stamps["pause"] > 0.45, "stamped when they happened"
    browser.forgive_outage()
