"""`learn = yes` finds what each control does, and `affectlab effects` pools it."""

import contextlib
import json
import sqlite3

import numpy as np
import pytest
from steering import planted
from steering.first_day import FIRST_SEED, learning, truth_of
from steering.tools import numbers, station_config, units

from support.daemon import Daemon
from support.programs import affectlab, affectlab_json, wait_for

GAME = ("--controls", "fog, music", "--effect", "fog=0.3", "--learn")


def probes(database, columns="time, name, size"):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return connection.execute(f"SELECT {columns} FROM probes ORDER BY session, time").fetchall()


@pytest.fixture(scope="module")
def playtest(tmp_path_factory):
    """Four simulated players, whom fog arouses and music leaves cold."""
    folder = tmp_path_factory.mktemp("playtest")
    for seed in range(FIRST_SEED, FIRST_SEED + 4):
        truth_of(folder, seed, 900, *GAME, "--database", folder / "playtest.db")
    return folder / "playtest.db"


@pytest.mark.plain
def test_it_helps_players_on_whom_the_camera_works_backwards_and_costs_others_little(tmp_path):
    got = learning(tmp_path, range(FIRST_SEED, FIRST_SEED + 24))
    assert got["backwards, learning"] >= got["backwards, frozen"] + 0.25
    assert got["as stated, learning"] >= got["as stated, not learning"] - 0.05


@pytest.mark.plain
def test_three_planted_beats_a_minute_are_found_in_real_heart_rates(tmp_path):
    got = planted.figures(tmp_path, planted.matches(), planted.PLANTED_BPM, range(10))
    assert got["players with a positive effect"] >= 0.85 and got["studies with p < 0.05"] >= 0.8


@pytest.mark.plain
def test_nothing_planted_is_seldom_a_finding(tmp_path):
    got = planted.figures(tmp_path, planted.matches(), 0, range(20))
    assert got["studies with p < 0.05"] <= 0.15 and got["intervals that hold 0"] >= 0.85
    assert got["players beyond 2 SD"] <= 0.1


def test_effects_tells_the_control_that_works_from_the_one_that_does_not(playtest, tmp_path):
    report = tmp_path / "effects.html"
    found = affectlab_json("effects", "--database", playtest, "--report", report)
    fog, music = found["controls"]["fog"], found["controls"]["music"]
    assert found["simulated"] and found["sessions"] == 4
    assert 0 < fog["interval"][0] < fog["effect"] < fog["interval"][1] and fog["p_holm"] < 0.01
    assert music["interval"][0] < 0 < music["interval"][1]
    assert report.read_text().count("<svg") >= 2


def test_a_session_with_probes_replays_exactly(playtest):
    verdict = affectlab_json("run", "--database", playtest, "--session", 2, "--verify")
    assert verdict["reproduced"] and verdict["tables"]["probes"]["rows"] > 200


def test_probes_shrink_as_it_grows_sure(playtest):
    sizes = np.array([(t, abs(size)) for t, name, size in probes(playtest) if name == "fog"])
    assert sizes[sizes[:, 0] > 780, 1].mean() < 0.7 * sizes[sizes[:, 0] < 60, 1].mean()


def test_the_next_player_starts_from_the_pooled_effects(playtest, tmp_path):
    effects = tmp_path / "effects.json"
    effects.write_text(json.dumps(affectlab_json("effects", "--database", playtest)))
    game = ("--controls", "fog, music", "--effect", "fog=0.3", "--script", "rest")
    fresh = truth_of(tmp_path, 600, 60, *game)
    informed = truth_of(tmp_path, 600, 60, *game, "--effects", effects)
    assert set(fresh["fog"]) == set(informed["music"]) == {0.5}
    assert informed["fog"][20:].mean() > 0.55


def test_probes_keep_to_the_limits_and_the_speed(tmp_path):
    config = station_config(
        tmp_path, "learn = yes\nheight_min = 9\nheight_max = 11\ncamera_speed = 0.02"
    )
    recording = tmp_path / "player.csv"
    recording.write_text(affectlab("simulate", "--seconds", 200).stdout)
    track = numbers(affectlab("run", recording, "--config", config).stdout)
    assert 9 <= track["height"].min() < track["height"].max() <= 11
    assert np.abs(np.diff(units(track), axis=0)).max() == pytest.approx(0.02 / 32)


def test_it_never_probes_during_a_hold_or_a_fixed_camera(tmp_path):
    with Daemon(tmp_path, "[station p1]\ndriver = sim\nspeed = 40\nlearn = yes\n") as daemon:

        def play():
            start = daemon.station()["time"] or 0
            wait_for(lambda: (daemon.station()["time"] or 0) > start + 30)
            return start + 1, daemon.station()["time"]

        play()
        daemon.game("hold", hold=True)
        held = play()
        daemon.game("fixed", camera={"distance": 3, "height": 7, "coherence": 0.1})
        daemon.game("hold", hold=False)
        fixed = play()
        daemon.game("fixed", camera=None)
        free = play()
    times = np.ravel(probes(daemon.database, "time"))
    counts = [((times > start) & (times < end)).sum() for start, end in (held, fixed, free)]
    assert counts[:2] == [0, 0] and counts[2] >= 9


def test_sessions_without_probes_are_refused_with_the_key_to_set(tmp_path):
    truth_of(tmp_path, 1, 60, "--steer", "--database", tmp_path / "plain.db")
    assert "learn" in affectlab("effects", "--database", tmp_path / "plain.db", status=1).stderr
