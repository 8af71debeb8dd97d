"""merge, backup and forget. Tables come from the schema, so a new one is tested unasked."""

import contextlib
import json
import shutil
import sqlite3
import struct

import pytest

from data.lab import add_answer, add_event, add_session, add_trial, dump, insert, query
from support.programs import affectlab, affectlab_json


def tables(database):
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return {name for (name,) in query(database, sql)} - {"forgotten", "stopped_stations"}


def columns(database, table):
    return dict(query(database, "SELECT name, type FROM pragma_table_info(?)", table))


def fill_every_table(database, session, mark):
    """One more row in each, with `mark` in every text."""
    for table in tables(database) - {"sessions", "engine_revisions"}:
        values = {
            name: session if name.split("_")[-1] == "session" else mark if kind == "TEXT" else 777
            for name, kind in columns(database, table).items()
        }
        insert(database, table, **values)


def rows_of(database, session):
    """Every row of a session, with its own number made alike."""
    found = {}
    for table in tables(database) - {"requests"}:
        names = [
            f"{name} - {session}" if name.split("_")[-1] == "session" else name
            for name in columns(database, table)
        ]
        sql = f"SELECT {','.join(names)} FROM {table} WHERE session = ?"
        found[table] = query(database, sql, session)
    return found


def merge(database, *sources):
    result = affectlab_json("merge", *sources, "--database", database)
    return [(row["outcome"], row["session"]) for row in result["sessions"]], result["warnings"]


def amend(database, session, participant, utc):
    (old,) = query(database, "SELECT participant FROM sessions WHERE session = ?", session)[0]
    query(database, "UPDATE sessions SET participant = ? WHERE session = ?", participant, session)
    change = {"field": "participant", "old_value": old, "new_value": participant}
    insert(database, "amendments", session=session, utc=utc, **change)


def test_every_table_names_its_session(database):
    add_session(database)
    assert [table for table in tables(database) if "session" not in columns(database, table)] == []


def test_merge_copies_every_table_under_new_numbers(database, tmp_path):
    stations = [tmp_path / "a.db", tmp_path / "b.db"]
    for level, station in enumerate(stations, 1):
        fill_every_table(station, add_session(station, f"P{level}", level=level), f"mark{level}")
    assert merge(database, *stations) == ([("added", 1), ("added", 2)], [])
    for session, station in enumerate(stations, 1):
        assert rows_of(database, session) == rows_of(station, 1)
        assert all(rows_of(database, session).values())
    before = dump(database)
    assert merge(database, *stations) == ([("present", 1), ("present", 2)], [])
    assert dump(database) == before


def test_merge_keeps_links_and_warns_of_a_shared_code(database, tmp_path):
    add_session(database, "P1", level=1)
    station = tmp_path / "a.db"
    for level in (2, 3):
        add_trial(station, add_session(station, "P1", level=level), level, 0, 1)
    query(station, "UPDATE sessions SET previous_session = 1 WHERE session = 2")
    add_answer(station, 2, "fun", "first", (1, 2), (2, 3))
    _, warnings = merge(database, station)
    assert len(warnings) == 1 and "also uses the code 'P1'" in warnings[0]
    assert query(database, "SELECT previous_session FROM sessions") == [(None,), (None,), (2,)]
    assert query(database, "SELECT session, first_session, second_session FROM answers") == [
        (3, 2, 3)
    ]


def test_merging_again_brings_the_rest_but_keeps_local_amendments(database, tmp_path):
    station = tmp_path / "a.db"
    add_session(station, "P1")
    query(station, "UPDATE sessions SET status = 'open', duration = NULL")
    assert "still recording" in merge(database, station)[1][0]
    assert query(database, "SELECT status, duration FROM sessions") == [("interrupted", 4 - 1 / 32)]
    insert(station, "samples", session=1, time=4, sc=5)
    query(station, "UPDATE sessions SET status = 'closed', duration = 4")
    amend(station, 1, "P2", "Monday")
    assert merge(database, station) == ([("updated", 1)], [])
    assert rows_of(database, 1) == rows_of(station, 1)

    amend(database, 1, "P3", "Tuesday")
    outcomes, warnings = merge(database, station)
    assert outcomes == [("present", 1)] and "differs" in warnings[0]
    assert query(database, "SELECT participant FROM sessions") == [("P3",)]


def test_merge_is_all_or_nothing(database, tmp_path):
    add_session(database)
    good, bad = tmp_path / "a.db", tmp_path / "b.db"
    add_session(good, level=1)
    add_session(bad, level=2)
    query(bad, "ALTER TABLE trials ADD COLUMN extra")
    before = dump(database)
    assert "table trials" in affectlab("merge", good, bad, "-d", database, status=1).stderr
    assert "itself" in affectlab("merge", good, database, "-d", database, status=1).stderr
    assert dump(database) == before
    affectlab("merge", good, tmp_path / "made.csv", "-d", tmp_path / "new.db", status=1)
    assert not (tmp_path / "new.db").exists()


def test_backup_has_what_was_committed_while_a_writer_writes(database, tmp_path):
    add_session(database)
    copy = tmp_path / "copy.db"
    with contextlib.closing(sqlite3.connect(database)) as writer:
        writer.execute("INSERT INTO samples (session, time, sc) VALUES (1, 100, 1)")
        writer.commit()
        committed = dump(database)
        writer.execute("INSERT INTO samples (session, time, sc) VALUES (1, 101, 1)")
        assert affectlab_json("backup", "-d", database, "--out", copy)["sessions"] == 1
    assert [path.name for path in tmp_path.glob("*copy*")] == ["copy.db"]
    assert dump(copy) == committed and copy.stat().st_mode & 0o007 == 0
    assert "already there" in affectlab("backup", "-d", database, "--out", copy, status=1).stderr
    assert add_session(copy, level=1) == 2
    assert query(copy, "PRAGMA journal_mode") == [("wal",)]


def forget(database, *options, **how):
    return affectlab("forget", "--database", database, *options, **how)


def test_forget_leaves_no_byte_and_harms_nobody_else(database, tmp_path):
    fill_every_table(database, add_session(database, "Kept", level=1), "harmless")
    add_session(database, None, level=2.123456789)
    fill_every_table(database, add_session(database, "Withdrawn", level=3), "Confidential")
    query(database, "UPDATE sessions SET previous_session = 2 WHERE session = 3")
    amend(database, 1, "Withdrawn", "Monday")
    amend(database, 1, "Kept", "Tuesday")
    reply = '{"warnings": ["Withdrawn was used"]}'
    insert(database, "requests", session=1, id="r", reply=reply, checksum=0)
    query(database, "CREATE TABLE ages AS SELECT 'Withdrawn' AS participant, 'Confidential' AS age")
    with contextlib.closing(sqlite3.connect(database)) as careless:
        careless.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE scratch AS SELECT * FROM sessions, samples;"
            "DROP TABLE scratch"
        )
    secrets = [b"Withdrawn", b"Confidential", struct.pack(">d", 2.123456789)]
    assert all(secret in database.read_bytes() for secret in secrets)

    before = dump(database)
    done = forget(database, "--participant", "Withdrawn", status=1)
    assert "Would erase sessions 2, 3" in done.stdout and dump(database) == before
    forget(database, "--participant", "Withdrawn", "--yes")
    left = b"".join(path.read_bytes() for path in tmp_path.glob("sessions.db*"))
    assert [secret for secret in secrets if secret in left] == []
    assert query(database, "PRAGMA integrity_check") == [("ok",)]
    query(database, "DROP TABLE ages")
    assert all(rows_of(database, 1).values())
    assert not any(rows_of(database, 2).values()) and not any(rows_of(database, 3).values())
    assert add_session(database, level=4) == 4


def test_forgetting_one_session_clears_references_to_it(database):
    add_session(database, "P1", level=1)
    add_session(database, "P1", level=2)
    query(database, "UPDATE sessions SET previous_session = 1 WHERE session = 2")
    forget(database, "--session", 1, "--yes")
    assert query(database, "SELECT session, previous_session FROM sessions") == [(2, None)]


def test_forget_waits_for_readers_and_warns_of_near_misses(database):
    add_session(database, "P1", level=1)
    add_session(database, "p1", level=2)
    query(database, "UPDATE sessions SET notes = 'sister of P1' WHERE session = 2")
    with contextlib.closing(sqlite3.connect(database)) as reader:
        reader.execute("SELECT * FROM sessions").fetchall()
        assert "close every program" in forget(database, "-p", "P1", "--yes", status=1).stderr
    assert "its code is 'p1'" in forget(database, "-p", "P1", "--yes").stderr
    assert query(database, "SELECT participant, notes FROM sessions") == [
        ("p1", "sister of (forgotten)")
    ]


def test_forget_takes_the_code_from_what_others_sessions_say(database):
    add_session(database, "Kx7", level=1)
    add_session(database, "Kx7-b", level=2)
    add_event(database, 2, 1, "kx7 walked in; not Kx70, not Kx7-b")
    query(database, """UPDATE events SET data = '{"who": ["Kx7"], "Kx7": 7}'""")
    change = {"field": "notes", "old_value": "with Kx7", "reason": "Kx7 asked"}
    insert(database, "amendments", session=2, utc="Monday", **change)
    report = json.loads(forget(database, "-p", "Kx7", "--yes", "--json").stdout)
    assert report["left"] == [] and sum(report["mentions"].values()) == 4
    [(name, data)] = query(database, "SELECT name, data FROM events")
    assert name == "(forgotten) walked in; not Kx70, not Kx7-b"
    assert json.loads(data) == {"who": ["(forgotten)"], "(forgotten)": 7}
    assert query(database, "SELECT old_value, reason FROM amendments") == [
        ("with (forgotten)", "(forgotten) asked")
    ]


@pytest.mark.parametrize("code, place", [("Kx7", "trials.condition"), ("7", "events.name")])
def test_forget_names_what_it_cannot_safely_erase(database, code, place):
    add_session(database, code, level=1)
    add_session(database, "Other", level=2)
    add_trial(database, 2, 1, 0, 1, condition="against Kx7")
    add_event(database, 2, 1, "level 7")
    report = json.loads(forget(database, "-p", code, "--yes", "--json", status=3).stdout)
    assert report["left"] == [f"{place} of session 2"] and report["sessions"] == [1]
    kept = query(database, "SELECT condition, events.name FROM trials JOIN events USING (session)")
    assert kept == [("against Kx7", "level 7")]


def test_forget_reaches_rescued_files(database, tmp_path):
    add_session(database, "Kept", level=1)
    rescued, damaged = (tmp_path / f"sessions.db-rescued-{second}" for second in (1, 2))
    add_session(rescued, "Withdrawn", level=2)
    add_session(rescued, "Kept", level=3)
    damaged.write_text("Withdrawn" * 100)
    forget(database, "-p", "Withdrawn", status=1)
    assert b"Withdrawn" in rescued.read_bytes()
    assert damaged.name in forget(database, "-p", "Withdrawn", "--yes", status=3).stderr
    assert b"Withdrawn" not in rescued.read_bytes()
    assert query(rescued, "SELECT participant FROM sessions") == [("Kept",)]


def add_lead_in(database, waited=0, **recording):
    """Session 1 has no code, and P7's was started `waited` seconds after it ended."""
    add_session(database, seconds=60, level=1, **recording)
    add_session(database, "P7", level=2)
    query(
        database,
        "UPDATE sessions SET status = 'closed', ended_by = 'operator',"
        " started_utc = '2026-01-31T14:00:00.000Z', clock_origin = (session - 1) * ?",
        60 + waited,
    )


@pytest.mark.parametrize(
    "how, kept_until",
    [
        ({}, None),
        ({"missing": (20, 21)}, None),
        ({"missing": (20, 40)}, 40),
        ({"waited": 30}, 60),
        ({"missing": (40, 59.9)}, 60),
    ],
    ids=["unbroken", "glitch", "changed hands", "stopped between", "taken off"],
)
def test_a_lead_in_goes_as_far_back_as_its_contact_is_unbroken(database, tmp_path, how, kept_until):
    add_lead_in(database, **how)
    shutil.copy(database, tmp_path / "copy.db")
    [(before,)] = query(database, "SELECT count(*) FROM samples WHERE session = 1 AND time < 20")
    report = json.loads(forget(database, "-p", "P7", "--yes", "--json").stdout)
    assert [lead_in["session"] for lead_in in report["lead_ins"]] == [1] * (kept_until != 60)
    merge(database, tmp_path / "copy.db")
    [(count, last)] = query(database, "SELECT total(time < 20), max(time) FROM samples")
    if kept_until:
        assert count == before and (last < 40) == (kept_until == 40)
    else:
        assert report["sessions"] == [1, 2] and last is None


@pytest.mark.parametrize("options", [[], ["--session", 1, "--participant", "P1"]])
def test_forget_must_be_told_whom(database, options):
    add_session(database, "P1")
    forget(database, *options, "--yes", status=2)


def test_the_forgotten_do_not_come_back(database, tmp_path):
    station, other = tmp_path / "a.db", tmp_path / "b.db"
    add_session(station, "P1")
    merge(database, station)
    merge(other, station)
    forget(database, "--participant", "P1", "--yes")
    assert merge(database, station)[0] == [("forgotten", None)]
    assert "erased" in affectlab("import", tmp_path / "made.csv", "-d", database, status=1).stderr
    assert "forgotten in the source" in merge(other, database)[1][0]


@pytest.mark.parametrize("own", ["label", "trial"])
def test_a_longer_copy_does_not_replace_what_only_the_destination_has(database, tmp_path, own):
    add_session(database, "P1" if own == "label" else None)
    add_session(tmp_path / "a.db")
    if own == "trial":
        add_trial(database, 1, 1, 0, 3)
    for time in (1, 2):
        add_event(tmp_path / "a.db", 1, time, "hit")
    before = dump(database)
    outcomes, warnings = merge(database, tmp_path / "a.db")
    assert outcomes == [("present", 1)] and "differs" in warnings[0] and dump(database) == before


@pytest.mark.parametrize("suffix", ["-unsaved", "-rescued-1700000000"])
def test_readers_name_the_rows_that_a_daemon_left_beside_the_database(database, tmp_path, suffix):
    add_session(database)
    beside = database.with_name(database.name + suffix)
    beside.touch()
    link = tmp_path / "link.db"
    link.symlink_to(database)
    for command in (
        ["backup", "--database", link, "--out", tmp_path / "copy.db"],
        ["export", "--database", link],
        ["merge", link, "--database", tmp_path / "all.db"],
        ["run", "--database", link, "--session", 1],
        ["train", "--database", link, "--state", "fun"],
    ):
        assert affectlab(*command, status=None).stderr.count(beside.name) == 1, command
