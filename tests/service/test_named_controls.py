"""Named controls, a game's inputs and beat intervals, through a whole station. All simulated."""

import json
import math
import signal

import pytest

from support.daemon import Daemon
from support.programs import affectlab, run, wait_for

FOG = "controls = fog\nfog_low = 10\nfog_high = 50\nmodels = own.json\ngoal = own hold 0.5\n"
SIM = "[station p1]\ndriver = sim\nhead_start = 30\nspeed = 10\n"


def write_model(folder, bias=0, **inputs):
    """A feature is (weight, low, high), and a control is (weight,)."""
    keys = ("name", "weight", "low", "high")
    listed = [dict(zip(keys, (name, *rest), strict=False)) for name, rest in inputs.items()]
    model = {"version": 1, "state": "own", "bias": bias, "window": 10, "inputs": listed}
    (folder / "own.json").write_text(json.dumps(model))


def settles_at(daemon, **values):
    def there():
        controls = daemon.station()["controls"]
        return {name: controls[name] for name in values} == pytest.approx(values, abs=0.5)

    wait_for(there, values)


def verify(daemon):
    for (session,) in daemon.query("SELECT DISTINCT session FROM sample_spans"):
        affectlab("run", "--database", daemon.database, "--session", session, "--verify")


def test_a_file_of_intervals_steers_a_control_through_a_model_of_heart_rate(tmp_path):
    # The sum is 0 where fog's share of its range is (90 - rate) / 40: 40 at 60 bpm, and 20 at 80.
    write_model(tmp_path, bias=-4, hr_mean=(4, 50, 90), fog=(4,))
    time, rows = 0, ["time,rr"]
    while time < 240:
        interval_ms = (1000 if time < 120 else 750) + 15 * math.sin(time)
        time += interval_ms / 1000
        rows.append(f"{time:.4f},{interval_ms:.1f}")
    (tmp_path / "strap.csv").write_text("\n".join(rows))
    station = "[station p1]\ndriver = replay\nfile = strap.csv\nspeed = max\n" + FOG
    with Daemon(tmp_path, station) as daemon:
        wait_for(lambda: daemon.query("SELECT 1 FROM sessions WHERE ended_by = 'source'"))
    fog = "SELECT avg(value) FROM controls WHERE name = 'fog' AND time BETWEEN ? AND ?"
    assert daemon.query(fog, 100, 118)[0][0] == pytest.approx(40, abs=1.5)
    assert daemon.query(fog, 220, 238)[0][0] == pytest.approx(20, abs=1.5)
    assert daemon.query("SELECT count(rr) FROM heart_samples") == [(len(rows) - 1,)]
    assert daemon.query("SELECT count(*) FROM gaps") == [(0,)]
    assert daemon.query("SELECT DISTINCT state FROM camera WHERE time > 40") == [("adapting",)]
    verify(daemon)


@pytest.mark.parametrize(("column", "value"), [("rr", 800), ("hr", 75)])
def test_messages_flow_at_32_hz_between_a_straps_readings(tmp_path, column, value):
    rows = [f"{0.8 * i:.1f},{value * (1 + 0.01 * math.sin(i)):.1f}" for i in range(1000)]
    (tmp_path / "strap.csv").write_text("\n".join([f"time,{column}", *rows]))
    station = "[station p1]\ndriver = replay\nfile = strap.csv\nspeed = 10\n"
    with Daemon(tmp_path, station + "goal = tension hold 0.6\n") as daemon:
        with daemon.subscribe() as camera:
            camera.next(where=lambda message: message["state"] == "adapting")
            times = [camera.next(where=lambda m: m["age"] == 0)["time"] for _ in range(64)]
        assert times[-1] - times[0] == pytest.approx(63 / 32, abs=1e-4)
        status = wait_for(lambda: (now := daemon.station())["heart_rate"] and now)
        assert status["heart_rate"] == pytest.approx(75, abs=2) and status["sc"] is None
        assert (status["quality"]["heart"], status["quality"]["bvp"]) == ("good", "absent")
        assert status["alarms"] == []
    verify(daemon)


def test_a_games_number_steers_until_it_is_stale_and_belongs_to_one_session(tmp_path):
    write_model(tmp_path, bias=-4, game_health=(4, 0, 100), fog=(4,))
    with Daemon(tmp_path, SIM + FOG + "input_timeout = 20\n") as daemon:
        assert daemon.station()["state"] != "adapting"

        def steered():
            daemon.game("input", values={"health": 25})
            return daemon.station()["controls"]["fog"] == pytest.approx(40, abs=0.5)

        wait_for(steered)
        assert daemon.station()["inputs"] == {"health": 25}
        wait_for(lambda: daemon.station()["state"] == "holding")
        assert daemon.station()["inputs"] == {} and "health" in daemon.station()["reason"]
        daemon.game("input", values={"health": 25})
        daemon.control("session_start", participant="P2")
        assert daemon.station()["inputs"] == {}
    verify(daemon)


def test_a_reload_adds_and_removes_controls_without_moving_the_others(tmp_path):
    write_model(tmp_path, bias=-3, fog=(4,))
    with Daemon(tmp_path, SIM + FOG) as daemon, daemon.subscribe() as camera:
        settles_at(daemon, fog=40)
        daemon.configure(SIM + FOG.replace("= fog", "= music, fog") + "music_home = 0.25\n")
        daemon.control("reload")
        message = camera.next(where=lambda message: "music" in message["controls"])
        assert message["controls"] == pytest.approx({"music": 0.25, "fog": 40}, abs=0.6)

        daemon.configure(SIM + "controls = music\nmodels = own.json\ngoal = own max\n")
        assert "fog" in daemon.ask("control", "reload")["error"]["message"]
        daemon.configure(SIM + FOG)
        daemon.control("reload")
        assert list(daemon.station()["controls"]) == ["fog"] and daemon.station()["session"] == 1
    verify(daemon)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_games_controls_outlast_sessions_reloads_and_restarts(tmp_path, how):
    declared = {"fog": {"low": 10, "high": 50, "tension": "rises"}, "music": {"home": 0.2}}
    station = SIM + "goal = tension hold 0.6\n"

    def check():
        assert daemon.game("controls")["controls"] == kept
        assert list(daemon.station()["controls"]) == ["fog", "music"]

    with Daemon(tmp_path, station) as daemon:
        kept = daemon.game("controls", controls=declared)["controls"]
        daemon.control("session_start", participant="P1")
        check()
        daemon.configure(station + "height_high = 20\n")
        daemon.control("reload")
        check()
        daemon.control("fixed", camera={"fog": 45})
        settles_at(daemon, fog=45)
        wait_for(lambda: daemon.query("SELECT 1 FROM controls WHERE value > 44.9"))
        for _ in range(2):
            daemon.stop(how)
            daemon.start()
            check()
            assert daemon.station()["participant"] == "P1"
            assert daemon.station()["controls"] == pytest.approx({"fog": 45, "music": 0.2}, abs=0.2)
            daemon.control("mark", name="on disk")
        daemon.control("session_stop")
        daemon.control("session_start", participant="P2")
        check()
        assert daemon.station()["state"] != "fixed"


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ("controls = fog, hr_mean", "hr_mean"),
        ("controls = fog, fun", "fun"),
        ("controls = tension", "tension"),
        ("controls = time", "time"),
        ("controls = game_health", "game_health"),
        ("controls = fog, Fog", "fog"),
        ("controls = 2fog", "2fog"),
        ("controls = fog!", "fog!"),
        ("controls = " + ", ".join(f"c{i}" for i in range(17)), "16"),
        ("controls =", "control"),
        ("fog_low = 1", "fog_low"),
        ("controls = fog\nfog_low = 1", "fog_low"),
        ("controls = fog\nfog_tension = up", "rises"),
        ("controls = fog\nfgo_high = 2", "'fog_high'"),
        ("controls = fog\ngoal = fun max", "fun"),
    ],
)
def test_bad_controls_are_refused_with_their_line(tmp_path, keys, named):
    config = tmp_path / "lab.conf"
    config.write_text(f"[station p1]\ndriver = sim\n{keys}\n")
    errors = run("affectd", "--config", config, "--check", status=1).stderr
    assert f"lab.conf:{3 + keys.count(chr(10))}: " in errors and named in errors


def test_sixteen_controls_with_the_longest_names_reach_a_subscriber(tmp_path):
    names = [f"c{i:02}".ljust(32, "x") for i in range(16)]
    keys = "".join(f"{name}_tension = rises\n" for name in names)
    station = f"{SIM}publish_estimates = yes\ngoal = tension max\ncontrols = {', '.join(names)}\n"
    with Daemon(tmp_path, station + keys) as daemon, daemon.subscribe() as camera:
        message = camera.next(where=lambda message: min(message["controls"].values()) > 0.99)
    assert list(message["controls"]) == list(message["gradients"]["tension"]) == names
