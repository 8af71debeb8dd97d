"""Camera and monitor messages, and what is recorded beside them."""

import itertools
import math

import pytest

from support.daemon import SIM_STATION, Daemon
from support.programs import affectlab, shipped_models, wait_for
from support.sensor import Iom

WARM = SIM_STATION + "head_start = 40\n"
AXES = {"distance": (2.5, 6), "height": (6, 15), "coherence": (0.01, 0.35)}


def adapting(message):
    return message["state"] == "adapting"


def test_each_sample_gives_one_whole_message(tmp_path):
    with Daemon(tmp_path, WARM) as daemon, daemon.subscribe() as camera:
        camera.next("camera/p1 ", adapting)
        messages = [camera.next("camera/p1 ") for _ in range(40)]
    for before, message in itertools.pairwise(messages):
        assert message["seq"] == before["seq"] + 1 and message["run"] == before["run"]
        assert message["v"] == 1 and message["session"] == 1 and "estimates" not in message
        for axis, (low, high) in AXES.items():
            assert message["unit"][axis] == pytest.approx(
                (message[axis] - low) / (high - low), abs=1e-5
            )
            assert message["adjustment"][axis] == pytest.approx(
                message[axis] - before[axis], abs=2e-6
            )
        assert math.exp(-0.2 / message["smoothing"]) == pytest.approx(
            message["coherence"], abs=1e-4
        )
    times = [message["time"] for message in messages if message["age"] == 0]
    assert {round((b - a) * 32, 3) for a, b in itertools.pairwise(times)} == {1}


def test_each_of_many_stations_is_heard_in_order_and_stored(tmp_path):
    """With this many, the loop's turns are paced, packets are shared and rows are regrouped."""
    names = [f"s{number}" for number in range(130)]
    stations = "".join(f"[station {name}]\ndriver = sim\n" for name in names)
    with Daemon(tmp_path, stations) as daemon, daemon.subscribe() as camera:
        heard = [camera.next("camera/s") for _ in range(len(names) * 20)]
    last = {}
    for message in heard:
        before = last.get(message["run"])
        assert before is None or before["seq"] < message["seq"]
        last[message["run"]] = message
    stored = dict(daemon.query("SELECT session, max(time) FROM samples GROUP BY session"))
    assert len(last) == len(stored) == len(names)
    for message in last.values():
        assert message["age"] != 0 or stored[message["session"]] >= message["time"] - 0.002


def test_estimates_are_published_only_when_asked_for(tmp_path):
    with (
        Daemon(tmp_path, WARM + "publish_estimates = yes\n") as daemon,
        daemon.subscribe() as camera,
    ):
        message = camera.next(where=lambda m: adapting(m) and m["estimates"]["fun"] is not None)
    assert set(message["estimates"]) == shipped_models() and 0 < message["estimates"]["fun"] < 1
    assert message["gradients"]["fun"]["height"] > 0 > message["gradients"]["fun"]["distance"]


def test_a_station_without_its_sensor_says_so_and_delays_no_other(tmp_path):
    missing = f'[station p10]\ndriver = iom\nport = {tmp_path}/no "such\\ port\n'
    with Daemon(tmp_path, WARM + missing) as daemon, daemon.subscribe() as camera:
        first = camera.next("camera/p10 ", lambda message: "such" in message["reason"])
        second = camera.next("camera/p10 ")
        camera.next("camera/p1 ", adapting)
        assert [alarm["name"] for alarm in daemon.station("p10")["alarms"]] == ["sensor"]
    assert (second["state"], second["session"], second["age"]) == ("offline", 0, None)
    assert second["seq"] == first["seq"] + 1
    assert all(low <= second[axis] <= high for axis, (low, high) in AXES.items())


def test_the_monitor_carries_signals_features_and_events(tmp_path):
    with Daemon(tmp_path, WARM + "speed = 4\n") as daemon, daemon.subscribe("monitor") as monitor:
        assert monitor.next("sample/p1 ")["sc"] > 0
        assert 0.3 < monitor.next("beat/p1 ", lambda beat: beat["interval"])["interval"] < 1.5
        features = monitor.next("features/p1 ")
        assert {"hr_mean", "sc_mean", "rr_rmssd"} < set(features["features"])
        assert {k for k, v in features["features"].items() if v is None} == set(features["missing"])
        assert monitor.next("status/p1 ")["goal"].startswith("tension hold")
        daemon.control("mark", name="cough")
        assert monitor.next("event/p1 ")["origin"] == "operator"


@pytest.mark.threads
def test_a_stop_stores_every_sample_that_was_sent(tmp_path):
    with Iom() as iom, Daemon(tmp_path, iom.station()) as daemon:
        wait_for(lambda: iom.is_open(daemon.process))
        iom.start()
        wait_for(lambda: daemon.query("SELECT count(*) FROM samples")[0][0] > 40, "live rows")
        iom.stop()
        daemon.stop()
    assert daemon.query("SELECT count(*), min(time) FROM samples") == [(len(iom.sent), 0)]
    assert daemon.query("SELECT status, ended_by, simulated FROM sessions") == [
        ("closed", "shutdown", 0)
    ]


@pytest.mark.threads
def test_a_replay_stores_what_the_offline_tools_compute(tmp_path):
    recording, database = tmp_path / "simulated.csv", tmp_path / "replay.db"
    recording.write_text(affectlab("simulate", "--seconds", 120).stdout)
    station = f"[station p1]\ndriver = replay\nfile = {recording}\nspeed = max\n"
    with Daemon(tmp_path, station, database=database) as daemon:
        wait_for(lambda: daemon.query("SELECT 1 FROM sessions WHERE ended_by = 'source'"))

    def count(table):
        return daemon.query(f"SELECT count(*) FROM {table}")[0][0]

    assert count("samples") == len(recording.read_text().splitlines()) - 1
    assert (
        count("features") == pytest.approx(120, abs=1) == count("estimates") / len(shipped_models())
    )
    assert count("camera") == pytest.approx(480, abs=4) and count("gaps") == 0
    header, first = affectlab("features", recording).stdout.splitlines()[:2]
    offline = dict(zip(header.split(","), first.split(","), strict=True))
    for (name,) in daemon.query("SELECT name FROM pragma_table_info('features') WHERE cid > 4"):
        value = offline[name]
        [(stored,)] = daemon.query(f"SELECT {name} FROM features WHERE time = ?", offline["time"])
        assert stored == (pytest.approx(float(value), rel=1e-5) if value else None), name
