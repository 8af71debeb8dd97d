"""Games that die, start again, run side by side or misspell what they send."""

import json
import time

import pytest
from clients.operating import affectctl, affectctl_json

from support.daemon import SIM_STATION, Daemon
from support.programs import affectlab, shared_data, wait_for

GOAL = "fun hold 0.7"
STATION = SIM_STATION + f"head_start = 40\ngoal = {GOAL}\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("games"), STATION) as daemon:
        yield daemon
    for (session,) in daemon.query("SELECT session FROM sessions WHERE duration > 1"):
        affectlab("run", "--database", daemon.database, "--session", session, "--verify")


@pytest.fixture
def daemon(running):
    running.session = running.control("session_start")["session"]
    return running


def holders(daemon):
    return [(each["what"], each["by"], each["gone"]) for each in daemon.station()["holders"]]


def stored(daemon, columns, table, where="1"):
    query = f"SELECT {columns} FROM {table} WHERE session = ? AND {where} ORDER BY rowid"
    return [value for (value,) in daemon.query(query, daemon.session)]


def pauses(daemon):
    return stored(daemon, "name", "events", "name IN ('pause', 'resume')")


def is_held(daemon):
    return daemon.station()["reason"] == "asked to hold"


def code(reply):
    return None if reply["ok"] else reply["error"]["code"]


@pytest.mark.parametrize("ending", ["trial_end", "trial_start"])
def test_a_pause_ends_with_its_trial_or_the_next_whoever_sent_it(daemon, ending):
    daemon.game("trial_start")
    daemon.game("hold", hold=True, pause=True)
    assert is_held(daemon) and holders(daemon) == [("pause", "script", False)]
    daemon.game(ending)
    assert not is_held(daemon) and holders(daemon) == []
    assert pauses(daemon) == ["pause", "resume"]


def test_a_pause_between_trials_ends_at_the_next(daemon):
    daemon.game("hold", hold=True, pause=True)
    daemon.game("trial_start")
    assert not is_held(daemon) and pauses(daemon) == ["pause", "resume"]


def test_what_a_script_set_lasts_until_the_operator_releases_it(daemon):
    daemon.control("goal", goal="anxiety min")
    daemon.game("goal", goal="fun max")
    daemon.game("fixed", camera={"height": 7})
    daemon.game("hold", hold=True)
    daemon.game("trial_start", client="new")
    assert holders(daemon) == [(what, "script", False) for what in ("fixed", "hold", "goal")]
    assert code(daemon.ask("game", "release")) == "forbidden"
    assert affectctl_json(daemon, "release")["released"] == ["fixed", "hold", "goal"]
    station = daemon.station()
    assert station["holders"] == [] and station["goal"] == "anxiety min"
    assert station["state"] != "fixed" and not is_held(daemon)
    assert daemon.game("trial_end", client="new")["status"] == "spoiled"
    assert daemon.control("release")["released"] == []


def die_holding_everything(daemon, client):
    daemon.game("goal", client=client, goal="fun max")
    daemon.game("fixed", client=client, camera={"height": 7})
    daemon.game("trial_start", client=client)
    daemon.game("hold", client=client, hold=True, pause=True)


def test_a_game_that_is_started_again_at_once_gets_a_clean_trial(daemon):
    die_holding_everything(daemon, "first run")
    daemon.game("trial_start", client="second run")
    station = daemon.station()
    assert (station["holders"], station["goal"], station["alarms"]) == ([], GOAL, [])
    assert station["state"] != "fixed" and not is_held(daemon)
    daemon.game("trial_end", client="second run")
    assert stored(daemon, "status", "trials") == ["spoiled", "complete"]


def test_what_a_dead_game_set_shows_in_status_and_ends_when_another_connects(tmp_path):
    with Daemon(tmp_path, STATION) as daemon:
        die_holding_everything(daemon, "first run")
        # Who holds what must outlast a crash, since the settings themselves do.
        for _ in range(2):
            daemon.kill()
            daemon.start()
        gone = [(what, "game", True) for what in ("fixed", "pause", "goal")]
        wait_for(lambda: holders(daemon) == gone)
        assert "paused by a game that has gone" in affectctl(daemon, "status", status=1).stdout
        daemon.game("clock", client="second run")
        station = daemon.station()
        assert (station["holders"], station["goal"]) == ([], GOAL)
        assert station["state"] != "fixed" and not is_held(daemon)


def test_a_logger_beside_a_game_ends_nothing(daemon):
    die_holding_everything(daemon, "the game")
    for _ in range(2):
        daemon.game("event", client="a logger", name="note")
        daemon.game("clock", client="the game")
    assert len(holders(daemon)) == 3 and daemon.station()["alarms"] == []


def test_a_second_game_is_refused_only_while_the_first_is_alive(daemon):
    daemon.game("trial_start", client="one")
    daemon.game("clock", client="two")
    steering = [("fixed", {"camera": None}), ("ranges", {"height": {"home": 8}})]
    for op, fields in (*steering, ("trial_start", {}), ("trial_end", {})):
        asked = time.monotonic()
        daemon.game("clock", client="one")
        assert code(daemon.ask("game", op, client="two", at=asked, **fields)) == "conflict"
        assert [alarm["name"] for alarm in daemon.station()["alarms"]] == ["games"]
    assert daemon.game("trial_end", client="one")["status"] == "complete"

    daemon.game("trial_start", client="one")
    daemon.game("trial_start", client="two", at=time.monotonic())
    assert stored(daemon, "status", "trials") == ["complete", "spoiled", "open"]
    wait_for(lambda: daemon.station()["alarms"] == [])


@pytest.mark.parametrize(
    ("op", "fields"),
    [
        ("hold", {"hold": True}),
        ("fixed", {"camera": {"height": 7}}),
        ("goal", {"goal": "fun max"}),
        ("trial_end", {}),
    ],
)
def test_a_newcomer_that_interferes_spoils_the_first_games_trial(daemon, op, fields):
    daemon.game("trial_start", client=f"before {op}")
    daemon.game(op, client=f"newcomer {op}", **fields)
    daemon.ask("game", "trial_end", client=f"before {op}")
    assert stored(daemon, "status", "trials") == ["spoiled"]


def test_a_game_that_has_only_just_arrived_spoils_the_trial_that_it_alters(daemon):
    daemon.game("trial_start", client="earlier")
    daemon.game("ranges", client="later", coherence={"home": 0.3})
    assert daemon.game("trial_end", client="earlier")["status"] == "spoiled"


def test_a_misspelt_record_is_stored_and_its_reply_names_the_field(daemon):
    lines = shared_data("cases/misspelt-requests.jsonl").read_text().splitlines()
    meant = [("vaule", "value"), ("conditon", "condition")]
    for line, (wrong, right) in zip(lines, meant, strict=True):
        request = json.loads(line)
        reply = daemon.game(request.pop("op"), **request)
        [warning] = reply["warnings"]
        assert f"'{wrong}'" in warning and f"'{right}'" in warning
        assert daemon.game(json.loads(line)["op"], **request) == reply
    assert stored(daemon, "name", "events", "origin = 'game'") == ["x"]
    assert stored(daemon, "status", "trials") == ["open"]


def test_other_slips_are_named_too(daemon):
    assert "warnings" not in daemon.game("event", name="x", value=1, data={}, at=time.monotonic())
    assert "'station'" in daemon.game("event", name="x", staton="p1")["warnings"][0]
    assert "'name'?" in daemon.ask("game", "event", nmae="x")["error"]["message"]
    assert "'height'" in daemon.game("shown", distance=3, hieght=7)["warnings"][0]
    assert "'notes'" in daemon.control("session_start", note="x")["warnings"][-1]
    many = {f"field{number}": 0 for number in range(2000)}
    assert len(daemon.game("event", name="x", **many)["warnings"]) == 8


@pytest.mark.parametrize(
    ("op", "fields", "meant"),
    [
        ("ranges", {"hieght": {"low": 1}, "distance": {"low": 1}}, "height"),
        ("ranges", {"height": {"lwo": 1}}, "low"),
        ("fixed", {"camera": {"hieght": 7}}, "height"),
        ("hold", {"hold": True, "puase": True}, "pause"),
        ("goal", {"goal": "fun max", "staton": "p2"}, "station"),
        ("controls", {"contorls": {"fog": {}}}, "controls"),
        ("controls", {"controls": {"fog": {"tensoin": "rises"}}}, "tension"),
    ],
)
def test_a_misspelt_steering_request_is_refused(daemon, op, fields, meant):
    def changes():
        daemon.game("event", name="so that all is on disk")
        return daemon.query("SELECT count(*) FROM changes")

    before = changes()
    error = daemon.ask("game", op, **fields)["error"]
    assert error["code"] == "bad_request" and f"'{meant}'?" in error["message"]
    assert changes() == before
