"""Each package, dropped into a project, runs its README and agrees with `affectlab run`."""

import io
import json
import re
import shutil
import sys

import numpy as np
import pytest
from clients.games import DOTNET, DOTNET_PROJECT, PUPPETS, example
from engine.packages import GAMES, SOURCE, package, project, shell
from steering.tools import numbers, table_of, write_recording

from support.programs import ROOT, need, shared_data

pytestmark = pytest.mark.plain
PKG_CONFIG = "PKG_CONFIG_PATH=. pkg-config --cflags --libs"
NODE_TRACE = """import { readFileSync } from "node:fs";
import { AffectEngine } from "affect-engine";
import { trace } from "./trace.mjs";
console.log(await trace(AffectEngine, readFileSync(0, "utf8")));"""
NPM_INSTALL = "mkdir game; cd game; echo {} >package.json; npm install -s --offline ../*.tgz >&2"
# The package, the game's file, and how its developer builds and runs that.
BUILDS = {
    "shared": (
        "linux",
        "game.c",
        f"cc game.c $({PKG_CONFIG} affect-engine); LD_LIBRARY_PATH=. ./a.out",
    ),
    "static": (
        "linux",
        "game.c",
        f"cc -static game.c $({PKG_CONFIG} --static affect-engine); ./a.out",
    ),
    "wine": (
        "windows",
        "game.c",
        "x86_64-w64-mingw32-gcc -I. game.c affect-engine.lib; wine a.exe 2>/dev/null",
    ),
    "python": ("python", "game.py", f"{sys.executable} game.py"),
    "mono": (
        "unity",
        "Game.cs",
        "mcs -warnaserror Game.cs Runtime/AffectEngine.cs; LD_LIBRARY_PATH=Plugins mono Game.exe",
    ),
    "node": ("npm", "game.mjs", f"{NPM_INSTALL}; cp ../*.mjs .; node game.mjs"),
}
LANGUAGES = {"c": "c", "py": "python", "cs": "csharp", "mjs": "js"}
TRACES = {"c": "trace.c", "py": "trace_game.py", "cs": "Trace.cs"}


def play(folder, build, source, given=""):
    kind, name, command = BUILDS[build]
    (project(kind, folder) / name).write_text(source)
    return shell(folder, command, given)


def table(text):
    return np.loadtxt(io.StringIO(re.sub(r"(?i)-?nan(\(ind\))?|none|null", "nan", text)))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A real recording as the games read it, and what `affectlab run` makes of it."""
    columns = numbers(shared_data("recordings/physiokit_p21_hard.csv").read_text())
    columns = {
        "time": np.arange(len(columns["sc"])) / 32,
        "bvp": columns["bvp"],
        "sc": columns["sc"],
    }
    path = write_recording(tmp_path_factory.mktemp("real") / "real.csv", columns)
    track = table_of("run", path, "--controls", "fog:rises, zoom:falls", "--learn")
    wanted = np.column_stack([track["fog"], track["zoom"], track["tension"]])
    assert np.ptp(track["fog"]) > 0.3
    return path.read_text().partition("\n")[2].replace(",", " "), wanted


@pytest.mark.parametrize("build", BUILDS)
def test_a_real_recording_gives_the_controls_of_affectlab_run(tmp_path, real, build):
    suffix = BUILDS[build][1].split(".")[1]
    shutil.copy(GAMES / "trace.js", tmp_path / "trace.mjs")
    source = NODE_TRACE if build == "node" else (GAMES / TRACES[suffix]).read_text()
    np.testing.assert_allclose(table(play(tmp_path, build, source, real[0])), real[1], 0, 1e-6)


def test_chromium_gives_them_too(tmp_path, real, browser, host):
    shutil.copy(GAMES / "trace.js", project("npm", tmp_path))
    browser.driver.get(host)
    script = """const { AffectEngine } = await import("/affect-engine.js");
        return (await import("/trace.js")).trace(AffectEngine, arguments[0]);"""
    np.testing.assert_allclose(table(browser.run(script, real[0])), real[1], 0, 1e-6)


def test_a_current_dotnet_gives_them_too(tmp_path, real):
    need(DOTNET.exists(), "./dev toolchain dotnet")
    for path in (GAMES / "Trace.cs", package("windows") / "AffectEngine.cs"):
        shutil.copy(path, tmp_path)
    (tmp_path / "game.csproj").write_text(DOTNET_PROJECT)
    build = f"{DOTNET} build --disable-build-servers --source . -o out >&2 </dev/null"
    command = f"{build}; cp {package('linux')}/*.so out; {DOTNET} out/game.dll"
    np.testing.assert_allclose(table(shell(tmp_path, command, real[0])), real[1], 0, 1e-6)


def check_fog_lifts(printed):
    lines = printed.splitlines()
    (calm, thick), (tense, thin) = table("\n".join([lines[59], lines[89]]))
    assert len(lines) == 90 and calm == pytest.approx(0.5, abs=0.01) and tense > 0.75
    assert thick > 0.65 and thin < 0.35


@pytest.mark.parametrize("build", ["shared", "wine", "python", "mono", "node"])
def test_the_readmes_example(tmp_path, build):
    kind, name, _ = BUILDS[build]
    source = example(package(kind) / "README.md", LANGUAGES[name.split(".")[1]])
    check_fog_lifts(play(tmp_path, build, source))


def test_the_front_pages_example(tmp_path):
    check_fog_lifts(play(tmp_path, "python", example(ROOT / "README.md", "python")))


def test_the_unity_component_steers_pauses_and_keeps_what_it_learned(tmp_path):
    project("unity", tmp_path)
    (tmp_path / "Weather.cs").write_text(example(tmp_path / "README.md", "csharp", 1))
    sources = f"{GAMES}/UnityScene.cs {PUPPETS}/UnityStandIns.cs Weather.cs Runtime/*.cs"
    printed = shell(tmp_path, f"mcs -out:a.exe {sources} >&2; LD_LIBRARY_PATH=Plugins mono a.exe")
    seen = dict(line.split(" ", 1) for line in printed.splitlines())
    assert "expected hold" in seen["warning"] and (seen["restored"], seen["fresh"]) == (
        "True",
        "False",
    )
    assert float(seen["tense"]) < 0.035 < 0.065 < float(seen["calm"])
    assert float(seen["paused"]) == pytest.approx(float(seen["calm"]), abs=1e-4)


def test_unity_finds_a_meta_file_with_its_own_guid_for_everything():
    paths = set(package("unity").rglob("*"))
    metas = {path for path in paths if path.suffix == ".meta"}
    assert {path.with_suffix("") for path in metas} == paths - metas
    assert len({path.read_text().split()[3] for path in metas}) == len(metas)


def test_python_reports_mistakes_and_records_what_affectlab_reads(tmp_path):
    source = """import json, math, pytest
from affect_engine import Engine, EngineError
engine = Engine()
for mistake in (lambda: engine.goal("tensoin max"), lambda: engine.control("fog"),
                lambda: engine.declare("fog", 0, 1, "up"), lambda: engine.load_model("{")):
    pytest.raises(EngineError, mistake)
assert not (engine.push_packet(b"") or engine.update(-1) or engine.push("sc", 0, math.nan))
assert engine.error and (engine.state, engine.tension) == ("offline", None)
engine.restore(engine.save())
engine.record()
for second in range(90):
    engine.push("hr", second, 70 + second // 3)
    engine.update(0)
open("played.csv", "w").write(engine.take_recording())
print(json.dumps([engine.state, engine.control("height")]))"""
    state, height = json.loads(play(tmp_path, "python", source))
    again = table_of("run", tmp_path / "played.csv")["height"]
    assert state == "adapting" and height == pytest.approx(again[-1], abs=1e-6) and height > 10.5


def test_javascript_reports_mistakes_and_has_types(tmp_path):
    source = """import assert from "node:assert/strict";
import { AffectEngine, EngineError } from "affect-engine";
const [engine, other] = [await AffectEngine.create(), await AffectEngine.create()];
assert.throws(() => engine.goal("tensoin max"), EngineError);
assert.throws(() => engine.control(), EngineError);
assert.throws(() => engine.loadModel("{"), EngineError);
assert(!(engine.pushPacket(new ArrayBuffer(0)) || engine.update() || engine.push("sc", 0, null)));
engine.restore(engine.save());
engine.record();
for (let second = 0; second < 9; second++) {
  assert(engine.pushPacket(new DataView(Uint8Array.of(255, 0, 70).buffer, 1)) && engine.update(1));
}
assert.equal(engine.takeRecording().split("\\n").length, 11);
console.log(engine.heartRate, other.heartRate, other.state);"""
    assert play(tmp_path, "node", source).split() == ["70", "null", "offline"]
    typed = (
        example(SOURCE / "js/README.md", "js") + '// @ts-expect-error\nengine.push("ecg", 0, 1);'
    )
    (tmp_path / "game/game.mts").write_text(typed)
    options = "--strict --noEmit --module nodenext --target es2022"
    shell(tmp_path / "game", f"{ROOT}/.ci/js/node_modules/.bin/tsc {options} game.mts")


def test_the_libraries_need_only_the_c_library(tmp_path):
    needed = shell(tmp_path, f"objdump -p {package('linux')}/*.so {package('windows')}/*.dll")
    assert set(re.findall(r"(?:NEEDED|DLL Name:)\s+([^.\s]+)", needed)) <= {
        "libc",
        "libm",
        "KERNEL32",
        "msvcrt",
    }
    undefined = shell(tmp_path, f"nm -Du {package('linux')}/*.so")
    assert "calloc" in undefined and not re.search("exit|abort|pthread|open|clock", undefined)
