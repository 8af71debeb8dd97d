"""Files that are restored, moved or removed under a daemon. Signals here are simulated."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
from data.lab import add_session, query
from service.test_storage_faults import alarms, assert_unbroken, holding, limiting_file_size

from support.daemon import SIM_STATION, Daemon
from support.programs import affectlab, wait_for
from support.wire import Requester

pytestmark = pytest.mark.faults
MANUAL = SIM_STATION + "speed = 10\nrecord = manual\n"
OWNERS = "SELECT name, participant FROM events JOIN sessions USING (session) WHERE name GLOB 'by *'"


def send(daemon, op, **fields):
    """Without waiting for it to be stored."""
    with Requester(daemon.keys["control"]) as operator:
        operator.ask({"id": f"{op} {fields}", "op": op, **fields})


def restore(database, backup):
    """As the manual says."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database}{suffix}").unlink(missing_ok=True)
    shutil.copy(backup, database)


@pytest.fixture(scope="module")
def stopped_while_locked(tmp_path_factory):
    """P1's session, and all of P2's, were unsaved. There is a backup from before P1 and one from
    during."""
    folder = tmp_path_factory.mktemp("locked")
    with Daemon(folder, MANUAL) as daemon:
        daemon.control("session_start", participant="P0")
        affectlab("backup", "-d", daemon.database, "--out", folder / "before.db")
        daemon.control("session_start", participant="P1")
        daemon.game("trial_start")
        affectlab("backup", "-d", daemon.database, "--out", folder / "during.db")
        until = daemon.station()["time"] + 3
        wait_for(
            lambda: daemon.query("SELECT 1 FROM samples WHERE session = 2 AND time > ?", until)
        )
        with holding(daemon, "BEGIN IMMEDIATE"):
            send(daemon, "trial_end")
            send(daemon, "session_start", participant="P2")
            send(daemon, "mark", name="by P2")
            daemon.stop()
    add_session(folder / "merged.db", "P8", level=1)
    add_session(folder / "merged.db", "P9", level=2)
    affectlab("merge", folder / "during.db", "-d", folder / "merged.db")
    return folder


@pytest.mark.parametrize("backup", ["before", "during", "merged"])
def test_unsaved_rows_find_their_own_session_after_a_restore(
    stopped_while_locked, tmp_path, backup
):
    original, unsaved = stopped_while_locked / "sessions.db", "sessions.db-unsaved"
    [(uuid,)] = query(original, "SELECT uuid FROM sessions WHERE participant = 'P1'")
    lines = (stopped_while_locked / unsaved).read_text().splitlines()
    shutil.copy(stopped_while_locked / unsaved, tmp_path)
    restore(tmp_path / "sessions.db", stopped_while_locked / f"{backup}.db")
    count = "SELECT participant, count(*) FROM samples JOIN sessions USING (session) GROUP BY 1"
    expected = dict(query(tmp_path / "sessions.db", count))
    for participant, number in (("P1", 2), ("P2", 3)):
        waiting = sum("INTO samples" in line and f'",[{number},' in line for line in lines)
        assert waiting
        expected[participant] = expected.get(participant, 0) + waiting

    with Daemon(tmp_path, MANUAL, resume_within="0") as daemon:
        daemon.control("session_start", participant="P3")
        daemon.control("mark", name="by P3")
        if backup == "before":
            wait_for(lambda: "rows" in alarms(daemon), "the operator to be told")
    counts = dict(daemon.query(count))
    counts.pop("P3", None)
    assert counts == expected and not (tmp_path / unsaved).exists()
    assert sorted(daemon.query(OWNERS)) == [("by P2", "P2"), ("by P3", "P3")]
    [(session, status, excluded)] = daemon.query(
        "SELECT session, status, excluded NOT NULL FROM sessions WHERE uuid = ?", uuid
    )
    assert (status, excluded) == ("closed", backup == "before")
    trials = [] if backup == "before" else [(session, "complete")]
    assert daemon.query("SELECT session, status FROM trials") == trials
    assert daemon.query("SELECT count(*) > 0 FROM gaps WHERE session = ?", session) == [
        (backup != "before",)
    ]


def test_unsaved_rows_do_not_bring_back_someone_forgotten(stopped_while_locked, tmp_path):
    database = Path(shutil.copy(stopped_while_locked / "during.db", tmp_path / "sessions.db"))
    affectlab("forget", "-d", database, "-p", "P1", "--yes")
    shutil.copy(stopped_while_locked / "sessions.db-unsaved", tmp_path)
    affectlab("forget", "-d", database, "-p", "P2", "--yes")
    assert query(database, "SELECT participant FROM sessions") == [("P0",)]
    assert query(database, "SELECT count(*) FROM samples WHERE session > 1") == [(0,)]
    assert [path.name for path in tmp_path.iterdir()] == ["sessions.db"]


def beside(daemon, suffix):
    return Path(f"{daemon.database}{suffix}")


@pytest.mark.threads
@pytest.mark.parametrize("suffixes", [["-wal"], ["-shm"], ["-wal", "-shm"]], ids="".join)
def test_removing_the_log_loses_nothing(tmp_path, suffixes):
    with Daemon(tmp_path, MANUAL) as daemon:
        daemon.control("session_start", participant="P1")
        daemon.control("mark", name="by P1, before")
        for suffix in suffixes:
            beside(daemon, suffix).unlink(missing_ok=True)
        daemon.control("mark", name="by P1, after")
        wait_for(lambda: "storage" in alarms(daemon), "the alarm")
        daemon.kill()
    assert len(daemon.query(OWNERS)) == 2 and not list(tmp_path.glob("*rescued*"))
    assert daemon.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.threads
@pytest.mark.parametrize("how", ["deleted", "moved", "replaced", "overwritten"])
def test_a_database_that_is_taken_away_is_saved_at_once(tmp_path, how):
    database, other = tmp_path / "sessions.db", tmp_path / "other.db"
    add_session(database, "P0", level=1)
    database.chmod(0o600)
    add_session(other, "P9", seconds=30, level=2)
    others = other.read_bytes()
    with Daemon(tmp_path, MANUAL) as daemon:
        daemon.control("session_start", participant="P1")
        daemon.control("mark", id="resent", name="by P1, before")
        {
            "deleted": database.unlink,
            "moved": lambda: database.rename(tmp_path / "away.db"),
            "replaced": lambda: other.replace(database),
            "overwritten": lambda: shutil.copyfile(other, database),
        }[how]()
        daemon.control("mark", name="by P1, after")
        daemon.control("mark", id="resent", name="by P1, before")
        [rescued] = tmp_path.glob("sessions.db-rescued-*[0-9]")
        wait_for(lambda: rescued.name in alarms(daemon).get("storage", ""), "the alarm")
        daemon.kill()
    assert query(rescued, OWNERS) == [("by P1, before", "P1"), ("by P1, after", "P1")]
    assert query(rescued, "PRAGMA integrity_check") == [("ok",)]
    assert rescued.stat().st_mode & 0o077 == 0
    if how == "moved":
        assert query(tmp_path / "away.db", OWNERS)[0] == ("by P1, before", "P1")
    if how in ("replaced", "overwritten"):
        assert query(database, "SELECT participant FROM sessions") == [("P9",)]
        assert database.read_bytes() == others
    assert len(query(rescued, "SELECT * FROM gaps")) == (how == "overwritten")


def test_a_rescue_loses_no_sample(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 10\n") as daemon:
        daemon.game("event", name="hit")
        daemon.database.unlink()
        wait_for(lambda: "storage" in alarms(daemon), "the alarm")
        until = daemon.station()["time"]
    [daemon.database] = tmp_path.glob("sessions.db-rescued-*[0-9]")
    assert assert_unbroken(daemon) > until - 0.1


def test_another_programs_checkpoints_are_no_cause_for_a_rescue(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 100\n") as daemon:
        with contextlib.closing(
            sqlite3.connect(daemon.database, 30, isolation_level=None)
        ) as other:
            for mode in ["PASSIVE", "TRUNCATE", "RESTART"] * 5:
                daemon.game("event", name="hit")
                other.execute(f"PRAGMA wal_checkpoint({mode})").fetchall()
                daemon.database.touch()
            other.execute("VACUUM")
            other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        daemon.game("event", name="hit")
    assert not list(tmp_path.glob("*rescued*"))


@pytest.mark.threads
@pytest.mark.parametrize("fault", ["locked", "full"])
def test_a_crash_during_a_storage_fault_is_on_record(tmp_path, fault):
    with Daemon(tmp_path, MANUAL) as daemon:
        daemon.control("session_start", participant="P1")
        trouble = holding(daemon, "BEGIN IMMEDIATE")
        with (
            contextlib.suppress(ProcessLookupError),
            trouble if fault == "locked" else limiting_file_size(daemon),
        ):
            wait_for(lambda: b'"P1"' in beside(daemon, "-queued").read_bytes())
            reached = daemon.station()["time"]
            wait_for(lambda: daemon.station()["time"] > reached + 10)
            send(daemon, "session_start", participant="P2")
            wait_for(lambda: b'"P2"' in beside(daemon, "-queued").read_bytes())
            daemon.kill()
        daemon.start()
        assert daemon.station()["participant"] == "P2"
    [(last,)] = daemon.query("SELECT ifnull(max(time), 0) FROM samples WHERE session = 1")
    first, second = daemon.query(
        "SELECT participant, start_time, end_time, duration FROM gaps JOIN sessions USING (session)"
        " WHERE session < 3 ORDER BY session"
    )
    assert first[0] == "P1" and first[1] == pytest.approx(last, abs=1)
    assert first[2] == first[3] > reached and second[:2] == ("P2", 0)
    assert not beside(daemon, "-queued").exists()
