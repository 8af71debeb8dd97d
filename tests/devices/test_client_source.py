"""Samples that a game sends. The signals are made up."""

import time

import numpy as np
import pytest

from support.daemon import SIM_STATION, Daemon
from support.programs import affectlab, wait_for
from support.wire import Requester

CLIENT = "[station p1]\ndriver = client\n"


def code(reply):
    return reply["error"]["code"]


def test_a_waveform_keeps_the_clients_spacing_and_a_resend_is_harmless(tmp_path):
    with Daemon(tmp_path, CLIENT + "stall = 60\n") as daemon:
        began, sent = time.monotonic(), 0
        while sent < 192:
            time.sleep(0.1 + sent % 7 / 30)
            now = time.monotonic() - began
            index = np.arange(max(sent - 3, 0), int(now * 64))
            batch = {"time": (500 + index / 64).tolist(), "sc": (5 + index / 1024).tolist()}
            assert daemon.game("samples", now=500 + now, **batch)["taken"] == index[-1] + 1 - sent
            assert daemon.game("samples", now=500 + now, **batch)["taken"] == 0
            sent = index[-1] + 1
        assert code(daemon.ask("game", "samples", time=[9e4], hr=[70])) == "conflict"
    times, values = np.array(daemon.query("SELECT time, sc FROM samples ORDER BY time")).T
    assert values == pytest.approx(5 + np.arange(sent) / 1024, abs=1e-5)
    assert np.median(np.diff(times)) == pytest.approx(1 / 64)
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_packets_are_decoded_and_another_client_may_follow_a_stall(tmp_path):
    with Daemon(tmp_path, CLIENT + "stall = 1\n") as daemon:
        assert not daemon.station()["online"]
        daemon.game("samples", time=[7, 8], packet=["164d1603", "164E1B031203"], battery=55)
        source = daemon.station()["source"]
        assert (source["battery"], source["contact"], source["intervals"]) == (55, True, "standard")
        wait_for(lambda: not daemon.station()["online"])
        daemon.game("samples", time=[1e6], rr=[812.5], hr=[None])
    rows = daemon.query("SELECT rr, hr FROM heart_samples ORDER BY time, number")
    assert [rr for rr, _ in rows] == pytest.approx([771.5, 776.4, 767.6, 812.5], abs=0.05)
    assert [hr for _, hr in rows] == [77, 78, None, None]
    assert ("stall",) in daemon.query("SELECT reason FROM gaps")
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_only_a_client_station_takes_samples_and_only_sound_ones(tmp_path):
    stations = CLIENT + SIM_STATION.replace("p1", "p2")
    bad = [
        {"hr": [70]},
        {"time": [1]},
        {"time": 1, "hr": 70},
        {"time": [1, 2], "hr": [70]},
        {"time": [2, 1], "hr": [70, 71]},
        {"time": [1, None], "hr": [70, 71]},
        {"time": [1, 2], "hr": [70, "71"]},
        {"time": [1], "packet": ["16 4d"]},
        {"time": [1], "packet": ["00" * 513]},
        {"time": [1000], "hr": [70], "now": 1},
        {"time": [1], "hr": [70], "sensor": "strap"},
        {"time": [1] * 2049, "hr": [70] * 2049},
    ]
    with Daemon(tmp_path, stations) as daemon:
        assert code(daemon.ask("game", "samples", station="p2", time=[1], hr=[70])) == "forbidden"
        for fields in bad:
            assert code(daemon.ask("game", "samples", station="p1", **fields)) == "bad_request"
        assert daemon.station()["samples"] == 0
        flood = {"v": 1, "op": "samples", "station": "p1", "time": [1] * 60}
        with Requester(daemon.keys["game"]) as game:
            replies = [game.ask(flood | {"packet": ["00" * 512] * 60}) for _ in range(5)]
        assert replies[0]["ok"] and "busy" in [code(r) for r in replies if not r["ok"]]
