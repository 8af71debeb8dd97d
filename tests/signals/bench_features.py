"""The cost of features beside NeuroKit2's, for one window and for an hour.

AFFECTD_PEER_PYTHON names an interpreter that has NeuroKit2.
"""

import json
import math
import os
import tempfile
from pathlib import Path

from support.benchmarks import cost_of, repeated, row
from support.programs import BUILD, ROOT, run, shared_data

RECORDING = "recordings/physiokit_p21_easy.csv"


def neurokit(job, path):
    """Its name, the processor seconds of the job without the imports, and its peak megabytes."""
    if not (python := os.environ.get("AFFECTD_PEER_PYTHON")):
        return "not measured without AFFECTD_PEER_PYTHON", math.nan, math.nan
    env = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    cost = cost_of(python, Path(__file__).with_name("neurokit_peer.py"), job, path, env=env)
    said = json.loads(cost.output)
    return f"NeuroKit2 {said['version']}", said["results"][0], cost.megabytes


def one_window():
    models = sorted((ROOT / "conf/models").glob("*.json"))
    ours = json.loads(run("tests/time_pipeline", shared_data(RECORDING), *models).stdout)
    assert ours["models"] == 8 and ours["adapting"] > 0.9, ours
    peer, peer_s, _ = neurokit("window", shared_data(RECORDING))
    yield row(
        "All features of one 90 s window",
        f"{1e6 * ours['features_s']:.0f} µs: {peer_s / ours['features_s']:.0f} times as fast",
        f"{peer}: {1e3 * peer_s:.1f} ms",
    )
    name = "One sample through features, eight models and the controller, mean"
    yield row(name, f"{1e6 * ours['sample_s']:.1f} µs")


def one_hour(folder):
    path = repeated(shared_data(RECORDING), folder / "hour.csv", hours=1)
    others = ["--beats", folder / "beats.csv", "--responses", folder / "responses.csv"]
    costs = [
        cost_of(BUILD / "affectlab", "features", path, "--step", 90, *others) for _ in range(5)
    ]
    _, seconds, megabytes, _ = sorted(costs)[2]
    peer, peer_s, peer_megabytes = neurokit("whole", path)
    return row(
        "An hour of pulse and skin to beats, responses and features",
        f"{seconds:.2f} s, {megabytes:.0f} MB: {peer_s / seconds:.0f} times as fast,"
        f" in 1/{peer_megabytes / megabytes:.0f} of the memory",
        f"{peer}: {peer_s:.1f} s, {peer_megabytes:.0f} MB",
        "20 times as fast, in 1/10",
        peer_s >= 20 * seconds and peer_megabytes >= 10 * megabytes,
    )


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        return [*one_window(), one_hour(Path(scratch))]
