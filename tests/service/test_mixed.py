"""Games, an operator, kills and restores in a seeded random order, with two simulated participants.

Every record names the person it was made for, so the files alone show whose session it is in.
"""

import contextlib
import itertools
import random
import shutil
import time
from pathlib import Path

import pytest
from data.lab import query
from service.test_storage_faults import alarms, holding
from study.studies import stations, write_study

from support.daemon import Daemon
from support.programs import FULL, affectlab, wait_for
from support.wire import Requester

pytestmark = pytest.mark.faults
RECORDS = """
    SELECT tag, participant FROM sessions JOIN (
        SELECT session, name AS tag FROM events UNION ALL SELECT session, question FROM answers
        UNION ALL SELECT session, name FROM trials) USING (session) WHERE tag GLOB 'P[12] *'"""
ALTERED = """
    SELECT session, trial, kind, value FROM trials JOIN changes USING (session)
    WHERE status = 'complete' AND time > max(start_time, 0) AND time < end_time
      AND NOT (origin = 'daemon' AND after_time < start_time) -- the start's own release
      AND (name NOT NULL OR condition NOT NULL) -- an intruder may steer its own trial
      AND origin NOT IN ('study', 'resume')
      AND kind IN ('fixed', 'hold', 'ranges', 'controls', 'goal')"""
INTRUSIONS = [
    ("fixed", {"camera": {"height": 6.5}}),
    ("hold", {"hold": True}),
    ("hold", {"hold": True, "pause": True}),
    ("trial_start", {}),
    ("trial_end", {}),
]


class Lab:
    def __init__(self, daemon, seed):
        self.daemon, self.chance, self.numbers = daemon, random.Random(seed), itertools.count()
        self.person, self.in_study, self.client = None, False, "game"
        self.acknowledged, self.queued, self.backup = [], [], None
        self.ever_acknowledged = set()

    def record(self, op, key, **fields):
        tag = f"{self.person} {next(self.numbers)}"
        return tag, {"id": tag, "op": op, key: tag, "at": time.monotonic(), **fields}

    def deliver(self, tag, request):
        reply = self.daemon.ask("control" if request["op"] == "mark" else "game", **request)
        if reply["ok"]:
            self.acknowledged.append((tag, request))
            self.ever_acknowledged.add(tag)
        return reply["ok"]

    def send_once(self, endpoint, op, **fields):
        with Requester(self.daemon.keys[endpoint]) as peer:
            peer.ask({"id": f"once {next(self.numbers)}", "op": op, **fields})

    def seat_somebody(self):
        """Nobody is recorded until the operator says who they are."""
        self.daemon.ask("control", "study_stop", reason="next")
        self.person = self.chance.choice(["P1", "P2"])
        self.in_study = (
            self.chance.random() < 0.5
            and self.daemon.ask("control", "study_start", participant=self.person)["ok"]
        )
        if not self.in_study:
            self.daemon.control("session_start", participant=self.person)

    def mark(self):
        self.deliver(*self.record(self.chance.choice(["event", "mark"]), "name"))

    def queue_an_event(self):
        if self.daemon.station()["recording"]:
            self.queued.append(self.record("event", "name"))

    def flush(self):
        while self.queued:
            self.deliver(*self.queued.pop(0))

    def resend(self):
        if self.acknowledged:
            assert self.deliver(*self.chance.choice(self.acknowledged))

    def play(self):
        step = self.daemon.game("study_step")["step"]
        if self.in_study and step["kind"] in ("play", "question"):
            op = "study_begin" if step["kind"] == "play" and not step["running"] else "study_done"
            choice = {"choice": "first"} if step["kind"] == "question" else {}
            self.daemon.ask("game", op, step=step["id"], client=self.client, **choice)
        elif self.daemon.station()["trial"]:
            self.daemon.ask("game", "trial_end", client=self.client)
            self.deliver(*self.record("answer", "question", rating=1))
        else:
            camera = {"height": self.chance.randint(7, 14)}
            self.daemon.ask("game", "fixed", client=self.client, camera=camera)
            self.deliver(*self.record("trial_start", "name", client=self.client))

    def intrude(self):
        """Outside a study, a script that gives no name is allowed to steer."""
        op, fields = self.chance.choice(INTRUSIONS)
        name = {"client": "second game"}
        if self.in_study and self.daemon.game("study_step")["step"].get("running"):
            name = self.chance.choice([name, {}])
            self.send_once("game", "ranges", height={"max": self.chance.uniform(8, 14)}, **name)
        self.send_once("game", op, at=time.monotonic(), **name, **fields)

    def restart_the_game(self):
        self.client = f"game {next(self.numbers)}"
        self.daemon.game("clock", client=self.client)

    def release(self):
        self.daemon.ask("control", "release")

    def kill(self):
        self.queue_an_event()
        self.daemon.kill()
        self.daemon.start()

    def restart(self):
        self.daemon.stop()
        self.daemon.start()

    def back_up(self):
        self.backup = self.daemon.folder / f"backup-{next(self.numbers)}"
        affectlab("backup", "-d", self.daemon.database, "--out", self.backup)

    def start_on_another_database(self):
        """It has never seen the requests so far, so their senders must not repeat them."""
        self.acknowledged = []
        self.daemon.start()
        self.flush()
        self.mark()
        self.seat_somebody()

    def restore(self, locked=False):
        with holding(self.daemon, "BEGIN IMMEDIATE") if locked else contextlib.nullcontext():
            tag, _ = self.record("mark", "name")
            self.send_once("control", "mark", name=tag)
            self.daemon.stop()
        aside = self.daemon.folder / f"aside-{next(self.numbers)}.db"
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                Path(f"{self.daemon.database}{suffix}").rename(f"{aside}{suffix}")
        shutil.copy(self.backup, self.daemon.database)
        self.start_on_another_database()

    def restore_after_a_lock(self):
        self.restore(locked=True)

    def delete_the_database(self):
        self.daemon.database.unlink()
        self.mark()
        wait_for(lambda: "storage" in alarms(self.daemon))
        self.daemon.kill()
        self.start_on_another_database()


WEIGHTS = {
    Lab.play: 40,
    Lab.intrude: 12,
    Lab.mark: 10,
    Lab.seat_somebody: 8,
    Lab.queue_an_event: 4,
    Lab.flush: 4,
    Lab.resend: 4,
    Lab.kill: 5,
    Lab.restart: 2,
    Lab.restart_the_game: 3,
    Lab.release: 2,
    Lab.back_up: 3,
    Lab.restore: 2,
    Lab.delete_the_database: 1,
    Lab.restore_after_a_lock: 1,
}


@pytest.mark.parametrize("seed", range(12 if FULL else 1))
def test_every_record_stays_whole_and_its_owners(tmp_path, seed):
    write_study(tmp_path, pairs=8)
    with Daemon(tmp_path, stations(more="record = manual").replace("20", "1")) as daemon:
        lab = Lab(daemon, seed)
        lab.seat_somebody()
        lab.back_up()
        actions = [action for action, weight in WEIGHTS.items() for _ in range(weight)]
        actions *= 3 if FULL else 1
        lab.chance.shuffle(actions)
        for action in actions:
            print(action.__name__, lab.person)
            action(lab)
        lab.flush()

    found, complete = set(), 0
    for path in (*tmp_path.glob("*.db"), *tmp_path.glob("*-rescued-*[0-9]")):
        assert query(path, "PRAGMA integrity_check") == [("ok",)]
        records = query(path, RECORDS)
        assert [(tag, code) for tag, code in records if tag.split()[0] != code] == [], path
        assert len(set(records)) == len(records), path
        assert query(path, ALTERED) == [], path
        found |= {tag for tag, _ in records}
        complete += len(query(path, "SELECT 1 FROM trials WHERE status = 'complete'"))
    assert lab.ever_acknowledged - found == set() and len(lab.ever_acknowledged) > 10 and complete
