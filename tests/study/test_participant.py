"""What a participant's page may ask of a study: corrections, one player at a time, its words."""

import pytest
from study.studies import QUESTIONS, StudyRequests, stations, write_study

from support.daemon import Daemon
from support.programs import wait_for

GIVEN = "SELECT question, choice FROM answers ORDER BY rowid"
COUNTED = "SELECT question, choice FROM study_answers ORDER BY second_trial, question"
TRIALS = "SELECT status FROM trials ORDER BY trial"


def back(requests):
    return requests.game("study_back", step=requests.step()["id"])["step"]


@pytest.mark.parametrize("restart", [False, True])
def test_an_answer_can_be_changed_until_the_next_game_begins(tmp_path, restart):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        requests.operate("start", participant="P1")
        requests.advance_to(3)
        assert not requests.step()["back"]
        requests.advance_to(5)
        assert back(requests)["question"] == "calm"
        step = back(requests)
        assert (step["question"], step["back"]) == ("fun", False)
        if restart:
            daemon.kill()
            daemon.start()
        assert requests.done(choice="second")["number"] == 5
        assert daemon.query(GIVEN) == [("fun", "first"), ("calm", "first"), ("fun", "second")]
        assert daemon.query(COUNTED) == [("calm", "first"), ("fun", "second")]

        assert not requests.begin()["back"]
        step = requests.done(spoiled="a sneeze")
        assert not step["back"]
        assert requests.refusal("back", "game", step=step["id"]).startswith("conflict")


def test_the_last_answer_can_be_changed_until_somebody_else_starts(tmp_path):
    write_study(tmp_path, pairs=1)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        session = requests.operate("start", participant="P1")["session"]
        requests.finish()
        assert back(requests)["question"] == "calm"
        assert requests.done(choice="neither")["kind"] == "done"
        stale = back(requests)["id"]
        assert not requests.operate("start", participant="P2")["study"]["step"]["back"]
        assert requests.refusal("done", "game", step=stale, choice="both").startswith("conflict")
        assert daemon.query(COUNTED) == [("calm", "neither"), ("fun", "first")]
        assert daemon.query("SELECT session FROM answers") == [(session,)] * 3
        assert requests.roster() == [("P1", 1, "finished"), ("P2", 2, "active")]


def test_a_second_client_cannot_cut_a_game_short(tmp_path):
    write_study(tmp_path)
    with Daemon(tmp_path, stations()) as daemon:
        requests = StudyRequests(daemon)
        step = requests.operate("start", participant="P1")["study"]["step"]["id"]

        def elsewhere(client):
            return requests.game("study_step", client=client)["step"]["elsewhere"]

        requests.begin(client="a")
        for op in ["begin", "done"]:
            assert not elsewhere("a") and elsewhere("b")
            assert requests.refusal(op, "game", step=step, client="b").startswith("conflict")
        assert daemon.query(TRIALS) == [("open",)]

        wait_for(lambda: not elsewhere("b"), "the first client to count as gone")
        requests.begin(client="b", timed=True)
        for op in ["begin", "done"]:
            assert requests.refusal(op, "game", step=step, client="a", timed=True)
        assert daemon.query(TRIALS) == [("spoiled",), ("open",)]


def test_the_study_file_gives_the_words_and_the_sensor_advice(tmp_path):
    text = "[text]\nlanguage = de\nstart = Los\nno_signal = Kein Signal.\n"
    write_study(tmp_path, questions=QUESTIONS + text, check=1, rest=10)
    config = f"[station p1]\ndriver = lines\nport = {tmp_path}/absent\nstudy = short.study\n"
    with Daemon(tmp_path, config) as daemon:
        requests = StudyRequests(daemon)
        check = requests.operate("start", participant="P1")["study"]["step"]
        assert (check["words"]["language"], check["words"]["start"]) == ("de", "Los")
        rest = requests.operate("skip", step=check["id"])["study"]["step"]
        assert check["notice"] == rest["notice"] == "Kein Signal."
        assert requests.refusal("skip", step=check["id"]).startswith("conflict")
