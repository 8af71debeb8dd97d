"""affectlab stats against the paper's Table 1 and SciPy."""

import math

import numpy as np
import pytest
from learn.false_findings import any_significant, planted_found
from learn.studies import PAPER_PAIRS, Study, paper_sized, rated, write_csv
from scipy.stats import binomtest, zscore

from support.programs import affectlab, affectlab_json

TABLE_1 = [
    (20, -3, 0.214),
    (18, -4, 0.121),
    (15, -1, 0.427),
    (9, -1, 0.407),
    (17, -2, 0.303),
    (19, 1, 0.435),
]


def order_files(folder, replies, label="variant"):
    """Each participant plays A then B, and B then A, and gives the two replies."""
    objects, answers = [], []
    for person, choices in enumerate(replies):
        ids = [f"{person}-{game}" for game in range(4)]
        objects += [[name, person, kind] for name, kind in zip(ids, [6, 15, 15, 6], strict=True)]
        answers += [[person, *ids[2 * i : 2 * i + 2], "fun", choices[i]] for i in range(2)]
    np.random.default_rng(0).shuffle(answers)
    write_csv(folder / "o.csv", ["id", "subject", label], objects)
    write_csv(folder / "a.csv", ["subject", "first", "second", "state", "choice"], answers)
    return ["--objects", folder / "o.csv", "--answers", folder / "a.csv"]


@pytest.mark.parametrize("label", ["variant", "height"])
@pytest.mark.parametrize(("cases", "excess", "paper_p"), TABLE_1)
def test_table_1(tmp_path, cases, excess, paper_p, label):
    replies = [("first", "first")] * (4 + excess) + [("second", "second")] * 4
    replies += [("first", "second")] * (cases - len(replies))
    replies += [("first", "both"), ("neither", "second")]
    order = affectlab_json("stats", *order_files(tmp_path, replies, label))["order"]["fun"]
    assert order["n"] == cases and order["r"] == pytest.approx(excess / cases)
    assert math.floor(1000 * order["p"]) / 1000 == paper_p
    assert order["p_participants"] == pytest.approx(binomtest(4, 8 + excess).pvalue)


def test_no_clear_answers_give_no_figures(tmp_path):
    result = affectlab_json("stats", *order_files(tmp_path, [("both", "neither")], "height"))
    assert result["order"]["fun"]["p"] is None
    assert result["correlations"]["fun"]["height"]["c"] is None


def test_table_2_is_a_one_sided_sign_test_with_corrections(tmp_path):
    study = Study.draw(tmp_path, 1, features=6)
    first, _ = study.choose(study.utility({"f0": 1.5, "f1": -1}))
    study.columns["f2"][:10] = np.nan
    answers = study.write_answers({"fun": np.where(first, "first", "second")})
    result = affectlab_json("stats", "--objects", study.write_objects(), "--answers", answers)
    found = result["correlations"]["fun"]
    for name, values in study.columns.items():
        signs = np.sign(values[0::2] - values[1::2]) * np.where(first, 1, -1)
        up, down = int(np.sum(signs > 0)), int(np.sum(signs < 0))
        assert found[name]["c"] == pytest.approx(np.nanmean(signs))
        expected = binomtest(max(up, down), up + down, alternative="greater").pvalue
        assert found[name]["p"] == pytest.approx(expected)
        assert found[name]["p_uncorrected"] >= min(1, 2 * expected) * (1 - 1e-9)
    ranked = sorted(found.values(), key=lambda entry: entry["p_uncorrected"])
    two_sided, ranks = (
        np.array([entry["p_uncorrected"] for entry in ranked]),
        np.arange(len(ranked)),
    )
    holm = np.minimum(1, np.maximum.accumulate(two_sided * (len(ranks) - ranks)))
    discovery = np.minimum.accumulate((two_sided * len(ranks) / (ranks + 1))[::-1])[::-1]
    assert [entry["p_holm"] for entry in ranked] == pytest.approx(holm)
    assert [entry["p_fdr"] for entry in ranked] == pytest.approx(discovery)


def test_pairs_that_share_trials_give_no_more_findings_than_chance(tmp_path):
    assert 0.02 <= any_significant(tmp_path, 400) <= 0.075
    assert planted_found(tmp_path, 200, correlation=0.6) >= 0.8


def test_tastes_that_cancel_out_are_no_finding(tmp_path):
    assert planted_found(tmp_path, 200, "p_uncorrected", people=20, tastes=1) <= 0.09


@pytest.mark.parametrize("slope", [0.1, 0.4, 0.7])
def test_the_p_value_is_that_of_shuffling_the_trials(tmp_path, slope):
    random = np.random.default_rng(3)
    ratings = random.integers(1, 6, 16)
    values = slope * ratings + random.normal(size=16)
    write_csv(tmp_path / "o.csv", ["id", "subject", "f"], [[i, 1, values[i]] for i in range(16)])
    write_csv(tmp_path / "p.csv", ["preferred", "other"], np.argwhere(ratings[:, None] > ratings))
    result = affectlab_json("stats", "--objects", tmp_path / "o.csv", "--pairs", tmp_path / "p.csv")
    scores = np.sign(ratings[:, None] - ratings).sum(axis=1)
    shuffles = random.permuted(np.tile(zscore(values), (200000, 1)), axis=1) @ scores
    expected = np.mean(np.abs(shuffles) >= abs(zscore(values) @ scores))
    found = result["correlations"]["preference"]["f"]["p_uncorrected"]
    assert found == pytest.approx(expected, rel=0.15, abs=1e-4)


def test_answers_are_counted_and_reported(tmp_path):
    files = paper_sized(tmp_path, 1)
    for state, counts in affectlab_json("stats", *files)["counts"].items():
        assert counts["first"] + counts["second"] == counts["pairs"] == PAPER_PAIRS[state]
        assert counts["both"] + counts["neither"] == 112 - PAPER_PAIRS[state]
    text = affectlab("stats", *files, "--state", "Fun", "--report", tmp_path / "r.html").stdout
    assert text.startswith("fun: 92 pairs") and "boredom" not in text
    assert "Order of play" in (tmp_path / "r.html").read_text()


def test_one_persons_linked_pairs_give_evaluate_no_interval(tmp_path):
    affectlab("train", *rated(tmp_path, 1), "--permutations", 0, "--out", tmp_path / "m.json")
    result = affectlab_json("evaluate", tmp_path / "m.json", *rated(tmp_path, 2, people=1))
    assert result["accuracy_interval"] == [None, None] and not result["better_than_chance"]
