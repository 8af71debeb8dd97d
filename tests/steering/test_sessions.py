"""A stored session, run again offline, reproduces its stored outputs."""

import contextlib
import shutil
import sqlite3

import numpy as np
import pytest
from steering.tools import table_of

from support.daemon import Daemon
from support.programs import affectlab, affectlab_json, shared_data, wait_for


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """A simulated session in which a game and an operator change things as it runs."""
    station = "[station p1]\ndriver = sim\nspeed = 40\nlearn = yes\n"
    with Daemon(tmp_path_factory.mktemp("session"), station) as daemon:

        def play(seconds):
            until = (daemon.station()["time"] or 0) + seconds
            wait_for(lambda: (daemon.station()["time"] or 0) > until)

        play(35)
        daemon.control("baseline", seconds=100)
        daemon.game("goal", goal="fun hold 0.8, anxiety min weight 0.2")
        play(5)
        daemon.game("ranges", height={"low": 4, "high": 17})
        daemon.game("hold", hold=True)
        play(5)
        daemon.game("hold", hold=False)
        daemon.game("fixed", camera={"distance": 3, "height": 7, "coherence": 0.1})
        play(5)
        daemon.game("fixed", camera=None)
        wait_for(lambda: not daemon.station()["baseline"]["provisional"])
        play(10)
    return daemon.database


def test_a_session_is_reproduced_exactly(database):
    verdict = affectlab_json("run", "--database", database, "--session", 1, "--verify")
    assert verdict["reproduced"] and verdict["largest_error"] == 0
    rows = {name: table["rows"] for name, table in verdict["tables"].items()}
    assert all(rows[name] > 100 for name in ("beats", "features", "estimates", "camera"))
    assert rows["probes"] > 10


def test_a_real_recording_with_poor_stretches_is_reproduced(tmp_path):
    recording = shared_data("recordings/physiokit_p21_baseline.csv")
    station = f"[station p1]\ndriver = replay\nfile = {recording}\nspeed = max\n"
    with Daemon(tmp_path, station) as daemon:
        wait_for(lambda: daemon.query("SELECT 1 FROM sessions WHERE status = 'closed'"))
    session = ["run", "--database", daemon.database, "--session", 1]
    assert affectlab_json(*session, "--verify")["largest_error"] == 0
    assert np.array_equal(table_of(*session)["height"], table_of("run", recording)["height"])


def test_a_session_runs_as_it_was_or_under_another_goal(database):
    again = table_of("run", "--database", database, "--session", 1)
    assert set(again["state"]) == {"warming", "adapting", "holding", "fixed"}
    assert set(again["height"][again["state"] == "fixed"]) == {7}
    anew = table_of("run", "--database", database, "--session", 1, "--goal", "fun min")
    assert np.array_equal(anew["time"], again["time"]) and anew["height"][-1] == 6


@pytest.mark.parametrize(
    "damage, named",
    [
        ("UPDATE camera SET height = height + 1e-6 WHERE time > 100", "camera.height at 100"),
        ("UPDATE estimates SET value = NULL WHERE time > 50", "estimates.value"),
        ("UPDATE features SET rr_hf = 0 WHERE time > 50", "features.rr_hf"),
        ("DELETE FROM changes WHERE kind = 'hold'", "is not reproduced"),
        ("DELETE FROM samples WHERE time > 100", "does not follow from the stored samples"),
    ],
)
def test_a_difference_is_found_and_named(database, tmp_path, damage, named):
    copy = shutil.copy(database, tmp_path)
    with contextlib.closing(sqlite3.connect(copy)) as connection, connection:
        connection.execute(damage)
    done = affectlab("run", "--database", copy, "--session", 1, "--verify", status=1)
    assert named in done.stderr
