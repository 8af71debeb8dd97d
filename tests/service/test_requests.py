"""What games and operators ask for."""

import json
import subprocess
import time

import pytest

from support.daemon import SIM_STATION, Daemon, free_port
from support.programs import BUILD, affectlab, need_root, wait_for
from support.wire import Requester

WARM = SIM_STATION + "head_start = 40\n"


@pytest.fixture
def daemon(tmp_path):
    with Daemon(tmp_path, WARM) as running:
        wait_for(lambda: running.station()["samples"] > 40 * 32, "the head start to end")
        yield running


def refusal(reply):
    assert not reply["ok"], reply
    return reply["error"]["code"], reply["error"]["message"]


def play(daemon, name, **ending):
    daemon.game("trial_start", name=name, condition="low", data={"level": 1})
    return daemon.game("trial_end", data={"score": 7}, **ending)


@pytest.mark.threads
def test_an_acknowledged_event_is_on_disk_once_however_often_it_is_sent(daemon):
    name = "'); DROP TABLE events; -- \u00e9"
    event = {"id": "once", "name": name, "value": 2, "data": {"a": [1]}}
    first = daemon.game("event", **event)
    stored = [(name, 2, '{"a":[1]}')]
    assert daemon.query("SELECT name, value, data FROM events WHERE origin = 'game'") == stored
    assert daemon.game("event", **event) == first
    daemon.kill()
    daemon.start()
    assert daemon.game("event", **event) == first
    assert daemon.query("SELECT name, value, data FROM events WHERE origin = 'game'") == stored


def test_an_id_used_for_another_request_is_refused_rather_than_swallowed(daemon):
    first = daemon.game("event", id=1, name="hit", value=2)
    assert daemon.game("event", value=2, name="hit", id=1, at=time.monotonic()) == first
    for op, name in (("event", "miss"), ("trial_start", "hit")):
        code, message = refusal(daemon.ask("game", op, id=1, name=name, value=2))
        assert code == "conflict" and "'id'" in message


def test_a_games_ranges_outlast_a_reload_even_where_they_matched_the_config(daemon):
    daemon.game("ranges", height={"low": 6, "high": 15})
    daemon.configure(WARM + "height_high = 40\n")
    daemon.control("reload")
    assert daemon.station()["ranges"]["height"]["high"] == 15


def test_events_are_stored_at_the_time_they_happened(daemon):
    clock = daemon.game("clock")["clock"]
    assert clock <= time.monotonic()
    now, earlier = (daemon.game("event", name="hit", at=clock - ago)["time"] for ago in (0, 2.5))
    assert now - earlier == pytest.approx(2.5, abs=0.1)
    assert daemon.game("event", name="hit", at=clock + 1e6)["time"] <= daemon.station()["time"]


def test_two_clients_each_get_their_own_reply(daemon):
    with Requester(daemon.keys["game"]) as one, Requester(daemon.keys["game"]) as other:
        for peer, name in ((one, "a"), (other, "b")):
            peer.send(
                b"\x80\0\0\1" + json.dumps({"id": name, "op": "event", "name": name}).encode()
            )
        assert [json.loads(peer.receive()[4:])["id"] for peer in (other, one)] == ["b", "a"]


def test_answers_find_their_trials(daemon):
    assert refusal(daemon.ask("game", "trial_end"))[0] == "conflict"
    play(daemon, "a")
    assert refusal(daemon.ask("game", "answer", question="fun", choice="first"))[0] == "conflict"
    assert play(daemon, "b", spoiled="the phone rang")["status"] == "spoiled"
    daemon.game("trial_start", name="left open")
    play(daemon, "c")
    daemon.game("answer", question="fun", choice="Second")
    daemon.game("answer", question="calm", choice="both", first="c", second=1)
    daemon.game("answer", question="effort", rating=4)
    assert daemon.query(
        "SELECT question, choice, rating, first_trial, second_trial FROM answers"
    ) == [
        ("fun", "second", None, 1, 4),
        ("calm", "both", None, 4, 1),
        ("effort", None, 4, None, 4),
    ]
    statuses = ["complete", "spoiled", "spoiled", "complete"]
    assert [status for (status,) in daemon.query("SELECT status FROM trials")] == statuses
    assert daemon.query("SELECT data FROM trials WHERE trial = 1") == [('{"level":1,"score":7}',)]


def test_a_game_steers_and_the_session_still_replays_exactly(daemon):
    with daemon.subscribe() as camera:
        ranges = daemon.game("ranges", height={"low": 100, "high": 200, "min": 120, "max": 130})
        assert ranges["ranges"]["height"]["max"] == 130
        camera.next(where=lambda message: 120 <= message["height"] <= 130)
        daemon.game("fixed", camera={"distance": 3, "height": 125, "coherence": 0.2})
        assert camera.next(where=lambda message: message["state"] == "fixed")["height"] == 125
        daemon.game("fixed", camera=None)
        daemon.game("hold", hold=True, pause=True)
        camera.next(where=lambda message: message["state"] == "holding")
        daemon.game("hold", hold=False, pause=True)
        assert daemon.game("goal", goal="anxiety min")["goal"] == "anxiety min"
        daemon.game("shown", distance=3, height=121, coherence=0.1)
        for _ in range(40):
            camera.next(where=lambda message: message["state"] == "adapting")
    daemon.stop()
    assert daemon.query("SELECT name FROM events WHERE origin = 'game'") == [
        ("pause",),
        ("resume",),
    ]
    assert daemon.query("SELECT height FROM shown_camera") == [(121,)]
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_bad_requests_get_a_code_and_a_cause_and_change_nothing(daemon):
    for op, fields, code, cause in [
        ("evnt", {}, "unknown_op", "'event'"),
        ("event", {"name": "x", "station": "p2"}, "unknown_station", "'p1'"),
        ("event", {}, "bad_request", "'name' is missing"),
        ("event", {"name": "x" * 129}, "bad_request", "128 bytes"),
        ("event", {"name": "x", "id": None}, "bad_request", "'id' is missing"),
        ("event", {"name": "x", "at": "now"}, "bad_request", "'at'"),
        ("event", {"name": "x", "data": {"a": "x" * 17000}}, "bad_request", "16384"),
        ("event", {"name": "x", "v": 2}, "bad_request", "'v'"),
        ("answer", {"question": "fun", "choice": "frist"}, "bad_request", "'first'"),
        ("answer", {"question": "fun"}, "bad_request", "either"),
        ("goal", {"goal": "fun hold 7"}, "bad_request", ""),
        ("ranges", {"height": {"low": 9, "high": 9}}, "bad_request", ""),
        ("ranges", {"height": 3}, "bad_request", ""),
        ("fixed", {}, "bad_request", "'camera'"),
        ("shown", {"hieght": 3}, "bad_request", "'height'"),
        ("status", {}, "forbidden", "operator"),
        ("session_stop", {}, "forbidden", "operator"),
    ]:
        got_code, message = refusal(daemon.ask("game", op, **fields))
        assert got_code == code and cause in message, (op, fields)
    with Requester(daemon.keys["game"]) as peer:
        for text in (b"", b"{", b"[]", b"\xff\xfe", b'{"op":"a\\u0000"}', b'{"op":1,"op":2}'):
            assert refusal(peer.ask(text))[0] == "bad_request"
    daemon.stop()
    assert daemon.query("SELECT kind FROM changes") == [("setup",)]
    assert daemon.query("SELECT count(*) FROM requests") == [(0,)]


@pytest.mark.plain
def test_beyond_loopback_requests_need_the_token(tmp_path):
    """In a network namespace that has only loopback, so that nothing is really exposed."""
    need_root("a network namespace")
    port, token = free_port(), "open-sesame-42"
    program = [
        "unshare",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
        BUILD / "affectd",
    ]
    with Daemon(tmp_path, program=program, game=f"tcp://0.0.0.0:{port}", token=token) as daemon:

        def ask(**fields):
            request = json.dumps({"id": "1", "op": "event", "name": "hit", **fields})
            nanocat = [
                "nanocat",
                "--req",
                "--connect",
                f"tcp://127.0.0.1:{port}",
                "-A",
                "-D",
                request,
            ]
            inside = ["nsenter", "--net", "--target", str(daemon.process.pid)]
            return json.loads(subprocess.check_output(inside + nanocat, timeout=30))

        assert refusal(ask())[0] == refusal(ask(token="open-sesame-43"))[0] == "forbidden"
        assert ask(token=token)["ok"]
    assert "open to the network" in daemon.log()
    [(config,)] = daemon.query("SELECT config FROM sessions")
    assert "[station p1]" in config and token not in config
