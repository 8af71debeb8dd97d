"""One puppet game for each client library, driven together so that their waits overlap.

A puppet runs at 60 frames a second, obeys the numbered files in its folder, and prints its view of
each frame and each reply as a line of JSON.
"""

import contextlib
import fcntl
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from support.programs import BUILD, FULL, ROOT, build_option, need, wait_for

CLIENTS = ROOT / "proto/clients"
PUPPETS = Path(__file__).parent / "puppets"
SANITIZER = build_option("b_sanitize")
TOOLS = (ROOT / ".cache/tools").resolve()
GODOT = Path(shutil.which(os.environ.get("GODOT", "")) or TOOLS / "godot/godot")
DOTNET = TOOLS / "dotnet/lib/dotnet/dotnet"
# `./dev toolchain` installs these. Without one, its client is left out, and a test says so.
TOOLCHAINS = {"godot": GODOT, "windows": TOOLS / "wine/ready", "dotnet": DOTNET}
INSTALLED = [name for name, path in TOOLCHAINS.items() if path.exists()]
# .NET runs the same code as Mono, so short of the full counts it takes one test only.
LANGUAGES = ["c", "python", "csharp", *(name for name in INSTALLED if FULL or name != "dotnet")]
if SANITIZER != "none":
    LANGUAGES = ["c"]
# Wine's server opens a program's sockets, and does so outside a test's network namespace.
NATIVE = [name for name in LANGUAGES if name != "windows"]
ENVIRONMENT = {
    **os.environ,
    "PYTHONPATH": str(CLIENTS / "python"),
    "LC_ALL": "C.UTF-8",
    "WINEPREFIX": str(TOOLS / "wine"),
    "WINEDEBUG": "-all",
    "DOTNET_NOLOGO": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0",
}
# Every declaration must have a type, in the add-on too.
GODOT_SETTINGS = """
[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={"res://addons": 1}
"""
DOTNET_PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
  <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  <TreatWarningsAsErrors>true</TreatWarningsAsErrors><NuGetAudit>false</NuGetAudit>
</PropertyGroup></Project>"""
STUDY = """[study]
name = short
participants = 8
pairs = 1
check = 0
rest = 0
tutorial = 0
[condition near]
distance = low
[condition far]
distance = high
[question fun]
text = Which was more fun?
"""

_scratch = tempfile.TemporaryDirectory(prefix="affect-clients-")


@functools.cache
def csharp(*sources, flags=()):
    need(shutil.which("mcs"), "Mono")
    program = Path(tempfile.mkdtemp(dir=_scratch.name), "game.exe")
    library = sorted(CLIENTS.glob("unity/Runtime/*.cs"))
    options = ["-warnaserror", "-r:System.Runtime.Serialization", f"-out:{program}", *flags]
    subprocess.run(["mcs", *options, *sources, *library], check=True)
    return ["mono", program]


@functools.cache
def dotnet(source):
    project = Path(tempfile.mkdtemp(dir=_scratch.name))
    for path in (source, *CLIENTS.glob("unity/Runtime/*.cs")):
        shutil.copy(path, project)
    (project / "game.csproj").write_text(DOTNET_PROJECT)
    command = [DOTNET, "build", "--disable-build-servers", "--source", project, "-o", "out"]
    subprocess.run(command, cwd=project, env={**ENVIRONMENT, "HOME": str(project)}, check=True)
    return [DOTNET, project / "out/game.dll"]


def godot(script, *others):
    """Runs a script in a copy of the add-on's own project."""
    project = Path(tempfile.mkdtemp(dir=_scratch.name), "project")
    shutil.copytree(CLIENTS / "godot", project)
    for path in (script, *others):
        shutil.copy(path, project)
    with (project / "project.godot").open("a") as settings:
        settings.write(GODOT_SETTINGS)
    command = ["env", f"HOME={project.parent}", GODOT, "--headless", "--path", project]
    if others:
        # As the editor does on opening a project, which makes class names known.
        subprocess.run([*command, "--import"], check=True, env=ENVIRONMENT)
    return [*command, "--max-fps", "60", "-s", script.name]


def windows_library():
    """The folder that a game's developer gets, built once for all test processes."""
    folder = BUILD / "windows-client"
    with (BUILD / "windows-client.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = folder / "LICENSES.txt"
        changed = max(path.stat().st_mtime for path in (CLIENTS / "c").iterdir())
        if not built.exists() or built.stat().st_mtime < changed:
            subprocess.run([CLIENTS / "c/build-windows", folder], check=True)
    return folder


@functools.cache
def windows(source):
    folder = Path(tempfile.mkdtemp(dir=_scratch.name), "game")
    shutil.copytree(windows_library(), folder)
    jansson = TOOLS / "jansson-windows"
    compiler = [
        "x86_64-w64-mingw32-gcc",
        "-static",
        "-Werror",
        f"-I{folder}",
        f"-I{jansson}/include",
    ]
    libraries = [folder / "affect.lib", jansson / "lib/libjansson.a"]
    subprocess.run([*compiler, source, *libraries, "-o", folder / "game.exe"], check=True)
    # Wine's own processes outlive the game, and would keep its standard error open.
    return ["sh", "-c", 'exec wine "$0" 2>/dev/null', folder / "game.exe"]


def puppet_command(language):
    return {
        "c": lambda: [BUILD / "tests/clients/puppet"],
        "python": lambda: [sys.executable, PUPPETS / "puppet.py"],
        "csharp": lambda: csharp(PUPPETS / "Puppet.cs"),
        "godot": lambda: godot(PUPPETS / "puppet.gd"),
        "windows": lambda: windows(PUPPETS / "puppet.c"),
        "dotnet": lambda: dotnet(PUPPETS / "Puppet.cs"),
    }[language]()


class Program:
    """A running program whose lines go to `hear`, unless they are complaints."""

    def __init__(self, name, command, **environment):
        self.name = name
        self.lines = []
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**ENVIRONMENT, **environment},
        )
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.hear(line)

    def hear(self, line):
        self.lines.append(line)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.kill()
        self.process.wait()
        self.reader.join()
        output = "".join(self.lines)
        if failure:
            print(self.name, vars(self).get("frame"), output[-2000:])
        for mark in ("Sanitizer", "runtime error", "Traceback", "Exception", "SCRIPT ERROR"):
            assert mark not in output, output


class Game(Program):
    def __init__(self, language, host, camera_port, game_port, station=None, token="", within=()):
        self.folder = Path(tempfile.mkdtemp(dir=_scratch.name))
        self.orders = self.frames = 0
        self.frame, self.replies, self.unsent = None, [], None
        parts = [host, station or language, token, camera_port, game_port, self.folder]
        command = [*within, *puppet_command(language)]
        super().__init__(language, command, PUPPET=",".join(map(str, parts)))

    def hear(self, line):
        said = json.loads(line) if line.startswith("{") else {}
        if "reply" in said:
            self.replies.append(said["reply"])
        elif "unsent" in said:
            self.unsent = said["unsent"]
        elif said:
            self.frame = said
            self.frames += 1
        else:
            super().hear(line)

    def order(self, verb, text=""):
        (self.folder / "next").write_text(f"{verb} {text}", encoding="utf-8")
        (self.folder / "next").rename(self.folder / str(self.orders))
        self.orders += 1

    def until(self, condition, what="a frame"):
        """The first frame, after every order so far, that satisfies the condition."""

        def met():
            assert self.process.poll() is None, "".join(self.lines)
            frame = self.frame
            return frame and frame["obeyed"] == self.orders and condition(frame) and frame

        return wait_for(met, f"{what} from the {self.name} game")

    def ask(self, verb, text="", count=1):
        before = len(self.replies)
        self.order(verb, text)
        wait_for(lambda: len(self.replies) >= before + count, f"{self.name}'s replies to {verb}")
        return self.replies[before:]


class Games(list):
    def order(self, verb, text=""):
        for game in self:
            game.order(verb, text)
        self.until(lambda _: True)

    def until(self, condition, what="a frame"):
        return [game.until(condition, what) for game in self]

    def connected(self):
        self.until(lambda frame: not frame["problem"] and frame["seq"] is not None, "a connection")

    def drained(self):
        self.until(lambda frame: frame["queued"] == 0, "an empty queue")

    def quit(self, seconds=20):
        """How many requests each left unsent."""
        for game in self:
            game.order("quit", seconds)
        for game in self:
            assert game.process.wait(30) == 0, "".join(game.lines)
            game.reader.join()
        return [game.unsent for game in self]


@contextlib.contextmanager
def playing(*places, languages=LANGUAGES, **options):
    """Each game's station is named after its language, unless `station` is given."""
    with contextlib.ExitStack() as stack:
        yield Games(stack.enter_context(Game(each, *places, **options)) for each in languages)


def sim_stations(extra=""):
    return "".join(f"[station {language}]\ndriver = sim\n{extra}\n" for language in LANGUAGES)


def place_of(daemon):
    return "127.0.0.1", *(daemon.keys[name].rpartition(":")[2] for name in ("camera", "game"))


def example(document, language, number=0):
    """The text of a fenced block."""
    return document.read_text().split(f"```{language}\n")[number + 1].partition("```")[0]
