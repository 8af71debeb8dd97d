"""The accuracy of beats beside NeuroKit2's, and of the verdicts on a pulse.

AFFECTD_PEER_PYTHON names an interpreter that has NeuroKit2.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from signals.test_quality import noise
from signals.waves import RATE, called_inverted, lab, narrow_pulses, real_pulses

from support.benchmarks import row
from support.programs import BUILD, SHARED, shared_data

PEER_METHODS = ("elgendi", "charlton")
FIRST_SEED = 9000  # the detector was tuned on seeds below 1000


def write_narrow_set(folder):
    """Simulated narrow pulses on the first two minutes of each ECG's beat times."""
    (folder / "recordings").mkdir()
    index = ["name,seconds,reference_beats,upstroke_lag_s"]
    for seed, path in enumerate(sorted(shared_data("recordings").glob("*.beats.csv")), FIRST_SEED):
        beats = pd.read_csv(path).query("time < 120")
        name = folder / f"recordings/narrow_{seed}"
        beats.to_csv(f"{name}.beats.csv", index=False)
        narrow_pulses(beats.time.to_numpy(), seed).to_csv(f"{name}.csv", index=False)
        index.append(f"{name.name},{beats.time.max()},{len(beats)},0")
    (folder / "recordings.index.csv").write_text("\n".join(index))


def score(data, *command):
    scorer = [sys.executable, SHARED / "tools/score-beats", "--json", "--data", data]
    return json.loads(subprocess.check_output([*scorer, *command]))


def score_peers(data, folder):
    python = os.environ.get("AFFECTD_PEER_PYTHON")
    if not python:
        return {}
    script = Path(__file__).with_name("neurokit_beats.py")
    env = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(
        [python, script, data / "recordings", folder, *PEER_METHODS], check=True, env=env
    )
    show = 'cat "$0/$(basename "$1")"'
    return {
        path.name: score(data, "sh", "-c", show, path, "{}")
        for path in (folder / f"{m}{end}" for m in PEER_METHODS for end in ("", "+upsampled"))
    }


def beats():
    def text(figures):
        return f"F1 {figures['f1']:.2f}%, interval error {figures['interval_error_ms']:.2f} ms"

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_narrow_set(folder)
        for data, groups in ((shared_data(""), ("icu", "phone")), (folder, ("narrow",))):
            ours, peers = score(data, BUILD / "affectlab", "beats", "{}"), score_peers(data, folder)
            for group in groups:
                error = {name: peer[group]["interval_error_ms"] for name, peer in peers.items()}
                best = min(error, key=error.get, default=None)
                yield row(
                    f"Beats against ECG, {group}",
                    text(ours[group]),
                    f"NeuroKit2's default: {text(peers['elgendi'][group])}; "
                    f"its best, {best}: {text(peers[best][group])}"
                    if best
                    else "not measured: set AFFECTD_PEER_PYTHON",
                    "an interval error below the best peer's",
                    best and ours[group]["interval_error_ms"] < error[best],
                )


def verdicts():
    pulses = list(real_pulses())
    found, false = (sum(called_inverted(pulse, sign) for pulse in pulses) for sign in (-1, 1))
    yield row(
        "Real pulses called upside down",
        f"{found} of {len(pulses)} negated, {false} of the originals",
        "none",
        "90%, and none",
        found >= 0.9 * len(pulses) and not false,
    )
    time = np.arange(3600 * RATE) / RATE
    for white in (0, 0.2):
        wave = noise(len(time), (1.1, 1.8), FIRST_SEED) + white * noise(
            len(time), None, FIRST_SEED + 1
        )
        good = (lab("quality", pd.DataFrame({"time": time, "bvp": wave})).bvp == "good").mean()
        name = f"An hour of noise at 1.1 to 1.8 Hz, with {white:.0%} white noise, called good"
        yield row(name, f"{good:.1%}", "none", "under 5%", good < 0.05)


def measure():
    return [*beats(), *verdicts()]
