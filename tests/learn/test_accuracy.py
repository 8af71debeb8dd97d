"""Whether the reported accuracy can be believed: noise, planted truth and real choices."""

import json
import os

import numpy as np
import pytest
from learn.accuracy import noise_figures, real_accuracy, steering_figures
from learn.false_findings import training_figures
from learn.studies import Study, read_csv, through_the_body, write_csv
from scipy.optimize import minimize

from support.programs import affectlab_json

FULL = bool(os.environ.get("AFFECTD_FULL"))
TRUTH = {"distance": -1, "height": 1.5, "coherence": -1.2, "f1": 1, "f4": -0.8, "f6": 0.6}
JOINT = ["--camera-weights", "joint"]
SMALL_EVOLUTION = [] if FULL else ["--population", 100, "--generations", 30, "--runs", 3]


@pytest.mark.plain
def test_noise_scores_as_noise(tmp_path):
    figures = noise_figures(tmp_path, 50, permutations=199 if FULL else 39)
    assert 0.45 <= figures["nested"] <= 0.55
    assert figures["significant"] <= 0.1
    assert figures["the paper's way"] > 0.65


@pytest.mark.plain
def test_random_ratings_are_no_finding(tmp_path):
    figures = training_figures(tmp_path, 400 if FULL else 60, permutations=19, features=6)
    assert max(figures.values()) <= 0.12, figures


@pytest.mark.plain
def test_evolution_scores_noise_as_noise(tmp_path):
    tiny = [] if FULL else ["--population", 32, "--generations", 10, "--runs", 1]
    figures = noise_figures(tmp_path, 50, "--learner", "evolve", *tiny, permutations=0)
    assert 0.45 <= figures["nested"] <= 0.55


@pytest.mark.parametrize("selection", ["none", "nbest", "sfs", "pfs"])
@pytest.mark.parametrize("learner", ["logistic", pytest.param("evolve", marks=pytest.mark.plain)])
def test_planted_truth_comes_back(tmp_path, learner, selection):
    study = Study.draw(tmp_path, 5, people=100, pairs_each=15, features=8)
    own_accuracy = study.plant(TRUTH)
    result = study.train("--learner", learner, "--select", selection, *SMALL_EVOLUTION)
    assert result["features"][:3] == ["distance", "height", "coherence"]
    assert all(result["weights"].get(name, 0) * weight > 0 for name, weight in TRUTH.items())
    assert abs(result["accuracy"] - own_accuracy) <= 0.03
    assert result["better_than_chance"] and result["better_than_camera"]
    if learner == "logistic" and selection != "none":
        assert len(result["features"]) <= len(TRUTH) + 1 and result["warnings"] == []


def test_logistic_weights_are_the_penalised_optimum(tmp_path):
    study = Study.draw(tmp_path, 2, features=4, camera=False)
    first, _ = study.choose(study.utility({"f0": 1, "f1": -0.5}))
    study.write_objects()
    study.write_pairs(first)
    values = np.column_stack(list(study.columns.values()))
    leads = (values[0::2] - values[1::2]) / np.ptp(values, axis=0) * np.where(first, 1, -1)[:, None]
    penalties = np.mean(leads**2, axis=0)
    best = minimize(lambda w: np.logaddexp(0, -leads @ w).sum() + penalties @ w**2 / 2, np.zeros(4))
    assert list(study.train("--select", "none")["weights"].values()) == pytest.approx(
        best.x, abs=2e-3
    )


@pytest.mark.plain
@pytest.mark.parametrize("selection", ["none", "sfs"])
def test_cars_match_a_linear_svm(selection):
    assert real_accuracy("cars", "--select", selection) >= 0.792 - 0.01


@pytest.mark.parametrize("name", ["mental load", "performance"])
def test_esports_ratings_are_predicted(name):
    assert real_accuracy(name) > 0.7


def test_a_personal_quirk_does_not_pass_for_accuracy(tmp_path):
    """Each person likes one feature of their own, which folds of pairs would reward."""
    study = Study.draw(tmp_path, 3, people=12, pairs_each=30, features=12, camera=False)
    for person, values in enumerate(study.columns.values()):
        values *= study.subjects == person
    study.plant({name: 3 for name in study.columns})
    result = study.train("--select", "none", permutations=19)
    assert result["accuracy"] == 0.5 and result["selection_accuracy"] > 0.8
    assert not result["better_than_chance"]


@pytest.mark.parametrize("people", [4, 30])
def test_a_real_effect_gets_the_smallest_p(tmp_path, people):
    study = Study.draw(tmp_path, 4, people=people, pairs_each=120 // people, features=4)
    study.plant({"f0": 2})
    assert study.train(permutations=49)["p"] == pytest.approx(1 / 50)


def test_physiology_that_adds_nothing_is_called_so(tmp_path):
    study = Study.draw(tmp_path, 6, pairs_each=8, features=8)
    study.plant({"height": 3, "distance": -2})
    result = study.train()
    assert result["better_than_chance"] and result["better_than_camera"] is False
    result = study.train("--features", "f0")
    assert (
        result["features"] == ["distance", "height", "coherence"] and not result["reacts_to_body"]
    )
    assert "cannot react to the body" in result["warnings"][0]


def test_a_joint_fit_can_steer_backwards_and_is_flagged(tmp_path):
    study = through_the_body(tmp_path, 1, people=200, direct=-0.8)
    height = study.train(*JOINT, "--out", tmp_path / "m.json")["camera"]["height"]
    assert height["interval"][1] < 0 < height["camera_only_interval"][0]
    assert height["steering"] == "disagrees"
    saved = json.loads((tmp_path / "m.json").read_text())["warnings"]
    assert any("height may be steered backwards" in text for text in saved)
    alone = study.train()
    assert alone["weights"]["height"] == pytest.approx(height["camera_only"], abs=1e-3)
    assert alone["camera"]["height"]["steering"] == "sound" and alone["weights"]["f0"] > 0


@pytest.mark.plain
def test_the_default_steers_the_right_way(tmp_path):
    studies = 100 if FULL else 25
    assert steering_figures(tmp_path, studies)["backwards"] == 0
    joint = steering_figures(tmp_path, studies, *JOINT)
    assert joint["backwards"] > 0.1 and joint["backwards unwarned"] == 0


def test_a_files_named_control_is_trained_as_the_camera_is(tmp_path):
    study = through_the_body(tmp_path, 2)
    height = study.train()["camera"]["height"]
    study.columns["fog"] = study.columns.pop("height")
    study.write_objects()
    model = tmp_path / "m.json"
    fog = study.train("--controls", "fog", "--out", model)["camera"]["fog"]
    assert fog["weight"] == pytest.approx(height["weight"], abs=1e-3)
    assert affectlab_json("evaluate", model, *study.files)["better_than_chance"]
    turned = study.train("--controls", "fog", "--range", "fog=1:0")["camera"]["fog"]
    assert turned["weight"] == pytest.approx(-fog["weight"])


def test_a_feature_that_is_often_missing_is_kept(tmp_path):
    study = Study.draw(tmp_path, 9, pairs_each=8, features=4, camera=False)
    utility = study.utility({"f0": 2, "f1": 0.5})
    study.columns["f0"][study.random.random(len(utility)) < 0.4] = np.nan
    study.plant(utility)
    assert study.train()["weights"]["f0"] > 0


def test_products_find_whom_a_camera_suits(tmp_path):
    study = Study.draw(tmp_path, 7, people=80, pairs_each=8, features=3)
    study.columns["trait"] = study.random.normal(size=80)[study.subjects]
    own_accuracy = study.plant(4 * study.columns["trait"] * study.columns["height"])
    assert study.train()["accuracy"] < 0.58
    result = study.train("--products")
    assert result["weights"]["trait*height"] > 0 and result["accuracy"] > own_accuracy - 0.04


def test_relative_features_and_the_spread(tmp_path):
    study = Study.draw(tmp_path, 8, pairs_each=10, features=["sc_mean"], camera=False)
    rests, rise = study.random.uniform(1, 20, 30), 1 + 0.1 * study.random.normal(size=600)
    study.columns["sc_mean"] = rests[study.subjects] * rise
    study.plant(20 * rise)
    rows = [[*row.values(), "play"] for row in read_csv(tmp_path / "objects.csv")]
    rows += [[f"rest{i}", f"s{i}", rest, "Rest"] for i, rest in enumerate(rests)]
    write_csv(tmp_path / "objects.csv", ["id", "subject", "sc_mean", "variant"], rows)
    study.train("--relative", "--out", tmp_path / "m.json", "--outputs", tmp_path / "out.csv")

    model = json.loads((tmp_path / "m.json").read_text())
    assert model["inputs"][0]["relation"] == "ratio"
    assert model["inputs"][0]["seen"] == pytest.approx([rise.min(), rise.max()])
    outputs = np.array([float(row["output"]) for row in read_csv(tmp_path / "out.csv")[:600]])
    sums = np.log(outputs / (1 - outputs))
    assert model["spread"] == pytest.approx(np.percentile(sums, range(0, 101, 5)), abs=1e-9)
    assert sums.mean() == pytest.approx(0, abs=1e-9)
