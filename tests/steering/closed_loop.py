"""Does steering hold a simulated player's hidden arousal better than any fixed camera?

From tests/, `python3 -m steering.closed_loop PLAYERS [KEY=VALUE]` gives the manual's figures.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from steering.tools import AXES, HIGH, LOW, numbers, station_config, table_of, units

from support.programs import affectlab

PLATEAU_S = 300
PLATEAUS = 6
SETTLED_AFTER_S = 120
LARGE_STEP = 0.25  # smaller ones drown in the arousal's own wander
WANTED = 0.2  # arousal above the player's own rest
SUM_PER_AROUSAL = 10
CALM_S = 30  # the first baseline is taken in this time
UNSTEERED_S = 15
PERCENTILES = np.linspace(0, 100, 21)
TRIAL_S = 90
TRIALS = 8
FIRST_SEED = 501  # `patience` was chosen on seeds 1 to 12
TRAINING_SEEDS = range(1001, 1037)


def script_for(seed):
    """Plateaus drawn independently around the wanted arousal, within the camera's reach."""
    levels = np.random.default_rng(seed).uniform(-0.3, 0.3, PLATEAUS)
    steps = [f"{max(i * PLATEAU_S, CALM_S)}:{WANTED + x:.4f}" for i, x in enumerate(levels)]
    return steps, np.diff(levels)


def simulate(folder, seed, *options, steps=None, seconds=PLATEAUS * PLATEAU_S):
    """The recording, and the truth with `excess`, the hidden arousal above rest."""
    truth_path = folder / "truth.csv"
    script = ",".join(["0:0", *(steps or script_for(seed)[0])])
    common = ["--seed", seed, "--seconds", seconds, "--script", script]
    recording = affectlab("simulate", *common, "--truth", truth_path, *options).stdout
    truth = numbers(truth_path.read_text())
    truth["excess"] = truth["arousal"] - truth["arousal"][:UNSTEERED_S].mean()
    truth["unit"] = units(truth)
    return recording, truth


def track_file(folder, times, cameras):
    path = folder / "track.csv"
    rows = np.column_stack([times, LOW + np.asarray(cameras) * (HIGH - LOW)])
    np.savetxt(path, rows, delimiter=",", header=",".join(["time", *AXES]), comments="")
    return path


def model_file(folder, weights, sums):
    bias, heart, skin, *camera = weights
    inputs = [
        {"name": "hr_mean", "weight": heart, "relation": "difference", "low": 0, "high": 1},
        {"name": "sc_mean", "weight": skin, "relation": "ratio", "low": 1, "high": 2},
        *({"name": axis, "weight": weight} for axis, weight in zip(AXES, camera, strict=True)),
    ]
    spread = list(np.percentile(sums, PERCENTILES))
    model = {"version": 1, "state": "arousal", "bias": bias, "inputs": inputs, "spread": spread}
    path = folder / "arousal.json"
    path.write_text(json.dumps(model))
    return path


def training_rows(folder, seed):
    """Trials as in the paper, each with one camera: their inputs and mean hidden arousal."""
    random = np.random.default_rng(seed)
    starts = CALM_S + TRIAL_S * np.arange(TRIALS)
    steps = [f"{start}:{WANTED + random.uniform(-0.2, 0.2):.4f}" for start in starts]
    cameras = random.integers(0, 2, (TRIALS, 3))
    track = np.repeat(np.vstack([[0.5] * 3, cameras]), 2, axis=0)[1:-1]
    options = ["--camera", track_file(folder, np.repeat(starts, 2), track)]
    seconds = starts[-1] + TRIAL_S + 1
    recording, truth = simulate(folder, seed, *options, steps=steps, seconds=seconds)
    path = folder / "training.csv"
    path.write_text(recording)
    features = table_of("features", path, "--step", CALM_S)
    ends = np.searchsorted(features["time"], starts + TRIAL_S - 0.5)
    rest = table_of("features", path, "--window", 20, "--step", 600)
    heart = features["hr_mean"][ends] - rest["hr_mean"][0]
    skin = features["sc_mean"][ends] / rest["sc_mean"][0] - 1
    felt = [truth["excess"][start : start + TRIAL_S].mean() for start in starts]
    return np.column_stack([np.ones(TRIALS), heart, skin, cameras, felt])


def fit_model(folder):
    """One least-squares model for everybody, from other players than those it will steer."""
    rows = np.vstack([training_rows(folder, seed) for seed in TRAINING_SEEDS])
    rows = rows[np.isfinite(rows).all(axis=1)]
    fitted = np.linalg.lstsq(rows[:, :-1], rows[:, -1] - WANTED, rcond=None)[0] * SUM_PER_AROUSAL
    return model_file(folder, fitted, rows[:, :-1] @ fitted)


def error_under(folder, seed, times, cameras):
    track = track_file(folder, times, cameras)
    return simulate(folder, seed, "--truth-only", "--camera", track)[1]["excess"] - WANTED


@dataclass
class Errors:
    """Hidden arousal less the wanted one, each second, under each camera."""

    steps: np.ndarray
    steered: np.ndarray
    frozen: np.ndarray
    best_fixed: np.ndarray
    unit: np.ndarray
    borrowed: np.ndarray = None


def config_for(model, keys=""):
    """Holds the sum at 0, which the fit made the wanted arousal."""
    level = np.interp(0, json.loads(model.read_text())["spread"], PERCENTILES / 100)
    goal = f"goal = arousal hold {level}"
    return station_config(model.parent, f"models = {model.name}\n{goal}\n{keys}")


def measure_player(folder, config, seed):
    truth = simulate(folder, seed, "--truth-only", "--config", config)[1]
    frozen = simulate(folder, seed, "--truth-only")[1]["excess"] - WANTED
    # A fixed camera adds a constant to the arousal, so the best leaves no mean error. Granting it
    # any constant, even one beyond the camera's reach, can only favour it.
    best_fixed = frozen - frozen[PLATEAU_S:].mean()
    return Errors(script_for(seed)[1], truth["excess"] - WANTED, frozen, best_fixed, truth["unit"])


def measure(config, count):
    folder = config.parent
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    players = [measure_player(folder, config, seed) for seed in seeds]
    for seed, player, other in zip(seeds, players, players[1:] + players[:1], strict=True):
        unit = other.unit
        player.borrowed = error_under(folder, seed, np.arange(len(unit)), unit)
    return players


def after_steps(errors):
    """One row per step of the script, with the plateau that follows it."""
    return errors.reshape(PLATEAUS, PLATEAU_S)[1:]


def ratios(players, camera, from_s=0):
    def rms(errors):
        return np.sqrt(np.mean(after_steps(errors)[:, from_s:] ** 2))

    return np.array([rms(getattr(p, camera)) / rms(p.best_fixed) for p in players])


def step_responses(player):
    """The error after each large step, as a share of the step, less where it comes to rest."""
    large = np.abs(player.steps) >= LARGE_STEP
    responses = after_steps(player.steered)[large] / player.steps[large, None]
    return responses - responses[:, -60:].mean(axis=1, keepdims=True)


def summary(players):
    responses = np.vstack([step_responses(player) for player in players])
    figures = {
        "overall": ratios(players, "steered"),
        "settled": ratios(players, "steered", SETTLED_AFTER_S),
        "borrowed": ratios(players, "borrowed"),
        "frozen": ratios(players, "frozen"),
        "overshoot": -responses.min(axis=1),
        "late swing": np.abs(responses[:, -100:]).max(axis=1),
    }
    return {name: (x.mean(), x.min(), x.max()) for name, x in figures.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measured = measure(config_for(fit_model(Path(scratch)), *sys.argv[2:]), int(sys.argv[1]))
    for figure, (mean, least, most) in summary(measured).items():
        print(f"{figure:<11}{mean:.3f} ({least:.3f} to {most:.3f})")
