"""Every client library against the real daemon."""

import json
import time

import pytest
from clients.games import LANGUAGES, STUDY, place_of, playing, sim_stations

from support.daemon import Daemon
from support.programs import wait_for

pytestmark = pytest.mark.threads

TEXT = "é'); DROP TABLE events; -- \"😀"
HEALTH = """SELECT 1 FROM game_inputs JOIN sessions USING (session)
    WHERE station = ? AND name = 'health' AND value = 0.25"""


def rows(daemon, station, columns, table, where="1"):
    joined = f"{table} AS it JOIN sessions USING (session) WHERE station = ? AND {where}"
    return daemon.query(f"SELECT {columns} FROM {joined} ORDER BY it.rowid", station)


def test_every_request_is_accepted_and_stored(tmp_path):
    stations = sim_stations("publish_estimates = yes\nhead_start = 30")
    with Daemon(tmp_path, stations) as daemon, playing(*place_of(daemon)) as games:
        games.connected()
        wait_for(lambda: all(daemon.station(name)["time"] > 30 for name in LANGUAGES))
        for game in games:
            *replies, felt, membership, predicted, rated = game.ask("every", TEXT, count=20)
            assert [reply.get("error") for reply in replies] == [None] * 16, game.name
            assert replies[1]["stations"] == LANGUAGES
            assert abs(felt["arousal"]) <= 1 and abs(felt["valence"]) <= 1, game.name
            assert felt["valence_is_proxy"] is True and rated["ratings"] == 1, game.name
            assert membership["error"]["code"] == predicted["error"]["code"] == "conflict"
        assert games.quit() == [0] * len(games)
    for name in LANGUAGES:
        [(value, data)] = rows(daemon, name, "value, data", "events", "name LIKE 'é%'")
        assert (value, json.loads(data)) == (2.5, {TEXT: [1, True, None, TEXT]})
        trials = rows(daemon, name, "name, condition, it.status", "trials")
        assert trials == [("a", "near", "complete"), ("b", None, "complete")]
        answers = rows(daemon, name, "question, choice, rating, second_trial", "answers")
        assert answers == [("fun", "second", None, 2), ("fear", None, 4, 1)]
    shown = daemon.query("SELECT distance, height, coherence FROM shown_camera")
    assert shown == [(3, 7, 0.2)] * len(LANGUAGES)


def test_camera_ranges_and_events_survive_a_crash_of_the_daemon(tmp_path):
    with Daemon(tmp_path, sim_stations()) as daemon, playing(*place_of(daemon)) as games:
        games.order("range", 30)
        games.order("fix", 55)
        games.until(lambda frame: frame["state"] == "fixed" and frame["distance"] > 50)
        games.order("burst", 40)
        daemon.kill()
        before = time.monotonic()
        games.order("event", "unheard")
        after = time.monotonic()
        games.until(lambda frame: frame["state"] == "disconnected" and frame["distance"] < 45)
        for frame in games.until(lambda frame: "refused" in frame["problem"].lower()):
            assert frame["distance"] > 30 and frame["queued"] > 0

        daemon.start()
        games.connected()
        games.drained()
        for name in LANGUAGES:
            assert daemon.station(name)["ranges"]["distance"]["home"] == 30
            burst = rows(daemon, name, "value", "events", "name = 'burst'")
            assert burst == [(number,) for number in range(40)], name
            [(stored,)] = rows(daemon, name, "clock_origin + time", "events", "name = 'unheard'")
            assert before - 0.1 < stored < after + 0.1, name
        assert games.quit() == [0] * len(games)


def test_named_controls_outlast_the_daemon_and_a_dead_games_settings_end(tmp_path):
    stations = sim_stations("goal = tension hold 0.5")
    with Daemon(tmp_path, stations, resume_within="0") as daemon:
        with playing(*place_of(daemon)) as games:
            for game in games:
                assert game.ask("declare")[0]["ok"]
                assert "'value'" in game.ask("named", count=3)[2]["warnings"][0], game.name
            games.until(lambda frame: frame["fog"] > 44)
            games.order("fog", 43)
            games.order("input", 0.25)
            for name in LANGUAGES:
                wait_for(lambda name=name: daemon.query(HEALTH, name), "an input")
            daemon.stop()
            daemon.start()
            for name in LANGUAGES:
                wait_for(lambda name=name: "fog" in daemon.station(name)["controls"])
                fog = daemon.game("controls", station=name)["controls"]["fog"]
                assert (fog["high"], fog["tension"]) == (50, "rises"), name
            for game in games:
                game.ask("named", count=3)
                game.ask("pause", count=2)
                held = daemon.station(game.name)["holders"]
                assert [(each["what"], each["by"]) for each in held] == [
                    ("fixed", "game"),
                    ("pause", "game"),
                ]
        with playing(*place_of(daemon)):
            wait_for(lambda: not any(daemon.station(name)["holders"] for name in LANGUAGES))
    assert daemon.query("SELECT name, value FROM shown_controls") == [("fog", 43)] * len(LANGUAGES)


def test_a_game_takes_a_participant_through_a_study(tmp_path):
    stations = ""
    for name in LANGUAGES:
        (tmp_path / f"{name}.study").write_text(STUDY.replace("short", name))
        stations += f"[station {name}]\ndriver = sim\nstudy = {name}.study\n"
    with (
        Daemon(tmp_path, stations) as daemon,
        playing("localhost", *place_of(daemon)[1:]) as games,
    ):
        for game in games:
            daemon.control("study_start", station=game.name, participant=game.name)
            step = game.ask("step")[0]["step"]
            for verb in ("begin", "done", "begin", "done", "choose"):
                step = game.ask(verb, step["id"])[0]["step"]
            assert step["kind"] == "done"
            assert rows(daemon, game.name, "question, choice", "answers") == [("fun", "both")]


def test_a_game_feeds_its_station_samples(tmp_path):
    stations = sim_stations().replace("= sim", "= client")
    with Daemon(tmp_path, stations) as daemon, playing(*place_of(daemon)) as games:
        games.connected()
        games.order("packet")
        games.drained()
        wait_for(lambda: all(daemon.station(name)["samples"] for name in LANGUAGES))
    # The packet holds 77 beats a minute, and an interval of 778/1024 s.
    intervals = daemon.query("SELECT rr FROM heart_samples WHERE rr")
    assert intervals == [(pytest.approx(778 / 1.024),)] * len(LANGUAGES)


def test_a_misspelt_station_is_named_and_its_events_wait(tmp_path):
    with Daemon(tmp_path) as daemon, playing(*place_of(daemon), station="pl") as games:
        games.order("event", "early")
        games.until(lambda frame: "'p1'" in frame["problem"], "the nearest name")
        assert games.quit(0) == [1] * len(games)
