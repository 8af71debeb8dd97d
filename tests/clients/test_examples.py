"""The READMEs' examples as they stand, and the engine components, through a daemon restart.

They use the default ports, so they run in a network namespace of their own.
"""

import contextlib
import re
import subprocess
import sys

import pytest
from clients.games import CLIENTS, INSTALLED, PUPPETS, Program, csharp, example, godot
from clients.machines import machine

from support.daemon import Daemon
from support.programs import BUILD, need, wait_for

pytestmark = pytest.mark.plain

STATIONS = "".join(
    f"[station p{number}]\ndriver = sim\ngoal = tension hold 0.5\n" for number in (1, 2, 3)
)
EVENTS = {"zombie_hit", "token_taken", "door_opened", "collision", "hit"}
LIBRARY = BUILD / "proto/clients"


def saved(path, client, language, number=0):
    path.write_text(example(CLIENTS / client / "README.md", language, number))
    return path


def c_example(folder):
    # Through links, since pkg-config splits a path at its spaces.
    (folder / "affect.pc").symlink_to(BUILD / "meson-private/affect.pc")
    (folder / "include").symlink_to(CLIENTS / "c")
    (folder / "lib").symlink_to(LIBRARY)
    flags = subprocess.check_output(
        [
            *("pkg-config", "--cflags", "--libs", folder / "affect.pc"),
            f"--define-variable=includedir={folder / 'include'}",
            f"--define-variable=libdir={folder / 'lib'}",
        ],
        text=True,
    ).split()
    source = saved(folder / "game.c", "c", "c")
    subprocess.run(["cc", "-Wall", "-Werror", source, *flags, "-o", folder / "game"], check=True)
    return ["env", f"LD_LIBRARY_PATH={LIBRARY}", "stdbuf", "-oL", folder / "game"]


def commands(folder):
    player = saved(folder / "Player.cs", "unity", "csharp")
    follow = saved(folder / "AffectFollow.cs", "unity", "csharp", 1)
    scene = (player, follow, PUPPETS / "UnityScene.cs", PUPPETS / "UnityStandIns.cs")
    unity = ("-define:UNITY_5_3_OR_NEWER;UNITY_EDITOR",)
    return {
        "c": c_example(folder),
        "python": [sys.executable, "-uS", saved(folder / "game.py", "python", "python")],
        "csharp": csharp(saved(folder / "Game.cs", "unity", "csharp", 2)),
        "godot": godot(PUPPETS / "scene.gd", saved(folder / "readme.gd", "godot", "gdscript")),
        "unity component": csharp(*scene, flags=unity),
        "godot nodes": godot(PUPPETS / "scene.gd"),
    }


def shows(game, distance, height, fog):
    """An example prints its fog. A scene prints its camera before that, the height twice."""
    assert game.process.poll() is None, "".join(game.lines)
    found = re.fullmatch(r"\w+((?: [\d.]+)+)\n", game.lines[-1] if game.lines else "")
    numbers = [float(word) for word in found[1].split()] if found else []
    return numbers in (
        pytest.approx(it, rel=0.02) for it in ([fog], [distance, height, height, fog])
    )


def steer(daemon, games, distance, height, fog):
    camera = {"distance": distance, "height": height, "coherence": 0.01}
    for station, others in (("p1", {}), ("p2", camera), ("p3", camera)):
        wait_for(lambda name=station: "fog" in daemon.station(name)["controls"], "a declaration")
        daemon.control("fixed", station=station, camera={"fog": fog, **others})
    for game in games:
        wait_for(lambda game=game: shows(game, distance, height, fog), f"{game.name}'s controls")


def wait_for_holds(daemon, held):
    for station in ("p2", "p3"):
        wait_for(lambda name=station: (daemon.station(name)["state"] == "holding") == held, station)


def test_examples_and_components(tmp_path):
    need("godot" in INSTALLED, "what `./dev toolchain godot` installs")
    with contextlib.ExitStack() as stack:
        here = stack.enter_context(machine())
        keys = {"camera": None, "game": None, "control": f"ipc://{tmp_path}/c"}
        program = [*here.within, BUILD / "affectd"]
        daemon = stack.enter_context(Daemon(tmp_path, STATIONS, program=program, **keys))
        games = [
            stack.enter_context(Program(name, [*here.within, *command], ORDERS=str(tmp_path)))
            for name, command in commands(tmp_path).items()
        ]
        steer(daemon, games, 5.5, 7, 0.08)
        daemon.stop()
        daemon.start()
        steer(daemon, games, 3, 12, 0.02)
        since_restart = "SELECT name FROM events WHERE session > 3"
        wait_for(lambda: {name for (name,) in daemon.query(since_restart)} >= EVENTS, "events")

        for station in ("p2", "p3"):
            daemon.control("fixed", station=station, camera=None)
        (tmp_path / "pause").touch()
        wait_for_holds(daemon, True)
        for station in ("p2", "p3"):
            daemon.control("session_start", station=station)
        wait_for_holds(daemon, True)
        (tmp_path / "stop").touch()
        for game in games[-2:]:
            assert game.process.wait(30) == 0
            game.reader.join()
        wait_for_holds(daemon, False)
        assert games[-2].lines[-1] == "cleaned up\n"

    for station in ("p2", "p3"):
        mine = f"JOIN sessions USING (session) WHERE station = '{station}'"
        pauses = daemon.query(f"SELECT name FROM events {mine} AND name IN ('pause', 'resume')")
        assert pauses == [("pause",), ("pause",), ("resume",)]
        assert daemon.query(f"SELECT 1 FROM shown_camera {mine} AND abs(height - 7) < 1")


def test_libaffect_has_a_soname_and_exports_only_its_header():
    library = LIBRARY / "libaffect.so"
    assert "[libaffect.so.1]" in subprocess.check_output(["readelf", "-d", library], text=True)
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
    declared = re.findall(r"\b(affect_\w+)\(", (CLIENTS / "c/affect.h").read_text())
    assert set(symbols.split()) == set(declared) - {"affect_reply_handler"}
