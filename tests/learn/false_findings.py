"""How often each test and interval finds what is not there, for docs/accuracy.md.

Run as: PYTHONPATH=tests /usr/bin/python3 -m learn.false_findings
"""

import tempfile

import numpy as np
from learn.studies import rated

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for people, trials, features in (6, 9, 12), (6, 9, 57), (1, 30, 12), (24, 6, 57):
            design = {"people": people, "trials": trials, "features": features, "first_seed": 100}
            null = any_significant(scratch, 2000, **design)
            power = planted_found(scratch, 1000, correlation=0.6, **design)
            tastes = planted_found(scratch, 1000, "p_uncorrected", tastes=0.6, **design)
            print("stats", design, "null", null, "found", power, "tastes, uncorrected", tastes)
        for people in 6, 24:
            print("train", people, training_figures(scratch, 400, first_seed=100, people=people))
