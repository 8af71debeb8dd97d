"""Notes and names that hold control characters stay text wherever they are printed."""

import contextlib
import json
import os
import pty
import re
import subprocess

from clients.operating import affectctl

from support.daemon import Daemon
from support.programs import BUILD, affectlab

NOTE = "a\x1b]0;title\x07\x1b[2J\x9b1m\x7fz"
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([BUILD / "affectlab", *arguments], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    return shown.decode()


def test_no_program_passes_a_control_character_to_the_terminal(tmp_path):
    with Daemon(tmp_path) as daemon:
        daemon.control("session_start", participant="P1", notes=NOTE)
        daemon.game("trial_start", name=NOTE, condition=NOTE)
        daemon.game("event", name=NOTE)
        database = ("--database", daemon.database)
        runs = [
            affectctl(daemon, *arguments, status=None)
            for arguments in (
                ["status"],
                ["status", "--json"],
                ["session", "list"],
                ["session", "list", "--json"],
                ["mark", NOTE],
                ["goal", NOTE],
                ["status", "--station", NOTE],
                ["session", NOTE],
                [NOTE],
                ["status", f"--{NOTE}"],
            )
        ]
        runs.append(affectlab("sessions", *database))
        runs.append(affectlab("export", *database, "--participant", NOTE, status=None))
        events = ("export", *database, "--participant", "P1", "--table", "events")
        table = on_a_terminal(*events)
        assert "title" in table and NOTE in affectlab(*events).stdout
    for printed in [daemon.log(), table, *(done.stdout + done.stderr for done in runs)]:
        assert not CONTROL.search(printed), printed
    assert NOTE in [session["notes"] for session in json.loads(runs[3].stdout)["sessions"]]
