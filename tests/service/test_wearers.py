"""A session holds one person, under one code, and says so when it could not record them."""

import os
import signal
import time

import pytest
from study.studies import StudyRequests, stations, write_study

from support.daemon import SIM_STATION, Daemon
from support.programs import BUILD, affectlab, wait_for
from support.sensor import Iom, iom_sample

NOBODY = b"<RAW>0000 0000<\\RAW>\n\r"
SESSIONS = "SELECT participant, ended_by FROM sessions ORDER BY session"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("codes")) as daemon:
        yield daemon


def code_of(daemon, session):
    return daemon.query("SELECT participant FROM sessions WHERE session = ?", session)[0][0]


@pytest.mark.parametrize("typed", ["P 1 ", "\tP 1\r\n", "\ufeffP 1\u00a0", "\u3000P 1\u200b"])
def test_a_code_is_trimmed(lab, typed):
    session = lab.control("session_start", participant=typed)["session"]
    assert code_of(lab, session) == lab.station()["participant"] == "P 1"
    lab.control("session_amend", session=session, participant=typed.replace("1", "2"))
    assert code_of(lab, session) == lab.station()["participant"] == "P 2"


@pytest.mark.parametrize("typed", ["", " ", "\u00a0\n", "x" * 129])
def test_an_empty_or_endless_code_is_refused_and_ends_nothing(lab, typed):
    session = lab.control("session_start", participant="kept")["session"]
    for op, fields in [("session_start", {}), ("session_amend", {"session": session})]:
        reply = lab.ask("control", op, participant=typed, **fields)
        assert reply["error"]["code"] == "bad_request"
    assert (lab.station()["session"], code_of(lab, session)) == (session, "kept")
    lab.control("session_amend", session=session, participant=False)
    assert code_of(lab, session) is None


@pytest.mark.parametrize(("first", "second"), [("Q1", "q1"), ("Émile", "émile")])
def test_a_code_that_differs_only_in_case_is_questioned(lab, first, second):
    def questions(reply):
        return [text for text in reply["warnings"] if first in text and "same person?" in text]

    assert not questions(lab.control("session_start", participant=first))
    reply = lab.control("session_start", participant=second)
    assert questions(reply)
    assert questions(lab.control("session_amend", session=reply["session"], participant=second))
    assert not questions(lab.control("session_amend", session=reply["session"], participant=first))


def test_a_study_takes_codes_on_the_same_terms(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        assert requests.refusal("start", participant=" ").startswith("bad_request")
        assert requests.operate("start", participant=" Émile ")["warnings"] == []
        requests.operate("stop")
        assert any(
            "'Émile'" in w for w in requests.operate("start", participant="émile")["warnings"]
        )
        assert requests.roster() == [("Émile", 1, "active")]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_station_stays_stopped(tmp_path, how):
    with Daemon(tmp_path) as daemon:
        daemon.control("session_start", participant="P1")
        daemon.control("session_stop")
        daemon.stop(how)
        affectlab("forget", "--database", daemon.database, "--participant", "P1", "--yes")
        before = daemon.query(SESSIONS)
        daemon.start()
        wait_for(lambda: daemon.station()["samples"] > 0)
        assert daemon.ask("game", "event", name="hit")["error"]["code"] == "not_recording"
        assert daemon.station()["stopped"] and not daemon.station()["recording"]
        assert daemon.query(SESSIONS) == before and "p1: not recording" in daemon.log()

        daemon.control("session_start")
        daemon.stop()
        daemon.start()
        wait_for(lambda: daemon.station()["recording"])


def worn(seconds, bpm):
    return b"".join(iom_sample(index, bpm) for index in range(seconds * 32))


def pour(daemon, iom, data):
    """Sends the samples at once, and waits until the daemon has read them."""
    wait_for(lambda: iom.is_open(daemon.process))
    before = daemon.station()["source"]["bytes"]
    iom.send_at_once(data)
    wait_for(lambda: daemon.station()["source"]["bytes"] >= before + len(data), seconds=120)


def test_thirty_minutes_without_contact_end_a_session(tmp_path):
    with Iom() as iom, Daemon(tmp_path, iom.station() + "stall = 60\n") as daemon:
        first = daemon.control("session_start", participant="P1")["session"]
        pour(daemon, iom, worn(80, 60) + NOBODY * (29 * 60 * 32))
        assert daemon.station()["session"] == first
        pour(daemon, iom, NOBODY * (2 * 60 * 32) + worn(80, 100))
        status = daemon.station()
        assert status["session"] == first + 1 and status["participant"] is None
        assert "contact" in [alarm["name"] for alarm in status["alarms"]]
        daemon.control("session_start", participant="P2")
        assert "contact" not in [alarm["name"] for alarm in daemon.station()["alarms"]]
    assert daemon.query(SESSIONS)[0] == ("P1", "no_contact")
    [(when, idle)] = daemon.query("SELECT time, value FROM events WHERE name = 'no_contact'")
    assert when == pytest.approx(80 + 1800, abs=10) and idle == pytest.approx(1800, abs=1)
    for session, bpm in [(first, 60), (first + 1, 100)]:
        rates = daemon.query(
            "SELECT json_extract(value, '$.features.hr_mean') AS rate FROM baselines"
            " WHERE session = ? AND rate NOT NULL",
            session,
        )
        assert rates and all(rate == pytest.approx(bpm, abs=3) for (rate,) in rates)


def test_a_sensor_that_stays_away_ends_the_session_across_a_restart(tmp_path):
    station = "[station p1]\ndriver = iom\nport = absent\nrecord = manual\n"
    with Daemon(tmp_path, station) as daemon:
        daemon.control("session_start", participant="P1")
        wait_for(lambda: daemon.station()["time"] > 1.2)
        daemon.kill()
        daemon.keys["no_contact_minutes"] = 0.02
        daemon.configure(station)
        daemon.start()
        wait_for(lambda: not daemon.station()["recording"])
    assert daemon.query(SESSIONS) == [("P1", None), ("P1", "no_contact")]
    [(when, idle)] = daemon.query("SELECT time, value FROM events WHERE name = 'no_contact'")
    assert idle > when + 1.2


def stop_for_a_moment(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(0.8)
    daemon.process.send_signal(signal.SIGCONT)


def test_stopping_the_daemon_spoils_the_trials_that_it_touches(tmp_path):
    with Daemon(tmp_path) as daemon:
        daemon.game("trial_start")
        stop_for_a_moment(daemon)
        assert daemon.game("trial_end")["status"] == "spoiled"
        daemon.game("trial_start")
        assert daemon.game("trial_end")["status"] == "complete"
        queued = time.monotonic() + 0.4
        stop_for_a_moment(daemon)
        wait_for(lambda: daemon.station()["age"] < 0.1)
        daemon.game("trial_start", at=queued - 0.6)
        assert daemon.game("trial_end")["status"] == "spoiled"
        daemon.game("answer", question="fun", rating=1)
    paused = "affectd was paused"
    assert daemon.query("SELECT reason FROM trials") == [(paused,), (None,), (paused,)]
    assert daemon.query("SELECT second_trial FROM answers") == [(3,)]
    assert daemon.query("SELECT count(*) FROM events WHERE name = 'daemon_paused'") == [(2,)]


def test_a_studys_game_is_played_again_after_a_stop(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")
        number = requests.begin()["number"]
        stop_for_a_moment(daemon)
        assert requests.done()["number"] == number
        assert requests.advance()["number"] == number + 1
    assert daemon.query("SELECT status FROM trials") == [("spoiled",), ("complete",)]


def test_a_suspend_spoils_a_trial_and_a_long_one_ends_the_session(tmp_path):
    suspended = tmp_path / "suspended"
    shim = {
        "SUSPENDED": str(suspended),
        "LD_PRELOAD": "suspend_shim.so",
        "LD_LIBRARY_PATH": str(BUILD / "tests/service"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    with Daemon(tmp_path, SIM_STATION, env=shim) as daemon:
        session = daemon.control("session_start", participant="P1")["session"]
        daemon.game("trial_start")
        suspended.write_bytes(bytes(60))
        assert daemon.game("trial_end")["status"] == "spoiled"
        assert daemon.station()["session"] == session
        suspended.write_bytes(bytes(7200))
        assert daemon.station()["participant"] is None
    assert daemon.query("SELECT reason FROM trials") == [("the machine was suspended",)]
    assert ("P1", "no_contact") in daemon.query(SESSIONS)
