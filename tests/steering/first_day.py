"""The default goal and `learn = yes`, on simulated players and on real recordings.

From tests/, `python3 -m steering.first_day [PLAYERS]` gives the manual's figures.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from steering.tools import AXES, numbers, table_of, units, write_recording

from support.programs import affectlab, shared_data

FIRST_SEED = 501  # the defaults were chosen on seeds below 100
REAL = [
    f"physiokit_{p}_{t}" for p in ("p11", "p21") for t in ("baseline", "easy", "hard", "passive")
]
FRIGHT_AT_S = 100
SHOWS = 0.05
REVERSAL = 0.01  # a turn counts once the control has come this far back
BACKWARDS = [f"--effect={name}={size}" for name, size in zip(AXES, (0.2, 0.25, 0.25), strict=True)]


def truth_of(folder, seed, seconds, *options):
    path = folder / "truth.csv"
    common = ["--seed", seed, "--seconds", seconds, "--truth", path, "--truth-only"]
    affectlab("simulate", *common, *options)
    return numbers(path.read_text())


def enjoyment(folder, seeds, seconds, from_s, *options):
    return np.mean([truth_of(folder, n, seconds, *options)["enjoyment"][from_s:] for n in seeds])


def burst(since_s, rise_s, fade_s):
    return np.clip(since_s / rise_s, 0, 1) * np.exp(-np.maximum(since_s - rise_s, 0) / fade_s)


def frightened(columns, at_s):
    """The heart runs 15% faster, by warping time, and 1.5 s later the skin conducts 10% more."""
    time = columns["time"]
    warped = time + np.cumsum(0.15 * burst(time - at_s, 1.5, 15)) * np.median(np.diff(time))
    skin = columns["sc"] * (1 + 0.1 * burst(time - at_s - 1.5, 1, 8))
    return {"time": time, "bvp": np.interp(warped, time, columns["bvp"]), "sc": skin}


def fright(folder, name, at_s=FRIGHT_AT_S, *options):
    """Seconds until the height shows a fright, and the unaltered run."""
    columns = numbers(shared_data(f"recordings/{name}.csv").read_text())
    calm, scared = (
        table_of("run", write_recording(folder / "fright.csv", signals), *options)
        for signals in (frightened(columns, 1e9), frightened(columns, at_s))
    )
    shown = np.abs(units(scared) - units(calm))[:, 1] >= SHOWS
    return (calm["time"][shown.argmax()] - at_s if shown.any() else np.inf), calm


def share_at_a_limit(track):
    return np.mean(np.abs(units(track)[:, 1] - 0.5) > 0.495)


def reversals_a_minute(track, from_s=30):
    heights = units(track)[track["time"] >= from_s, 1]
    count, direction, extreme = 0, 0, heights[0]
    for height in heights:
        if (height - extreme) * direction > 0:
            extreme = height
        elif abs(height - extreme) >= REVERSAL:
            count += direction != 0
            direction, extreme = np.sign(height - extreme), height
    return count / (track["time"][-1] - from_s) * 60


def learning(folder, seeds):
    def late(*options):
        return enjoyment(folder, seeds, 1800, 900, *options)

    return {
        "backwards, learning": late("--learn", *BACKWARDS),
        "backwards, frozen": late(*BACKWARDS),
        "as stated, learning": late("--learn"),
        "as stated, not learning": late("--steer"),
    }


def main(folder, seeds):
    for script in ("waves", "plateaus"):
        steered, frozen = (
            enjoyment(folder, seeds, 900, 60, "--script", script, *how) for how in (["--steer"], [])
        )
        print(f"enjoyment, {script}: {steered:.3f}; frozen {frozen:.3f}")
    delays, tracks = zip(*(fright(folder, name) for name in REAL), strict=True)
    print(f"fright: median {np.median(delays):.2f} s of", np.round(sorted(delays), 1))
    print(f"at a limit: {np.mean([share_at_a_limit(track) for track in tracks]):.1%}")
    rests = [track for name, track in zip(REAL, tracks, strict=True) if "baseline" in name]
    print("reversals a minute at rest:", [round(reversals_a_minute(track), 1) for track in rests])
    for case, figure in learning(folder, seeds).items():
        print(f"enjoyment, {case}: {figure:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), range(FIRST_SEED, FIRST_SEED + int((sys.argv[1:] or [100])[0])))
