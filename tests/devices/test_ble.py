"""The ble driver against a mock BlueZ on a private bus. Its sensors are simulated."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support.daemon import Daemon
from support.programs import FULL, affectlab, need, run, shared_data, wait_for

MINE, OTHER = "A0:9E:1A:00:00:01", "A0:9E:1A:00:00:02"
STEADY = [0.80, 0.83, 0.86, 0.82, 0.78]
BUS = """<busconfig><listen>{}</listen><policy context="default"><allow user="*"/><allow own="*"/>
<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


class Bluetooth:
    """`bluetooth.NAME(...)` calls that method of the mock."""

    def __init__(self, folder):
        need(shutil.which("dbus-daemon"), "dbus-daemon")
        self.address = f"unix:abstract=affectd-test-bus-{os.getpid()}-{time.monotonic_ns()}"
        self.env = {**os.environ, "DBUS_SYSTEM_BUS_ADDRESS": self.address}
        self.config = folder / "bus.conf"
        self.config.write_text(BUS.format(self.address))
        self.lock = threading.Lock()
        self.start()

    def start(self):
        pipes = {"stdout": subprocess.PIPE, "text": True}
        self.bus = subprocess.Popen(
            ["dbus-daemon", f"--config-file={self.config}", "--print-address"], **pipes
        )
        self.bus.stdout.readline()
        program = [sys.executable, Path(__file__).with_name("mock_bluez.py"), self.address]
        self.mock = subprocess.Popen(program, stdin=subprocess.PIPE, **pipes)
        self.deny(False)

    def stop(self):
        for process in (self.mock, self.bus):
            process.kill()
            process.communicate()

    def __getattr__(self, method):
        def call(*arguments):
            with self.lock:
                print(json.dumps([method, *arguments]), file=self.mock.stdin, flush=True)
                return json.loads(self.mock.stdout.readline())

        return call


@pytest.fixture
def bluetooth(tmp_path):
    bluetooth = Bluetooth(tmp_path)
    yield bluetooth
    bluetooth.stop()


def station(name="p1", **keys):
    return f"[station {name}]\ndriver = ble\n" + "".join(f"{k} = {v}\n" for k, v in keys.items())


def await_link(daemon, state, name="p1"):
    def reached():
        status = daemon.station(name)
        now = "online" if status["online"] else status["source"]["bluetooth"]
        time.sleep(0.1)
        return status if now == state else None

    return wait_for(reached, state)


def doctor(daemon, bluetooth):
    done = run("affectctl", "doctor", "--json", "-c", daemon.config, status=None, env=bluetooth.env)
    return {(f["subject"], f["check"]): f["level"] for f in json.loads(done.stdout)["findings"]}


def test_a_strap_is_found_by_name_and_its_intervals_are_recorded(tmp_path, bluetooth):
    bluetooth.add(OTHER, "Polar H10 5678", [0.5])
    bluetooth.add(MINE, "Polar H10 1234", STEADY)
    with Daemon(tmp_path, station() + "name = polar h10 1234\n", bluetooth.env) as daemon:
        source = await_link(daemon, "online")["source"]
        assert (source["address"], source["contact"], source["battery"]) == (MINE, True, 80)
        wait_for(lambda: len(bluetooth.report(MINE)["sent"]) > 3)
        assert doctor(daemon, bluetooth)["p1", "intervals"] == "ok"

        bluetooth.touch(MINE, False)
        assert await_link(daemon, "connected")["source"]["contact"] is False
        assert doctor(daemon, bluetooth)["p1", "contact"] == "fault"
        bluetooth.touch(MINE, True)
        await_link(daemon, "online")
    stored = [
        rr for (rr,) in daemon.query("SELECT rr FROM heart_samples WHERE rr ORDER BY time, number")
    ]
    assert stored[:3] == pytest.approx(
        [1000 * s for s in bluetooth.report(MINE)["sent"][:3]], abs=0.5
    )
    assert ("no contact",) in daemon.query("SELECT reason FROM gaps")
    assert bluetooth.report(OTHER)["connects"] == 0
    wait_for(lambda: not bluetooth.report(MINE)["Connected"], "the strap to be let go")
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_a_strangers_strap_is_listed_and_never_taken(tmp_path, bluetooth):
    bluetooth.add(MINE, "HRM\x1b[2J", STEADY)
    bluetooth.add(OTHER, "HRM\x1b[2J", STEADY)
    bluetooth.add("A0:9E:1A:00:00:03", "A lamp", STEADY, "lamp")
    listing = run("affectctl", "ports", env=bluetooth.env).stdout
    assert MINE in listing and OTHER in listing and "lamp" not in listing and "\x1b" not in listing
    stations = station("none") + station("twins") + "name = HRM\x1b[2J\n"
    with Daemon(tmp_path, stations, bluetooth.env) as daemon:
        for name in ("none", "twins"):
            reason = await_link(daemon, "unchosen", name)["reason"]
            assert MINE in reason and OTHER in reason
    assert bluetooth.report(MINE)["connects"] == bluetooth.report(OTHER)["connects"] == 0
    assert "\x1b" not in daemon.log()


def test_each_fault_is_named_and_the_strap_is_read_once_it_is_mended(tmp_path, bluetooth):
    faults = {"no_bluez": "own_name", "no_adapter": "plug", "powered_off": "power"}
    with Daemon(tmp_path, station(address=MINE.lower()), bluetooth.env) as daemon:
        for state, switch in faults.items():
            getattr(bluetooth, switch)(False)
            await_link(daemon, state)
            assert doctor(daemon, bluetooth)["p1", state] == "fault"
            getattr(bluetooth, switch)(True)
        bluetooth.deny(True)
        await_link(daemon, "permission")
        bluetooth.deny(False)
        await_link(daemon, "not_found")
        bluetooth.add(MINE, "Strap", STEADY)
        await_link(daemon, "online")

        bluetooth.stop()
        await_link(daemon, "no_bluez")
        bluetooth.start()
        bluetooth.add(MINE, "Strap", STEADY)
        assert await_link(daemon, "online")["source"]["reconnects"] == 1


def test_doctor_tries_a_watch_without_the_daemon(tmp_path, bluetooth):
    bluetooth.add(MINE, "Watch", STEADY, "watch")
    bluetooth.add(OTHER, "A lamp", STEADY, "lamp")
    daemon = Daemon(tmp_path, station(address=MINE) + station("p2", address=OTHER))
    found = doctor(daemon, bluetooth)
    assert [found["p1", check] for check in ("samples", "intervals", "battery")] == [
        "ok",
        "warning",
        "warning",
    ]
    assert found["p2", "no_service"] == "fault"
    bluetooth.power(False)
    ports = json.loads(run("affectctl", "ports", "--json", env=bluetooth.env).stdout)
    assert ports["bluetooth"]["state"] == "powered_off"


def addresses(count):
    return [f"A0:9E:1A:00:01:{n:02X}" for n in range(count)]


def stations_for(straps, **keys):
    return "".join(station(f"s{n}", address=strap, **keys) for n, strap in enumerate(straps))


@pytest.mark.faults
def test_data_comes_again_within_3_s_of_a_straps_return(tmp_path, bluetooth, record_property):
    straps, rounds = (addresses(10), 10) if FULL else (addresses(3), 1)
    for strap in straps:
        bluetooth.add(strap, "Strap", STEADY)

    def come_and_go(n):
        draw, returns = random.Random(n), []
        for turn in range(rounds):
            await_link(daemon, "online", f"s{n}")
            bluetooth.leave(straps[n], ("dropped", "forgotten", "silent")[(n + turn) % 3])
            wait_for(lambda: time.sleep(0.2) or not daemon.station(f"s{n}")["online"])
            time.sleep(draw.uniform(0, 6 if FULL else 1))
            returns.append(bluetooth.come_back(straps[n]))
        await_link(daemon, "online", f"s{n}")
        return returns

    with Daemon(tmp_path, stations_for(straps, stall=3), bluetooth.env) as daemon:
        with ThreadPoolExecutor(len(straps)) as pool:
            returns = list(pool.map(come_and_go, range(len(straps))))
    delays = []
    for n, clocks in enumerate(returns):
        of_station = "JOIN sessions USING (session) WHERE station = ?"
        heard = daemon.query(f"SELECT clock_origin + time FROM heart_samples {of_station}", f"s{n}")
        delays += [min(at for (at,) in heard if at > clock) - clock for clock in clocks]
        gaps = daemon.query(
            f"SELECT count(*) FROM gaps {of_station} AND reason = 'disconnected'", f"s{n}"
        )
        assert gaps == [(rounds,)]
    record_property("returns", len(delays))
    record_property("worst_s", max(delays))
    record_property("median_s", float(np.median(delays)))
    assert max(delays) < (3 if FULL else 10)  # the short run shares the machine with other tests


def clean_intervals(path, seconds):
    """The first stretch of ECG intervals in which none differs from the last by a fifth.
    The pause that follows a premature beat is no part of it."""
    intervals = np.diff(np.loadtxt(path, skiprows=1))
    breaks = np.flatnonzero(np.abs(np.diff(intervals)) > 0.2 * intervals[1:]) + 1
    parts = (part[2:] for part in np.split(intervals, breaks))
    return next((part for part in parts if part.sum() > seconds), None)


def rmssd(intervals):
    return np.sqrt(np.nanmean(np.diff(intervals) ** 2))


@pytest.mark.faults
def test_rmssd_is_the_ecgs(tmp_path, bluetooth, record_property):
    seconds = 65 if FULL else 12
    files = sorted(shared_data("recordings").glob("*.beats.csv" if FULL else "phone_0*.beats.csv"))
    hearts = [part for path in files if (part := clean_intervals(path, seconds + 15)) is not None]
    hearts = hearts if FULL else hearts[:3]
    straps = addresses(len(hearts))
    with Daemon(tmp_path, stations_for(straps), bluetooth.env) as daemon:
        for strap, intervals in zip(straps, hearts, strict=True):
            bluetooth.add(strap, "Strap", intervals.tolist())
        time.sleep(seconds)
    errors = []
    for n, strap in enumerate(straps):
        of_station = f"JOIN sessions USING (session) WHERE station = 's{n}' ORDER BY time"
        ours = np.array(daemon.query(f"SELECT interval FROM beats {of_station}"), float)[:, 0]
        ours = ours[int(np.isnan(ours[0])) :]  # a beat that only opens the first interval
        sent = np.array(bluetooth.report(strap)["sent"][: len(ours)])
        ecg, packets = rmssd(sent), rmssd(np.round(sent * 1024) / 1024)
        errors.append((rmssd(ours) / ecg - 1, packets / ecg - 1))
        assert rmssd(ours) == pytest.approx(packets, rel=0.001)
        # An ECG timed in steps of 8 ms loses 2.3% of each step to a packet's 1/1024 s.
        if packets == pytest.approx(ecg, rel=0.02):
            assert rmssd(ours) == pytest.approx(ecg, rel=0.02)
    record_property("errors", np.round(errors, 4).tolist())
    assert len(errors) >= 3
