"""The engine's packages, made as `./dev engine` makes them."""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

from clients.games import ENVIRONMENT, TOOLS

from support.programs import BUILD, ROOT, need

SOURCE = ROOT / "tools/engine"
GAMES = Path(__file__).parent / "games"


def package(kind):
    """Its folder, made once for all test processes."""
    if kind in ("npm", "page"):
        ready = Path("/usr/lib/wasm32-wasi").exists() and (ROOT / ".ci/js/node_modules").exists()
        need(ready, "./dev toolchain wasm")
    elif kind != "linux":
        need((TOOLS / "wine/ready").exists(), "./dev toolchain windows")
    folder, made = BUILD / "engine" / kind, BUILD / f"engine-{kind}.made"
    inputs = [*SOURCE.rglob("*"), *ROOT.glob("daemon/gateway/web/pages/*/*")]
    changed = max(p.stat().st_mtime for p in (*inputs, BUILD / "tools/engine/libaffect-engine.a"))
    with (BUILD / f"engine-{kind}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder.exists() and made.exists() and made.stat().st_mtime > changed):
            subprocess.run([sys.executable, SOURCE / "package.py", kind, BUILD, folder], check=True)
            made.touch()
    return folder


def project(kind, folder):
    """A game's own folder, outside the checkout, with the package dropped in."""
    shutil.copytree(package(kind), folder, symlinks=True, dirs_exist_ok=True)
    return folder


def shell(folder, command, given=""):
    environment = {**ENVIRONMENT, "PYTHONPATH": "", "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        env=environment,
        input=given,
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-2000:]
    return done.stdout
