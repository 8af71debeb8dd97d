"""Replaying stored sessions, and each trial's window."""

import csv
import io
import json

import pytest

from data.lab import (
    add_answer,
    add_change,
    add_event,
    add_session,
    add_trial,
    insert,
    query,
    skin,
)
from support.programs import affectlab, affectlab_rows, run


def trials(database, *options):
    return affectlab_rows("export", "--database", database, "--table", "trials", *options)


def window_of(row):
    """Read from skin conductance, which tells the time."""
    return [round(100 * (float(row[name]) - 5), 3) for name in ("sc_first", "sc_last")]


def test_a_trials_features_are_the_stored_ones(study):
    row = trials(study, "--session", 1)[1]
    (stored,) = [
        second
        for second in affectlab_rows("export", "-d", study, "--session", 1, "--table", "features")
        if second["time"] == row["end_time"]
    ]
    names = [name for name in stored if name.startswith(("hr_", "bvp_", "sc_", "rr_"))]
    assert len(names) == 57 and [row[name] for name in names] == [stored[name] for name in names]
    assert float(row["hr_mean"]) == pytest.approx(72, abs=0.1)
    assert float(row["sc_mean"]) == pytest.approx(skin(145, 5), abs=0.001)
    facts = [row[name] for name in ("participant", "order", "condition", "height", "exclusion")]
    assert facts == ["P01", "2", "height 14", "14", ""]


def test_windows_hold_no_pause_and_nothing_from_before(database):
    add_session(database, seconds=200)
    for trial, (start, end) in enumerate(
        [(10, 50), (50, 65), (70, 130), (130, 160), (160, 190)], 1
    ):
        add_trial(database, 1, trial, start, end)
    pauses = [(95, "pause"), (100, "pause"), (120, "resume"), (138, "pause"), (151, "resume")]
    for time, name in pauses + [(159, "pause"), (175, "resume")]:
        add_event(database, 1, time, name)
    rows = trials(database, "--window", 20)
    assert [row["exclusion"] for row in rows] == ["", "", "", "too short", ""]
    assert [float(row["paused"]) for row in rows] == [0, 0, 25, 14, 15]
    assert [window_of(row) for row in rows if not row["exclusion"]] == [
        [start + 0.031, end] for start, end in [(30, 50), (50, 65), (75, 95), (175, 190)]
    ]


def test_each_reason_for_exclusion(database):
    add_session(database, seconds=140, missing=(40, 75))
    add_trial(database, 1, 1, 21, 42)
    add_trial(database, 1, 2, 45, 70)
    add_trial(database, 1, 3, 70, 82)
    add_trial(database, 1, 4, 90, 115, status="spoiled", reason="sneezed")
    add_trial(database, 1, 5, 120, 141)
    add_trial(database, 1, 6, 141, None, status="open")
    rows = trials(database, "--window", 20)
    assert [(row["exclusion"], row["exclusion_detail"]) for row in rows] == [
        ("", ""),
        ("poor signal", ""),
        ("poor signal", ""),
        ("spoiled", "sneezed"),
        ("", ""),
        ("unfinished", ""),
    ]
    assert 0.8 < float(rows[0]["good_share"]) <= 0.9 and window_of(rows[0])[1] < 40
    assert rows[1]["sc_mean"] == "" and rows[1]["good_share"] == "0"
    query(database, "UPDATE sessions SET excluded = 'pilot'")
    assert {(r["exclusion"], r["exclusion_detail"]) for r in trials(database)} == {
        ("excluded session", "pilot")
    }


def test_the_camera_is_what_was_shown_or_else_what_was_steered(database):
    add_session(database, seconds=80)
    query(database, "UPDATE sessions SET status = 'closed'")
    add_change(database, 1, 1, None, "fixed", '{"distance": 3, "height": 8, "coherence": 0.1}')
    add_trial(database, 1, 1, 10, 40)
    add_trial(database, 1, 2, 45, 75)
    for time, height in ((44.5, 6), (70, 14)):
        insert(
            database, "shown_camera", session=1, time=time, distance=3.9, height=height, coherence=1
        )
    rows = trials(database, "--window", 20)
    assert [(row["camera_source"], row["distance"], row["height"]) for row in rows] == [
        ("steered", "3", "8"),
        ("shown", "3.9", "8"),
    ]


def test_linked_sessions_are_one_participant(database):
    for level in (5, 6, 7):
        add_trial(database, add_session(database, level=level), 1, 0, 1)
    query(database, "UPDATE sessions SET previous_session = 1 WHERE session = 2")
    one, two, three = (row["participant"] for row in trials(database))
    assert one == two != three


def test_answers_show_which_was_corrected(study):
    add_answer(study, 192, "fun", "second", (1, 2), (1, 1))
    rows = affectlab_rows("export", "--database", study, "--table", "answers", "-p", "P01")
    assert [(r["first_condition"], r["superseded"]) for r in rows] == [
        ("height 7", "1"),
        ("height 14", "0"),
        ("height 14", "0"),
    ]


def replay(database):
    return list(csv.reader(io.StringIO(run("tests/replay_probe", database, 1).stdout)))


def test_an_imported_session_replays_as_its_file_runs(database):
    add_session(database, seconds=150)
    add_trial(database, 1, 1, 50, 140)
    offline = affectlab_rows("run", database.parent / "made.csv")
    heights = [float(row["height"]) for row in offline if 50 < float(row["time"]) <= 140]
    assert max(heights) > min(heights)
    assert trials(database)[0]["height"] == ""  # nothing was steered while it was recorded
    query(database, "UPDATE sessions SET status = 'closed'")
    assert float(trials(database)[0]["height"]) == pytest.approx(sum(heights) / len(heights))


def test_a_change_applies_just_after_its_sample(database):
    add_session(database)
    camera = json.dumps({"distance": 3, "height": 8, "coherence": 0.1})
    add_change(database, 1, 1, 2.0, "fixed", camera)
    assert next(row[0] for row in replay(database) if row[3] != "10.5") == "2.03125"
    add_change(database, 1, 2, 3.0, "goal", "{")
    add_trial(database, 1, 1, 0, 50)
    done = affectlab("export", "--database", database, "--table", "trials", status=1)
    assert "session 1: stored change 2 (goal): not JSON" in done.stderr
