"""Requests that a client queued through an outage, and that arrive after the session changed."""

import json
import time

from support.daemon import Daemon

ANSWERED = "SELECT first_trial, second_trial FROM answers"


def play(daemon, name=None):
    daemon.game("trial_start", name=name)
    daemon.game("trial_end")


def test_one_participants_queue_never_reaches_the_next(tmp_path):
    with Daemon(tmp_path) as daemon:
        first = daemon.control("session_start", participant="P01")["session"]
        at = time.monotonic() + 0.1
        time.sleep(1.2)
        daemon.control("session_start", participant="P02")
        play(daemon)
        play(daemon)
        daemon.game("trial_start")
        queued = {
            "trial_end": {},
            "answer": {"question": "fun", "choice": "first"},
            "trial_start": {"name": "c"},
            "goal": {"goal": "anxiety max"},
            "fixed": {"camera": {"height": 7}},
            "hold": {"hold": True},
        }
        for op, fields in [*queued.items()] * 2:
            reply = daemon.game(op, id=op, at=at, token="never-stored", **fields)
            assert (reply["session"], reply["late"]) == (first, True)
        station = daemon.station()
        assert station["trial"]["trial"] == 3 and station["goal"].startswith("tension hold")
        assert station["state"] not in ("fixed", "holding") and daemon.query(ANSWERED) == []
    kept = daemon.query("SELECT session, name, data FROM events WHERE origin = 'game'")
    assert [(session, name, json.loads(data)) for session, name, data in kept] == [
        (first, f"late_{op}", fields) for op, fields in queued.items()
    ]


def test_an_event_finds_its_session_across_any_number_of_changes(tmp_path):
    with Daemon(tmp_path, resume_within="0") as daemon:
        session = daemon.control("session_start", participant="P01")["session"]
        time.sleep(0.2)
        at = time.monotonic()
        prompt = daemon.game("event", name="prompt", at=at)
        for code in ("P02", "P03"):
            daemon.control("session_start", participant=code)
        replies = [daemon.game("event", name="queued", at=at)]
        daemon.stop()
        daemon.start()
        replies.append(daemon.game("event", name="queued", at=at))
    for reply in replies:
        assert reply["session"] == session and abs(reply["time"] - prompt["time"]) < 0.1


def test_an_event_from_an_outage_survives_a_second_crash(tmp_path):
    with Daemon(tmp_path) as daemon:
        session = daemon.control("session_start", participant="P01")["session"]
        play(daemon)
        play(daemon)
        daemon.kill()
        time.sleep(1.2)
        at = time.monotonic()
        daemon.start().game("event", name="so that this session is on disk")
        daemon.kill()
        reply = daemon.start().game("event", name="queued", at=at)
        assert reply["session"] == session and reply["time"] > 1
        daemon.game("answer", question="fun", choice="first", at=at)
    assert daemon.query(ANSWERED) == [(1, 2)]


def test_an_answer_about_an_interrupted_trial_is_not_given_to_an_older_one(tmp_path):
    with Daemon(tmp_path) as daemon:
        play(daemon)
        play(daemon)
        daemon.game("trial_start")
        daemon.kill()
        daemon.start()
        daemon.game("answer", question="effort", rating=4)
        play(daemon)
        daemon.game("answer", question="fun", choice="first")
        daemon.game("trial_start", at=0)
        assert daemon.game("trial_end")["status"] == "spoiled"
        daemon.game("answer", question="fun", choice="first")
    assert daemon.query(ANSWERED) == [(None, 3), (3, 4), (4, 5)]
