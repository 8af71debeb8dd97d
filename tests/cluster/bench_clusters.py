"""The bootstrap beside R's pvclust, and the time and memory of 240 players."""

import json
import subprocess
import tempfile
from pathlib import Path

from cluster.peers import branches, by_members, pvclust, write_matrix
from cluster.planted import Setting, plant, rand_index
from support.programs import BUILD, run

DRAWS = 1000


def against_pvclust(folder):
    matrix = write_matrix(folder / "matrix.csv")
    theirs = pvclust("matrix", matrix, "ward.D2", DRAWS)
    runs = [
        json.loads(run("tests/bootstrap_probe", matrix, "ward", DRAWS).stdout) for _ in range(5)
    ]
    assert set(branches(runs[0]["merges"])) == set(by_members(theirs))
    our_s, their_s = sorted(each["seconds"] for each in runs)[2], float(theirs[0]["seconds"])
    return {
        "measure": "Multiscale bootstrap: 24 players, 24 rows, 10,000 trees, one core",
        "ours": f"{1e3 * our_s:.0f} ms ({their_s / our_s:.0f} times as fast)",
        "peer": f"pvclust, same matrix, distance and linkage: {their_s:.1f} s",
        "target": "100 times as fast",
        "met": their_s >= 100 * our_s,
    }


def many_players(folder):
    truth, _ = plant(folder, 1, Setting(sizes=(90, 60, 45, 30, 15)))
    command = ["cluster", "--manifest", "manifest.csv", "--out", "kinds.json", "--json"]
    timed = ["/usr/bin/time", "--format", "%e %U %S %M", BUILD / "affectlab", *command]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=True)
    wall_s, user_s, system_s, peak_kb = map(float, done.stderr.split())
    index = rand_index(truth, json.loads(done.stdout))
    return {
        "measure": "affectlab cluster: 240 simulated players, 12,000 reactions, with the report",
        "ours": f"{wall_s:.1f} s ({user_s + system_s:.1f} s of processor), {peak_kb / 1000:.0f} MB",
        "peer": f"none; adjusted Rand index {index:.2f}",
        "target": "under 60 s and 500 MB",
        "met": wall_s < 60 and peak_kb < 500_000,
    }


def measure():
    with tempfile.TemporaryDirectory() as folder:
        return [against_pvclust(Path(folder)), many_players(Path(folder))]
