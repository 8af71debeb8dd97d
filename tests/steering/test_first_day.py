"""With no config, a player feels the default goal, and in comfort."""

import json

import numpy as np
import pytest
from steering.first_day import FIRST_SEED, REAL, enjoyment, fright, share_at_a_limit
from steering.tools import signals, station_config, table_of, units, write_recording

from support.programs import ROOT

SPEED = 0.1  # of a range in a second


def steer(folder, columns, *options):
    return table_of("run", write_recording(folder / "recording.csv", columns), *options)


def watch(seconds, bpm=70):
    time = np.arange(float(seconds))
    return {"time": time, "hr": bpm(time) if callable(bpm) else np.full(seconds, bpm)}


@pytest.mark.plain
@pytest.mark.parametrize(("script", "target"), [("waves", 0.80), ("plateaus", 0.89)])
def test_simulated_players_enjoy_it(tmp_path, script, target):
    seeds = range(FIRST_SEED, FIRST_SEED + 40)
    assert enjoyment(tmp_path, seeds, 900, 60, "--script", script, "--steer") >= target


def test_a_fright_shows_on_real_players_who_are_seldom_at_a_limit(tmp_path):
    delays, tracks = zip(*(fright(tmp_path, name) for name in REAL), strict=True)
    assert np.median(delays) <= 3.5 and sorted(delays)[6] <= 8
    assert np.mean([share_at_a_limit(track) for track in tracks]) < 0.15
    for track in tracks:
        assert np.abs(np.diff(units(track), axis=0)).max() <= SPEED / 32 + 1e-9


def test_steering_eases_in_when_warm_up_ends(tmp_path):
    track = steer(tmp_path, signals(40))
    start = (track["state"] == "adapting").argmax()
    assert np.ptp(units(track)[: start + 32], axis=0).max() < 0.01
    assert np.ptp(units(track), axis=0).min() > 0.05


def test_nothing_wobbles_with_the_heartbeat(tmp_path):
    columns = signals(200)
    del columns["sc"]
    height = units(steer(tmp_path, columns))[120 * 32 :, 1]
    assert np.abs(np.diff(height)).sum() < 0.02


def test_each_control_moves_by_its_direction_and_an_unknown_one_stays(tmp_path):
    scared = watch(120, lambda time: 70 + 20 * (time >= 60))
    track = steer(tmp_path, scared, "--controls", "fog:rises, light:falls, music")
    calm, tense = 59 * 32, 110 * 32
    assert track["fog"][calm] > 0.55 > 0.45 > track["fog"][tense]
    assert track["light"] == pytest.approx(1 - track["fog"], abs=1e-9)
    assert set(track["music"]) == {0.5}


def test_a_goal_follows_its_curve_and_repeats(tmp_path):
    goal = "tension follow 0:0.5 60:0.7 80:0.7 100:0.4 repeat 120"
    track = steer(tmp_path, watch(360), "--controls", "fog:rises", "--goal", goal)
    wanted = np.interp(track["time"] % 120, [0, 60, 80, 100, 120], [0.5, 0.7, 0.7, 0.4, 0.5])
    assert track["tension"][30 * 32 :] == pytest.approx(wanted[30 * 32 :], abs=0.05)


def test_a_config_with_its_own_fun_model_and_no_goal_steers_by_it(tmp_path):
    model = json.loads((ROOT / "conf/models/fun.json").read_text())
    (tmp_path / "own.json").write_text(json.dumps(model))
    config = station_config(tmp_path, "models = default, own.json")
    assert steer(tmp_path, signals(60), "--config", config)["fun"][-1] == pytest.approx(
        0.7, abs=0.02
    )
