"""How often each test and interval finds what is not there, for docs/accuracy.md.

Run as: PYTHONPATH=tests /usr/bin/python3 -m learn.false_findings
"""

import tempfile

import numpy as np
from learn.studies import Study, conditions_file, rated

from support.programs import affectlab_json

STATES = 100  # the most in one file; each is a study with ratings of its own


def correlations(folder, studies, first_seed=0, **design):
    for seed in range(first_seed, first_seed + studies // STATES):
        files = rated(folder, seed, states=STATES, **design)
        yield from affectlab_json("stats", *files)["correlations"].values()


def any_significant(folder, studies, key="p_holm", **design):
    found = correlations(folder, studies, **design)
    return np.mean([min(link[key] for link in links.values()) < 0.05 for links in found])


def planted_found(folder, studies, key="p_holm", **design):
    found = enumerate(correlations(folder, studies, **design))
    return np.mean([links[f"f{i % STATES % len(links)}"][key] < 0.05 for i, links in found])


def excludes(interval, value):
    return None not in interval and not interval[0] <= value <= interval[1]


def training_figures(folder, studies, permutations=39, first_seed=0, **design):
    """Of studies with random ratings, the shares in which each figure claims something."""
    results, others = [], []
    for seed in range(first_seed, first_seed + studies // 20):
        files = rated(folder, seed, states=20, **design)
        flags = ["--permutations", permutations, "--out", f"{folder}/models/"]
        results += affectlab_json("train", *files, *flags)["states"].values()
        files = rated(folder, 10000 + seed, states=20, **design)
        models = [f"{folder}/models/s{state}.json" for state in range(20)]
        others += affectlab_json("evaluate", *models, *files)["states"].values()
    return {
        "better than chance": np.mean([one["better_than_chance"] for one in results]),
        "interval above a half": np.mean([one["accuracy_interval"][0] > 0.5 for one in results]),
        "a weight's interval excludes zero": np.mean(
            [any(excludes(ends, 0) for ends in one["weight_intervals"].values()) for one in results]
        ),
        "evaluate": np.mean([excludes(one["accuracy_interval"], 0.5) for one in others]),
    }


def camera_figures(folder, studies, first_seed=0, **design):
    """Of studies where only height matters, the shares that credit something else."""
    results = []
    for seed in range(first_seed, first_seed + studies):
        study = Study.draw(folder, seed, features=12, **design)
        study.plant({"height": 1.5})
        results.append(study.train("--seed", seed))
    return {
        "better than the camera": np.mean([one["better_than_camera"] for one in results]),
        "an idle control's sign is sound": np.mean(
            [one["camera"]["distance"]["steering"] == "sound" for one in results]
        ),
    }


def comparison_figures(folder, studies, people, first_seed=0):
    moved, found, missed = [], [], []
    for seed in range(first_seed, first_seed + studies):
        objects = conditions_file(folder, seed, people, dict.fromkeys("abc", 0), missing=0.2)
        result = affectlab_json("compare", "--objects", objects)
        tests = [test for row in result["contrasts"] for test in row["features"].values()]
        moved.append(result["moved"])
        found.append(min(test["p_holm"] for test in tests) < 0.05)
        missed += [excludes(test["effect_size_interval"], 0) for test in tests]
    return {"moved": np.mean(moved), "a feature": np.mean(found), "an interval": np.mean(missed)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for people, trials, features in (6, 9, 12), (6, 9, 57), (1, 30, 12), (24, 6, 57):
            design = {"people": people, "trials": trials, "features": features, "first_seed": 500}
            null = any_significant(scratch, 2000, **design)
            power = planted_found(scratch, 1000, correlation=0.6, **design)
            tastes = planted_found(scratch, 1000, "p_uncorrected", tastes=0.6, **design)
            print("stats", design, "null", null, "found", power, "tastes, uncorrected", tastes)
        for people in 6, 24:
            print("train", people, training_figures(scratch, 400, first_seed=500, people=people))
            print("camera", people, camera_figures(scratch, 400, 500, people=people, pairs_each=4))
            print("compare", people, comparison_figures(scratch, 1000, people, first_seed=500))
