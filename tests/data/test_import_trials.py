"""import --trials and --manifest."""

import json

import pytest

from data.lab import add_trial, dump, query, write_recording
from support.programs import affectlab, affectlab_json

TRIALS = "start,end,label,arousal,Stress\n70,100,task,High,6.5\n5,65,baseline,low,\n"
STORED = [(1, "baseline", "baseline", 5, 65, "complete"), (2, "task", "task", 70, 100, "complete")]
RATINGS = [(1, "arousal", 0), (2, "arousal", 1), (2, "stress", 6.5)]


@pytest.fixture
def folder(tmp_path):
    for person, level in (("a", 5), ("b", 7)):
        write_recording(tmp_path / f"{person}.csv", 105, level)
    (tmp_path / "trials.csv").write_text(TRIALS)
    return tmp_path


def run(folder, *arguments, status=0, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return affectlab("import", "-d", "sessions.db", *arguments, cwd=folder, status=status)


def trials(database):
    sql = "SELECT trial, name, condition, start_time, end_time, status FROM trials"
    return query(database, sql + " WHERE session = 1")


def ratings(database):
    sql = "SELECT second_trial, question, rating FROM answers WHERE session = 1 AND choice IS NULL"
    return sorted(query(database, sql))


def rests(database):
    sql = "SELECT start_time, end_time, value FROM baselines WHERE NOT provisional"
    return [(start, end, json.loads(value)) for start, end, value in query(database, sql)]


def test_trials_ratings_and_the_rest_are_stored(folder, database):
    assert run(folder, "a.csv", "--trials", "trials.csv").stderr == ""
    assert (trials(database), ratings(database)) == (STORED, RATINGS)
    assert [rest[:2] for rest in rests(database)] == [pytest.approx((5, 65), abs=0.1)]
    assert "tension" in affectlab("run", "-d", database, "--session", 1).stdout.split("\n")[0]


@pytest.mark.parametrize("target", [["a.csv"], ["--session", 1]])
def test_they_can_be_added_later_and_only_once(folder, database, target):
    affectlab("import", "a.csv", "--trials", "trials.csv", "-d", "whole.db", cwd=folder)
    run(folder, "a.csv")
    run(folder, *target, "--trials", "part.csv", part="start,end,label\n5,65,baseline\n")
    run(folder, *target, "--trials", "trials.csv")
    assert (trials(database), ratings(database)) == (STORED, RATINGS)
    assert rests(database) == rests(folder / "whole.db")
    before = dump(database)
    run(folder, *target, "--trials", "trials.csv")
    assert dump(database) == before


@pytest.mark.parametrize("old, new", [("6.5", "7"), ("task", "work"), ("70,", "72,")])
def test_a_contradiction_needs_replace(folder, database, old, new):
    run(folder, "a.csv", "--trials", "trials.csv")
    before = dump(database)
    changed = ["--session", 1, "--trials", "changed.csv"]
    done = run(folder, *changed, changed=TRIALS.replace(old, new), status=1)
    assert "changed.csv:2: " in done.stderr and dump(database) == before
    run(folder, *changed, "--replace")
    assert (len(trials(database)), len(ratings(database)), len(rests(database))) == (2, 3, 1)
    assert (trials(database), ratings(database)) != (STORED, RATINGS)


def test_a_live_session_takes_ratings_and_keeps_its_trials(folder, database):
    run(folder, "a.csv")
    query(database, "UPDATE sessions SET status = 'closed'")
    add_trial(database, 1, 4, 10.123456, 50, condition="near")
    options = ["--session", 1, "--trials", "rated.csv"]
    run(folder, *options, rated="start,end,fun\n10.12,50,3\n")
    assert ratings(database) == [(4, "fun", 3)]
    run(folder, *options, "--replace", status=1)
    assert len(trials(database)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffPeriods\r\nLabel;Start (s);End (s);arousal;stress\r\n\r\n"
        "baseline;5;65;LOW;NA\r\ntask;70;100;high;6,5\r\n",
        "onset\tduration\ttrial_type\tarousal\tstress\n5\t60\tbaseline\t0\tn/a\n70\t30\ttask\t1\t6.5\n",
        "start_ms,end_ms,label,arousal,stress\n5000,65000,baseline,low\n70000,100000,task,high,6.5\n",
        "start,end,label,arousal,stress\n0:05,1:05,baseline,low\n0:01:10,0:01:40,task,high,6.5\n",
        "start,end,label,arousal,stress\n2026-01-31T14:00:05Z,2026-01-31T14:01:05Z,baseline,low\n"
        "2026-01-31T14:01:10Z,2026-01-31T14:01:40Z,task,high,6.5\n",
        "participant,start,end,label,arousal,stress\nP2,1,50,other,high,1\n"
        "P1,5,65,baseline,low\nP1,70,100,task,high,6.5\n",
    ],
    ids=["spreadsheet", "bids", "ms", "clock", "dates", "everyone"],
)
def test_trials_as_people_write_them(folder, database, text):
    run(folder, "a.csv", "-p", "P1", "--start=2026-01-31T14:00:00Z", "--trials=t.csv", t=text)
    assert (trials(database), ratings(database)) == (STORED, RATINGS)


def test_a_column_of_words_is_kept_and_rates_nothing(folder, database):
    done = run(folder, "a.csv", "--trials=t.csv", t="start,end,label,remark\n5,65,x,coughed\n")
    assert "'remark'" in done.stderr and ratings(database) == []
    assert query(database, "SELECT data FROM trials") == [('{"remark":"coughed"}',)]


@pytest.mark.parametrize(
    "text, words",
    [
        (TRIALS.replace("High", "hihg"), "t.csv:2: 'hihg'"),
        (TRIALS.replace("low", "3"), "t.csv:2: 'High' in a column of numbers"),
        (TRIALS.replace("100", "60"), "t.csv:2: the trial ends at 60"),
        (TRIALS + "5,65,again\n", "t.csv:4: the same times as line 3"),
        ("start,end\n5000,65000\n", "'start (ms)'"),
        ("start,label\n5,x\n", "t.csv:1: no column 'end'"),
    ],
    ids=range(6),
)
def test_faults_in_trials_are_named(folder, database, text, words):
    assert words in run(folder, "a.csv", "--trials=t.csv", t=text, status=1).stderr
    assert not database.exists()


MANIFEST = "participant,recording,trials\nP1,a.csv,trials.csv\n P2 ,b.csv,\n"


def test_a_manifest_can_be_run_again_and_grow(folder, database):
    (folder / "m.csv").write_text(MANIFEST)
    done = affectlab("import", "--manifest", folder / "m.csv", "-d", database)
    assert done.stdout == "1\n2\n" and "2 of 2" in done.stderr
    assert query(database, "SELECT participant FROM sessions") == [("P1",), ("P2",)]
    assert (trials(database), ratings(database)) == (STORED, RATINGS)
    before = dump(database)
    again = affectlab_json("import", "--manifest", folder / "m.csv", "-d", database)
    assert [row["repeated"] for row in again["sessions"]] == [True, True]
    assert dump(database) == before
    write_recording(folder / "c.csv", 5, 9)
    grown = MANIFEST.replace("b.csv,", "b.csv,trials.csv") + "P3,c.csv\n"
    assert run(folder, "--manifest=m.csv", m=grown).stdout == "1\n2\n3\n"
    assert query(database, "SELECT session, count(*) FROM trials GROUP BY 1") == [(1, 2), (2, 2)]


def test_a_manifest_is_checked_whole_and_every_fault_is_named(folder, database):
    rows = "P3,absent.csv\nP4,a.csv\np1,c.csv\nP5,d.csv,bad.csv\n"
    files = {"c": "time,sc\n0,1\n", "d": "time,sc\n0,2\n", "bad": "start,end\n2,1\n"}
    done = run(folder, "--manifest=m.csv", m=MANIFEST + rows, status=1, **files)
    assert [line for line in range(2, 8) if f"m.csv:{line}: " in done.stderr] == [4, 5, 6, 7]
    assert not database.exists()


def test_a_manifest_is_checked_against_the_database_first(folder, database):
    run(folder, "b.csv", "-p", "P9")
    before = dump(database)
    assert "m.csv:3: " in run(folder, "--manifest=m.csv", m=MANIFEST, status=1).stderr
    assert dump(database) == before
