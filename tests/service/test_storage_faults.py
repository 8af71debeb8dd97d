"""Crashes, full disks and locks. Signals here are simulated."""

import contextlib
import itertools
import random
import resource
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

import pytest

from support.daemon import SIM_STATION, Daemon
from support.programs import FULL, affectlab, children_of, need_root, wait_for
from support.wire import Requester

pytestmark = pytest.mark.faults


def alarms(daemon):
    return {alarm["name"]: alarm["message"] for alarm in daemon.control("status")["alarms"]}


def assert_unbroken(daemon):
    """The simulated player's samples lie on the 32 Hz grid, so their count tells of any loss."""
    [(count, last)] = daemon.query("SELECT count(*), max(time) FROM samples WHERE session = 1")
    assert count == last * 32 + 1 and daemon.query("SELECT * FROM gaps") == []
    return last


@contextlib.contextmanager
def holding(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.database, 30, isolation_level=None)) as other:
        other.execute(statement)
        other.execute("SELECT count(*) FROM samples").fetchall()
        yield


def answer_until_killed(daemon, acknowledged, name):
    with contextlib.suppress(OSError), Requester(daemon.keys["game"]) as game:
        for number in itertools.count():
            question = f"{name}-{number}"
            if game.ask({"id": question, "op": "answer", "question": question, "choice": "first"})[
                "ok"
            ]:
                acknowledged.add(question)
            time.sleep(0.02 if name % 2 else 5)


def test_kill_9_loses_no_acknowledged_answer_and_at_most_a_second(tmp_path):
    chance, acknowledged, worst_loss = random.Random(9), set(), 0
    with Daemon(tmp_path) as daemon:
        for op in ["trial_start", "trial_end"] * 2:
            daemon.game(op)
        for kill in range(200 if FULL else 6):
            with daemon.subscribe() as camera:
                game = threading.Thread(
                    target=answer_until_killed, args=(daemon, acknowledged, kill), daemon=True
                )
                game.start()
                until = daemon.station()["time"] + chance.uniform(0, 2)
                seen = camera.next(where=lambda message, until=until: message["time"] > until)
                daemon.kill()
            [(stored,)] = daemon.query(
                "SELECT coalesce(max(time), 0) FROM samples WHERE session = ?", seen["session"]
            )
            worst_loss = max(worst_loss, seen["time"] - stored)
            assert daemon.query("PRAGMA integrity_check") == [("ok",)]
            daemon.start()
    questions = [question for (question,) in daemon.query("SELECT question FROM answers")]
    assert acknowledged and acknowledged <= set(questions) and len(set(questions)) == len(questions)
    print(f"{len(acknowledged)} answers acknowledged; worst loss {worst_loss:.2f} s")
    # How soon a commit happens depends on the machine's load, so only the full run is held to it.
    assert worst_loss <= (1 if FULL else 10)


def survives(daemon, trouble, cause):
    """The camera runs on, an alarm is raised, and a request is `busy` until it is really stored."""
    event = {"id": "during", "op": "event", "name": "hit"}
    with daemon.subscribe() as camera, Requester(daemon.keys["game"]) as game:
        with trouble:
            assert cause in wait_for(lambda: alarms(daemon).get("storage"), "the alarm")
            assert [game.ask(event)["error"]["code"] for _ in range(2)] == ["busy", "busy"]
            until = daemon.station()["time"] + 5
            camera.next(where=lambda message: message["time"] > until)
        wait_for(lambda: "storage" not in alarms(daemon), "the alarm to clear")
    daemon.game(**event)
    daemon.stop()
    assert assert_unbroken(daemon) > until
    assert daemon.query("SELECT count(*) FROM events WHERE name = 'hit'") == [(1,)]
    assert daemon.query("SELECT count(*) > 1 FROM events WHERE name = 'alarm'") == [(1,)]
    assert daemon.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.threads
def test_a_writer_holding_the_database_costs_nothing(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 5\n") as daemon:
        survives(daemon, holding(daemon, "BEGIN EXCLUSIVE"), "locked")


@contextlib.contextmanager
def filling(disk):
    ballast = disk / "ballast"
    with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    yield
    ballast.unlink()


@pytest.fixture
def small_disk(tmp_path):
    need_root("mounting a small disk")
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_disk_that_fills_and_is_freed_costs_nothing(tmp_path, small_disk):
    with Daemon(tmp_path, SIM_STATION + "speed = 5\n", database=small_disk / "s.db") as daemon:
        wait_for(lambda: "disk" in alarms(daemon), "the warning of little space")
        survives(daemon, filling(small_disk), "full")


def test_a_crash_on_a_disk_that_stays_full_is_on_record(tmp_path, small_disk):
    with Daemon(tmp_path, SIM_STATION + "speed = 10\n", database=small_disk / "s.db") as daemon:
        daemon.game("event", name="hit")
        with filling(small_disk):
            wait_for(lambda: b"p1" in (small_disk / "s.db-queued").read_bytes())
            daemon.kill()
            daemon.start()
        daemon.game("event", name="hit")
    assert daemon.query("SELECT count(*) FROM gaps WHERE session = 1") == [(1,)]


@contextlib.contextmanager
def limiting_file_size(daemon):
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
    yield
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))


def test_failing_writes_cost_nothing(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 5\n") as daemon:
        survives(daemon, limiting_file_size(daemon), "I/O error")


def test_a_reader_holding_the_database_is_no_trouble(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 50\n") as daemon, holding(daemon, "BEGIN"):
        wait_for(lambda: daemon.query("SELECT count(*) FROM samples")[0][0] > 3200)
        daemon.game("event", name="hit")
        daemon.stop()
    assert assert_unbroken(daemon) > 99 and "cannot write" not in daemon.log()


@pytest.mark.threads
def test_what_overflows_the_queue_is_recorded_as_a_gap(tmp_path):
    with Daemon(tmp_path, queue_minutes=0.02) as daemon:
        with holding(daemon, "BEGIN IMMEDIATE"):
            wait_for(lambda: daemon.control("status")["storage"]["lost_samples"] > 20)
            wait_for(lambda: "being lost" in alarms(daemon).get("storage", ""))
        wait_for(lambda: daemon.query("SELECT 1 FROM gaps"))
    [(count, last)] = daemon.query("SELECT count(*), max(time) FROM samples")
    gaps = daemon.query("SELECT start_time, end_time, lost_samples FROM gaps")
    start, end, lost = gaps[0]
    assert lost == (end - start) * 32 - 1
    assert count + sum(lost for start, _, lost in gaps if start < last) == last * 32 + 1


@pytest.mark.threads
def test_a_stop_while_locked_keeps_the_queue_for_the_next_start(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "speed = 10\n") as daemon:
        daemon.game("event", name="hit")
        with holding(daemon, "BEGIN IMMEDIATE"):
            until = daemon.station()["time"] + 10
            wait_for(lambda: daemon.station()["time"] > until)
            daemon.stop()
        unsaved = Path(f"{daemon.database}-unsaved")
        copy = unsaved.read_bytes()
        daemon.start().stop()
        unsaved.write_bytes(copy)
        daemon.start()
    assert assert_unbroken(daemon) > until - 0.1 and not unsaved.exists()
    assert daemon.query("SELECT status FROM sessions WHERE session = 1") == [("closed",)]


def test_storage_is_watched_between_sessions_too(tmp_path):
    with Daemon(tmp_path, SIM_STATION + "record = manual\n") as daemon:
        daemon.control("session_start")
        daemon.control("session_stop")
        daemon.database.rename(tmp_path / "away.db")
        wait_for(lambda: "storage" in alarms(daemon), "the alarm")


def test_rows_that_the_database_refuses_raise_an_alarm(tmp_path):
    with Daemon(tmp_path) as daemon:
        with contextlib.closing(sqlite3.connect(daemon.database, 30)) as other:
            other.execute("ALTER TABLE samples ADD COLUMN mine")
        assert "samples" in wait_for(lambda: alarms(daemon).get("rows"), "the alarm")


def test_an_import_does_not_take_the_number_of_an_unsaved_session(tmp_path):
    recording = tmp_path / "other.csv"
    recording.write_text("time,sc\n" + "".join(f"{i / 32},5\n" for i in range(64)))
    with Daemon(tmp_path, SIM_STATION + "record = manual\n") as daemon:
        with holding(daemon, "BEGIN IMMEDIATE"), Requester(daemon.keys["control"]) as operator:
            operator.ask({"id": "1", "op": "session_start", "participant": "P01"})
            daemon.stop()
        affectlab("import", recording, "--database", daemon.database)
        daemon.start()
    assert daemon.query("SELECT status FROM sessions")[:2] == [("closed",), ("imported",)]


def footprint(daemon):
    """Resident megabytes and open descriptors, of both processes."""
    processes = [Path(f"/proc/{pid}") for pid in (daemon.process.pid, *children_of(daemon.process))]
    megabytes = (
        sum(
            int((path / "status").read_text().split("RssAnon:")[1].split()[0]) for path in processes
        )
        / 1000
    )
    return megabytes, sum(len(list((path / "fd").iterdir())) for path in processes)


@pytest.mark.plain
def test_memory_and_descriptors_stay_flat_over_a_simulated_day(tmp_path):
    hours, footprints = 24 if FULL else 2, []
    with Daemon(tmp_path, SIM_STATION + "speed = max\n") as daemon:
        with Requester(daemon.keys["control"]) as operator:
            for share in (0.25, 1):
                while (
                    operator.ask({"op": "status"})["stations"]["p1"]["time"] < share * hours * 3600
                ):
                    operator.ask({"id": str(time.monotonic()), "op": "mark", "name": "tick"})
                    time.sleep(0.05)
                footprints.append(footprint(daemon))
    print(f"(MB, descriptors) after {hours / 4} and {hours} simulated hours: {footprints}")
    assert footprints[1][1] == footprints[0][1]
    # The queues between the threads and the processes fill and empty by a few megabytes.
    assert footprints[1][0] < footprints[0][0] + 6
    assert assert_unbroken(daemon) >= hours * 3600 - 1
    daemon.database.unlink()
