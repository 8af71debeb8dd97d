"""Recorded the files beside it, from simulated players, with affectd at commit e60b233.

PYTHONPATH=OLD_CHECKOUT/tests python3 record.py NEW_FOLDER
"""

import contextlib
import gzip
import shutil
import sqlite3
import sys
from pathlib import Path

import numpy as np
from cluster.planted import cluster, step, write_player, write_table
from study.studies import Seat, write_study

from support.daemon import Daemon
from support.programs import affectlab, wait_for
from support.wire import Requester

STATION = "[station p1]\ndriver = sim\nspeed = 10\nrecord = manual\n"


def keep(path, name):
    Path(__file__).with_name(f"{name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


def play(daemon, seconds):
    end = daemon.station()["time"] + seconds
    wait_for(lambda: daemon.station()["time"] > end)


def make_clusters(folder):
    rng, rows = np.random.default_rng(1), []
    for index, sign in enumerate([-1] * 5 + [1] * 3):
        changes = sign * np.array([[0.5, -0.4], [0.1, 0.3]] * 6) + rng.normal(0, 0.05, (12, 2))
        signals = step(rng, changes)
        names = ["arousal", "valence"]
        rows.append(write_player(folder, f"p{index}", names, *signals, ["hit", "coin"] * 6))
    write_table(folder / "manifest.csv", "player,recording,events", rows)
    cluster(folder, "--out", folder / "kinds.json", "--clusters", 2, "--bootstrap", 0)


def record_free_play(daemon):
    daemon.control("session_start", participant="P0", notes="left hand")
    daemon.game("ranges", height={"min": 7})
    daemon.game("goal", goal="fun max")
    for height in (8, 12):
        daemon.game("trial_start", condition=f"height {height}", data={"level": 1})
        daemon.game("fixed", camera={"distance": 4, "height": height, "coherence": 0.1})
        daemon.game("shown", distance=4, height=height, coherence=0.1)
        play(daemon, 20)
        daemon.game("event", name="hit", value=1)
        daemon.game("trial_end")
    play(daemon, 12)
    daemon.game("calibrate", arousal=0.5, seconds=10)
    daemon.game("answer", question="fun", choice="second")
    daemon.control("session_amend", session=1, participant="P1", reason="mistyped")
    daemon.control("session_start", participant="Withdrawn")
    daemon.control("session_stop")


def main(folder):
    folder.mkdir()
    make_clusters(folder)
    with Daemon(folder, f"{STATION}emg = yes\nclusters = kinds.json\n") as daemon:
        record_free_play(daemon)
    database = daemon.database
    affectlab("forget", "-d", database, "-p", "Withdrawn", "--yes")
    times = [index / 32 for index in range(192) if not 64 <= index < 128]
    write_table(folder / "rest.csv", "time,sc", [(time, 5) for time in times])
    affectlab("import", folder / "rest.csv", "-d", database, "--simulated", "-p", "P2")

    write_study(folder, pairs=1, play=2)
    with Daemon(folder, STATION + "study = short.study\n") as daemon:
        station = Seat(daemon)
        station.operate("start", participant="P3")
        station.finish()
        daemon.control("session_start", participant="P4")
        daemon.game("trial_start")
        play(daemon, 1)
        with contextlib.closing(sqlite3.connect(database, 30, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            with Requester(daemon.keys["control"]) as operator:
                operator.ask({"id": "a", "op": "mark", "name": "unsaved"})
            daemon.stop()
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    keep(database, "sessions.db")
    keep(folder / "sessions.db-unsaved", "sessions.db-unsaved")

    shutil.rmtree(folder)
    folder.mkdir()
    with Daemon(folder, STATION) as daemon:
        daemon.control("session_start", participant="P5")
        play(daemon, 1)
        database.unlink()
        daemon.control("mark", name="rescued")
    keep(next(folder.glob("*-rescued-*")), "sessions.db-rescued")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
