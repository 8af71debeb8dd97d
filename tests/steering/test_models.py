"""Model files: what they compute, what they warn of, and how bad ones are refused."""

import json

import numpy as np
import pytest
from steering.tools import numbers, signals, station_config, table_of, units, write_recording

from support.programs import ROOT, affectlab, affectlab_rows

# Physiology in the table's order; then height, distance and coherence.
TABLE_4 = {
    "challenge": "sc_diff2 -3.66 bvp_absdiff1 -2.44 sc_sd -2.16 hr_slope 2.02 sc_range -0.90"
    " height -3.15 distance 1.81 coherence -1.14",
    "fun": "hr_mean 3.09 sc_range -2.24 sc_min 1.23 rr_vlf -0.12"
    " height 3.35 distance -1.01 coherence -3.99",
    "frustration": "rr_prr50 -2.79 sc_sd 1.50 hr_t_diff -1.08 hr_quad_gamma 0.17"
    " height -1.98 distance 0.27 coherence 5.0",
    "relaxation": "rr_prr50 2.73 hr_last 2.75 sc_diff1_norm 1.07 sc_time_corr 0.30"
    " height 4.94 distance 1.09 coherence -3.89",
    "anxiety": "hr_slope -2.87 sc_mean 1.76 hr_t_min -0.54"
    " height -4.33 distance -1.93 coherence 4.16",
    "excitement": "bvp_diff1_norm 4.41 hr_last -3.26 rr_prr50 2.21 sc_autocorr -1.68"
    " height 0.09 distance -2.12 coherence -4.99",
    "boredom": "sc_autocorr 1.87 hr_quad_beta -1.65 sc_diff2_norm -1.18 sc_min 0.70"
    " height 1.27 distance -1.19 coherence 5.0",
}

GOOD = """{
  "provenance": {"note": "a \\"quoted\\": colon", "more": [{"weight": true}]},
  "version": 1,
  "state": "calm",
  "window": 30,
  "inputs": [
    {"name": "height", "weight": 2},
    {"name": "hr_mean",
     "weight": -1,
     "low": 50, "high": 110}
  ],
  "camera": {
    "height": {"low": 6, "high": 15}}
}
"""


def write_model(folder, state="calm", **keys):
    path = folder / f"{state}.json"
    path.write_text(json.dumps({**json.loads(GOOD), "state": state, **keys}))
    return path


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    columns = signals(150, lambda time: 65 + time / 6, lambda time: 4 + time / 100)
    return write_recording(tmp_path_factory.mktemp("steering") / "rising.csv", columns)


@pytest.mark.parametrize("state", TABLE_4)
def test_the_shipped_weights_are_the_papers(state):
    model = json.loads((ROOT / "conf/models" / f"{state}.json").read_text())
    words = TABLE_4[state].split()
    weights = {item["name"]: item["weight"] for item in model["inputs"]}
    assert weights == dict(zip(words[::2], map(float, words[1::2]), strict=True))


def test_each_model_is_its_formula_over_its_own_window(tmp_path, recording):
    inputs = [
        {"name": "hr_mean", "weight": -3, "low": 50, "high": 110},
        {"name": "sc_max", "times": "distance", "weight": 5, "low": 4, "high": 6},
        {"name": "height", "weight": 2},
    ]
    windows = {"brief": 20, "long": 120}
    for state, window in windows.items():
        write_model(tmp_path, state, inputs=inputs, window=window, bias=0.25)
    track = table_of("run", recording, "--models", tmp_path, "--goal", "brief hold .4", "--explain")
    for state, window in windows.items():
        features = table_of("features", recording, "--window", window)
        at = np.searchsorted(track["time"], features["time"])
        distance, height, _ = units(track)[at].T
        body = 0.25 - 3 * (features["hr_mean"] - 50) / 60
        camera = 2 * height + 5 * ((features["sc_max"] - 4) / 2 - 0.5) * (distance - 0.5)
        assert track[f"{state}_body"][at] == pytest.approx(body, abs=1e-5)
        assert track[f"{state}_camera"][at] == pytest.approx(camera, abs=1e-5)
        assert track[state][at] == pytest.approx(1 / (1 + np.exp(-body - camera)), abs=1e-5)


def test_rest_relative_inputs_ignore_the_sensors_gain(tmp_path):
    columns = signals(120, skin_us=lambda time: 4 + time / 100)
    plain = table_of("run", write_recording(tmp_path / "plain.csv", columns), "--goal", "none")
    columns["sc"] *= 3
    columns["bvp"] = 512 + 200 * columns["bvp"]
    scaled = table_of("run", write_recording(tmp_path / "scaled.csv", columns), "--goal", "none")
    for state in TABLE_4:
        assert scaled[state][40 * 32 :] == pytest.approx(plain[state][40 * 32 :], abs=1e-3)


def test_a_set_point_is_a_percentile_of_the_training_outputs(tmp_path):
    model = write_model(tmp_path, spread=list(np.linspace(0, 1, 21)))
    steady = write_recording(tmp_path / "steady.csv", signals(120))
    track = table_of("run", steady, "--models", model, "--goal", "calm hold 0.8", "--explain")
    assert track["calm_body"][-1] + track["calm_camera"][-1] == pytest.approx(0.8, abs=0.02)


def test_warnings_name_uncertain_signs_other_ranges_and_strange_inputs(tmp_path, recording):
    heart = {"name": "hr_mean", "weight": 1, "low": 50, "high": 110, "seen": [60, 80]}
    inputs = [heart, {"name": "height", "weight": 2}]
    write_model(tmp_path, inputs=inputs, warnings=["the sign of height is uncertain"])
    keys = "models = calm.json\ngoal = calm max\nheight_high = 20\ndistance_high = 9\nwindow = 20"
    said = affectlab("run", recording, "--config", station_config(tmp_path, keys)).stderr
    assert said.count("warning") == 4
    assert "calm: the sign of height is uncertain" in said
    assert "calm: trained with height from 6 to 15, but here it runs from 6 to 20" in said
    assert "calm: trained on 30 s windows, but run on 20 s" in said
    assert "hr_mean is outside the training range of calm (60 to 80)" in said


def test_the_defaults_warn_of_nothing(recording):
    assert affectlab("run", recording).stderr == ""


@pytest.mark.parametrize("listed", ["default, my models", '"my models/fun.json" , default,'])
def test_the_users_model_replaces_the_shipped_one(tmp_path, recording, listed):
    (tmp_path / "my models").mkdir()
    (tmp_path / "my models/report.html").write_text("not a model")
    write_model(tmp_path / "my models", "fun", inputs=[{"name": "height", "weight": 0}])
    done = affectlab("run", recording, "--config", station_config(tmp_path, f"models = {listed}"))
    track = numbers(done.stdout)
    assert set(TABLE_4) < set(track) and set(track["fun"]) == {0.5}
    assert "cannot steer" in done.stderr


def test_clashes_among_models_are_explained(tmp_path, recording):
    def refusal(keys):
        config = station_config(tmp_path, keys)
        return affectlab("run", recording, "--config", config, status=1).stderr

    (tmp_path / "old.json").write_text(write_model(tmp_path).read_text())
    assert "old.json both estimate 'calm'" in refusal("models = .")
    assert "goal = calm hold 0.7" in refusal("models = calm.json")
    (tmp_path / "old.json").unlink()
    for window in (40, 50, 60, 70):
        write_model(tmp_path, f"over{window}", window=window)
    assert "5 window lengths" in refusal("models = .")


@pytest.mark.parametrize(
    "old, new, line, cause",
    [
        ('"version": 1', '"version": 2', 3, "reads version 1"),
        ('"version": 1', '"edition": 1', 2, "not a model file"),
        ('"calm"', '"Very calm"', 4, "a-z"),
        ('"window": 30', '"window": 3', 5, "from 10 to 600"),
        ('"window": 30', '"windw": 30', 5, "did you mean 'window'"),
        ('"window": 30', '"Window": 30', 5, "as 'window'"),
        ('"window": 30', '"state": "calm"', 5, "duplicate"),
        ('"window": 30', '"spread": [1, 2]', 5, "21 numbers"),
        ('"window": 30', '"clamp": "yes"', 5, "true or false"),
        ('"window": 30', '"warnings": [1]', 5, "texts"),
        ('"weight": 2', '"weight": 2, "low": 6', 7, "under 'camera'"),
        ('"hr_mean"', '"hr_maen"', 8, "did you mean 'hr_mean'"),
        ('"weight": -1,', "", 8, "input 2: 'weight' is missing"),
        ('"weight": -1', '"weight": true', 9, "must be a number"),
        ('"weight": -1', '"weight": NaN', 9, "invalid token"),
        ('"low": 50', '"low": 110', 10, "must be above"),
        ('"low": 50', '"times": "zoom", "low": 50', 10, "unknown control"),
        ('"low": 50', '"times": "Game_Health", "low": 50', 10, "a game's input"),
        ('"low": 50', '"baseline": "hr_min", "low": 50', 10, "needs a 'relation'"),
        ('"high": 15', '"high": 6', 13, "camera: height:"),
    ],
)
def test_a_bad_model_is_refused_with_file_line_and_cause(tmp_path, old, new, line, cause):
    path = tmp_path / "calm.json"
    path.write_text(GOOD.replace(old, new))
    said = affectlab("run", "unread.csv", "--models", path, status=1).stderr
    assert f"calm.json:{line}: " in said and cause in said


@pytest.mark.parametrize("scale", [{}, {"low": 0, "high": 1}])
@pytest.mark.parametrize("origin", [0, 1.7e9 + 0.123])
def test_a_recordings_game_numbers_reach_models_and_trials(tmp_path, scale, origin):
    inputs = [{"name": "Game_Health", "weight": 2, **scale}]
    model, played, trials, database = (tmp_path / n for n in ("m.json", "p.csv", "t.csv", "p.db"))
    model.write_text(json.dumps({"version": 1, "state": "calm", "inputs": inputs}))
    health = [0.5] * 40 + [1] * 40 + [""] * 20
    rows = [f"{origin + t},70,{h},{'easy' if t > 9 else 3}" for t, h in enumerate(health)]
    played.write_text("\n".join(["time,hr,GAME_health,game_mode", *rows, ""]))
    trials.write_text("start,end,label\n2,38,low\n42,78,high\n")
    imported = affectlab("import", played, "--trials", trials, "--participant", "A", "-d", database)
    assert "game_mode" in imported.stderr

    for source in ([played], ["--database", database, "--session", 1]):
        track = table_of("run", *source, "--models", model, "--goal", "none")
        at = np.searchsorted(track["time"] - track["time"][0], [38, 41, 85, 95])
        expected = 1 / (1 + np.exp(-2 * np.array([0.5, 1, 1, np.nan])))
        assert track["calm"][at] == pytest.approx(expected, nan_ok=True)
    stored = affectlab_rows("export", "-d", database, "--table", "trials")
    assert [float(trial["game_health"]) for trial in stored] == [0.5, 1]
    assert "game_mode" not in stored[0]


def test_a_file_saved_on_windows_reads_the_same(tmp_path, recording):
    def output(data):
        (tmp_path / "calm.json").write_bytes(data)
        return affectlab("run", recording, "--models", tmp_path, "--goal", "calm max").stdout

    assert output(GOOD.encode()) == output(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
