"""Prints how far skin responses and the newer features agree with NeuroKit2's on real recordings.

usage: AFFECTD_PEER_PYTHON=PYTHON PYTHONPATH=tests python3 tests/signals/neurokit_agreement.py
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from signals.waves import lab

from support.programs import shared_data

SAME_PEAK_S = 1.5
CLEAR_US = 0.05  # the usual least amplitude on a noisy device
LARGE = 0.1  # of a recording's largest: NeuroKit2 reports no smaller ones


def peer(job: str, paths: list[Path]) -> Any:
    command = [os.environ["AFFECTD_PEER_PYTHON"], Path(__file__).with_name("neurokit_peer.py")]
    return json.loads(subprocess.check_output([*command, job, *paths]))["results"]


def compare_skin(name: str, paths: list[Path]) -> None:
    theirs_found, ours_found, sizes, delays, windows = [], [], [], [], []
    clear_found, counts = [], []
    for path, theirs in zip(paths, peer("skin", paths), strict=True):
        ours, peaks = lab("responses", path), np.array(theirs["peak"])
        amplitudes = np.array(theirs["amplitude"])
        near = np.abs(ours.peak.to_numpy()[:, None] - peaks) <= SAME_PEAK_S
        theirs_found += list(near.any(0))
        clear_found += list(near.any(0)[amplitudes >= CLEAR_US])
        least = max(CLEAR_US, LARGE * ours.amplitude.max())
        ours_found += list(near.any(1)[ours.amplitude >= LARGE * ours.amplitude.max()])
        sizes += [(ours.amplitude[i], amplitudes[j]) for i, j in np.argwhere(near) if amplitudes[j]]
        delays += list(ours.reported - ours.peak)
        for i, row in lab("features", path, "--step", 90).iterrows():
            inside = (peaks > row.time - 90) & (peaks <= row.time)
            mean = amplitudes[inside].mean() if inside.any() else np.nan
            windows.append([row.sc_tonic, theirs["tonic"][i], row.scr_rate, inside.sum() / 1.5])
            windows[-1] += [row.scr_amplitude, mean]
            own = ours.amplitude[ours.peak.between(row.time - 90, row.time)]
            counts.append([np.sum(own >= least), np.sum(amplitudes[inside] >= CLEAR_US)])
    pairs, table = np.array(sizes), np.array(windows)
    print(
        f"{name}: we find {np.mean(theirs_found):.0%} of its {len(theirs_found)} responses, and it"
        f" finds {np.mean(ours_found):.0%} of our {len(ours_found)} large ones. Amplitude:"
        f" r = {np.corrcoef(pairs.T)[0, 1]:.2f}, median ratio"
        f" {np.median(pairs[:, 0] / pairs[:, 1]):.2f}. Reported {max(delays):.2f} s after the peak"
        " at the latest."
    )
    print(
        f"  Of its {len(clear_found)} of {CLEAR_US} µS or more we find {np.mean(clear_found):.0%}."
        f" Counts by both programs' least sizes: rank correlation {spearmanr(counts)[0]:.2f}"
    )
    for i, feature in enumerate(["sc_tonic", "scr_rate", "scr_amplitude"]):
        report(feature, *table[:, 2 * i : 2 * i + 2].T)


def report(feature: str, ours: Any, theirs: Any) -> None:
    both = np.isfinite(ours) & (theirs > 0)
    ratio = ours[both] / theirs[both]
    print(
        f"  {feature}, {both.sum()} windows: rank correlation"
        f" {spearmanr(ours[both], theirs[both])[0]:.2f}, median ratio {np.median(ratio):.3f},"
        f" median difference {np.median(np.abs(ratio - 1)):.1%}"
    )


def compare_variability(paths: list[Path], folder: Path) -> None:
    """Both get the same intervals: those of ECG recordings in which none is screened out."""
    ours, files = [], []
    for path in paths:
        beats = pd.read_csv(path).time.to_numpy()
        strap = pd.DataFrame({"time": beats[1:], "rr": 1000 * np.diff(beats)})
        if lab("beats", strap).interval.count() < len(strap) - 1:
            continue
        length = int(np.ptp(strap.time)) - 1
        ours.append(lab("features", strap, "--window", length, "--step", 1000).iloc[0])
        files.append(folder / path.name)
        strap[strap.time.between(ours[-1].time - length, ours[-1].time)].to_csv(files[-1])
    theirs = pd.DataFrame(peer("variability", files))
    print("Beat intervals from ECGs:")
    for feature in theirs:
        report(feature, pd.DataFrame(ours)[feature].to_numpy(float), theirs[feature].to_numpy())


if __name__ == "__main__":
    recordings = shared_data("recordings")
    fingers = [*recordings.glob("physiokit_*.csv"), shared_data("events/neurokit_pictures.csv")]
    compare_skin("Finger", fingers)
    compare_skin("Wrist", sorted(recordings.glob("wrist_s??.csv")))
    with tempfile.TemporaryDirectory() as temporary:
        compare_variability(sorted(recordings.glob("*.beats.csv")), Path(temporary))
