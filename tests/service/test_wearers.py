"""A session holds one person, under one code, and says so when it could not record them."""

import pytest

from support.daemon import Daemon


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
