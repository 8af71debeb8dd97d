"""Conditions on named controls, and what may not alter one while it runs."""

import json
import statistics

import pytest
from clients.operating import affectctl, affectctl_json
from study.studies import ARMS, stations, write_study

from support.daemon import Daemon
from support.programs import affectlab, wait_for

FOGS = "[condition clear]\nfog = low\n[condition thick]\nfog = 35\n"
FOG = {"low": 10, "high": 40, "tension": "rises"}
FOG_KEYS = "controls = height, fog\nfog_tension = rises\ngoal = tension max\n"


def step(daemon):
    return daemon.game("study_step")["step"]


def advance(daemon, op, **fields):
    return daemon.game(op, step=step(daemon)["id"], **fields)


def code(reply):
    return None if reply["ok"] else reply["error"]["code"]


@pytest.mark.parametrize("player", [{"client": "player"}, {}, {"timed": True}])
def test_nothing_alters_a_running_condition(tmp_path, player):
    write_study(tmp_path, play=3600)
    with Daemon(tmp_path, stations()) as daemon:
        daemon.game("ranges", height={"low": 0.1, "high": 1 / 3})
        session = daemon.control("study_start", participant="P1")["session"]
        advance(daemon, "study_begin", **player)
        before = daemon.station()
        for endpoint in ("game", "control"):
            for op, fields in [
                ("hold", {"hold": True}),
                ("ranges", {"distance": {"min": 4, "max": 5}}),
                ("controls", {"controls": {"distance": {}, "height": {}, "coherence": {}}}),
            ]:
                assert code(daemon.ask(endpoint, op, **fields)) == "forbidden", (endpoint, op)
        assert code(daemon.ask("control", "baseline")) == "forbidden"
        daemon.game("ranges", **before["ranges"])
        daemon.game("ranges", height={"low": 0.10000000149011612})
        stranger = "forbidden" if "client" in player else None
        assert code(daemon.ask("game", "hold", hold=True, pause=True)) == stranger
        assert daemon.control("release")["released"] == []
        daemon.configure(stations(more="camera_speed = 0.5\n"))
        assert daemon.control("reload")["warnings"]

        after = daemon.station()
        for key in ("state", "controls", "ranges", "tuning"):
            assert after[key] == before[key]
        if "client" in player:
            daemon.game("hold", hold=True, pause=True, **player)
            assert [holder["what"] for holder in daemon.station()["holders"]] == ["pause"]
        advance(daemon, "study_done", client=player.get("client"))
        wait_for(lambda: daemon.station()["tuning"]["camera_speed"] == 0.5, "the reload")
        assert daemon.station()["holders"] == []
    assert daemon.query("SELECT status FROM trials") == [("complete",)]
    pauses = "SELECT name FROM events WHERE session = ? AND name IN ('pause', 'resume')"
    assert daemon.query(pauses, session) == [("pause",), ("resume",)]


def recording(tmp_path, fault, lost_s):
    """A simulated player whose sensor is silent, or off the skin, for a while from 60 s on."""
    header, *rows = affectlab("simulate", "--seconds", 400).stdout.splitlines()
    assert header.startswith("time,bvp,sc")
    lines = ["time,bvp,sc"]
    for time, bvp, sc, *_ in (row.split(",") for row in rows):
        if not 60 < float(time) < 60 + lost_s:
            lines.append(f"{time},{bvp},{sc}")
        elif fault == "off":
            lines.append(f"{time},0,0")
    (tmp_path / "player.csv").write_text("\n".join(lines))
    return "[station p1]\ndriver = replay\nfile = player.csv\nspeed = 100\nstudy = short.study\n"


@pytest.mark.parametrize(
    ("fault", "lost_s", "status"),
    [("silent", 10, "complete"), ("silent", 60, "spoiled"), ("off", 60, "spoiled")],
)
def test_a_game_is_played_again_if_the_sensor_is_lost_for_a_fifth_of_it(
    tmp_path, fault, lost_s, status
):
    write_study(tmp_path, play=150)
    with Daemon(tmp_path, recording(tmp_path, fault, lost_s)) as daemon:
        daemon.control("study_start", participant="P1")
        game = advance(daemon, "study_begin", timed=True)["step"]
        after = wait_for(lambda: (now := step(daemon))["id"] != game["id"] and now)
    assert daemon.query("SELECT status FROM trials") == [(status,)]
    assert after["number"] == game["number"] + (status == "complete")


def test_a_condition_sets_a_control_once_the_game_has_declared_it(tmp_path):
    write_study(tmp_path, FOGS)
    with Daemon(tmp_path, stations(more="goal = tension hold 0.5\n")) as daemon:
        assert "'fog'" in daemon.control("study_start", participant="P1")["warnings"][0]
        assert code(daemon.ask("game", "study_begin", step=step(daemon)["id"])) == "conflict"
        assert "'fog'" in daemon.station()["study"]["repeat_reason"]
        daemon.game("controls", controls={"fog": FOG, "height": {}})
        seen = {}
        for _ in range(2):
            advance(daemon, "study_begin")
            station = daemon.station()
            seen[station["study"]["condition"]] = station["controls"]
            advance(daemon, "study_done")
    assert seen == {"clear": {"fog": 10, "height": 10.5}, "thick": {"fog": 35, "height": 10.5}}


def test_a_misspelt_control_is_named_with_its_line(tmp_path):
    config = tmp_path / "affectd.conf"
    config.write_text(stations(more=FOG_KEYS))
    for wrong, right in (("hieght", "height"), ("fgo", "fog"), ("gaol", "goal")):
        study = write_study(tmp_path, FOGS + f"{wrong} = high\n")
        line = study.read_text().splitlines().index(f"{wrong} = high") + 1
        said = affectlab("study", "check", study, "--config", config, status=1).stderr
        assert f"short.study:{line}: " in said and f"'{right}'?" in said
    study = write_study(tmp_path, FOGS)
    assert "'fog'" in affectlab("study", "check", study).stderr
    assert affectlab("study", "check", study, "--config", config).stderr == ""


def simulate(tmp_path, *options):
    config, database = tmp_path / "simulated.conf", tmp_path / "sessions.db"
    config.write_text(stations(more=FOG_KEYS))
    study = tmp_path / "short.study"
    affectlab("study", "simulate", study, "--config", config, "--database", database, *options)
    return Daemon(tmp_path)


def test_simulated_players_feel_a_named_control(tmp_path):
    write_study(tmp_path, FOGS.replace("35", "high"), play=20, participants=6)
    query = "SELECT data ->> '$.simulated.arousal' FROM trials WHERE condition = ?"
    record = simulate(tmp_path, "--effect", "fog=0.6")
    clear, thick = (
        statistics.mean(arousal for (arousal,) in record.query(query, name))
        for name in ("clear", "thick")
    )
    assert 0.3 < thick - clear < 0.8


def test_a_sham_repeats_every_control_of_its_donor_after_a_restart_too(tmp_path):
    write_study(tmp_path, ARMS, pairs=3, participants=3, play=15)
    simulate(tmp_path, "--participants", 1)
    record = simulate(tmp_path, "--participants", 2, "--seed", 2)
    last = """SELECT value FROM controls c JOIN trials t USING (session)
        WHERE session = ? AND trial = ? AND c.name = 'fog' AND time < start_time + 14
        ORDER BY time DESC LIMIT 1"""
    shams = record.query(
        "SELECT session, trial, donor_session, donor_trial FROM study_log WHERE donor_trial"
    )
    shown = [[record.query(last, *trial)[0][0] for trial in (row[:2], row[2:])] for row in shams]
    assert len({row[0] for row in shams}) == 2 and max(fog for fog, _ in shown) > 0.7
    assert [fog for fog, _ in shown] == pytest.approx([fog for _, fog in shown], abs=0.03)


def test_affectctl_shows_no_arm_of_a_blinded_study(tmp_path):
    write_study(tmp_path, blinded="yes", play=3600)
    with Daemon(tmp_path, stations(more="goal = fun hold 0.123\n")) as daemon:
        daemon.control("study_start", participant="P1")
        advance(daemon, "study_begin")
        wait_for(lambda: daemon.station()["state"] == "fixed")
        watched = affectctl(daemon, "watch", "--json", "--seconds", 1.5).stdout
        watched = [json.loads(line) for line in watched.splitlines()]
        statuses = [message for message in watched if message["topic"] == "status"]
        for command in ("status", "goal"):
            statuses.append(affectctl_json(daemon, command)["stations"]["p1"])
            assert "0.123" not in affectctl(daemon, command).stdout
    assert len(statuses) > 2
    for status in statuses:
        assert status["state"] == "blinded"
        for key in ("reason", "camera", "controls", "goal", "estimates"):
            assert status[key] is None
