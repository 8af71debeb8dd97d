"""affectctl against a running daemon."""

import csv
import io
import json
import os
import pty
import re
import signal
import sqlite3
import subprocess

import pytest
from clients.games import STUDY, Program
from clients.operating import affectctl, affectctl_json, sensor, untouched_recording

from support.daemon import SIM_STATION, Daemon
from support.programs import BUILD, affectlab, run, wait_for

ESCAPES = "P\x1b[2J\n\x9b7"


@pytest.fixture
def daemon(tmp_path):
    """Its control and monitor endpoints are the default sockets."""
    with Daemon(tmp_path, SIM_STATION + "speed = 10\n", control=None, monitor=None) as running:
        wait_for(lambda: affectctl(running, "status", "--strict", status=None).returncode == 0)
        yield running


def test_the_daemon_is_found_three_ways(daemon):
    elsewhere = {**os.environ, "AFFECTD_CONFIG": str(daemon.folder / "none.conf")}
    socket = json.loads(affectctl(daemon, "--json", "status").stdout)["endpoints"]["control"]
    for how in (["--config", daemon.config], ["--control", socket], ["--control", socket[6:]]):
        assert run("affectctl", *how, "status", env=elsewhere).stdout.startswith("OK\n")
    run("affectctl", "status", env={**os.environ, "AFFECTD_CONFIG": str(daemon.config)})
    assert "none.conf" in run("affectctl", "status", env=elsewhere, status=1).stderr


def test_status_shows_rate_signal_recording_and_disk(daemon):
    text = affectctl(daemon, "status").stdout
    for expected in ("32.00 Hz", "pulse ", "(simulated): recording session 1", "B free"):
        assert expected in text
    affectctl(daemon, "session", "stop")
    assert "NOT RECORDING" in affectctl(daemon, "status").stdout
    assert affectctl_json(daemon, "status", "--strict", status=1)["troubles"] == [
        "p1: not recording"
    ]
    daemon.stop()
    assert "not running" in affectctl_json(daemon, "status", status=1)["troubles"][0]


def test_status_fails_while_the_database_is_locked(daemon):
    holder = sqlite3.connect(daemon.database, timeout=30)
    holder.execute("BEGIN IMMEDIATE")
    wait_for(lambda: affectctl(daemon, "status", status=None).returncode == 1)
    text = affectctl(daemon, "status", status=1).stdout
    assert text.startswith("TROUBLE") and "NOT WRITABLE" in text
    holder.close()
    wait_for(lambda: affectctl(daemon, "status", status=None).returncode == 0)


def test_sessions_are_labelled_relabelled_and_excluded(daemon):
    first = affectctl(daemon, "session", "start", "P07", "--notes", "left hand, 21 °C")
    assert (first.stdout, first.stderr) == ("session 2 started\n", "")
    assert "P07" in affectctl(daemon, "session", "start", "--participant", "P07").stderr
    assert affectctl(daemon, "session", "stop").stdout.startswith("session 3 stopped")
    affectctl(daemon, "session", "amend", 3, "--participant", "P08", "--reason", "a typo")
    for session in (1, 2):
        affectctl(daemon, "session", "exclude", session, "--reason", "a rehearsal")
    affectctl(daemon, "session", "include", 2)
    assert daemon.query("SELECT participant, notes, excluded FROM sessions") == [
        (None, None, "a rehearsal"),
        ("P07", "left hand, 21 °C", None),
        ("P08", None, None),
    ]
    assert daemon.query("SELECT count(*) FROM amendments") == [(4,)]

    header, *rows = affectctl(daemon, "session", "list").stdout.splitlines()
    column = header.index("PARTICIPANT")
    assert [row[column:].split()[0] for row in rows] == ["P08", "P07", "-"]
    assert "EXCLUDED (a rehearsal)" in rows[2]
    for choice, session in ((("--limit", 1), 3), (("--participant", "P07"), 2)):
        listed = affectctl_json(daemon, "session", "list", *choice)["sessions"]
        assert [row["session"] for row in listed] == [session]


def test_a_note_cannot_drive_the_terminal(daemon):
    affectctl(daemon, "session", "start", "--notes", ESCAPES)
    text = affectctl(daemon, "session", "list").stdout
    assert len(text.splitlines()) == 3 and not re.search("[\x1b\x9b]", text)
    assert affectctl_json(daemon, "session", "list")["sessions"][0]["notes"] == ESCAPES


def test_mark_goal_and_reload(daemon):
    affectctl(daemon, "mark", "door opened", "--value", "-1.5", "--data", '{"by": "visitor"}')
    [(name, value, data)] = daemon.query("SELECT name, value, data FROM events")
    assert (name, value, json.loads(data)) == ("door opened", -1.5, {"by": "visitor"})

    assert affectctl(daemon, "goal", "anxiety", "hold", 0.3).stdout == "anxiety hold 0.3\n"
    assert "did you mean 'fun'" in affectctl(daemon, "goal", "fnu max", status=1).stderr
    assert affectctl(daemon, "goal").stdout == "p1: anxiety hold 0.3\n"

    daemon.configure(SIM_STATION + "gaol = fun max\n")
    assert re.search(r"affectd.conf:\d+: .*'goal'", affectctl(daemon, "reload", status=1).stderr)
    daemon.configure(SIM_STATION + "[station p2]\ndriver = sim\ngoal = fun min\n")
    affectctl(daemon, "reload")
    assert affectctl(daemon, "goal", "--station", "p2").stdout == "p2: fun min\n"
    assert "say which" in affectctl(daemon, "mark", "x", status=1).stderr


def test_baseline(daemon):
    affectctl(daemon, "baseline", "--seconds", 500)
    assert "resting" in affectctl(daemon, "status").stdout
    affectctl(daemon, "baseline", "--cancel")
    assert "resting" not in affectctl(daemon, "status").stdout
    taken = affectctl_json(daemon, "baseline", "--seconds", 20, "--wait")["baseline"]
    assert not taken["provisional"]
    assert taken["end_time"] - taken["start_time"] == pytest.approx(20, abs=1)


def test_a_rest_without_signal_fails(tmp_path):
    station = f"[station p1]\ndriver = replay\nport = {untouched_recording(tmp_path)}\nspeed = 10\n"
    with Daemon(tmp_path, station) as daemon:
        wait_for(lambda: daemon.station()["quality"]["sc"] == "no_contact")
        affectctl(daemon, "status", "--strict", status=1)
        done = affectctl(daemon, "baseline", "--seconds", 10, "--wait", status=1)
        assert "no baseline" in done.stderr


def test_study(tmp_path):
    (tmp_path / "short.study").write_text(STUDY.replace("rest = 0", "rest = 60"))
    with Daemon(tmp_path, SIM_STATION + "study = short.study\n") as daemon:
        started = affectctl(daemon, "study", "start", "P01", "--slot", 2, "--notes", "early").stdout
        assert re.search(r"P01 in slot 2, step 1 of \d+: rest", started)
        assert ": play, game 1 of 2" in affectctl(daemon, "study", "skip").stdout
        daemon.game("study_begin", step=daemon.game("study_step")["step"]["id"])
        redone = affectctl(daemon, "study", "redo", "--reason", "a sneeze", "--game", 1).stdout
        assert "to be done again: a sneeze" in redone
        assert "a sneeze" in daemon.query("SELECT reason FROM trials")[0][0]
        affectctl(daemon, "study", "stop")
        affectctl(daemon, "study", "replace", "P01", "--reason", "withdrew")
        row = affectctl(daemon, "study", "roster").stdout.splitlines()[1].split()
        assert row[:3] + row[-1:] == ["2", "P01", "replaced", "withdrew"]
        assert "0 of 8 participants" in affectctl(daemon, "study", "status").stdout


def test_status_hides_a_blinded_studys_camera(tmp_path):
    (tmp_path / "short.study").write_text(STUDY.replace("rest = 0", "rest = 0\nblinded = yes"))
    with Daemon(tmp_path, SIM_STATION + "study = short.study\n") as daemon:
        step = daemon.control("study_start", participant="P01")["study"]["step"]
        daemon.game("study_begin", step=step["id"])
        wait_for(lambda: daemon.station()["online"])
        shown = affectctl(daemon, "status").stdout
        assert "hidden: blinded" in shown and not re.search("fixed|distance|goal", shown)


def test_watch_follows_the_daemon_through_a_restart(daemon):
    def seen(text):
        wait_for(lambda: any(text in line for line in watch.lines), text)
        watch.lines.clear()

    with Program("watch", [BUILD / "affectctl", "watch", "--config", daemon.config]) as watch:
        seen(" recording, ")
        affectctl(daemon, "mark", "cough")
        seen("event cough")
        daemon.stop()
        seen("lost the daemon")
        daemon.start()
        seen(" recording, ")
        watch.process.send_signal(signal.SIGINT)
        assert watch.process.wait(30) == 0


def test_watch_draws_on_a_terminal_and_restores_it(daemon):
    screen, terminal = pty.openpty()
    command = [BUILD / "affectctl", "watch", "--config", daemon.config]
    with subprocess.Popen(command, stdout=terminal) as watch:
        drawn = b""
        while not re.search("pulse 2 s .*█".encode(), drawn):
            drawn += os.read(screen, 65536)
        watch.terminate()
        while not drawn.endswith(b"\x1b[?25h\x1b[?1049l"):
            drawn += os.read(screen, 65536)
    assert watch.returncode == 0
    os.close(screen)
    os.close(terminal)


def test_a_capture_replays_as_the_samples_that_were_stored(tmp_path):
    link, capture = tmp_path / "sensor", tmp_path / "bug.capture"
    station = f"[station p1]\ndriver = bitalino\nport = {link}\n"
    with sensor(link, "--driver", "bitalino"), Daemon(tmp_path, station) as daemon:
        wait_for(lambda: daemon.station()["online"])
        tally = affectctl_json(daemon, "capture", capture, "--seconds", 3, "--reopen")
        assert tally["bytes_read"] > 0 and tally["bytes_written"] > 0
        assert "exists" in affectctl(daemon, "capture", capture, status=1).stderr
    assert capture.stat().st_mode & 0o007 == 0
    rows = list(csv.DictReader(io.StringIO(affectlab("decode", capture).stdout)))
    replayed = " ".join(f"{float(row['bvp']):.4g}" for row in rows[-30:])
    stored = " ".join(f"{bvp:.4g}" for (bvp,) in daemon.query("SELECT bvp FROM samples"))
    assert len(rows) >= 30 and replayed in stored


def test_a_failed_capture_leaves_no_file(daemon):
    path = daemon.folder / "bug.capture"
    assert "no bytes" in affectctl(daemon, "capture", path, status=1).stderr
    assert not path.exists()


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("session strat", "did you mean 'start'"),
        ("session stop --notes late", "--notes does not apply"),
        ("session exclude 3", "needs a --reason"),
        ("session include three", "must be a number"),
        ("session amend 3", "--participant or --notes"),
        ("study start", "expected start CODE"),
        ("study redo --reason x --game 1.5", "whole number"),
        ("mark x --value nan", "must be a number"),
        ("mark x --data {", "--data"),
        ("mark \udcff", "not UTF-8"),
        ("baseline --cancel --wait", "stands alone"),
    ],
)
def test_misuse(tmp_path, arguments, complaint):
    done = run("affectctl", *arguments.split(), "--control", tmp_path / "none", status=2)
    assert complaint in done.stderr and not done.stdout


def test_ports_lists_only_device_nodes():
    ports = json.loads(run("affectctl", "ports", "--json").stdout)["ports"]
    assert all(port["port"].startswith("/dev/") for port in ports)
    listing = run("affectctl", "ports").stdout
    assert all(port["port"] in listing for port in ports)
