"""Latency beside a bare LSL relay, and the cost of outlets. The IOM bytes are simulated."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from bench.bench_daemon import iom_bytes, latencies_ms, play, pss_megabytes, row, stored_times
from lsl.island import LIBRARY, island

from support.daemon import Daemon
from support.programs import BUILD, wait_for
from support.sensor import Iom

SECONDS = 30


def start(stack, *arguments):
    command = [BUILD / "tests/lsl/lsl_relay", *arguments]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    return process


def spread(latency):
    assert len(latency) > 0.95 * SECONDS * 32 and np.percentile(latency, 1) > 0
    return f"median {np.median(latency):.2f} ms, p99 {np.percentile(latency, 99):.2f} ms"


def compare(folder):
    samples = iom_bytes(folder, SECONDS)
    with contextlib.ExitStack() as stack:
        bare, ours = stack.enter_context(Iom()), stack.enter_context(Iom())
        daemon = stack.enter_context(Daemon(folder, ours.station("s1") + "lsl_outlets = all\n"))
        start(stack, "send", bare.port)
        wait_for(lambda: ours.is_open(daemon.process))
        listeners = [start(stack, "listen", name) for name in ("relay", "affectd-s1-camera")]
        assert [listener.stdout.readline() for listener in listeners] == ["ready\n"] * 2
        writes, reads, (load,) = play(
            [daemon.process], [bare, ours], samples, [daemon.keys["camera"]]
        )
        megabytes = pss_megabytes(daemon.process)
        relayed, heard = (np.loadtxt(listener.stdout) for listener in listeners)
    ((origin,),) = daemon.query("SELECT clock_origin FROM sessions")
    times = stored_times(daemon, 1)
    peer = (relayed[:, 2] - writes[writes[:, 0] == 0, 2][relayed[:, 0].astype(int)]) * 1000
    heard = np.column_stack([np.ones(len(heard)), heard[:, 1] - origin, heard[:, 2]])
    for way, received in (("camera socket", reads), ("LSL camera outlet", heard)):
        yield row(
            f"Sensor byte to subscriber with LSL on: {way}",
            spread(latencies_ms(writes, received, 1, times)),
            f"bare LSL relay: {spread(peer)}",
            "reported",
            True,
        )
    yield row(
        "One station with four LSL outlets, one of them read",
        f"{load:.2%} of a core, {megabytes:.1f} MB (PSS)",
        "",
        "reported",
        True,
    )


def measure():
    if not LIBRARY or os.geteuid() != 0:
        print("The LSL rows need a build with LSL, and root for a namespace.", file=sys.stderr)
        return []
    with tempfile.TemporaryDirectory() as folder, island(Path(folder)):
        return list(compare(Path(folder)))
