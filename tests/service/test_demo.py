"""--demo and --replay, which need no config."""

import json
import signal
import subprocess

import pytest

from support.daemon import Daemon, usual_ports
from support.programs import BUILD, affectlab, run, wait_for


@pytest.fixture(autouse=True)
def one_at_a_time():
    with usual_ports():
        yield


def test_the_demo_shows_a_steered_camera_that_nanocat_can_read(tmp_path):
    command = [BUILD / "affectd", "--demo", "--database", tmp_path / "demo.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            lines = []
            while sum("adapting" in line for line in lines) < 3:
                lines.append(demo.stdout.readline())
                assert lines[-1], lines
            advice = next(line for line in lines if "nanocat" in line).split(None, 1)[1]
            with subprocess.Popen(f"exec {advice}", shell=True, stdout=subprocess.PIPE) as nanocat:
                message = json.loads(nanocat.stdout.readline().split(None, 1)[1])
                nanocat.kill()
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0 and message["state"] == "adapting"
    assert "SIMULATED" in "".join(lines) and "demo.db" in "".join(lines)
    rows = [line.split() for line in lines if "adapting" in line]
    assert 50 < float(rows[0][1]) < 120 and float(rows[2][5]) < 10 and float(rows[2][7]) > 0.55


def test_replay_from_the_command_line_ends_with_its_recording(tmp_path):
    recording = tmp_path / "simulated.csv"
    recording.write_text(affectlab("simulate", "--seconds", 40).stdout)
    options = ["--speed", "max", "--database", tmp_path / "replay.db"]
    assert "the recording has ended" in run("affectd", "--replay", recording, *options).stderr
    stored = affectlab("export", "--database", options[-1], "--session", 1, "--format", "csv")
    assert len(stored.stdout.splitlines()) == len(recording.read_text().splitlines())
    assert (
        "none.csv" in run("affectd", "--replay", tmp_path / "none.csv", *options, status=1).stderr
    )


def test_a_control_has_the_effect_that_the_simulated_player_is_given(tmp_path):
    station = "driver = sim\nspeed = 100\nscript = rest\ncontrols = fog\ngoal = none\nfog_home = 1"
    effects = {"moved": "height=0, fog=0.8", "unmoved": "height=0"}
    config = "".join(
        f"[station {n}]\n{station}\nplayer_effects = {e}\n" for n, e in effects.items()
    )
    with Daemon(tmp_path, config) as daemon:
        moved, unmoved = (
            wait_for(lambda at=name: (now := daemon.station(at))["time"] > 60 and now["heart_rate"])
            for name in effects
        )
    # 0.4 of arousal, at 32 to 48 bpm for each unit.
    assert 9 < moved - unmoved < 23
    daemon.configure("[station p1]\ndriver = sim\nplayer_effects = fog=0.2, rain\n")
    refusal = run("affectd", "--config", daemon.config, "--check", status=None)
    assert refusal.returncode and "rain" in refusal.stderr and "affectd.conf:" in refusal.stderr
