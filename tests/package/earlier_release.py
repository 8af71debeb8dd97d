"""What users have of an earlier release works with this one. Run by `./dev compatible`.

AFFECTD_PEER_BUILD names that release's build folder, which lies in its source tree.
"""

import contextlib
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from package.installing import output, stage

from support.daemon import Daemon
from support.programs import BUILD, run, wait_for

EARLIER = Path(os.environ["AFFECTD_PEER_BUILD"]).resolve()


@pytest.mark.parametrize("plugin", sorted(EARLIER.glob("drivers/*.so")), ids=lambda path: path.stem)
def test_its_drivers_read_their_sensors_unrebuilt(tmp_path, plugin):
    port = tmp_path / "sensor"
    emulate = [EARLIER / "affectlab", "emulate", "--driver", plugin.stem, "--link", port]
    with contextlib.ExitStack() as stack:
        sensor = stack.enter_context(subprocess.Popen(emulate, stdout=subprocess.PIPE, text=True))
        stack.callback(sensor.kill)
        wait_for(port.exists)
        station = f"[station p1]\ndriver = {plugin}\nport = {port}\n"
        daemon = stack.enter_context(Daemon(tmp_path, station))
        assert 45 < wait_for(lambda: daemon.station()["heart_rate"], seconds=60) < 110
        assert 0.5 < daemon.station()["sc"] < 40
        assert str(plugin) in Path(f"/proc/{daemon.process.pid}/maps").read_text()


def test_its_clients_pass_its_own_tests_against_this_daemon(tmp_path):
    mixed = tmp_path / "build"
    mixed.mkdir()
    for entry in EARLIER.iterdir():
        (mixed / entry.name).symlink_to(BUILD / "affectd" if entry.name == "affectd" else entry)
    tests = [sys.executable, "-B", "-m", "pytest", "-q", "tests/clients/test_with_daemon.py"]
    printed = output(*tests, cwd=EARLIER.parent, env={**os.environ, "AFFECTD_BUILD": mixed})
    assert re.search(r"[1-9] passed, 0 failed", printed) and "skipped" not in printed


def earlier_configs():
    example = (EARLIER.parent / "conf/affectd.conf").read_text()
    yield example
    yield re.sub(r"(?m)^; (?!clusters)(\w+ = )", r"\1", example)
    yield from (path.read_text() for path in EARLIER.parent.glob("tests/service/seeds/config/*"))
    for page in EARLIER.parent.glob("docs/*.md"):
        yield from re.findall(r"(?m)^ {4}\[station .*\n(?: {4}\w.*\n)+", page.read_text())


def test_its_configs_load(tmp_path):
    path, loaded = tmp_path / "lab.conf", 0
    for text in earlier_configs():
        path.write_text(text)
        if run(EARLIER / "affectd", "--config", path, "--check", status=None).returncode == 0:
            run("affectd", "--config", path, "--check")
            loaded += 1
    assert loaded >= 5


def rows_of(database, tables):
    with contextlib.closing(sqlite3.connect(database)) as db:
        query = "SELECT * FROM {} WHERE session = 1"
        return {table: db.execute(query.format(table)).fetchall() for table in tables}


def test_installing_over_it_keeps_the_config_the_records_and_the_participant(tmp_path):
    prefix = stage(tmp_path / "root", EARLIER)
    station = "[station p1]\ndriver = sim\nhead_start = 40\ngoal = anxiety min\nheight_high = 20\n"
    daemon = Daemon(tmp_path, station, program=[prefix / "bin/affectd"])
    edited = daemon.config.read_text()
    daemon.config = next(tmp_path.rglob("etc/affectd/affectd.conf"))
    daemon.config.write_text(edited)
    with daemon:
        wait_for(lambda: daemon.station()["state"] == "adapting")
        daemon.control("session_amend", session=1, participant="P1")
        daemon.game("ranges", distance={"low": 1, "high": 9})
        daemon.game("trial_start")
        daemon.game("trial_end")
    tables = daemon.query(
        "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE c.name = 'session'"
    )
    before = rows_of(daemon.database, [name for (name,) in tables])

    stage(tmp_path / "root")
    assert daemon.config.read_text() == edited
    with daemon:
        status = daemon.station()
        assert (status["session"], status["participant"]) == (2, "P1")
        assert status["goal"] == "anxiety min" and status["baseline"]
        assert (status["ranges"]["distance"]["high"], status["ranges"]["height"]["high"]) == (9, 20)
        daemon.game("answer", question="fun", rating=3)
    assert len(before["samples"]) > 500 and rows_of(daemon.database, before) == before
    assert daemon.query("SELECT second_session, second_trial FROM answers") == [(1, 1)]
