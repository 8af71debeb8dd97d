"""Latency, load and growth of the running daemon, fed simulated IOM bytes on ptys.

With AFFECTD_PEER_BUILD naming another build folder, that daemon runs beside this one.
"""

import contextlib
import os
import resource
import sqlite3
import subprocess
import tempfile
import threading
import time
from bisect import bisect_left
from pathlib import Path

import numpy as np

from support.benchmarks import row
from support.daemon import Daemon, free_port
from support.programs import BUILD, affectlab, affectlab_rows, children_of, wait_for
from support.sensor import Iom

GRID_TOLERANCE_S = 0.0011  # a sample this near a grid point stands for it
SAMPLE_BYTES = 22
PEER_BUILD = os.environ.get("AFFECTD_PEER_BUILD")
BUILDS = [BUILD, Path(PEER_BUILD)] if PEER_BUILD else [BUILD]


def iom_bytes(folder, seconds):
    rows = affectlab_rows("simulate", "--seconds", seconds)
    pulse = np.array([float(sample["bvp"]) for sample in rows])
    counts = np.round(2000 + 200 * (pulse - pulse.mean()) / pulse.std()).astype(int)
    path = folder / "samples.iom"
    path.write_bytes(
        b"".join(
            b"<RAW>%04X %04X<\\RAW>\n\r" % (round(float(sample["sc"]) * 100), count)
            for sample, count in zip(rows, counts, strict=True)
        )
    )
    return path


def family_of(process):
    return [Path(f"/proc/{pid}") for pid in (process.pid, *children_of(process))]


def cpu_seconds(process):
    threads = [path for member in family_of(process) for path in member.glob("task/*/schedstat")]
    nanoseconds = 0
    for path in threads:
        with contextlib.suppress(OSError):  # a thread that only opened a port
            nanoseconds += int(path.read_text().split()[0])
    return nanoseconds / 1e9


def pss_megabytes(process):
    rollups = [(member / "smaps_rollup").read_text() for member in family_of(process)]
    return sum(int(text.split("Pss:")[1].split()[0]) for text in rollups) * 1024 / 1e6


def play(processes, sensors, samples, addresses, prefix=(), spread=1):
    """The writes and the receipts as (station, index or time, clock), and each process's load."""
    masters = [sensor.master for sensor in sensors]
    command = [*prefix, BUILD / "tests/play_and_listen", samples, ",".join(addresses), str(spread)]
    before = np.array([cpu_seconds(process) for process in processes])
    with tempfile.TemporaryFile() as file:
        subprocess.run([*command, *map(str, masters)], pass_fds=masters, stdout=file, check=True)
        used = [cpu_seconds(process) for process in processes] - before
        file.seek(0)
        notes = np.fromfile(file).reshape(-1, 4)
    notes = notes[np.argsort(notes[:, 1], kind="stable")]
    # The second spent connecting and draining carries no samples, so it is not counted.
    loads = used / (samples.stat().st_size / SAMPLE_BYTES / 32)
    return notes[notes[:, 0] == 0, 1:], notes[notes[:, 0] == 1, 1:], loads


def notes_of(station, notes):
    return notes[bisect_left(notes[:, 0], station) : bisect_left(notes[:, 0], station + 1)]


def latencies_ms(writes, reads, station, sample_times):
    """From the write of the sample that completes a grid point, to that point's message."""
    written, received = notes_of(station, writes)[:, 2], notes_of(station, reads)
    causes = np.searchsorted(sample_times, received[:, 1] - GRID_TOLERANCE_S)
    known = causes < len(written)
    return (received[known, 2] - written[causes[known]]) * 1000


def stored_times(daemon, station):
    sql = "SELECT time FROM samples JOIN sessions USING (session) WHERE station = ? ORDER BY time"
    return np.array(daemon.query(sql, f"s{station}"))[:, 0]


def start_relay(stack, sensor, station, *mode):
    address = f"tcp://127.0.0.1:{free_port()}"
    command = [BUILD / "tests/bare_relay", sensor.port, address, f"s{station}", *mode]
    relay = stack.enter_context(subprocess.Popen(command))
    stack.callback(relay.kill)
    return relay, address


def start_daemon(stack, folder, sensors, first, program):
    folder.mkdir()
    stations = "".join(sensor.station(f"s{first + i}") for i, sensor in enumerate(sensors))
    daemon = stack.enter_context(Daemon(folder, stations, program=program))
    descriptors, ports = Path(f"/proc/{daemon.process.pid}/fd"), {s.port for s in sensors}
    wait_for(lambda: ports <= set(map(os.path.realpath, descriptors.iterdir())))
    return daemon


def one_station(folder, seconds=120):
    """Stations 0 and 1 are the relays, 2 is this build, and 3 is the other if there is one."""
    samples = iom_bytes(folder, seconds)
    with contextlib.ExitStack() as stack:
        sensors = [stack.enter_context(Iom()) for _ in range(2 + len(BUILDS))]
        relays = [start_relay(stack, sensors[0], 0), start_relay(stack, sensors[1], 1, "split")]
        daemons = [
            start_daemon(stack, folder / str(i), [sensors[i]], i, [build / "affectd"])
            for i, build in enumerate(BUILDS, 2)
        ]
        running = relays + [(daemon.process, daemon.keys["camera"]) for daemon in daemons]
        processes, addresses = zip(*running, strict=True)
        writes, reads, loads = play(processes, sensors, samples, addresses)
        megabytes = [pss_megabytes(process) for process in processes]
        assert daemons[0].station("s2")["state"] == "adapting"
    times = [np.arange(seconds * 32) / 32] * 2
    times += [stored_times(daemon, i) for i, daemon in enumerate(daemons, 2)]
    latencies = [latencies_ms(writes, reads, i, own) for i, own in enumerate(times)]
    assert all(len(own) > 0.97 * seconds * 32 and np.percentile(own, 0.5) > 0 for own in latencies)
    medians = [np.median(own) for own in latencies]

    def latency(i):
        return f"median {medians[i]:.3f} ms, p99 {np.percentile(latencies[i], 99):.2f} ms"

    def load(i):
        return f"{loads[i]:.2%} of a core, {megabytes[i]:.1f} MB (PSS)"

    peers = [(0, "bare relay"), (1, "bare two-process relay"), (3, "the other build")]
    for name, figures, show, limits in (
        ("Sensor byte to subscriber, while recording", medians, latency, (1.25, None, 1)),
        ("One station, both processes", loads, load, (1.5, None, 1)),
    ):
        for (i, peer), most in zip(peers[: len(BUILDS) + 1], limits, strict=False):
            ratio = figures[2] / figures[i]
            target = f"at most {most} times" if most else "reported"
            met = ratio <= (most or np.inf)
            yield row(name, f"{show(2)}: {ratio:.2f} times", f"{peer}: {show(i)}", target, met)


@contextlib.contextmanager
def watching_commits(daemon, cores):
    """Gives a list of (clock, time of station 0's newest sample on disk)."""
    session = "SELECT session FROM sessions WHERE station = 's0'"
    sql = f"SELECT max(time) FROM samples WHERE session = ({session})"
    looks, done = [], threading.Event()

    def watch():
        os.sched_setaffinity(0, cores)
        with contextlib.closing(sqlite3.connect(daemon.database)) as database:
            while not done.wait(0.05):
                looks.append((time.monotonic(), database.execute(sql).fetchall()[0][0]))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield looks
    finally:
        done.set()
        thread.join()


def longest_unsaved_s(looks, written, sample_times):
    """The most that a crash would have lost, of a station whose samples were written so."""
    clocks, stored = np.array(looks, dtype=float).T
    saved = np.searchsorted(sample_times, np.nan_to_num(stored, nan=-1), side="right")
    waiting = saved < len(written)
    return np.max(clocks[waiting] - written[saved[waiting]])


def load_of_many(folder, build, count, spread, seconds):
    """The daemon's two processes share one core. The sensors and the subscriber have the rest."""
    samples = iom_bytes(folder, seconds)
    own, *others = map(str, sorted(os.sched_getaffinity(0)))
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with contextlib.ExitStack() as stack:
        sensors = [stack.enter_context(Iom()) for _ in range(count)]
        program = ["taskset", "-c", own, build / "affectd"]
        daemon = start_daemon(stack, folder / "daemon", sensors, 0, program)
        elsewhere = ["taskset", "-c", ",".join(others or [own])]
        with watching_commits(daemon, map(int, others or [own])) as looks:
            writes, reads, (load,) = play(
                [daemon.process], sensors, samples, [daemon.keys["camera"]], elsewhere, spread
            )
        megabytes = pss_megabytes(daemon.process)
    sent = samples.stat().st_size // SAMPLE_BYTES * count
    lost = sent - daemon.query("SELECT count(*) FROM samples")[0][0]
    latency = np.concatenate(
        [latencies_ms(writes, reads, i, stored_times(daemon, i)) for i in range(count)]
    )
    p99, heard = np.percentile(latency, 99), len(latency) / sent
    unsaved = longest_unsaved_s(looks, notes_of(0, writes)[:, 2], stored_times(daemon, 0))
    text = (
        f"{lost:,} of {sent:,} samples lost, {heard:.1%} heard by a subscriber, "
        f"{load:.0%} of the core, p99 {p99:.1f} ms, "
        f"on disk within {unsaved:.2f} s, {megabytes:.0f} MB"
    )
    return text, lost == 0 and p99 < 1000 / 32 and heard > 0.99 and unsaved < 1


def many_stations(folder, cases=((256, 1), (512, 32), (1024, 32)), seconds=100):
    """Stations that start together compute their features together, once a second."""
    for count, spread in cases:
        results = []
        for build in BUILDS:
            with tempfile.TemporaryDirectory(dir=folder) as own:
                results.append(load_of_many(Path(own), build, count, spread, seconds))
        peer = f"the other build: {results[1][0]}" if PEER_BUILD else ""
        text, met = results[0]
        name = f"{count:,} stations at 32 Hz on one core, started within {spread / 32:.2g} s"
        yield row(name, text, peer, "none lost, p99 within 31 ms, on disk within 1 s", met)


def growth(folder):
    """Through the real driver, so that raw values and arrival times are stored too."""
    samples = iom_bytes(folder, 3600).read_bytes()
    with Iom() as iom, Daemon(folder, iom.station()) as daemon:
        wait_for(lambda: iom.is_open(daemon.process))
        iom.send_at_once(samples)
        wait_for(lambda: daemon.station()["samples"] == len(samples) // SAMPLE_BYTES, seconds=120)
        hours = daemon.station()["time"] / 3600
    assert abs(hours - 1) < 0.03
    affectlab("run", "--database", daemon.database, "--session", 1, "--verify")
    megabytes = daemon.database.stat().st_size / 1e6 / hours
    yield row(
        "Database growth, 32 Hz device",
        f"{megabytes:.1f} MB per station-hour",
        "",
        "under 15 MB",
        megabytes < 15,
    )


def measure(parts=(one_station, many_stations, growth)):
    rows = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            rows += part(Path(folder))
    return rows
