"""Simulated devices and links with known sample times, through the real drivers and clock."""

import numpy as np
import pytest
from devices.streams import (
    SENSORS,
    decode,
    deliver,
    frames_at,
    iom_text,
    pulse_at,
    sensor_capture,
    skin_at,
    spoil,
    summary,
    write_capture,
)

from support.programs import FULL, affectlab, affectlab_rows, shared_data

pytestmark = pytest.mark.faults

SEEDS = range(20 if FULL else 1)
SETTLED_S = 30
DELAY_S = 0.002


def arrivals(link, times, random):
    if link == "usb":
        hiccups = (random.random(len(times)) < 0.01) * random.uniform(0, 0.25, len(times))
        return times + DELAY_S + random.exponential(0.002, len(times)) + hiccups
    count = int(times[-1] * 12)
    sent = {
        "bursts": random.uniform(0, 0.2) + 0.2 * np.arange(count),
        "jittery": 0.2 * np.arange(count) + random.exponential(0.003, count),
        "uneven": np.cumsum(random.uniform(0.02, 0.2, count)),
    }[link]
    return sent[np.searchsorted(sent, times)] + DELAY_S


def device_times(sensor, seconds, ppm=200):
    rate = SENSORS[sensor][2] * (1 + ppm / 1e6)
    return np.arange(int(rate * seconds)) / rate


def worst_error(rows, times):
    """Once settled, constant delay aside."""
    times = times[len(times) - len(rows) :]
    errors = (rows["time"] - times)[times > SETTLED_S]
    return np.abs(errors - np.median(errors)).max()


@pytest.mark.parametrize("link", ["usb", "bursts", "jittery", "uneven"])
@pytest.mark.parametrize("ppm", [0, 200, -200, 24000])
def test_an_iom_with_drift_and_bursts(tmp_path, record_property, link, ppm):
    for seed in SEEDS:
        times = device_times("iom", 600 if FULL else 90, ppm)
        reads = deliver(frames_at("iom", times), arrivals(link, times, np.random.default_rng(seed)))
        capture = sensor_capture(tmp_path, "iom", reads)
        rows = decode(capture)
        assert len(rows) == len(times)
        assert np.all(np.diff(rows["time"]) > 0)
        record_property("time_error", float(worst_error(rows, times)))
        assert worst_error(rows, times) < 0.010

        recording = tmp_path / "recording.csv"
        recording.write_text(affectlab("decode", capture).stdout)
        beats = np.array([float(row["time"]) for row in affectlab_rows("beats", recording)])
        beats = beats[beats > SETTLED_S]
        rate_errors = 60 * 6 / (beats[6:] - beats[:-6]) / 72 - 1  # each over 5 s
        record_property("heart_rate_error", float(np.abs(rate_errors).max()))
        assert np.abs(rate_errors).max() < 0.003


@pytest.mark.parametrize("sensor", ["lines", "lines-uncounted", "bitalino", "shimmer"])
@pytest.mark.parametrize("link", ["usb", "uneven"])
def test_the_other_devices(tmp_path, record_property, sensor, link):
    for seed in SEEDS:
        times = device_times(sensor, 60)
        reads = deliver(
            frames_at(sensor, times), arrivals(link, times, np.random.default_rng(seed))
        )
        capture = sensor_capture(tmp_path, sensor, reads)
        record_property("time_error", float(worst_error(decode(capture), times)))
        assert worst_error(decode(capture), times) < 0.010
        result = summary(capture)
        assert result["gaps"] == []
        assert result["rate"] == pytest.approx(1 / times[1], rel=1e-4)


def test_drift_that_changes_is_followed(tmp_path):
    periods = 0.032 * (1 + 200e-6 * np.sin(np.arange(56_000) * 0.032 * 2 * np.pi / 1800))
    times = np.cumsum(periods)
    reads = deliver(frames_at("iom", times), arrivals("jittery", times, np.random.default_rng(1)))
    assert worst_error(decode(sensor_capture(tmp_path, "iom", reads)), times) < 0.010


@pytest.mark.parametrize("link", ["usb", "bursts"])
@pytest.mark.parametrize("rate", [16, 25, 29, 33, 38, 64])
def test_a_step_in_the_rate_gives_the_right_heart_rate_or_none(tmp_path, link, rate):
    times = np.concatenate([np.arange(0, 60, 0.032), np.arange(60, 120, 1 / rate)])
    reads = deliver(frames_at("iom", times), arrivals(link, times, np.random.default_rng(1)))
    recording = tmp_path / "recording.csv"
    recording.write_text(affectlab("decode", sensor_capture(tmp_path, "iom", reads)).stdout)
    rows = affectlab_rows("quality", recording)
    rates = [float(row["heart_rate"]) for row in rows if row["bvp"] == "good" and row["heart_rate"]]
    assert rates == pytest.approx([72] * len(rates), rel=0.05)
    assert float(rows[-1]["time"]) == pytest.approx(120, abs=1.5)
    assert {row["bvp"] for row in rows[-25:]} == {"good"}
    assert rates[-20:] == pytest.approx([72] * 20, rel=0.01)


@pytest.mark.parametrize("sensor", ["iom", "lines", "bitalino", "shimmer"])
@pytest.mark.parametrize("lost", [3, 16, 37, 150])
def test_lost_samples_become_a_gap(tmp_path, sensor, lost):
    times = device_times(sensor, 45)
    frames, first = frames_at(sensor, times), len(times) // 2
    frames[first : first + lost] = [b""] * lost
    capture = sensor_capture(tmp_path, sensor, deliver(frames, times + DELAY_S))
    assert [gap["lost_samples"] for gap in summary(capture)["gaps"]] == [lost]
    assert decode(capture)["time"][-1] == pytest.approx(times[-1] + DELAY_S, abs=0.010)


@pytest.mark.parametrize("sensor", ["iom", "bitalino", "shimmer"])
def test_a_backlog_is_no_gap(tmp_path, sensor):
    times = device_times(sensor, 45)
    held = (times > 35) & (times < 36.2)
    late = np.where(held, 36.2 + (times - 35) / 20, times) + DELAY_S
    capture = sensor_capture(tmp_path, sensor, deliver(frames_at(sensor, times), late))
    assert summary(capture)["gaps"] == []
    assert worst_error(decode(capture), times) < 0.010


@pytest.mark.parametrize("speed", [1.2, 1.5, 2, 10, 1e6])
@pytest.mark.parametrize("per_read", [1, 7, 186])
def test_samples_faster_than_real_time_are_all_kept(tmp_path, speed, per_read):
    times = device_times("iom", 60, 0)
    late = times[np.arange(len(times)) // per_read * per_read] / speed
    capture = sensor_capture(tmp_path, "iom", deliver(frames_at("iom", times), late))
    rows = decode(capture)
    assert rows["bvp"].tolist() == np.round(pulse_at(times)).tolist()
    assert summary(capture)["gaps"] == []
    if speed >= 2:
        assert np.diff(rows["time"])[50:] == pytest.approx(0.032, rel=0.001)


@pytest.mark.parametrize("restart_s", [1, 2.5])
def test_lines_left_over_from_before_a_restart_shift_no_later_time(tmp_path, restart_s):
    times = restart_s + device_times("lines", 5)
    leftovers = b"".join(frames_at("lines", times)[100:107])
    reads = [(0, leftovers), *deliver(frames_at("lines", times), times)]
    rows = decode(sensor_capture(tmp_path, "lines", reads))
    assert rows["time"][6:] == pytest.approx(times, abs=0.001)


def test_times_rise_when_the_captures_own_clock_starts_again(tmp_path):
    times = device_times("iom", 20)
    reads = list(zip((times % 7).tolist(), frames_at("iom", times), strict=True))
    rows = decode(write_capture(tmp_path / "c", "iom", {}, reads))
    assert len(rows) == len(times)
    assert np.all(np.diff(rows["time"]) > 0.025)


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("share", [0.002, 0.03])
def test_line_noise_gives_no_wild_value(tmp_path, record_property, sensor, share):
    """Wild is a pulse further outside its true range than that range is wide, or skin conductance
    a fifth off."""
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        times = device_times(sensor, 60)
        frames = frames_at(sensor, times)
        clean = len(frames) // 60  # a second at each end
        frames[clean:-clean] = spoil(frames[clean:-clean], share, random)
        late = times + DELAY_S + random.exponential(0.002, len(times))
        capture = sensor_capture(tmp_path, sensor, deliver(frames, late))
        rows = decode(capture)
        pulse = rows["bvp"] / SENSORS[sensor][4]
        assert 430 - 200 < np.nanmin(pulse) and np.nanmax(pulse) < 630 + 200
        assert np.nanmax(np.abs(rows["sc"] / skin_at(rows["time"]) - 1)) < 0.2
        record_property("kept", float(np.isfinite(pulse).sum() / len(times)))
        assert np.isfinite(pulse).sum() > (1 - 2 * share) * len(times) - 5
        assert pulse[-10:] == pytest.approx(pulse_at(times[-10:]), abs=0.51)
        assert summary(capture)["rate"] == pytest.approx(1 / times[1], rel=0.003)


def test_the_guard_spares_real_signals_on_a_clean_line(tmp_path, record_property):
    samples = blanked = 0
    for path in sorted(
        shared_data("recordings").glob("*.csv" if FULL else "physiokit_p11_hard.csv")
    ):
        if "." in path.stem:  # beats or events
            continue
        rows = np.genfromtxt(path, delimiter=",", names=True)
        pulse = np.interp(rows["bvp"], [rows["bvp"].min(), rows["bvp"].max()], [200, 3900])
        skin = rows["sc"] if "sc" in rows.dtype.names else np.full(len(rows), 5)
        frames = [iom_text(0, *values) for values in zip(pulse, skin, strict=True)]
        result = summary(sensor_capture(tmp_path, "iom", deliver(frames, rows["time"])))
        assert result["samples"] == len(rows)
        samples, blanked = samples + len(rows), blanked + result["blanked_values"]
    record_property("samples", samples)
    record_property("blanked", blanked)
    assert blanked < samples / 10_000
