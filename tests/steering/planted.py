"""`learn = yes` and `affectlab effects` on real heart rates with a planted effect.

From tests/, `python3 -m steering.planted [STUDIES]` gives the manual's figures.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from steering.tools import numbers

from support.programs import affectlab_json, run, shared_data

PLAYED_S = 900
PLANTED_BPM = 3
STUDY_SIZE = 10
LAGS_S = (1, 3, 8)  # real people's are not known, so studies take these in turn
SCORED = "pro"  # the learner's constants were chosen on the amateurs


def matches(team=SCORED):
    """The recordings that have a heart rate for nine tenths of the time played."""
    paths = sorted(shared_data("events").glob(f"esports_{team}?_m??.csv"))
    rates = (numbers(path.read_text()).get("hr", np.empty(0))[:PLAYED_S] for path in paths)
    return [p for p, hr in zip(paths, rates, strict=True) if np.isfinite(hr).sum() > 0.9 * PLAYED_S]


def study(folder, paths, bpm, seed):
    """What each of ten players' engines learned, and what `effects` makes of them all."""
    database = folder / "planted.db"
    database.unlink(missing_ok=True)
    players = np.random.default_rng(seed).choice(paths, STUDY_SIZE, replace=False)
    done = run("tests/planted_effect", database, bpm, LAGS_S[seed % len(LAGS_S)], seed, *players)
    learned = [json.loads(line) for line in done.stdout.splitlines()]
    return learned, affectlab_json("effects", "--database", database)["controls"]["fog"]


def figures(folder, paths, bpm, seeds):
    learned, pooled = zip(*(study(folder, paths, bpm, seed) for seed in seeds), strict=True)
    scores = np.array([[one["effect"] / one["sd"] for one in ten] for ten in learned])
    return {
        "players with a positive effect": np.mean(scores > 0),
        "players beyond 2 SD": np.mean(np.abs(scores) > 2),
        "studies with p < 0.05": np.mean([one["p"] < 0.05 for one in pooled]),
        "mean effect": np.mean([one["effect"] for one in pooled]),
        "intervals that hold 0": np.mean(
            [low <= 0 <= high for low, high in (one["interval"] for one in pooled)]
        ),
    }


if __name__ == "__main__":
    count = int((sys.argv[1:] or [200])[0])
    paths = matches(*sys.argv[2:])
    with tempfile.TemporaryDirectory() as scratch:
        for bpm in (PLANTED_BPM, 0):
            print(f"{bpm} bpm planted in {count} studies, drawn from {len(paths)} matches")
            for name, figure in figures(Path(scratch), paths, bpm, range(count)).items():
                print(f"  {name}: {figure:.3f}")
