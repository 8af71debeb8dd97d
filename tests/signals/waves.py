"""Simulated signals with planted beats, and what affectlab makes of them."""

import io

import numpy as np
import pandas as pd
from scipy import signal

from support.programs import affectlab, shared_data

RATE = 32


def beat_times(seconds, bpm, seed=0, sway=0.05):
    """The rate sways with breathing, and `bpm` may be a function of time."""
    random = np.random.default_rng(seed)
    times = [random.uniform(0.3, 0.8)]
    while (now := times[-1]) < seconds + 2:
        rate = bpm(now) if callable(bpm) else bpm
        times.append(now + 60 / rate * (1 + sway * np.sin(1.5 * now) + 0.005 * random.normal()))
    return np.array(times)


def pulse_wave(time, beats, dicrotic=0.4):
    """About 1 high, and steepest at each of `beats`. Systole shortens as the rate rises."""
    wave = 0.2 * np.sin(1.4 * time)
    for beat, interval in zip(beats, np.diff(beats), strict=False):
        width = 0.08 * min(1, (interval / 0.8) ** 0.6)
        near = slice(*np.searchsorted(time, [beat - 0.5, beat + 1.2]))
        phase = (time[near] - beat) / width - 1
        wave[near] += np.exp(-0.5 * phase**2) + dicrotic * np.exp(-0.5 * ((phase - 4) / 1.3) ** 2)
    return wave


def narrow_pulses(beats, seed):
    """Above half height from 60 ms before each peak to 70 ms after, with 6% noise below 7 Hz."""
    time = np.arange(int(beats[-1] * RATE)) / RATE
    wave = np.zeros(len(time))
    for beat in beats:
        near = slice(*np.searchsorted(time, [beat - 0.4, beat + 0.4]))
        since = time[near] - beat
        wave[near] += 0.5 ** ((since / np.where(since < 0, 0.06, 0.07)) ** 2)
    white = np.random.default_rng(seed).normal(size=len(time))
    noise = signal.sosfilt(signal.butter(4, 7, fs=RATE, output="sos"), white)
    return pd.DataFrame({"time": time, "bvp": wave + 0.06 * noise / noise.std()})


def person(seconds, bpm=70, seed=0, rate=RATE, dicrotic=0.4, noise=0.01, beats=None):
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate) + 1) / rate
    beats = beat_times(seconds, bpm, seed) if beats is None else beats
    bvp = pulse_wave(time, beats, dicrotic) + noise * random.normal(size=len(time))
    sc = (
        5
        + 0.3 * np.sin(time / 9)
        + 0.1 * np.sin(time / 2.3)
        + 0.002 * random.normal(size=len(time))
    )
    return pd.DataFrame({"time": time, "bvp": 2000 + 300 * bvp, "sc": sc})


def lab(command, recording, *options):
    """`recording` is a path or a table."""
    if isinstance(recording, pd.DataFrame):
        done = affectlab(command, "/dev/stdin", *options, input=recording.to_csv(index=False))
    else:
        done = affectlab(command, recording, *options)
    assert "nan" not in done.stdout.lower() and "inf" not in done.stdout.lower()
    return pd.read_csv(io.StringIO(done.stdout), float_precision="round_trip")


def during(table, start, end):
    return table[(table.time >= start) & (table.time < end)]


def real_pulses():
    """Those whose right way up is known."""
    for name in pd.read_csv(shared_data("recordings.index.csv")).name:
        if name.split("_")[0] in ("icu", "phone", "physiokit", "wrist"):
            yield pd.read_csv(shared_data(f"recordings/{name}.csv"))[["time", "bvp"]].dropna()


def called_inverted(pulse, sign):
    """At any moment."""
    advice = lab("quality", pulse.assign(bvp=sign * pulse.bvp)).advice
    return advice.astype(str).str.contains("--invert").any()
