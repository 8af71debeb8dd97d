"""Simulated preference studies with a planted truth, as objects, pairs and answers files."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.programs import affectlab_json

CAMERA = {"distance": (2.5, 6), "height": (6, 15), "coherence": (0.01, 0.35)}
PAPER_PAIRS = {
    "challenge": 97,
    "fun": 92,
    "frustration": 90,
    "relaxation": 90,
    "anxiety": 86,
    "excitement": 83,
    "boredom": 54,
}


def write_csv(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Study:
    """Objects 2i and 2i + 1 make pair i. The camera is held from 0 to 1, and written in units."""

    folder: Path
    random: np.random.Generator
    subjects: np.ndarray
    columns: dict[str, np.ndarray]

    @classmethod
    def draw(cls, folder, seed, people=30, pairs_each=3, features=57, camera=True):
        random = np.random.default_rng(seed)
        subjects = np.repeat(np.arange(people), 2 * pairs_each)
        columns = {}
        if camera:
            columns = {axis: random.integers(0, 2, len(subjects)) * 1.0 for axis in CAMERA}
        names = [f"f{i}" for i in range(features)] if isinstance(features, int) else features
        for name in names:
            columns[name] = random.normal(size=people)[subjects] + random.normal(size=len(subjects))
        Path(folder).mkdir(exist_ok=True)
        return cls(Path(folder), random, subjects, columns)

    def utility(self, weights):
        start = np.zeros(len(self.subjects))
        return sum((weight * self.columns[name] for name, weight in weights.items()), start)

    def choose(self, utility):
        """Whether each pair's first object wins, by the logistic rule; and that rule's accuracy."""
        lead = utility[0::2] - utility[1::2]
        first = lead + self.random.logistic(size=len(lead)) > 0
        return first, np.mean(np.where(lead == 0, 0.5, (lead > 0) == first))

    def write_objects(self, **labels):
        table = dict(labels)
        for name, values in self.columns.items():
            table[name] = np.interp(values, (0, 1), CAMERA[name]) if name in CAMERA else values
        cells = zip(self.subjects, *table.values(), strict=True)
        rows = [[f"t{i}", f"s{subject}", *rest] for i, (subject, *rest) in enumerate(cells)]
        return write_csv(self.folder / "objects.csv", ["id", "subject", *table], rows)

    def write_pairs(self, first):
        rows = [
            [f"s{self.subjects[2 * i]}", f"t{2 * i + (not won)}", f"t{2 * i + bool(won)}"]
            for i, won in enumerate(first)
        ]
        return write_csv(self.folder / "pairs.csv", ["subject", "preferred", "other"], rows)

    def write_answers(self, choices):
        """`choices` gives each state's list of first, second, both or neither."""
        rows = [
            [f"s{self.subjects[2 * i]}", f"t{2 * i}", f"t{2 * i + 1}", state, choice]
            for state, made in choices.items()
            for i, choice in enumerate(made)
        ]
        header = ["subject", "first", "second", "state", "choice"]
        return write_csv(self.folder / "answers.csv", header, rows)

    def plant(self, truth):
        """Writes both files from weights or a utility, and returns the truth's own accuracy."""
        first, accuracy = self.choose(self.utility(truth) if isinstance(truth, dict) else truth)
        self.write_objects()
        self.write_pairs(first)
        return accuracy

    @property
    def files(self):
        return ["--objects", self.folder / "objects.csv", "--pairs", self.folder / "pairs.csv"]

    def train(self, *flags, permutations=0):
        return affectlab_json("train", *self.files, "--permutations", permutations, *flags)


def random_truth(study):
    """The camera and three features, which order about four pairs in five rightly."""
    signs = study.random.choice([-1, 1], 6)
    names = [*CAMERA, *study.random.choice(list(study.columns)[3:], 3, replace=False)]
    return dict(zip(names, signs * [1, 1.5, 1.5, 1, 0.7, 0.5], strict=True))


def paper_sized(folder, seed):
    """112 pairs, 57 features and seven states with the paper's numbers of clear answers."""
    study = Study.draw(folder, seed, people=28, pairs_each=4)
    choices = {}
    for state, clear in PAPER_PAIRS.items():
        first, _ = study.choose(study.utility(random_truth(study)))
        unclear = study.random.choice(["both", "neither"], len(first))
        is_clear = study.random.permutation(len(first)) < clear
        choices[state] = np.where(is_clear, np.where(first, "first", "second"), unclear)
    variants = ["a", "b", "b", "a", "c", "d", "d", "c"] * 28
    objects = study.write_objects(variant=variants)
    return ["--objects", objects, "--answers", study.write_answers(choices)]


def through_the_body(folder, seed, people=30, direct=0.0):
    """Height raises f0, which raises the state. `direct` is height's own effect beside that."""
    study = Study.draw(folder, seed, people=people, features=5)
    study.columns["f0"] += 2 * study.columns["height"]
    study.plant({"f0": 1.2, "height": direct})
    return study


def rated(folder, seed, people=6, trials=9, features=12, states=1, correlation=0.0, tastes=0.0):
    """Pairs made from ratings of 1 to 5, so that they share trials.

    Each state has ratings of its own. Those of state N correlate so with feature N, and with
    `tastes` each person also has a liking of their own for it, whose mean is zero.
    """
    random = np.random.default_rng(seed)
    own = random.normal(size=(people, trials, features))
    values = own * random.lognormal(0, 0.5, (people, 1, 1)) + random.normal(size=(people, 1, 1))
    rows = [[f"{p}-{t}", p, *values[p, t]] for p in range(people) for t in range(trials)]
    header = ["id", "subject", *(f"f{i}" for i in range(features))]
    objects = write_csv(Path(folder) / "objects.csv", header, rows)
    rows = []
    correlation /= 0.95  # which is what cutting into five grades leaves of it
    for state in range(states):
        slopes = correlation + tastes * random.normal(size=(people, 1))
        noise = (1 - correlation**2) ** 0.5 * random.normal(size=(people, trials))
        ratings = np.digitize(slopes * own[:, :, state % features] + noise, [-1.3, -0.4, 0.4, 1.3])
        higher = np.argwhere(ratings[:, :, None] > ratings[:, None, :])
        rows += [[p, f"{p}-{one}", f"{p}-{other}", f"s{state}"] for p, one, other in higher]
    pairs = write_csv(Path(folder) / "pairs.csv", ["subject", "preferred", "other", "state"], rows)
    return ["--objects", objects, "--pairs", pairs]


def conditions_file(folder, seed, people, effects, missing=0.0):
    """Two trials of each condition, which raises every feature by its effect, in SDs.

    People differ in level and in scale, half the features are skewed, and all share some noise.
    """
    random = np.random.default_rng(seed)
    names = ["hr_mean", "rr_rmssd", "sc_mean", "scr_rate", *(f"f{i}" for i in range(8))]
    rows = []
    for person in range(people):
        level, scale = random.normal(size=len(names)), random.lognormal(0, 0.5)
        for label, effect in [*effects.items()] * 2:
            values = level + effect + 0.6 * random.normal() + 0.8 * random.normal(size=len(names))
            values[1::2] = np.exp(values[1::2] / 2)
            cells = ["" if random.random() < missing else scale * (value + 10) for value in values]
            rows.append([len(rows), person, label, *cells])
    return write_csv(Path(folder) / "objects.csv", ["id", "subject", "variant", *names], rows)
