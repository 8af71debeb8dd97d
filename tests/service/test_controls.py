"""A game's own controls and numbers, and Open Sound Control."""

import contextlib
import json
import shutil
import socket
import time

import pytest
from clients.games import Program
from clients.operating import affectctl

from support.daemon import SIM_STATION, Daemon, free_port
from support.programs import affectlab, need, run, wait_for

STATION = SIM_STATION + "head_start = 30\nspeed = 4\ngoal = tension max\n"
FOG = {"low": 10, "high": 40, "tension": "rises"}
LOSING = {
    "version": 1,
    "state": "losing",
    "bias": 0,
    "inputs": [
        {"name": "game_deaths", "weight": 2, "low": 0, "high": 10},
        {"name": "height", "weight": 1},
    ],
}


def refusal(daemon, op, **fields):
    error = daemon.ask("game", op, **fields)["error"]
    assert error["code"] == "bad_request"
    return error["message"]


def test_declared_controls_are_steered_fixed_limited_shown_and_kept(tmp_path):
    with Daemon(tmp_path, STATION) as daemon:
        declared = daemon.game("controls", controls={"fog": FOG, "height": {"max": 12}})["controls"]
        assert list(declared) == ["fog", "height"] and declared["fog"]["home"] == 25
        with daemon.subscribe() as camera:
            camera.next(where=lambda message: message["controls"].get("fog", 0) > 26)
            daemon.game("ranges", fog={"max": 30})
            daemon.game("fixed", camera={"fog": 35, "height": 7})
            fixed = camera.next(where=lambda message: message["state"] == "fixed")
        assert fixed["controls"] == {"fog": 30, "height": 7} and fixed["height"] == 7
        assert "fog 30, height 7" in affectctl(daemon, "status").stdout
        assert "'distance'" in refusal(daemon, "ranges", distance={"low": 1})
        daemon.game("shown", fog=29)
        daemon.game("fixed", camera={"fog": 12})
        wait_for(lambda: daemon.query("SELECT 1 FROM controls WHERE name = 'fog' AND value = 12"))
        kept = daemon.game("controls")["controls"]

        daemon.kill()
        daemon.start()
        assert daemon.station()["controls"] == {"fog": 12, "height": 7}
        daemon.configure(STATION + "height_high = 40\n")
        daemon.control("reload")
        daemon.control("session_start")
        assert daemon.game("controls")["controls"] == kept
        # Nothing of an earlier declaration shows through a new one.
        assert daemon.game("controls", controls={"fog": FOG})["controls"]["fog"]["max"] == 40
    assert daemon.query("SELECT name, value FROM shown_controls") == [("fog", 29)]
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_a_reload_adds_a_control_and_keeps_a_games_ranges(tmp_path):
    with Daemon(tmp_path, STATION) as daemon:
        daemon.game("ranges", height={"low": 100, "high": 200})
        daemon.configure(STATION + "controls = height, fog\n")
        daemon.control("reload")
        for _ in range(2):
            assert {name: it["high"] for name, it in daemon.station()["ranges"].items()} == {
                "height": 200,
                "fog": 1,
            }
            daemon.control("session_start")


def test_inputs_reach_a_model_and_limits_are_refused(tmp_path):
    def body_part():
        return daemon.station()["estimates"]["losing"]["body_part"]

    (tmp_path / "losing.json").write_text(json.dumps(LOSING))
    station = (
        SIM_STATION + "speed = 8\ninput_timeout = 16\nmodels = losing.json\ngoal = losing min\n"
    )
    with Daemon(tmp_path, station) as daemon:
        daemon.game("input", values={"deaths": 5, "health": 0.5})
        wait_for(lambda: body_part() == pytest.approx(1))
        daemon.game("input", deaths=10)
        wait_for(lambda: body_part() == pytest.approx(2))
        assert daemon.game("input", deaths=1, at=time.monotonic() - 60)["late"]
        wait_for(lambda: body_part() is None, "a stale number to go missing")

        curve = "losing follow 0:0.3 60:0.8 repeat 90"
        assert daemon.game("goal", goal=curve)["goal"] == curve
        assert "32" in refusal(daemon, "input", values={f"n{n}": 1 for n in range(33)})
        assert "'deaths'" in refusal(daemon, "input", deaths="many")
        assert "16" in refusal(daemon, "controls", controls={f"c{n}": {} for n in range(17)})
        for name in ("hr_mean", "losing", "time", "Fog!"):
            assert name in refusal(daemon, "controls", controls={"height": {}, name: {}})
        assert "'height'" in refusal(daemon, "controls", controls={"fog": {}})
    inputs = daemon.query("SELECT name, value FROM game_inputs ORDER BY time, name")
    assert inputs == [("deaths", 5), ("health", 0.5), ("deaths", 10)]
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")


def test_liblo_receives_controls_and_only_published_tension(tmp_path):
    def heard():
        """By address, the type and argument of the newest message."""
        with contextlib.suppress(BlockingIOError, FileNotFoundError, ConnectionRefusedError):
            while True:
                relay.sendto(loopback.recv(4096, socket.MSG_DONTWAIT), path)
        return {address: rest for _, address, *rest in map(str.split, list(receiver.lines))}

    need(shutil.which("oscdump"), "liblo's oscdump")
    # oscdump cannot listen on loopback alone, so the packets are passed to it unchanged.
    port, path = free_port(), str(tmp_path / "osc")
    station = STATION + f"controls = fog, zoom\nosc = localhost:{port}\n"
    with (
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as loopback,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as relay,
        Program("oscdump", ["oscdump", "-L", f"osc.unix://{path}"]) as receiver,
        Daemon(tmp_path, station) as daemon,
    ):
        loopback.bind(("127.0.0.1", port))
        wait_for(lambda: daemon.station()["estimates"]["tension"]["value"])
        daemon.game("fixed", camera={"fog": 0.25, "zoom": 0.75})
        wait_for(lambda: heard().get("/affect/p1/state") == ["s", '"fixed"'])
        assert {name: heard()[f"/affect/p1/{name}"] for name in ("fog", "zoom")} == {
            "fog": ["f", "0.250000"],
            "zoom": ["f", "0.750000"],
        }
        assert len(heard()) == 4 and "/affect/p1/quality" in heard()

        daemon.configure(station + "publish_estimates = yes\nosc_prefix = /avatar/parameters/\n")
        with daemon.subscribe() as camera:
            daemon.control("reload")
            kind, value = wait_for(lambda: heard().get("/avatar/parameters/tension"))
            assert kind == "f"
            near = pytest.approx(float(value), abs=2e-6)
            camera.next(where=lambda message: message.get("estimates", {}).get("tension") == near)


@pytest.mark.parametrize(
    "keys",
    [
        "osc = 9000",
        "osc = :9000",
        "osc = 127.0.0.1:90000",
        "osc = a-name:9000",
        "osc = 127.0.0.1:9000\nosc_prefix = no slash",
    ],
)
def test_a_bad_osc_setting_is_named_with_its_line(tmp_path, keys):
    config = tmp_path / "affectd.conf"
    config.write_text(f"{SIM_STATION}{keys}\n")
    said = run("affectd", "--check", "--config", config, status=1).stderr
    assert f"affectd.conf:{3 + keys.count(chr(10))}: osc" in said
