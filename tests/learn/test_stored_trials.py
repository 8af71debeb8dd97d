"""What training and comparison take from stored trials: controls, ratings, windows and losses."""

import json
import shutil

import numpy as np
import pytest
from data.lab import add_answer, add_change, add_session, add_trial, insert, query

from support.programs import affectlab, affectlab_json, affectlab_rows

PEOPLE, TRIALS, LENGTH = 3, 8, 24
QUICK = ["--permutations", 0]


def start_of(trial):
    return 10 + 25 * trial


def every_trial():
    return [(session, trial) for session in range(1, PEOPLE + 1) for trial in range(1, TRIALS + 1)]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Imported recordings of simulated players, with trials and nothing else."""
    database = tmp_path_factory.mktemp("recorded") / "recorded.db"
    recording = database.with_suffix(".csv")
    for seed in range(1, PEOPLE + 1):
        seconds = start_of(TRIALS + 1)
        recording.write_text(affectlab("simulate", "--seed", seed, "--seconds", seconds).stdout)
        affectlab("import", recording, "-d", database, "--simulated", "--participant", f"P{seed}")
    for session, trial in every_trial():
        start, condition = start_of(trial), "ab"[trial % 2]
        add_trial(database, session, trial, start, start + LENGTH, condition=condition)
    return database


@pytest.fixture
def database(recorded, tmp_path):
    return shutil.copy(recorded, tmp_path / "study.db")


def rate(database, ratings, question="fun"):
    for (session, trial), rating in zip(every_trial(), ratings, strict=True):
        add_answer(database, start_of(trial) + LENGTH, question, rating, None, (session, trial))


def as_live(database, driver, setup):
    query(database, "UPDATE sessions SET status = 'closed', driver = ?", driver)
    query(database, "DELETE FROM changes")
    for session in range(1, PEOPLE + 1):
        add_change(database, session, 0, None, "setup", json.dumps(setup))


def change_each(database, kind, values, first_number=1):
    for (session, trial), value in zip(every_trial(), values, strict=True):
        number = first_number + 2 * trial
        add_change(database, session, number, start_of(trial) - 0.5, kind, json.dumps(value))


def show_heights(database, heights):
    for (session, trial), height in zip(every_trial(), heights, strict=True):
        camera = {"distance": 4, "height": height, "coherence": 0.1}
        insert(database, "shown_camera", session=session, time=start_of(trial), **camera)


def train(database, *flags):
    return affectlab_json("train", "--database", database, *QUICK, *flags)


def exported(database, column, *flags):
    rows = affectlab_rows("export", "--database", database, "--table", "trials", *flags)
    return [row[column] for row in rows]


STEERING = {
    "models": [
        {
            "version": 1,
            "state": "calm",
            "window": 10,
            "inputs": [
                {"name": "height", "weight": 4},
                {"name": "hr_mean", "weight": -4, "low": 50, "high": 110},
            ],
        }
    ],
    "goal": "calm hold 0.5",
}


@pytest.mark.parametrize(
    ("driver", "shown", "origin"),
    [("replay", False, "unseen"), ("text", False, "adapted"), ("text", True, "adapted")],
)
def test_a_camera_that_followed_the_body_is_no_input(database, driver, shown, origin):
    as_live(database, driver, STEERING)
    heights = [float(height) for height in exported(database, "height", "--window", 20)]
    if shown:
        show_heights(database, np.round(heights))
    rate(database, heights)
    assert set(exported(database, "camera_origin", "--window", 20)) == {origin}
    result = train(database, "--window", 20)
    assert result["camera"] == {} and result["camera_accuracy"] is None
    assert "height" not in result["weights"] and result["reacts_to_body"]
    links = affectlab_json("stats", "--database", database, "--window", 20)["correlations"]
    assert "height" not in links["fun"]


def test_a_game_that_ignores_the_controller_assigns_its_camera(database):
    as_live(database, "text", STEERING)
    heights = np.random.default_rng(1).uniform(6, 15, PEOPLE * TRIALS)
    show_heights(database, heights)
    rate(database, heights)
    assert train(database, "--window", 20)["camera"]["height"]["weight"] > 0


def test_named_controls_and_game_inputs_are_learned(database, tmp_path):
    controls = {"fog": {"low": 0.9, "high": 0.1}, "music": {}}
    as_live(database, "text", {"controls": controls, "goal": "none"})
    fog, health = np.random.default_rng(2).uniform(0.1, 0.9, (2, PEOPLE * TRIALS))
    change_each(database, "fixed", [{"fog": value} for value in fog])
    change_each(database, "input", [{"health": value} for value in health], first_number=2)
    rate(database, fog - health)
    assert [float(value) for value in exported(database, "fog", "--whole")] == list(fog)
    model = tmp_path / "fun.json"
    result = train(database, "--whole", "--features", "game_*", "--out", model)
    assert result["weights"]["fog"] < 0 and result["weights"]["game_health"] < 0
    assert result["accuracy"] > 0.85 and not result["reacts_to_body"]
    assert json.loads(model.read_text())["camera"]["fog"] == controls["fog"]
    assert affectlab_json("evaluate", model, "--database", database)["accuracy"] > 0.85


def test_ratings_are_paired_within_each_participant(database):
    ratings = np.random.default_rng(3).integers(1, 4, (PEOPLE, TRIALS)) + [[0], [10], [20]]
    rate(database, ratings.ravel().tolist())
    result = train(database)
    assert result["pairs"] == np.sum(ratings[:, :, None] > ratings[:, None, :])
    assert result["camera"] == {} and result["left_out"] == {}
    assert result["window"] == LENGTH and result["whole_trials"]
    found = affectlab_json("stats", "--database", database)
    assert found["order"]["fun"]["n"] == 0 and "tension" not in found["correlations"]["fun"]
    papers = affectlab_json("stats", "--database", database, "--features", "paper")
    assert len(papers["correlations"]["fun"]) == 57


def test_many_ratings_make_pairs_in_step_with_their_number(tmp_path):
    database = tmp_path / "many.db"
    add_session(database, seconds=40)
    numbers = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400)"
    columns = "session, trial, start_time, end_time, status"
    query(
        database, f"{numbers} INSERT INTO trials ({columns}) SELECT 1, i, 20, 35, 'complete' FROM n"
    )
    query(
        database,
        "INSERT INTO answers SELECT 1, 0, 'fun', NULL, trial, NULL, NULL, 1, trial FROM trials",
    )
    assert affectlab_json("stats", "--database", database)["counts"]["fun"]["pairs"] == 400 * 25


def test_a_poor_pulse_costs_only_the_hearts_features(database):
    for session, trial in every_trial():
        if trial % 2 and trial > 1:
            span = (session, start_of(trial), start_of(trial) + LENGTH - 5)
            query(
                database,
                "UPDATE samples SET bvp = NULL WHERE session = ? AND time BETWEEN ? AND ?",
                *span,
            )
    rate(database, [trial for _, trial in every_trial()])
    result = train(database, "--select", "none", "--features", "hr_mean,sc_mean")
    assert result["pairs"] == PEOPLE * TRIALS * (TRIALS - 1) / 2
    assert set(result["weights"]) == {"hr_mean", "sc_mean"}
    assert {name: row["poor_heart"] for name, row in result["losses"].items()} == {"a": 0, "b": 9}
    assert all(row["counted"] == row["trials"] == 12 for row in result["losses"].values())
    assert exported(database, "hr_mean").count("") == 9 and "" not in exported(database, "sc_mean")


def test_each_persons_baseline_is_named(database, tmp_path):
    add_change(database, 2, 99, 100, "rest", '{"seconds": 60}')
    rate(database, [trial for _, trial in every_trial()])
    flags = ["--relative", "--features", "sc_mean", "--select", "none"]
    result = train(database, *flags, "--report", tmp_path / "r.html", "--runs", 2)
    assert result["baselines"] == {"P1": "provisional", "P2": "rest", "P3": "provisional"}
    assert (
        "for 1 it was a rest period; for 2 it was provisional" in (tmp_path / "r.html").read_text()
    )

    # One baseline serves the trials before a rest and those after it.
    levels = [
        affectlab_json("compare", "--database", database, "--features", "sc_mean", *relative)[
            "values"
        ]
        for relative in ([], ["--relative"])
    ]
    plain, related = (values["sc_mean"][1] for values in levels)
    assert plain[0] / plain[1] == pytest.approx(related[0] / related[1])


def test_a_trials_length_is_not_a_feature(tmp_path):
    """Skin conductance rises by 0.01 a second throughout, so only length could tell these apart."""
    database = tmp_path / "lengths.db"
    for person, level in (("P1", 5), ("P2", 6)):
        session = add_session(database, person, seconds=170, level=level)
        add_trial(database, session, 1, 20, 50, condition="short")
        add_trial(database, session, 2, 50, 160, condition="long")
    result = affectlab_json("compare", "--database", database)
    assert result["values"]["sc_range"][0] == pytest.approx([0.3, 0.3], abs=0.002)
    assert result["values"]["sc_mean"][0] == pytest.approx([5.35, 6.05], abs=0.002)
    assert result["contrasts"][0]["same_order"]
    whole = [float(value) for value in exported(database, "sc_range")[:2]]
    assert whole == pytest.approx([0.3, 1.1], abs=0.002)


def test_trials_are_compared_by_their_ratings(database):
    rate(database, [10 * session + trial % 2 for session, trial in every_trial()], "arousal")
    by_rating = affectlab_json("compare", "--database", database, "--by", "Arousal")
    by_label = affectlab_json("compare", "--database", database, "--conditions", "b,a")
    assert by_rating["conditions"] == ["high", "low"] and by_rating["values"] == by_label["values"]
    assert {"tension", "scr_rate", "rr_sd1"} <= set(by_rating["values"])
    assert not by_rating["contrasts"][0]["same_order"]
