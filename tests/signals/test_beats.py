"""Beats against ECG references, and against planted ones."""

import json
import subprocess
import sys

import numpy as np
import pytest
from signals.waves import beat_times, during, lab, narrow_pulses, person

from support.programs import BUILD, SHARED, shared_data


def errors_s(found, planted):
    """From each planted beat to its detection. Fails on a missed or an extra one."""
    found = during(found, planted[0] - 0.15, planted[-1] + 0.15).time.to_numpy()
    assert len(found) == len(planted)
    assert np.abs(found - planted).max() < 0.1
    return found - planted


def between(beats, start, end):
    return beats[(beats > start) & (beats < end)]


@pytest.mark.plain
def test_beats_meet_their_targets_against_ecg():
    shared_data("recordings")
    command = [SHARED / "tools/score-beats", "--json", BUILD / "affectlab", "beats", "{}"]
    scores = json.loads(subprocess.check_output([sys.executable, *command]))
    assert scores["icu"]["f1"] >= 99.1 and scores["icu"]["interval_error_ms"] <= 6.49
    assert scores["phone"]["f1"] >= 96.5 and scores["phone"]["interval_error_ms"] <= 12.47


@pytest.mark.parametrize("bpm", [40, 55, 70, 100, 140, 180])
@pytest.mark.parametrize("dicrotic", [0, 0.5])
def test_every_beat_is_found_between_samples_and_within_a_second(bpm, dicrotic):
    found = lab("beats", person(60, bpm, seed=bpm, dicrotic=dicrotic))
    errors = errors_s(found, between(beat_times(60, bpm, seed=bpm), 5, 58))
    # Whole samples would give 10 ms.
    assert np.abs(np.diff(errors)).mean() < 0.004
    assert (found.reported - found.time).between(0, 0.9).all()
    assert during(found, 8, 60).interval.notna().all()


def test_narrow_pulses_are_timed_by_their_peaks():
    beats = beat_times(200, 75)
    errors = errors_s(lab("beats", narrow_pulses(beats, seed=5)), between(beats, 15, 195) - 0.07)
    # The least that this noise allows is 4.5 ms, and the steepest rise gives 6.3.
    assert np.abs(np.diff(errors)).mean() < 0.0052


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e9, 0), (0.01, -1e6)])
def test_scale_and_offset_do_not_matter(scale, offset):
    recording = person(40)
    plain = lab("beats", recording)
    scaled = lab("beats", recording.assign(bvp=recording.bvp * scale + offset))
    np.testing.assert_allclose(scaled.time, plain.time, atol=1e-5)
    np.testing.assert_allclose(scaled.amplitude, plain.amplitude * scale, rtol=1e-6)


def test_later_samples_change_no_earlier_beat():
    recording = person(60, noise=0.2)
    whole, part = lab("beats", recording), lab("beats", during(recording, 0, 31))
    assert part.equals(during(whole, 0, part.time.max() + 0.01))
    assert len(part) == (whole.reported < 31).sum()


@pytest.mark.parametrize("rate", [20, 31.25, 51.2, 100, 1000])
def test_any_device_rate_gives_the_same_intervals(rate):
    found = lab("beats", person(30, rate=rate))
    errors = errors_s(found, between(beat_times(30, 70), 3, 28))
    assert np.abs(np.diff(errors)).mean() < 0.004
    assert (found.reported - found.time + errors.mean()).max() < 1


@pytest.mark.parametrize("first, last", [(50, 170), (170, 50)])
def test_a_changing_rate_is_followed(first, last):
    def bpm(time):
        return np.interp(time, [20, 80], [first, last])

    errors_s(lab("beats", person(100, bpm)), between(beat_times(100, bpm), 5, 98))


@pytest.mark.parametrize("gain", [0.1, 10])
def test_a_change_of_gain_is_followed(gain):
    recording = person(70)
    recording.loc[recording.time > 30, "bvp"] = (recording.bvp - 2000) * gain + 2000
    found = lab("beats", recording)
    errors_s(found, between(beat_times(70, 70), 36, 68))
    assert during(found, 45, 70).interval.notna().all()


@pytest.mark.parametrize("fault", ["missed", "premature", "gap"])
def test_one_bad_beat_does_not_inflate_rmssd(fault):
    beats = beat_times(100, 70)
    clean = lab("features", person(100, beats=beats)).iloc[-1]
    if fault == "missed":
        beats = np.delete(beats, 60)
    elif fault == "premature":
        beats[60] -= 0.3
    recording = person(100, beats=beats)
    if fault == "gap":
        recording = recording[(recording.time - beats[60]).abs() > 0.3]
    spoiled = lab("features", recording).iloc[-1]
    assert spoiled.rr_rmssd == pytest.approx(clean.rr_rmssd, rel=0.1)
    assert spoiled.hr_mean == pytest.approx(clean.hr_mean, abs=0.7)


def test_no_interval_spans_a_gap_or_a_doubtful_beat():
    recording = person(80)
    noisy = recording.time.between(50, 53)
    recording.loc[noisy, "bvp"] += np.random.default_rng(1).normal(0, 600, noisy.sum())
    found = lab("beats", recording[~recording.time.between(30, 30.2)])
    assert np.isnan(found[found.time > 30].interval.iloc[0])
    assert found.doubtful.any()
    assert found.interval[(found.doubtful == 1) | (found.doubtful.shift() == 1)].isna().all()
    kept = found.interval.notna()
    np.testing.assert_allclose(found.interval[kept], found.time.diff()[kept], atol=2e-6)


@pytest.mark.parametrize("before, after", [(70, 85), (85, 70), (70, 100)])
def test_a_sudden_change_of_rate_is_not_a_fault(before, after):
    quality = lab("quality", person(80, lambda time: before if time < 50 else after))
    assert set(during(quality, 8, 80).bvp) == {"good"}
    assert during(quality, 60, 80).heart_rate.mean() == pytest.approx(after, abs=1)
