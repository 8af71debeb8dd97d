"""What affectd 1.0.0 stored still opens whole. release/record.py made the files."""

import contextlib
import gzip
import json
import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from data.lab import add_session, dump, query
from support.daemon import SIM_STATION, Daemon
from support.programs import BUILD, affectlab, affectlab_json, affectlab_rows, need


def unpack(name, path):
    path.write_bytes(gzip.decompress((Path(__file__).parent / f"release/{name}.gz").read_bytes()))
    return path


@pytest.fixture
def old(database):
    return unpack("sessions.db", database)


def contents(database, names=None):
    """Each table's and view's columns and rows, in the order that a plain query gives them."""
    listing = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
    with contextlib.closing(sqlite3.connect(database)) as connection:
        cursors = {
            name: connection.execute(f"SELECT * FROM {name}")
            for name in names or [name for (name,) in connection.execute(listing)]
        }
        return {name: (rows.description, rows.fetchall()) for name, rows in cursors.items()}


def migrate(database, **how):
    """Anything that writes does, even with nothing to erase."""
    return affectlab("forget", "-d", database, "--session", 1, status=1, **how)


def test_every_table_and_view_gives_the_same_rows_after_migration(old):
    before = contents(old)
    assert query(old, "PRAGMA user_version") == [(1,)]
    assert [name for name, (_, rows) in before.items() if not rows] == []
    migrate(old)
    assert query(old, "PRAGMA user_version") == [(2,)]
    assert contents(old, before) == before
    assert query(old, "PRAGMA integrity_check") == [("ok",)]


def test_a_migrated_database_is_like_a_new_one(old, tmp_path):
    migrate(old)
    add_session(tmp_path / "new.db")
    schema = "SELECT type, name, sql FROM sqlite_schema ORDER BY name"
    assert query(old, schema) == query(tmp_path / "new.db", schema)


@pytest.mark.plain
def test_a_kill_at_any_write_of_the_migration_leaves_one_version_or_the_other(database):
    shim = BUILD / "tests/data/kill_shim.so"
    need(shim.exists(), shim)
    before, versions = dump(unpack("sessions.db", database)), []
    migrate(database)
    whole = dump(database)
    for write in range(1, 1000, 3):
        for path in database.parent.iterdir():
            path.unlink()
        unpack("sessions.db", database)
        command = [BUILD / "affectlab", "forget", "-d", database, "--session", "99"]
        environment = {**os.environ, "LD_PRELOAD": str(shim), "KILL_AT_WRITE": str(write)}
        if subprocess.run(command, env=environment, capture_output=True).returncode != -9:
            break
        versions += query(database, "PRAGMA user_version")[0]
        assert dump(database) == (before if versions[-1] == 1 else whole), write
    assert versions.count(1) > 3 and 2 in versions and versions == sorted(versions)


def test_reading_an_old_database_does_not_alter_it(old, tmp_path):
    before = old.read_bytes()
    sessions = affectlab_json("sessions", "-d", old)["sessions"]
    assert [row["participant"] for row in sessions] == ["P1", "P2", "P3", "P4"]
    assert len(affectlab_rows("export", "-d", old, "--table", "controls", "--session", 1)) > 600
    for index, command in enumerate(
        (
            ["export", "--table", "all"],
            ["export", "--format", "bids"],
            ["export", "--format", "pyplt", "--window", 20],
            ["report", "--session", 1],
            ["backup"],
        )
    ):
        affectlab(*command, "-d", old, "--out", tmp_path / f"out{index}")
    affectlab("merge", old, "-d", tmp_path / "all.db")
    assert old.read_bytes() == before
    assert not any(path.stat().st_size for path in tmp_path.glob("sessions.db-wal"))
    for table in ("samples", "features", "camera"):
        count = f"SELECT count(*) FROM {table}"
        assert query(tmp_path / "all.db", count) == query(old, count)


def test_a_daemon_takes_in_an_old_unsaved_file(old, tmp_path):
    unsaved = unpack("sessions.db-unsaved", tmp_path / "sessions.db-unsaved")
    waiting = [json.loads(line)[0] for line in unsaved.open()]
    [(stored,)] = query(old, "SELECT count(*) FROM samples")
    Daemon(tmp_path, SIM_STATION + "record = manual\n").start().stop()
    added = sum(sql.startswith("INSERT INTO samples") for sql in waiting)
    assert query(old, "SELECT count(*) FROM samples WHERE session < 6") == [(stored + added,)]
    owner = "SELECT participant, status FROM events JOIN sessions USING (session) WHERE name = ?"
    assert query(old, owner, "unsaved") == [("P4", "closed")] and not unsaved.exists()


def test_an_old_unsaved_file_never_lands_on_the_next_person(database, tmp_path):
    unpack("sessions.db-rescued", database)
    unpack("sessions.db-unsaved", tmp_path / "sessions.db-unsaved")
    assert add_session(database, "P9") == 6
    owner = "SELECT participant, excluded NOT NULL FROM events JOIN sessions USING (session)"
    assert query(database, f"{owner} WHERE name = 'unsaved'") == [(None, 1)]


def test_an_old_rescued_file_merges_and_forgets(old, tmp_path):
    rescued = unpack("sessions.db-rescued", tmp_path / "sessions.db-rescued-1700000000")
    affectlab("merge", rescued, "-d", old)
    owner = "SELECT participant FROM events JOIN sessions USING (session) WHERE name = 'rescued'"
    assert query(old, owner) == [("P5",)]
    affectlab("forget", "-d", old, "-p", "P5", "--yes")
    assert query(old, owner) == query(rescued, "SELECT * FROM sessions") == []
