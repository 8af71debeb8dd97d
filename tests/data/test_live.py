"""The data commands on what a real daemon records."""

import csv
import io

import pandas

from data.lab import query, write_recording
from support.daemon import Daemon
from support.programs import affectlab, affectlab_json, affectlab_rows, run, wait_for

FAST_PLAYER = "[station p1]\ndriver = sim\nspeed = 60\n"
STRAP_AND_FOG = FAST_PLAYER + "signals = rr, hr\ncontrols = fog, height\n"


def play(daemon, seconds):
    until = daemon.station()["time"] + seconds
    wait_for(lambda: daemon.station()["time"] >= until, "the player to play")


def play_two_trials(daemon):
    daemon.game("trial_start", condition="adaptive")
    play(daemon, 60)
    daemon.game("goal", goal="fun hold 0.4")
    play(daemon, 40)
    daemon.game("trial_end")
    daemon.game("fixed", camera={"distance": 3, "height": 8, "coherence": 0.1})
    daemon.game("trial_start", condition="fixed")
    play(daemon, 60)
    daemon.game("trial_end")
    daemon.game("answer", question="fun", choice="first")


def test_a_recorded_session_through_every_command(tmp_path):
    copy, merged = tmp_path / "copy.db", tmp_path / "merged.db"
    with Daemon(tmp_path, FAST_PLAYER) as daemon:
        live = daemon.database
        session = daemon.control("session_start", participant="Withdrawn")["session"]
        play_two_trials(daemon)
        assert affectlab_json("backup", "-d", live, "--out", copy)["recording"] == 1
        assert "still recording" in affectlab("merge", live, "-d", merged).stderr
        affectlab("report", "-d", live, "--session", session, "--out", tmp_path / "live.html")
        recording = write_recording(tmp_path / "in.csv", 1)
        assert "in use" in affectlab("import", recording, "-d", live, status=1).stderr
        daemon.control("session_start", participant="Withdrawn")
        daemon.control("session_start", participant="Kept")
        assert daemon.control("status")["storage"]["lost_samples"] == 0

    assert query(copy, "SELECT choice FROM answers") == [("first",)]
    assert "Estimate of fun" in (tmp_path / "live.html").read_text()
    affectlab("merge", copy, live, "-d", merged)
    for table in ("samples", "sessions", "camera"):
        assert query(merged, f"SELECT * FROM {table}") == query(live, f"SELECT * FROM {table}")

    replayed = {
        (float(time), state, *map(float, camera))
        for time, state, *camera in csv.reader(
            io.StringIO(run("tests/replay_probe", live, session).stdout)
        )
    }
    stored = query(
        live,
        "SELECT time, state, distance, height, coherence FROM camera WHERE session = ?",
        session,
    )
    assert {"adapting", "fixed"} <= {row[1] for row in stored} and set(stored) <= replayed
    trials = affectlab_rows("export", "-d", live, "--table", "trials")
    assert [row["exclusion"] for row in trials] == ["", ""] and trials[1]["height"] == "8"

    affectlab("forget", "-d", live, "--participant", "Withdrawn", "--yes")
    assert not any(b"Withdrawn" in path.read_bytes() for path in tmp_path.glob("sessions.db*"))
    assert query(live, "SELECT participant FROM sessions WHERE participant NOT NULL") == [("Kept",)]


def test_a_strap_named_controls_and_game_inputs_through_every_command(tmp_path):
    with Daemon(tmp_path, STRAP_AND_FOG + "record = manual\n") as daemon:
        daemon.control("session_start", participant="P1")
        for fog, health in ((0.25, 40), (0.75, 50)):
            daemon.game("fixed", camera={"fog": fog})
            daemon.game("input", values={"health": health})
            daemon.game("trial_start")
            end = daemon.station()["time"] + 50
            while daemon.station()["time"] < end:
                daemon.game("input", values={"health": health})
            daemon.game("trial_end")
        daemon.game("answer", question="fun", choice="second")
    copy, merged = tmp_path / "copy.db", tmp_path / "merged.db"
    affectlab("backup", "-d", daemon.database, "--out", copy)
    affectlab("merge", copy, "-d", merged)
    views = ("all_samples", "controls", "game_inputs")
    for view in views:
        assert query(merged, f"SELECT * FROM {view}") == daemon.query(f"SELECT * FROM {view}") != []

    affectlab("export", "-d", merged, "--format", "pyplt", "--out", tmp_path / "plt")
    objects = pandas.read_csv(tmp_path / "plt/objects.csv")
    assert list(objects.fog) == [0.25, 0.75] and list(objects.game_health.round()) == [40, 50]
    assert objects.hr_mean.between(45, 120).all()
    affectlab("export", "-d", merged, "--session", 1, "--out", tmp_path / "strap.csv")
    affectlab("import", tmp_path / "strap.csv", "-d", tmp_path / "again.db")
    beats = "SELECT rr, hr FROM heart_samples ORDER BY time, number"
    assert query(tmp_path / "again.db", beats) == daemon.query(beats)

    affectlab("forget", "-d", merged, "-p", "P1", "--yes")
    assert not any(query(merged, f"SELECT * FROM {view}") for view in views)
