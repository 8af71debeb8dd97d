"""The keys of every source, and replay and sim in the daemon."""

import pytest
from devices.rig import station, stored, wait_for_reason, wait_for_samples

from support.daemon import Daemon
from support.programs import run, wait_for


def write_recording(folder, indices):
    rows = "".join(f"{100 + index / 32},{index},5\n" for index in indices)
    (folder / "rec.csv").write_text(f"time,bvp,sc\n{rows}")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"driver": "iomm", "rate": 3}, ":2: driver: unknown driver 'iomm'; did you mean 'iom'?"),
        ({"drivr": "iom", "port": "x"}, ":2: unknown key 'drivr'; did you mean 'driver'?"),
        ({"port": "x", "baud": 9600}, ":1: driver: it is missing"),
        ({"driver": "iom"}, ":1: port: it is missing"),
        ({"driver": "iom", "prot": "x"}, ":3: unknown key 'prot'; did you mean 'port'?"),
        ({"driver": "iom", "port": "x", "framing": "report"}, ":4: framing: unknown value"),
        ({"driver": "iom", "port": "x", "baud": "fast"}, ":4: baud: 'fast' is not a number"),
        ({"driver": "lines", "port": "x", "columns": "bvp,gsr"}, ":4: columns: each must be"),
        ({"driver": "lines", "port": "x", "columns": "sc,sc"}, ":4: columns: a name comes twice"),
        ({"driver": "lines", "port": "x", "columns": "counter"}, ":4: columns: none is a signal"),
        ({"driver": "lines", "port": "x", "counter_step": 50000}, ":4: counter_step: the step"),
        ({"driver": "bitalino", "port": "x", "rate": 32}, ":4: rate: unknown value '32'"),
        ({"driver": "bitalino", "port": "x", "sc_input": "A1"}, ":4: sc_input: another signal"),
        ({"driver": "./none.so", "port": "x"}, ":2: driver: "),
        ({"driver": "replay"}, ":1: file: it is missing"),
        ({"driver": "replay", "file": "none.csv"}, "none.csv: No such file"),
        ({"driver": "replay", "file": "/dev/null"}, ":3: file: /dev/null: not an ordinary file"),
        ({"driver": "sim", "speed": "quick"}, ":3: speed: 'quick' is not a number"),
        ({"driver": "sim", "script": "wavs"}, ":3: script: "),
    ],
)
def test_a_bad_key_is_refused_with_its_line(tmp_path, keys, complaint):
    config = tmp_path / "affectd.conf"
    config.write_text(station(**keys))
    done = run("affectd", "--config", config, "--check", status=None)
    assert done.returncode != 0
    assert complaint in done.stderr


@pytest.mark.parametrize(("key", "speed"), [("file", "max"), ("port", 200)])
def test_replay_keeps_every_row_its_time_and_the_gaps(tmp_path, key, speed):
    indices = [*range(1000), *range(1064, 2000)]
    write_recording(tmp_path, indices)
    with Daemon(tmp_path, station(driver="replay", speed=speed, **{key: "rec.csv"})) as daemon:
        wait_for_reason(daemon, "ended")
    assert stored(daemon) == [(index / 32, index, 5) for index in indices]
    gaps = daemon.query("SELECT start_time, end_time, lost_samples FROM gaps")
    assert gaps == [(999 / 32, 1064 / 32, 64)]


def test_replay_loops_without_a_seam(tmp_path):
    write_recording(tmp_path, range(50))
    with Daemon(tmp_path, station(driver="replay", file="rec.csv", speed=50, loop="yes")) as daemon:
        wait_for_samples(daemon, 160)
    assert stored(daemon)[:160] == [(index / 32, index % 50, 5) for index in range(160)]


def test_a_bad_row_ends_a_replay_and_keeps_those_before(tmp_path):
    write_recording(tmp_path, [*range(2000), 5])
    with Daemon(tmp_path, station(driver="replay", file="rec.csv", speed="max")) as daemon:
        wait_for_reason(daemon, "rec.csv:2002: ")
    assert len(stored(daemon)) == 2000


def test_a_head_start_comes_at_once_and_a_seed_repeats(tmp_path):
    seeds = {"a": 7, "b": 7, "c": 8}
    keys = [station(n, driver="sim", seed=s, head_start=100, speed=0.01) for n, s in seeds.items()]
    with Daemon(tmp_path, "".join(keys)) as daemon:
        for name in seeds:
            wait_for_samples(daemon, 3200, name)
        assert daemon.station("a")["samples"] < 3300
    tracks = daemon.query(
        "SELECT total(bvp * time) FROM samples JOIN sessions USING (session) "
        "WHERE time < 100 GROUP BY station ORDER BY station"
    )
    assert tracks[0] == tracks[1] != tracks[2]


def test_a_source_at_full_speed_starves_no_other(tmp_path):
    with Daemon(tmp_path, station("fast", driver="sim", speed="max") + station(driver="sim")) as d:
        wait_for(lambda: (d.station()["samples"] or 0) > 8)
        assert d.station("fast")["samples"] > 100
