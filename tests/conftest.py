"""Keeps parallel tests apart, and ends a run with the line `N passed, N failed`."""

import ctypes
import os
import subprocess

CLONE_NEWNS = 0x20000
OWN_PTYS = "mount --make-rslave / && mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts"


def pytest_configure(config):
    # No test may reach the machine's own Bluetooth. Those that need a bus start a private one.
    os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = "unix:path=/nonexistent/bus"
    # Pty numbers are reused, so a daemon that awaits its sensor could open another test's.
    if hasattr(config, "workerinput") and ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0:
        subprocess.run(OWN_PTYS, shell=True)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (
            len(reporter.stats.get(k, [])) for k in ("passed", "failed", "error")
        )
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
