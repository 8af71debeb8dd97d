"""Finding and running what was built, and the shared data."""

import csv
import io
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AFFECTD_BUILD", ROOT / "build")).resolve()
SHARED = ROOT.parent / "shared"
FULL = bool(os.environ.get("AFFECTD_FULL"))


def build_option(name):
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return next(option["value"] for option in options if option["name"] == name)


def need(present, what):
    """Skips a test that lacks something, except under CI, where it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


def need_root(what):
    need(os.geteuid() == 0, f"root, which {what} needs,")


def shared_data(relative):
    path = SHARED / "data" / relative
    need(path.exists(), path)
    return path


def run(program, *arguments, status=0, **options):
    """Runs a program of the build and checks its exit status, unless that is None."""
    done = subprocess.run(
        [BUILD / program, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, f"exit {done.returncode}: {done.stderr}"
    return done


def affectlab(*arguments, **options):
    return run("affectlab", *arguments, **options)


def affectlab_rows(*arguments, **options):
    return list(csv.DictReader(io.StringIO(affectlab(*arguments, **options).stdout)))


def affectlab_json(*arguments, **options):
    return json.loads(affectlab(*arguments, "--json", **options).stdout)


def wait_for(condition, what="the condition", seconds=30):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def children_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [int(pid) for pid in children.split()]


def shipped_models():
    return {path.stem for path in (ROOT / "conf/models").glob("*.json")}
