"""Several sensors to a station, and sensors that send beats. Every player is simulated."""

import json
import time

import numpy as np
import pytest
from devices.rig import Emulator

from support.daemon import Daemon
from support.programs import affectlab, run, shared_data, wait_for
from support.sensor import Iom


def config(goal="", **sensors):
    sections = "".join(f"[sensor {name}]\n{keys}\n" for name, keys in sensors.items())
    return f"[station p1]\nsensors = {', '.join(sensors)}\n{goal}\n{sections}"


def verify(daemon):
    for (session,) in daemon.query("SELECT session FROM sessions"):
        affectlab("run", "--database", daemon.database, "--session", session, "--verify")


def write(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.6f", ",", header=header, comments="")
    return f"driver = replay\nfile = {path}\nspeed = max"


def test_recordings_are_merged_whole_and_the_shorter_may_end(tmp_path):
    rr = 800 + 30 * np.sin(np.arange(150))
    skin_time, face_time = np.arange(0, 200, 0.25), np.arange(0, 200, 0.02)
    stations = config(
        strap=write(tmp_path / "rr.csv", "time,rr", np.cumsum(rr) / 1000, rr),
        skin=write(tmp_path / "sc.csv", "time,sc", skin_time, 5 + np.sin(skin_time / 9)),
        face=write(tmp_path / "emg.csv", "time,emg_smile", face_time, np.sin(face_time * 99)),
    )
    with Daemon(tmp_path, stations) as daemon:
        wait_for(lambda: daemon.query("SELECT 1 FROM sessions WHERE ended_by = 'source'"))
        assert daemon.station()["alarms"] == []
    counts = daemon.query("SELECT count(rr), count(sc), count(emg_smile) FROM all_samples")
    assert counts == [(150, 800, 10000)]
    stored = daemon.query("SELECT time FROM samples WHERE sc ORDER BY time")
    assert np.ravel(stored) == pytest.approx(skin_time, abs=1e-5)
    assert daemon.query("SELECT driver FROM sessions") == [("replay+replay+replay",)]
    states = "SELECT rr_state, sc_state FROM heart_quality JOIN quality USING (session, time)"
    assert daemon.query(states + " WHERE time > 100 LIMIT 1") == [("good", "good")]
    assert daemon.query(states + " WHERE time > 130 LIMIT 1") == [("gap", "good")]
    verify(daemon)


def test_losing_one_sensor_holds_only_what_needs_it(tmp_path):
    with Iom() as iom:
        stations = config(
            strap="driver = sim\nsignals = rr",
            fingers=f"driver = iom\nport = {iom.port}\nsignals = sc\nstall = 1",
        )
        iom.start()
        with Daemon(tmp_path, stations) as daemon:

            def qualities():
                quality = daemon.station()["quality"]
                return quality["heart"], quality["sc"]

            daemon.game("goal", goal="tension hold 0.6")
            wait_for(lambda: qualities() == ("good", "good"))
            daemon.control("session_start", participant="P1")
            wait_for(lambda: qualities() == ("good", "good"))
            daemon.game("goal", goal="tension hold 0.6")
            iom.stop()
            wait_for(lambda: daemon.station()["alarms"] and qualities() == ("good", "gap"))
            wait_for(lambda: daemon.station()["state"] == "adapting")
            status = daemon.station()
            assert [(s["name"], s["online"]) for s in status["sensors"]] == [
                ("strap", True),
                ("fingers", False),
            ]
            assert [c["name"] for c in status["source"]["channels"]] == ["rr", "sc"]
            assert status["estimates"]["fun"]["value"] is None
            done = run("affectctl", "doctor", "--json", "-c", daemon.config, status=1)
            levels = {f["subject"]: f["level"] for f in json.loads(done.stdout)["findings"]}
            assert (levels["p1/strap"], levels["p1/fingers"]) == ("ok", "fault")
            time.sleep(1)
    (reason,) = daemon.query("SELECT reason FROM gaps WHERE session = 2 ORDER BY end_time")[-1]
    assert reason.startswith("fingers: ")
    verify(daemon)


def test_the_controls_move_between_beats(tmp_path):
    beats = 0.9 * np.arange(1, 100)
    keys = write(tmp_path / "rr.csv", "time,rr", beats, np.full(99, 900)).replace("max", "1")
    with Daemon(tmp_path, f"[station p1]\n{keys}\n") as daemon, daemon.subscribe() as camera:
        first = camera.next(where=lambda message: message["time"] > 0.1)["time"]
        times = [camera.next()["time"] for _ in range(64)]
        daemon.game("goal", goal="none")
        camera.next(where=lambda message: message["time"] > first + 3)
    assert np.median(np.diff(times)) == pytest.approx(1 / 32)
    verify(daemon)


@pytest.mark.parametrize("invert", ["no", "yes"])
def test_a_live_pulse_that_is_upside_down_gives_no_variability_until_inverted(tmp_path, invert):
    keys = f"driver = replay\nfile = {shared_data('cases/inverted.csv')}\ninvert = {invert}"
    with Daemon(tmp_path, f"[station p1]\n{keys}\nspeed = max\n") as daemon:
        wait_for(lambda: daemon.query("SELECT 1 FROM sessions WHERE ended_by = 'source'"))
    rate, variability = daemon.query("SELECT hr_mean, rr_rmssd FROM features ORDER BY time")[-1]
    assert rate == pytest.approx(78.8, rel=0.03)
    assert variability == (pytest.approx(28, rel=0.1) if invert == "yes" else None)


def test_a_bluetooth_serial_link_that_drops_is_not_called_unplugged(tmp_path):
    with Emulator(tmp_path / "rfcomm0", "--driver", "bitalino") as emulator:
        stations = f"[station p1]\ndriver = bitalino\nport = {emulator.link}\nstall = 30\n"
        with Daemon(tmp_path, stations) as daemon:
            for online in (True, False):
                wait_for(lambda online=online: daemon.station()["online"] == online)
                emulator.toggle_plug()
            wait_for(lambda: daemon.query("SELECT 1 FROM gaps WHERE reason = 'disconnected'"))
    assert "Bluetooth link dropped" in daemon.log() and "unplugged" not in daemon.log()


SIM, SKIN = "driver = sim", "driver = sim\nsignals = sc"
BLE = "driver = ble\naddress = A0:9E:1A:00:00:01"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (config(a=SIM, b=SKIN), 2, "both give sc"),
        (config(a="driver = client", b="driver = client"), 2, "'signals'"),
        (config(a=BLE, b=SKIN + "\nspeed = 2"), 2, "'speed'"),
        (config(strap=BLE).replace("= strap", "= stap"), 2, "did you mean 'strap'"),
        (config(a=BLE).replace("= a\n", "= a, a\n"), 2, "already listed"),
        (config(a=BLE).replace("sensors", "sensor", 1), 2, "did you mean 'sensors'"),
        (config("driver = sim", a=BLE), 3, "[sensor NAME]"),
        (config(a=BLE + "\nsignals = sc"), 7, "has no sc"),
        (config(a=BLE + "\nstal = 3"), 7, "did you mean 'stall'"),
        (config(a=BLE) + "[sensor spare]\ndriver = bel\n", 8, "'ble'"),
        (config(a=BLE) + "[sensor a]\ndriver = sim\n", 7, "also on line 4"),
        (config(a=BLE) + "[station p2]\n" + BLE.lower(), 9, "station p1 has this address"),
        (config(a="driver = ble\naddress = A0-9E"), 6, "such as"),
        (config(), 2, "empty"),
    ],
)
def test_sensors_that_cannot_work_are_refused_with_line_and_cause(tmp_path, text, line, cause):
    (tmp_path / "lab.conf").write_text(text)
    errors = run("affectd", "--check", "--config", tmp_path / "lab.conf", status=1).stderr
    assert f"lab.conf:{line}: " in errors and cause in errors


@pytest.mark.parametrize(
    ("goal", "signals", "lacking"),
    [("fun max", "bvp", True), ("fun max", "bvp, sc", False), ("tension hold 0.6", "hr", False)],
)
def test_check_and_doctor_say_when_the_goal_lacks_a_signal(tmp_path, goal, signals, lacking):
    daemon = Daemon(tmp_path, f"[station p1]\ngoal = {goal}\ndriver = sim\nsignals = {signals}\n")
    assert ("(sc)" in run("affectd", "--check", "--config", daemon.config).stderr) == lacking
    done = run("affectctl", "doctor", "--json", "-c", daemon.config, status=int(lacking))
    assert any(f["check"] == "goal" for f in json.loads(done.stdout)["findings"]) == lacking
