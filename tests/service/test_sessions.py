"""Sessions, baselines, reloads, and carrying on after a restart."""

import json
import signal
import sqlite3
import time

import pytest

from support.daemon import SIM_STATION, Daemon
from support.programs import ROOT, affectlab, affectlab_rows, run, wait_for
from support.sensor import Iom

FAST = SIM_STATION + "speed = 20\n"


def run_until(daemon, seconds):
    wait_for(lambda: daemon.station()["time"] > seconds, f"{seconds} s of signal", seconds=120)


def test_a_later_participant_gets_the_outputs_of_a_fresh_pipeline(tmp_path):
    with Daemon(tmp_path, FAST) as daemon:
        daemon.control("session_start", participant="P01")
        daemon.game("goal", goal="anxiety max")
        run_until(daemon, 30)
        daemon.game("hold", hold=True)
        session = daemon.control("session_start", participant="P02")["session"]
        assert daemon.station()["goal"].startswith("tension hold")
        run_until(daemon, 40)
    recording = tmp_path / "p02.csv"
    exported = affectlab(
        "export", "--database", daemon.database, "--session", session, "--format", "csv"
    )
    recording.write_text(exported.stdout)
    fresh = {float(row["time"]): row for row in affectlab_rows("run", recording)}
    stored = daemon.query("SELECT time, state, height FROM camera WHERE session = ?", session)
    assert len(stored) > 150 and stored[-1][1] == "adapting"
    for moment, state, height in stored:
        assert state == fresh[moment]["state"]
        assert height == pytest.approx(float(fresh[moment]["height"]), abs=1e-4)


def test_samples_between_sessions_belong_to_nobody(tmp_path):
    with Daemon(tmp_path, FAST + "record = manual\n") as daemon, daemon.subscribe() as camera:
        assert camera.next(where=lambda message: message["time"] > 2)["session"] == 0
        assert daemon.ask("game", "event", name="hit")["error"]["code"] == "not_recording"
        daemon.control("session_start", participant="P01", notes="left hand")
        run_until(daemon, 3)
        during = time.monotonic()
        duration = daemon.control("session_stop")["duration"]
        run_until(daemon, 3)
        assert daemon.game("event", name="late", at=during)["session"] == 1
    [(sessions, first, last)] = daemon.query(
        "SELECT count(DISTINCT session), min(time), max(time) FROM samples"
    )
    assert sessions == 1 and 0 <= first < 0.04 and last <= duration + 0.04


def test_codes_can_be_corrected_and_each_correction_is_kept(tmp_path):
    with Daemon(tmp_path) as daemon:
        first = daemon.control("session_start", participant="P01")["session"]
        daemon.control("session_stop")
        again = daemon.control("session_start", participant="p01")
        assert any(f"session {first}" in warning for warning in again["warnings"])
        daemon.control("session_amend", session=again["session"], participant="P02", reason="typo")
        daemon.control("session_amend", session=first, excluded="fell asleep")
        assert daemon.station()["participant"] == "P02"
        listed = daemon.control("session_list", limit=2)["sessions"]
        assert [(row["participant"], row["excluded"]) for row in listed] == [
            ("P02", None),
            ("P01", "fell asleep"),
        ]
        daemon.control("session_amend", session=first, excluded=False)
        assert not daemon.ask("control", "session_amend", session=99, notes="x")["ok"]
    assert daemon.query("SELECT field, old_value, new_value, reason FROM amendments") == [
        ("participant", "p01", "P02", "typo"),
        ("excluded", None, "fell asleep", None),
        ("excluded", "fell asleep", None, None),
    ]


def test_a_rest_replaces_the_provisional_baseline(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 60\n") as daemon:
        assert wait_for(lambda: daemon.station()["baseline"])["provisional"]
        ends_at = daemon.control("baseline", seconds=120)["ends_at"]
        run_until(daemon, ends_at + 2)
        baseline = daemon.station()["baseline"]
    assert not baseline["provisional"]
    assert baseline["end_time"] - baseline["start_time"] == pytest.approx(120, abs=0.1)
    assert daemon.query("SELECT provisional FROM baselines ORDER BY time DESC LIMIT 1") == [(0,)]
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


@pytest.mark.threads
def test_a_reload_swaps_models_and_goals_without_a_gap_or_changes_nothing(tmp_path):
    model = json.loads((ROOT / "conf/models/fun.json").read_text())
    (tmp_path / "flow.json").write_text(json.dumps({**model, "state": "flow"}))
    with Daemon(tmp_path, FAST) as daemon:
        daemon.control("goal", goal="anxiety min")
        daemon.configure(FAST + "models = default, flow.json\n")
        daemon.control("reload")
        station = daemon.station()
        assert "flow" in station["models"] and station["goal"] == "anxiety min"

        daemon.configure(FAST + "goal = fun max\n[station p2]\ndriver = sim\nmodels = none.json\n")
        failed = daemon.ask("control", "reload")["error"]
        assert failed["code"] == "failed" and "none.json" in failed["message"]
        assert daemon.station()["goal"] == "anxiety min"

        daemon.configure(FAST + "models = flow.json\ngoal = flow max\n[station p2]\ndriver = sim\n")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: daemon.station()["goal"] == "flow max")
        wait_for(lambda: daemon.station("p2")["recording"])
        daemon.configure(FAST + "models = flow.json\ngoal = flow max\n")
        daemon.control("reload")
        assert list(daemon.control("status")["stations"]) == ["p1"]
        run_until(daemon, 30)
    assert daemon.query("SELECT station, ended_by FROM sessions") == [
        ("p1", "shutdown"),
        ("p2", "reload"),
    ]
    [(count, last)] = daemon.query("SELECT count(*), max(time) FROM samples WHERE session = 1")
    assert count == last * 32 + 1
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_a_reload_to_another_port_carries_the_participant_on(tmp_path):
    absent = f"[station p1]\ndriver = iom\nport = {tmp_path}/absent\n"
    with Iom() as iom, Daemon(tmp_path, absent) as daemon:
        assert "offline" in daemon.control("session_start", participant="P01")["warnings"][0]
        iom.start()
        daemon.configure(iom.station())
        daemon.control("reload")
        wait_for(lambda: daemon.station()["samples"] > 5)
    assert daemon.query("SELECT participant, previous_session FROM sessions") == [
        ("P01", None),
        ("P01", 1),
    ]


def test_a_quick_restart_carries_on_after_a_crash(tmp_path):
    with Daemon(tmp_path, FAST) as daemon:
        session = daemon.control("session_start", participant="P07")["session"]
        daemon.game("ranges", height={"low": 100, "high": 200})
        daemon.game("goal", goal="anxiety min")
        daemon.game("trial_start", name="a")
        daemon.game("trial_end")
        run_until(daemon, daemon.control("baseline", seconds=30)["ends_at"] + 2)
        daemon.game("trial_start", name="b")
        before = daemon.station()
        for _ in range(2):
            daemon.kill()
            daemon.start()
            after = daemon.station()
            for key in ("participant", "goal", "ranges", "baseline"):
                assert after[key] == before[key]
            daemon.game("event", name="so that this session is on disk")
        assert "restart" in daemon.ask("game", "trial_end")["error"]["message"]
        assert daemon.game("trial_start", name="b")["trial"] == 3
        daemon.game("trial_end")
        daemon.game("answer", question="fun", choice="first")
    assert daemon.query(
        "SELECT status, previous_session FROM sessions WHERE session >= ?", session
    ) == [("interrupted", None), ("interrupted", session), ("closed", session + 1)]
    assert daemon.query("SELECT status FROM trials") == [("complete",), ("spoiled",), ("complete",)]
    assert daemon.query("SELECT first_session, first_trial, second_trial FROM answers") == [
        (session, 1, 3)
    ]
    affectlab("run", "--database", daemon.database, "--session", session + 2, "--verify")


@pytest.mark.parametrize(
    ("participant", "how", "within", "carried_on"),
    [
        ("P01", signal.SIGTERM, "120", True),
        (None, signal.SIGTERM, "120", False),
        ("P01", signal.SIGKILL, "0", False),
    ],
)
def test_when_a_restart_carries_on(tmp_path, participant, how, within, carried_on):
    with Daemon(tmp_path, resume_within=within) as daemon:
        session = daemon.control("session_start", participant=participant)["session"]
        daemon.stop(how)
        daemon.start()
        wait_for(lambda: daemon.station()["recording"])
    assert daemon.query(
        "SELECT participant, previous_session FROM sessions WHERE session > ?", session
    ) == [(participant, session) if carried_on else (None, None)]


def test_a_crash_while_the_sensor_is_away_keeps_the_gap_and_the_participant(tmp_path):
    with Iom() as iom, Daemon(tmp_path, iom.station()) as daemon:
        session = daemon.control("session_start", participant="P01")["session"]
        wait_for(lambda: daemon.query("SELECT 1 FROM gaps WHERE end_time > 6"))
        daemon.kill()
        daemon.start()
        assert daemon.station()["participant"] == "P01"
        wait_for(lambda: daemon.query("SELECT 1 FROM gaps WHERE session > ?", session))
        iom.start()
        wait_for(lambda: daemon.station()["samples"] > 5)
    [(duration,)] = daemon.query("SELECT duration FROM sessions WHERE session = ?", session)
    [(first_sample,)] = daemon.query("SELECT min(time) FROM samples")
    assert daemon.query("SELECT start_time, end_time FROM gaps") == [
        (0, duration),
        (0, first_sample),
    ]


def test_a_replay_ends_without_an_alarm_and_the_next_is_recorded_too(tmp_path):
    def replaying(name):
        (tmp_path / name).write_text("time,sc\n" + "".join(f"{i / 32},5\n" for i in range(65)))
        return f"[station p1]\ndriver = replay\nfile = {name}\nspeed = max\n"

    ended = "SELECT duration FROM sessions WHERE ended_by = 'source'"
    with Daemon(tmp_path, replaying("a.csv")) as daemon:
        wait_for(lambda: daemon.query(ended))
        daemon.configure(replaying("b.csv"))
        daemon.control("reload")
        wait_for(lambda: daemon.query(ended) == [(2,), (2,)])
        daemon.control("session_start")
        time.sleep(0.1)
        marked = daemon.control("mark", name="after the end")
    assert daemon.query("SELECT name FROM events") == [("after the end",)]
    assert daemon.query("SELECT duration FROM sessions")[-1][0] >= marked["time"] > 0


def test_a_database_from_a_newer_version_is_refused_untouched(tmp_path):
    with Daemon(tmp_path) as daemon:
        pass
    database = sqlite3.connect(daemon.database)
    database.execute("PRAGMA user_version = 99")
    database.close()
    before = daemon.database.read_bytes()
    assert "newer affectd" in run("affectd", "--config", daemon.config, status=1).stderr
    assert daemon.database.read_bytes() == before


def test_a_session_stores_the_config_of_its_own_station(tmp_path):
    first = "[station p1]\nsensors = a\n; mine\n[sensor a]\ndriver = sim\n"
    second = "[station p2]\ndriver = sim\nseed = 2"
    with Daemon(tmp_path, first + second, token="open-sesame") as daemon:
        wait_for(lambda: len(daemon.query("SELECT 1 FROM sessions")) == 2)
    common = daemon.config.read_text().split("[station")[0].replace("open-sesame", "*" * 11)
    stored = daemon.query("SELECT config FROM sessions ORDER BY station")
    assert stored == [(common + first,), (common + second,)]
