"""Fits the weights of conf/models/tension.json, and scores them on people left out of the fit.

usage: PYTHONPATH=tests python3 tests/tension/fit.py [--write]
"""

import io
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import mannwhitneyu

from support.programs import ROOT, SHARED, affectlab

Array = NDArray[np.float64]

MODEL = ROOT / "conf/models/tension.json"
INPUTS = ["heart_excess", "skin_excess", "response_excess"]
SETS = ["induced", "predict"]
SETTLING_S = 30
PAIRS = 2000
# Ranking fixes only the weights' ratios. This one makes 10 bpm above 75 add about 1 to the sum.
HEART_WEIGHT = 2.4
CREDIT = {
    "induced": "Hongn, Bosch, Prado and Bonomini: Wearable Device Dataset from Induced Stress and"
    " Structured Exercise Sessions, PhysioNet, doi:10.13026/he0v-tf17 (ODC-By 1.0)",
    "predict": "Iqbal et al.: Stress-Predict Dataset, Sensors 22(21):8135, 2022 (MIT licence)",
}


@dataclass
class Person:
    """The inputs, once a second, in the tasks and in the rests."""

    group: str
    high: Array
    low: Array

    def auc(self, weights: Array) -> float:
        high, low = self.high @ weights, self.low @ weights
        if not len(high) or not len(low):
            return 0.5
        return float(mannwhitneyu(high, low, method="asymptotic")[0] / len(high) / len(low))

    def differences(self) -> Array:
        random = np.random.default_rng(0)
        return random.choice(self.high, PAIRS) - random.choice(self.low, PAIRS)


def read_person(periods: Path, only: str | None = None) -> Person:
    """A missing value keeps the last one, as a game would."""
    recording = periods.with_name(periods.name.replace(".periods", ""))
    group, nothing = periods.name.split("_")[0], np.empty((0, len(INPUTS)))
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as part:
        if only:
            rows = [line.split(",") for line in recording.read_text().splitlines()]
            if only not in rows[0]:
                return Person(group, nothing, nothing)
            kept = rows[0].index(only)
            part.writelines(f"{row[0]},{row[kept]}\n" for row in rows)
            part.flush()
        source = part.name if only else recording
        text = affectlab("features", source, "--window", 10, "--features", "moment").stdout
    inputs = pd.read_csv(io.StringIO(text), index_col="time")[INPUTS].ffill().dropna()
    table = pd.read_csv(periods)
    high, low = (
        np.vstack(
            [nothing]
            + [
                inputs.loc[row.start + SETTLING_S : row.end - 1].to_numpy()
                for row in table[table.arousal == level].itertuples()
            ]
        )
        for level in ("high", "low")
    )
    return Person(group, high, low)


def read_people(only: str | None = None) -> list[Person]:
    return [read_person(path, only) for path in sorted(SHARED.glob("data/periods/*.periods.csv"))]


def fit(people: list[Person]) -> Array:
    """Logistic regression on pairs of a task's second and a rest's, within each person."""
    pairs = np.vstack([one.differences() for one in people if len(one.high) and len(one.low)])

    def loss(weights: Array) -> tuple[float, Array]:
        sums = pairs @ weights
        return np.logaddexp(0, -sums).mean(), -expit(-sums) @ pairs / len(pairs)

    weights = minimize(loss, np.ones(len(INPUTS)), jac=True, bounds=[(0, None)] * len(INPUTS)).x
    return np.round(weights * HEART_WEIGHT / weights[0], 2)


def by_set(people: list[Person], weights: list[Array]) -> dict[str, float]:
    scores = [(one.group, one.auc(own)) for one, own in zip(people, weights, strict=True)]
    return {name: round(float(np.mean([s for g, s in scores if g == name])), 3) for name in SETS}


def main() -> None:
    people = read_people()
    left_out = [fit([other for other in people if other is not one]) for one in people]
    other_set = {name: fit([one for one in people if one.group != name]) for name in SETS}
    auc = {
        "each_person_left_out": by_set(people, left_out),
        "fitted_on_the_other_set": by_set(people, [other_set[one.group] for one in people]),
        "heart_alone": by_set(read_people(only="bvp"), left_out),
        "skin_alone": by_set(read_people(only="sc"), left_out),
    }
    model = {
        "version": 1,
        "state": "tension",
        "bias": 0,
        "inputs": [
            {"name": name, "weight": weight, "low": 0, "high": 1}
            for name, weight in zip(INPUTS, fit(people), strict=True)
        ],
        "provenance": {
            "command": "PYTHONPATH=tests python3 tests/tension/fit.py --write",
            "method": "Two weights, relative to the heart's, rank seconds of stress tasks above"
            f" the same person's rests, in {len(people)} people with a wrist sensor. The inputs'"
            " time constants were chosen with both sets in view, so only the weights are held out.",
            "data": CREDIT,
            "auc": auc,
        },
    }
    text = json.dumps(model, indent=2) + "\n"
    print(text, end="")
    if sys.argv[1:] == ["--write"]:
        MODEL.write_text(text)


if __name__ == "__main__":
    main()
