"""From recorded sessions to a model in the running daemon."""

import shutil

import numpy as np
import pytest
from data.lab import add_answer, add_session, add_trial, insert, query
from learn.studies import CAMERA, read_csv

from support.daemon import Daemon
from support.programs import affectlab, affectlab_json, wait_for

TRIALS, WINDOW = 14, 20
FLAGS = ["--window", WINDOW, "--permutations", 0]
FEATURES = ["--select", "none", "--features", "hr_mean,sc_mean,sc_range,rr_rmssd,bvp_sd"]


def trial_end(trial):
    return 40 + 25 * trial


def record_player(database, seed):
    """A simulated player's trials, each with a camera of its own. They prefer it higher."""
    recording = database.with_suffix(".csv")
    seconds = trial_end(TRIALS) + 5
    recording.write_text(affectlab("simulate", "--seed", seed, "--seconds", seconds).stdout)
    affectlab("import", recording, "-d", database, "--simulated", "--participant", f"P{seed}")
    random, heights = np.random.default_rng(seed), []
    for trial in range(1, TRIALS + 1):
        camera = {axis: round(random.uniform(*ends), 2) for axis, ends in CAMERA.items()}
        heights.append(camera["height"])
        add_trial(database, 1, trial, trial_end(trial) - 24, trial_end(trial))
        insert(database, "shown_camera", session=1, time=trial_end(trial) - 24, **camera)
        if trial % 2 == 0:
            choice = "first" if heights[-2] > heights[-1] else "second"
            add_answer(database, trial_end(trial), "fun", choice, (1, trial - 1), (1, trial))
    return database


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("players")
    return [record_player(folder / f"p{seed}.db", seed) for seed in (1, 2)]


def naming(databases):
    return [word for database in databases for word in ("--database", database)]


def replaying(name, database, model, settings):
    keys = {"driver": "replay", "port": database.with_suffix(".csv"), "speed": 1000}
    keys |= {"models": model, **settings}
    return f"[station {name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


@pytest.mark.parametrize(
    "flags", [["--relative", "--products"], ["--learner", "evolve", "--population", 50]]
)
def test_the_daemon_gives_the_output_that_training_computed(tmp_path, databases, flags):
    model, outputs = tmp_path / "fun.json", tmp_path / "outputs.csv"
    files = [*naming(databases), "--out", model, "--outputs", outputs]
    trained = affectlab_json("train", *files, *FLAGS, *FEATURES, *flags)
    assert trained["pairs"] == TRIALS and trained["weights"]["height"] > 0
    assert {"hr_mean", "sc_range"} <= set(trained["features"])
    expected = {row["id"]: float(row["output"]) for row in read_csv(outputs)}

    cases = {"a": (databases[0], 3), "b": (databases[1], TRIALS)}
    stations = ""
    for name, (database, trial) in cases.items():
        shown = query(database, "SELECT distance, height, coherence FROM shown_camera")[trial - 1]
        ends = ("min", "max")
        locks = {f"{axis}_{end}": shown[i] for i, axis in enumerate(CAMERA) for end in ends}
        stations += replaying(name, database, model, locks)
    with Daemon(tmp_path, stations) as daemon:
        for name, (database, trial) in cases.items():
            sql = "SELECT value FROM estimates JOIN sessions USING (session)"
            sql += f" WHERE station = '{name}' AND state = 'fun' AND time = {trial_end(trial)}"
            [(live,)] = wait_for(lambda sql=sql: daemon.query(sql), "the trial's end")
            assert live == pytest.approx(expected[f"{database}:1:{trial}"], rel=1e-12)
    assert trained["warnings"] and all(text in daemon.log() for text in trained["warnings"])


def test_the_daemon_flags_other_ranges_and_unseen_inputs(tmp_path, databases):
    model = tmp_path / "fun.json"
    only_skin = ["--select", "none", "--features", "sc_mean"]
    affectlab("train", *naming(databases), *FLAGS, *only_skin, "--out", model)
    add_session(tmp_path / "sweaty.db", seconds=30, level=40)
    settings = {"height_high": 30, "loop": "yes", "speed": 50}
    with Daemon(tmp_path, replaying("p1", tmp_path / "made.db", model, settings)) as daemon:
        assert any("height" in text and "30" in text for text in daemon.station()["warnings"])
        wait_for(
            lambda: "sc_mean is outside the training range" in str(daemon.station()["estimates"]),
            "the warning",
        )


def test_what_is_left_out_is_counted(tmp_path, databases):
    damaged = shutil.copy(databases[0], tmp_path / "damaged.db")
    flat = (trial_end(3) - 20, trial_end(3))
    query(damaged, "UPDATE samples SET bvp = NULL, sc = NULL WHERE time BETWEEN ? AND ?", *flat)
    query(damaged, "UPDATE trials SET start_time = end_time - 5 WHERE trial = 5")
    query(damaged, "UPDATE answers SET choice = 'both' WHERE second_trial = 8")
    add_answer(damaged, 500, "fun", 4, None, (1, 1))
    add_answer(damaged, 501, "Was it fun?", "first", (1, 1), (1, 2))
    files = naming([damaged, databases[1], databases[1]])
    result = affectlab_json("train", *files, *FLAGS, "--out", tmp_path / "models")
    assert result["left_out"] == {"both": 1, "too short": 1, "poor signal": 1}
    assert result["pairs"] == TRIALS - 3 and result["participants"] == 2
    assert any("came twice" in note for note in result["data_notes"])
    assert "1 answers are left out, since 'Was it fun?'" in result["data_notes"][-1]

    again = affectlab_json("evaluate", tmp_path / "models" / "fun.json", *files)
    assert again["left_out"] == result["left_out"] and again["accuracy"] > 0.8
    heights = affectlab_json("stats", *files, "--window", WINDOW)["correlations"]["fun"]["height"]
    assert heights["c"] == 1
    assert "too short" in affectlab("train", *files, "--window", 90, status=1).stderr
