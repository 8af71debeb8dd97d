"""affectlab run: the body steers the camera by the paper's models, within the designer's limits."""

import itertools

import numpy as np
import pytest
from steering.first_day import REAL
from steering.tools import AXES, numbers, signals, station_config, table_of, units, write_recording

from support.programs import affectlab, shared_data

STATES = [
    "anxiety",
    "boredom",
    "challenge",
    "excitement",
    "frustration",
    "fun",
    "relaxation",
    "tension",
]
FUN = ("--goal", "fun hold 0.7")


def steer(folder, columns, *options):
    return table_of("run", write_recording(folder / "recording.csv", columns), *(options or FUN))


def test_one_row_per_sample_with_each_models_output(tmp_path):
    track = steer(tmp_path, signals(60))
    assert list(track) == ["time", "state", *AXES, *STATES]
    assert np.array_equal(track["time"], np.arange(60 * 32) / 32)
    assert [state for state, _ in itertools.groupby(track["state"])] == ["warming", "adapting"]
    assert set(track["state"][30 * 32 :]) == {"adapting"}
    assert all(0 < track[state][-1] < 1 for state in STATES)
    assert track["fun"][-1] == pytest.approx(0.7, abs=0.02)


@pytest.fixture(scope="module")
def real_tracks():
    return {name: table_of("run", shared_data(f"recordings/{name}.csv"), *FUN) for name in REAL}


@pytest.mark.parametrize("name", REAL)
def test_real_players_are_steered_and_not_cornered(real_tracks, name):
    track = real_tracks[name]
    adapting = track["state"] == "adapting"
    assert track["time"][adapting][0] <= 30
    assert adapting[adapting.argmax() :].mean() >= 0.8
    assert adapting[track["time"] > 30].mean() >= 0.8
    assert (np.abs(units(track) - 0.5) > 0.48).all(axis=1).mean() < 0.2


def test_real_players_get_different_tracks(real_tracks):
    heights = [track["height"][30 * 32 : 180 * 32] for track in real_tracks.values()]
    for one, other in itertools.combinations(heights, 2):
        assert np.sqrt(np.mean((one - other) ** 2)) > 0.1


@pytest.mark.parametrize("rest_bpm, at_s", [(55, 60), (70, 120), (70, 124.6), (70, 151), (95, 200)])
def test_a_rise_of_15_bpm_lowers_the_camera(tmp_path, rest_bpm, at_s):
    steady = steer(tmp_path, signals(330, rest_bpm))
    risen = steer(tmp_path, signals(330, lambda time: rest_bpm + 15 * (time >= at_s)))
    drop = steady["height"] - risen["height"]
    assert not drop[: int(at_s * 32)].any()
    assert drop[int((at_s + 10) * 32)] >= 0.03
    assert drop[int((at_s + 120) * 32)] >= 1.0


def test_a_player_already_far_above_rest_is_still_steered(tmp_path):
    def racing(rise):
        return signals(330, lambda time: 65 + np.clip(time - 40, 0, 18) + rise * (time >= 200))

    drop = steer(tmp_path, racing(0))["height"] - steer(tmp_path, racing(15))["height"]
    assert drop[320 * 32] >= 1.0


def test_the_camera_does_not_jitter_with_the_heartbeat(tmp_path):
    height = steer(tmp_path, signals(200))["height"][120 * 32 :]
    assert np.abs(np.diff(height)).sum() < 0.1


@pytest.mark.parametrize("channel, reason", [("sc", "sc_range"), ("bvp", "hr_mean")])
def test_a_missing_input_holds_and_is_named(tmp_path, channel, reason):
    columns = signals(60)
    del columns[channel]
    done = affectlab("run", write_recording(tmp_path / "half.csv", columns), "--explain", *FUN)
    track = numbers(done.stdout)
    assert track["state"][-1] == "holding" and set(track["height"]) == {10.5}
    assert np.isnan(track["fun"]).all()
    assert f"fun needs {reason}" in track["reason"][-1] and "absent" in track["reason"][-1]
    assert track["reason"][-1] in done.stderr


@pytest.mark.parametrize("channel", ["bvp", "sc"])
def test_a_fault_holds_the_camera_until_it_passes(tmp_path, channel):
    columns = signals(200)
    columns[channel][80 * 32 : 110 * 32] = 0
    track = steer(tmp_path, columns)
    during = slice(86 * 32, 110 * 32)
    assert set(track["state"][during]) == {"holding"} and np.ptp(track["height"][during]) == 0
    assert set(track["state"][140 * 32 :]) == {"adapting"}
    assert np.ptp(track["height"][70 * 32 :]) < 0.3


@pytest.mark.parametrize("goal, corner", [("fun max", [0, 1, 0]), ("boredom min", [1, 0, 0])])
def test_extremes_follow_the_papers_signs(tmp_path, goal, corner):
    assert units(steer(tmp_path, signals(120), "--goal", goal))[-1] == pytest.approx(corner)


def test_limits_speed_and_interval_hold_for_a_wild_player(tmp_path):
    keys = "height_min = 9\nheight_max = 11\ndistance_min = 3\ndistance_max = 3\n"
    config = station_config(
        tmp_path, keys + "goal = fun hold 0.7\ncamera_speed = 0.01\ncamera_interval = 2"
    )
    wild = signals(400, lambda time: 90 + 35 * np.sin(time / 30))
    track = steer(tmp_path, wild, "--config", config)
    assert (track["height"].min(), track["height"].max()) == pytest.approx((9, 11))
    assert 9 <= track["height"].min() and track["height"].max() <= 11
    assert set(track["distance"]) == {3}
    moves = np.abs(np.diff(units(track), axis=0)).max(axis=1)
    assert moves.max() == pytest.approx(0.02)
    assert np.diff(track["time"][1:][moves > 0]).min() == 2


@pytest.mark.parametrize(
    "keys, cause",
    [
        ("goal = fnu max", "did you mean 'fun'"),
        ("goal = fun hold 7", "below 1"),
        ("camera_sped = 1", "did you mean 'camera_speed'"),
        ("camera_speed = fast", "not a number"),
        ("window = 3", "at least 10"),
        ("height_low = 15", "must differ from low"),
        ("height_max = 20", "within low (6) and high (15)"),
        ("height_home = 1", "within the limits"),
        ("models = nowhere", "No such file"),
        ("models = .", "no .json files"),
        ("models =", "expected files"),
    ],
)
def test_a_bad_key_is_refused_with_its_line(tmp_path, keys, cause):
    done = affectlab("run", "unread.csv", "--config", station_config(tmp_path, keys), status=1)
    assert "affectd.conf:3: " in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["run", "a.csv", "--verify"],
        ["run", "--database", "a.db"],
        ["run", "a.csv", "--goal", "fun"],
        ["run", "a.csv", "--station", "p1"],
        ["simulate", "--rate", "0"],
        ["simulate", "--seconds", "nan"],
        ["simulate", "--script", "calm"],
        ["simulate", "--steer", "--camera", "a.csv"],
    ],
)
def test_misuse(arguments):
    assert not affectlab(*arguments, status=2).stdout


def test_a_simulated_loop_gives_the_same_camera_when_its_recording_is_run(tmp_path):
    recording, truth_path = tmp_path / "simulated.csv", tmp_path / "truth.csv"
    recording.write_text(affectlab("simulate", "--steer", "--truth", truth_path).stdout)
    truth, track = numbers(truth_path.read_text()), table_of("run", recording)
    assert truth["height"][1:] == pytest.approx(track["height"][31:-1:32], abs=1e-4)
    assert np.ptp(truth["height"][30:]) > 1.5


def test_a_seed_names_one_player():
    one, again, other = (affectlab("simulate", "--seconds", 5, "--seed", n) for n in (7, 7, 8))
    assert one.stdout == again.stdout != other.stdout
