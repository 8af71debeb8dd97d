"""Conditions compared within participants, against SciPy and on null data."""

import numpy as np
import pytest
from learn.false_findings import comparison_figures
from learn.studies import conditions_file, read_csv, write_csv
from scipy import stats

from support.programs import affectlab, affectlab_json


def compare(objects, *flags):
    return affectlab_json("compare", "--objects", objects, *flags)


def person_means(objects, feature, labels):
    rows = read_csv(objects)
    people = dict.fromkeys(row["subject"] for row in rows)
    values = [
        [
            float(r[feature])
            for r in rows
            if r["subject"] == p and r["variant"] in labels and r[feature]
        ]
        for p in people
    ]
    return np.array([np.mean(own) if own else np.nan for own in values])


@pytest.mark.parametrize("people", [6, 24])
def test_each_figure_is_scipys(tmp_path, people):
    objects = conditions_file(tmp_path, 1, people, {"task": 1, "rest_1": 0, "rest_2": 0}, 0.1)
    (contrast,) = compare(objects, "--conditions", "Task, rest_*")["contrasts"]
    assert (contrast["condition"], contrast["against"]) == ("Task", "rest_*")
    for name, found in contrast["features"].items():
        leads = person_means(objects, name, ["task"]) - person_means(
            objects, name, ["rest_1", "rest_2"]
        )
        leads = leads[~np.isnan(leads)]
        n, test = len(leads), stats.ttest_1samp(leads, 0)
        assert found["participants"] == n and found["p"] == pytest.approx(test.pvalue)
        assert found["interval"] == pytest.approx(test.confidence_interval())
        assert found["effect_size"] == pytest.approx(leads.mean() / leads.std(ddof=1))
        for end, tail in zip(found["effect_size_interval"], (0.975, 0.025), strict=True):
            assert stats.nct.cdf(test.statistic, n - 1, end * n**0.5) == pytest.approx(
                tail, abs=1e-3
            )
    tests = sorted(contrast["features"].values(), key=lambda test: test["p"])
    holm = np.maximum.accumulate([test["p"] * (len(tests) - i) for i, test in enumerate(tests)])
    assert [test["p_holm"] for test in tests] == pytest.approx(np.minimum(holm, 1))


def test_whether_the_body_moved_is_scipys_permutation_test(tmp_path):
    objects = conditions_file(tmp_path, 2, 12, {"a": 0.5, "b": 0})
    leads = person_means(objects, "hr_mean", ["a"]) - person_means(objects, "hr_mean", ["b"])
    exact = stats.permutation_test([leads], np.mean, permutation_type="samples").pvalue
    assert compare(objects)["main_measures"]["hr_mean"]["p"] == pytest.approx(exact, abs=0.02)


def test_the_correction_covers_every_comparison(tmp_path):
    objects = conditions_file(tmp_path, 3, 20, {"a": 2, "b": 0, "c": 0})
    every, two = compare(objects), compare(objects, "--against", "C")
    assert every["moved"] and len(every["contrasts"]) == 3
    assert [(row["condition"], row["against"]) for row in two["contrasts"]] == [
        ("a", "c"),
        ("b", "c"),
    ]
    for result in every, two:
        tests = [test for row in result["contrasts"] for test in row["features"].values()]
        least = min(tests, key=lambda test: test["p"])
        assert least["p_holm"] == pytest.approx(least["p"] * len(tests))


@pytest.mark.plain
def test_conditions_that_do_nothing_are_no_finding(tmp_path):
    figures = comparison_figures(tmp_path, 100, people=8)
    assert max(figures.values()) <= 0.1, figures


def test_equal_differences_count_only_as_signs(tmp_path):
    rows = [[f"{p}{c}", p, c, p + (c == "a"), 5] for p in range(3) for c in "ab"]
    objects = write_csv(tmp_path / "o.csv", ["id", "subject", "variant", "count", "still"], rows)
    result = compare(objects)
    features = result["contrasts"][0]["features"]
    assert features["count"]["p"] == 0.25 and features["count"]["interval"] == [None, None]
    assert features["still"]["p"] is None and result["moved"] is None


def test_the_report_draws_each_person_and_keeps_labels_as_text(tmp_path):
    objects = conditions_file(tmp_path, 4, 9, {"<b>\x1b[2J": 3, "rest": 0})
    text = affectlab("compare", "--objects", objects, "--report", tmp_path / "r.html").stdout
    page = (tmp_path / "r.html").read_text()
    assert "\x1b" not in text and "<b>\x1b" not in page
    assert page.count("each person") == len(read_csv(objects)[0]) - 3
    assert np.shape(compare(objects)["values"]["hr_mean"]) == (9, 2)


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--conditions", "tsak,rest"], 1, "did you mean 'task'"),
        (["--conditions", "task"], 1, "two conditions"),
        (["--conditions", "task,*"], 1, "under both"),
        (["--against", "nap"], 1, "unknown condition"),
        (["--by", "arousal"], 1, "needs ratings"),
        (["--by", "arousal", "--conditions", "task,rest"], 2, "one of"),
    ],
)
def test_mistakes_are_explained(tmp_path, flags, status, words):
    objects = conditions_file(tmp_path, 5, 3, {"task": 1, "rest": 0})
    assert words in affectlab("compare", "--objects", objects, *flags, status=status).stderr


def test_conditions_between_participants_are_refused(tmp_path):
    rows = [[p, p, "ab"[p % 2], p] for p in range(8)]
    objects = write_csv(tmp_path / "o.csv", ["id", "subject", "variant", "f"], rows)
    assert "within participants" in affectlab("compare", "--objects", objects, status=1).stderr
