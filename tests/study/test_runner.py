"""A study in the real daemon."""

import contextlib
import json
import signal
import sqlite3

import pytest
from study.studies import ARMS, FIXED, StudyRequests, stations, write_study

from support.daemon import Daemon
from support.programs import affectlab_json, affectlab_rows, run, wait_for

OPENING = {"check": 1, "rest": 10, "tutorial": 5}
COUNTED = "SELECT participant, question, first_trial, second_trial FROM study_answers"


def trials(daemon):
    return daemon.query("SELECT status, reason FROM trials ORDER BY session, trial")


def test_a_participant_goes_through_every_step(tmp_path):
    conditions = FIXED + 'game = {"walls": "low"}\n'
    study = write_study(tmp_path, conditions, game='{"level": 2}', **OPENING)
    schedule = affectlab_rows("study", "schedule", study)[:4]
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        keys = requests.step().keys()
        assert requests.step()["kind"] == "idle"
        requests.game("ranges", distance={"low": 20, "high": 40})
        session = requests.operate("start", participant="<b>'Zoë'</b>")["session"]
        kinds, games = [], []
        while (step := requests.step())["kind"] != "done":
            assert step.keys() == keys and step["text"]
            kinds += [step["kind"]] * (kinds[-1:] != [step["kind"]])
            if step["kind"] == "play":
                camera = daemon.station()["camera"]
                games.append((camera["distance"], camera["height"], step["settings"]))
            requests.advance("neither")
        assert kinds[-6:] == ["rest", "tutorial", "play", "question", "play", "question"]
        expected = {
            "near": (20, 10.5, {"level": 2}),
            "far": (40, 7.5, {"level": 2, "walls": "low"}),
        }
        assert games == [expected[row["condition"]] for row in schedule]
        assert daemon.query(COUNTED + " WHERE choice = 'neither'") == [
            ("<b>'Zoë'</b>", question, trial, trial + 1)
            for trial in (1, 3)
            for question in ("fun", "calm")
        ]
        assert daemon.query("SELECT session FROM baselines WHERE NOT provisional") == [(session,)]
        assert daemon.station()["session"] != session
        assert daemon.station()["study"]["finished"] == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_at_any_step_loses_only_the_game_under_way(tmp_path, how):
    write_study(tmp_path, pairs=1, **{**OPENING, "check": 3600})
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")

        def restart():
            before = requests.step()
            daemon.stop(how)
            daemon.start()
            after = requests.step()
            assert (after["number"], after["kind"]) == (before["number"], before["kind"])
            assert not after["running"] and (after["id"] != before["id"]) == before["running"]
            return after

        while (step := restart())["kind"] != "done":
            assert daemon.station()["participant"] == "P1"
            if step["kind"] == "check":
                requests.operate("skip")
                continue
            if step["kind"] in ("tutorial", "play"):
                requests.begin()
                assert restart()["notice"]
            if step["kind"] == "play":
                assert daemon.station()["baseline"]["provisional"] is False
            requests.advance_to(step["number"] + 1)
            if step["kind"] == "rest":
                # No request ends a rest, so nothing else says when it is on disk.
                wait_for(lambda: daemon.query("SELECT 1 FROM baselines WHERE NOT provisional"))
        assert [status for status, _ in trials(daemon)] == ["spoiled", "complete"] * 2
        assert daemon.query("SELECT question FROM study_answers") == [("fun",), ("calm",)]
        assert requests.roster() == [("P1", 1, "finished")]
        assert requests.operate("start", participant="P2")["study"]["slot"] == 2


def test_a_longer_outage_keeps_place_and_baseline_in_a_new_session(tmp_path):
    write_study(tmp_path, **OPENING)
    with Daemon(tmp_path, stations(), resume_within="0") as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")
        requests.advance_to(5)
        daemon.kill()
        daemon.start()
        assert requests.step()["number"] == 5
        assert daemon.station()["baseline"]["provisional"] is False
        requests.finish()
        assert daemon.query("SELECT count(*) FROM study_answers") == [(4,)]


def test_a_reloaded_page_begins_again_and_stale_requests_change_nothing(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        first = requests.operate("start", participant="P1")["study"]["step"]["id"]
        assert "not begun" in requests.refusal("done", "game", step=first)
        assert requests.begin()["running"] and requests.begin()["id"] == first
        requests.done(data={"score": 7})
        assert requests.refusal("done", "game", step=first).startswith("conflict")
        requests.begin()
        assert requests.done(spoiled="the window lost focus")["number"] == 2
        question = requests.advance()["id"]
        assert "'choice' is missing" in requests.refusal("done", "game", step=question)
        assert "'first'" in requests.refusal("done", "game", step=question, choice="frist")
        for _ in range(2):
            assert daemon.ask("game", "study_done", id="resent", step=question, choice="both")["ok"]
        assert daemon.query(COUNTED) == [("P1", "fun", 2, 4)]
        assert trials(daemon) == [
            ("spoiled", "begun again"),
            ("complete", None),
            ("spoiled", "the window lost focus"),
            ("complete", None),
        ]
        assert daemon.query("SELECT data ->> 'score' FROM trials WHERE trial = 2") == [(7,)]
        assert requests.refusal("redo", "game", reason="x").startswith("forbidden")


def test_a_game_begun_during_an_outage_is_played_again_without_its_hold(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        first = requests.operate("start", participant="P1")["study"]["step"]["id"]
        requests.game("hold", hold=True)
        step = requests.begin(at=requests.game("clock")["clock"] - 6)
        assert step["number"] == 1 and step["id"] != first and not step["running"]
        assert trials(daemon) == [("spoiled", "begun while the daemon was out of reach")]
        assert requests.begin()["running"] and daemon.station()["state"] == "fixed"


def test_a_games_own_trials_and_steering_cannot_alter_a_studys_game(tmp_path):
    write_study(tmp_path, pairs=1)
    own = {
        "trial_start": {},
        "trial_end": {},
        "goal": {"goal": "fun max"},
        "fixed": {"camera": None},
    }
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)

        def errors():
            replies = [daemon.ask("game", op, **fields) for op, fields in own.items()]
            return {reply.get("error", {}).get("code") for reply in replies}

        requests.operate("start", participant="P1")
        requests.begin()
        assert errors() == {"forbidden"}
        assert requests.step()["running"] and daemon.station()["state"] == "fixed"
        requests.done()
        daemon.kill()
        daemon.start()
        assert errors() == {"forbidden"}
        requests.finish()
        assert trials(daemon) == [("complete", None)] * 2
        daemon.control("session_start")
        assert errors() == {None}


def test_a_timed_game_ends_by_itself(tmp_path):
    write_study(tmp_path, play=4)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")
        requests.begin(timed=True)
        length = "SELECT end_time - start_time FROM trials WHERE status = 'complete'"
        assert wait_for(lambda: daemon.query(length)) == [(pytest.approx(4),)]
        assert requests.step()["position"] == "second"


def test_a_redo_replays_what_the_comparison_needs_and_is_recorded(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")
        assert "no game" in requests.refusal("redo", reason="too soon")
        requests.advance_to(4)
        assert requests.operate("redo", reason="phone rang")["study"]["game"] == 2
        requests.advance_to(6)
        assert daemon.query(COUNTED) == [("P1", "fun", 1, 3), ("P1", "calm", 1, 3)]
        assert "not been played" in requests.refusal("redo", reason="x", game=4)
        assert requests.operate("redo", reason="loose clip", game=2)["study"]["game"] == 1
        assert daemon.query(COUNTED) == []
        requests.finish()
        assert requests.operate("redo", reason="afterthought")["study"]["game"] == 3
        requests.finish()
        assert daemon.query("SELECT count(*) FROM study_answers") == [(4,)]
        assert [reason for _, reason in trials(daemon) if reason] == (
            ["loose clip", "phone rang", "loose clip", "loose clip"] + ["afterthought"] * 2
        )
        assert daemon.query("SELECT step, reason FROM study_log WHERE action = 'redo'") == [
            (2, "phone rang"),
            (2, "loose clip"),
            (6, "afterthought"),
        ]


def test_stations_share_slots_and_a_replacement_takes_over_one(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations("a", "b")) as daemon:
        a, b = StudyRequests(daemon, "a"), StudyRequests(daemon, "b")
        a.operate("start", participant="P1")
        assert "another station" in b.refusal("start", participant="p1")
        assert "P1 has slot 1" in b.refusal("start", participant="P2", slot=1)
        b.operate("start", participant="P2")
        assert "still taking part" in b.refusal("start", participant="P3")
        a.finish()
        assert "slots are taken" in a.refusal("start", participant="P3")
        b.operate("replace", participant="P1", reason="sensor fell off")
        assert a.step()["kind"] == "idle"
        daemon.kill()
        daemon.start()
        assert "was replaced" in a.refusal("start", participant="P1")
        a.operate("start", participant="P3")
        assert a.roster() == [("P1", 1, "replaced"), ("P2", 2, "active"), ("P3", 1, "active")]
        assert daemon.query(COUNTED) == []
        assert daemon.query(
            "SELECT participant, excluded, reason FROM sessions JOIN amendments USING (session)"
        ) == [("P1", "replaced: sensor fell off", "sensor fell off")]


@pytest.mark.parametrize("op", ["study_stop", "session_stop"])
def test_someone_who_stopped_comes_back_to_their_own_study(tmp_path, op):
    write_study(tmp_path, **OPENING)
    with Daemon(tmp_path, stations("a", "b")) as daemon:
        a, b = StudyRequests(daemon, "a"), StudyRequests(daemon, "b")
        a.operate("start", participant="P1")
        a.advance_to(9)
        a.begin()
        daemon.control(op, station="a")
        assert a.roster() == [("P1", 1, "stopped")]

        write_study(tmp_path, pairs=1)
        daemon.control("reload")
        assert "changed" in a.operate("start", participant="P2")["warnings"][0]
        assert b.operate("start", participant="P1")["study"]["step"]["kind"] == "check"
        b.advance_to(3)
        assert (b.step()["pair"], b.step()["position"]) == (2, "first")
        b.finish()
        assert [row[2:] for row in daemon.query(COUNTED)] == [(1, 2)] * 4


@pytest.mark.parametrize("restart", [False, True])
def test_a_corrected_code_takes_its_place_in_the_study_with_it(tmp_path, restart):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        for _ in range(2):
            session = requests.operate("start", participant="P7")["session"]
            requests.operate("stop")
        daemon.control("session_amend", session=session, participant="P8")
        if restart:
            daemon.kill()
            daemon.start()
        requests.operate("start", participant="P7")
        assert requests.roster() == [("P8", 1, "stopped"), ("P7", 2, "active")]


def test_a_long_rest_is_the_baseline_in_full(tmp_path):
    write_study(tmp_path, rest=120, participants=1, pairs=1, play=1)
    database = tmp_path / "simulated.db"
    affectlab_json("study", "simulate", tmp_path / "short.study", "--database", database)
    with contextlib.closing(sqlite3.connect(database)) as stored:
        length = "SELECT end_time - start_time FROM baselines WHERE NOT provisional"
        assert stored.execute(length).fetchall() == [(pytest.approx(120, abs=0.1),)]


def test_a_camera_beyond_the_limits_is_named_at_the_start(tmp_path):
    write_study(tmp_path, FIXED + "[condition kite]\ndistance = 40\n")
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        assert requests.operate("start", participant="P1")["warnings"] == [
            "condition 'kite' has distance 40, but the limits are now 2.5 to 6"
        ]
        requests.operate("stop")
        requests.game("ranges", distance={"low": 20, "high": 60})
        assert requests.operate("start", participant="P2")["warnings"] == []


def test_only_the_operator_learns_that_a_sham_has_nothing_to_copy(tmp_path):
    write_study(tmp_path, ARMS, pairs=3, participants=3, blinded="yes")
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="pilot")
        requests.begin()
        wait_for(lambda: daemon.query("SELECT 1 FROM camera JOIN trials WHERE time > start_time"))
        requests.done()
        requests.operate("stop")
        requests.operate("start", participant="P1")
        requests.operate("replace", participant="pilot", reason="withdrew consent")
        while (step := requests.step())["kind"] == "question" or (
            reply := daemon.ask("game", "study_begin", step=step["id"])
        )["ok"]:
            requests.done(**{"choice": "both"} if step["kind"] == "question" else {})
        assert "adaptive" not in json.dumps([reply, requests.step()])
        assert "adaptive game to copy" in daemon.station()["study"]["repeat_reason"]


def test_the_check_waits_for_a_signal(tmp_path):
    write_study(tmp_path, **OPENING)
    config = f"[station p1]\ndriver = lines\nport = {tmp_path}/absent\nstudy = short.study\n"
    with Daemon(tmp_path, config) as daemon:
        requests = StudyRequests(daemon)
        step = requests.operate("start", participant="P1")["study"]["step"]
        assert step["kind"] == "check" and "no signal" in step["notice"]
        assert "cannot be begun" in requests.refusal("begin", "game", step=step["id"])
        for _ in range(3):
            requests.operate("skip", reason="dry run")
        assert "cannot be skipped" in requests.refusal("skip")


def test_blinded_arms_look_alike_and_a_sham_repeats_its_donor(tmp_path):
    write_study(tmp_path, ARMS, pairs=3, participants=3, blinded="yes", play=8)
    more = "publish_estimates = yes\ngoal = fun max\nwindow = 10\nhead_start = 60\n"
    with Daemon(tmp_path, stations(more=more)) as daemon:
        requests = StudyRequests(daemon)
        looks = set()

        def play():
            step = requests.step()
            while step["kind"] != "done":
                if step["kind"] != "play":
                    step = requests.advance()
                    continue
                wait_for(lambda: daemon.station()["estimates"]["fun"]["value"] is not None)
                step = requests.begin()
                with daemon.subscribe() as cameras:
                    start = daemon.station()["time"]
                    message = cameras.next(where=lambda it, end=start + 4: it["time"] > end)
                refused = daemon.ask("game", "fixed", camera=None)["error"]["code"]
                looks.add((message["state"], message["reason"], tuple(message), refused))
                told = json.dumps([step, daemon.station()["study"]])
                assert not any(arm in told for arm in ("adaptive", "fixed", "sham"))
                step = requests.done()

        assert "pilot" in requests.refusal("start", participant="P1", slot=1)
        assert requests.operate("start", participant="pilot")["study"]["slot"] == 0
        play()
        daemon.kill()
        daemon.start()
        assert requests.operate("start", participant="P1")["study"]["slot"] == 1
        play()
        ((state, reason, keys, refused),) = looks
        assert (state, reason, refused) == ("adapting", None, "forbidden")
        assert "estimates" not in keys

        def height(session, trial):
            ((value,),) = daemon.query(
                "SELECT avg(height) FROM camera JOIN trials USING (session) WHERE session = ?"
                " AND trial = ? AND time - start_time BETWEEN 2 AND 4",
                session,
                trial,
            )
            return value

        shams = daemon.query(
            "SELECT session, trial, donor_session, donor_trial FROM study_log WHERE donor_trial"
        )
        assert len({row[2:] for row in shams}) == 2
        for row in shams:
            assert abs(height(*row[2:]) - 10.5) > 0.3
            assert height(*row[:2]) == pytest.approx(height(*row[2:]), abs=0.12)
    assert affectlab_json("study", "analyse", "--database", daemon.database)["participants"] == 1


def test_a_station_without_a_study_says_so(tmp_path):
    with Daemon(tmp_path) as daemon:
        assert StudyRequests(daemon).step()["kind"] == "off" and daemon.station()["study"] is None
        assert "no study" in StudyRequests(daemon).refusal("start", participant="P1")


def test_a_goal_without_a_model_is_refused_at_the_start(tmp_path):
    write_study(tmp_path, FIXED + "[condition a]\ncamera = adaptive\ngoal = dread max\n")
    config = Daemon(tmp_path, stations()).config
    error = run("affectd", "--config", config, "--check", status=1).stderr
    assert "[condition a]" in error and "dread" in error
