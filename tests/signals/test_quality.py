"""Each fault is named, is kept out of the features, and clears by itself."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal
from signals.waves import (
    RATE,
    beat_times,
    called_inverted,
    during,
    lab,
    person,
    pulse_wave,
    real_pulses,
)

from support.programs import shared_data

START, END = 40, 60


def noise(count, band=None, seed=1):
    values = np.random.default_rng(seed).normal(size=count)
    if band:
        values = signal.sosfilt(signal.butter(2, band, "band", fs=RATE, output="sos"), values)
    return values / values.std()


# What replaces the clean rows, and the states of pulse and skin that must follow.
FAULTS = {
    "no fingers": (
        lambda n: {"bvp": np.round(2000 + noise(n)), "sc": 0.17},
        ("no_contact", "no_contact"),
    ),
    "flat pulse": (lambda n: {"bvp": 2000}, ("flat", "good")),
    "pulse at the rail": (lambda n: {"bvp": 4095}, ("flat", "good")),
    "white noise": (lambda n: {"bvp": 2000 + 300 * noise(n)}, ("noisy", "good")),
    "movement": (lambda n: {"bvp": 2000 + 900 * noise(n, (0.5, 4))}, ("noisy", "good")),
    "hum": (lambda n: {"bvp": 2000 + 300 * np.sin(np.arange(n) * np.pi / 4)}, ("noisy", "good")),
    "electrode off": (lambda n: {"sc": 0}, ("good", "no_contact")),
    "electrode barely on": (lambda n: {"sc": 0.6 + 0.01 * noise(n)}, ("good", "no_contact")),
    "loose electrode": (lambda n: {"sc": 3.5 + (np.arange(n) // 20 % 2) * 1.5}, ("good", "noisy")),
    "stuck skin": (lambda n: {"sc": 4.6}, ("good", "flat")),
    "pulse lost": (lambda n: {"bvp": np.nan}, ("gap", "good")),
    "skin lost": (lambda n: {"sc": np.nan}, ("good", "gap")),
}


def spoil(recording, fault, start, end):
    spoiled, rows = recording.copy(), during(recording, start, end).index
    for channel, values in FAULTS[fault][0](len(rows)).items():
        spoiled.loc[rows, channel] = values
    return spoiled


def states(quality):
    return set(zip(quality.bvp, quality.sc, strict=True))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_left_out_and_recovered_from(fault):
    clean = person(100)
    recording = spoil(clean, fault, START, END)
    quality = lab("quality", recording)
    assert states(during(quality, 8, START)) == {("good", "good")}
    faulty = during(quality, START + 9, END)
    assert states(faulty) == {FAULTS[fault][1]}
    assert faulty.advice.notna().all() and (faulty.score == 0).all()
    assert states(during(quality, END + 12, 100)) == {("good", "good")}

    expected, features = (lab("features", r, "--reasons").iloc[-1] for r in (clean, recording))
    assert 0.55 < features.good_share < 0.8
    for name, within in {
        "hr_mean": 1,
        "rr_rmssd": 6,
        "bvp_sd": 8,
        "bvp_range": 30,
        "sc_range": 0.15,
    }.items():
        assert features[name] == pytest.approx(expected[name], abs=within), name


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_from_the_start_gives_no_feature(fault):
    recording = spoil(person(31), fault, 0, 32)
    features = lab("features", recording, "--window", 30).iloc[-1]
    bvp, sc = FAULTS[fault][1]
    assert features.filter(regex="^(hr|bvp|rr)_").isna().all() == (bvp != "good")
    # With no earlier level to compare, a steady 0.6 microsiemens is dry skin.
    if fault != "electrode barely on":
        assert features.filter(regex="^sc_").isna().all() == (sc != "good")


def test_an_empty_sensor_is_known_from_the_start():
    quality = lab("quality", spoil(person(30), "no fingers", 0, 31))
    assert states(during(quality, 11, 30)) == {("no_contact", "no_contact")}
    assert "no fingers" in quality.advice.iloc[-1]


@pytest.mark.parametrize("seconds, back_within", [(0.2, 2), (1.5, 3), (20, 7), (1e7, 7)])
def test_a_gap_is_named_and_recovered_from(seconds, back_within):
    recording = person(70)
    recording.loc[recording.time > 30.5, "time"] += seconds
    after = during(lab("quality", recording), 30.5 + seconds, np.inf)
    assert (after.bvp.iloc[0], after.sc.iloc[0]) == ("gap", "gap")
    assert states(during(after, 30.5 + seconds + back_within, np.inf)) == {("good", "good")}


def test_a_single_lost_sample_is_bridged():
    recording = person(40)
    quality = lab("quality", recording[recording.index % 50 != 49])
    assert states(during(quality, 8, 40)) == {("good", "good")}


@pytest.mark.parametrize("channel, value", [("bvp", 65535), ("sc", 655.35), ("sc", 0)])
def test_one_wild_value_reaches_no_window(channel, value):
    recording = person(60)
    clean = lab("features", recording, "--window", 20)
    recording.loc[30 * RATE, channel] = value
    spoiled = lab("features", recording, "--window", 20)
    assert (spoiled[f"{channel}_range"] <= clean[f"{channel}_range"]).all()


@pytest.mark.parametrize("bpm", [40, 70, 150])
def test_a_clipped_pulse_is_usable(bpm):
    recording = person(60, bpm)
    quality = lab("quality", recording.assign(bvp=recording.bvp.clip(2070, 2170)))
    assert set(during(quality, 12, 60).bvp) == {"good"}
    assert quality.heart_rate.median() == pytest.approx(bpm, rel=0.03)


def test_a_coarse_converter_is_not_a_stuck_one():
    recording = person(120)
    quality = lab("quality", recording.assign(sc=np.round(5 - recording.time / 2000, 2)))
    assert set(during(quality, 20, 120).sc) == {"good"}


@pytest.mark.parametrize("band", [None, (0.5, 5), (0.5, 3), (1, 2), (1.1, 1.8), (1.3, 1.5)])
def test_noise_hardly_ever_passes_for_a_pulse(band):
    time = np.arange(900 * RATE) / RATE
    quality = lab("quality", pd.DataFrame({"time": time, "bvp": noise(len(time), band)}))
    assert (quality.bvp == "good").mean() < 0.02


@pytest.mark.parametrize("bpm", [60, 72, 90, 120])
@pytest.mark.parametrize("weak", [0.3, 0.5, 0.7])
def test_strong_and_weak_beats_never_read_as_half_the_rate(bpm, weak):
    time, beats = np.arange(70 * RATE) / RATE, beat_times(70, bpm)
    latest = np.searchsorted(beats - 0.15, time)
    gain = np.where(latest % 2, 1, weak)
    wave = (pulse_wave(time, beats) - pulse_wave(time, [])) * gain + 0.01 * noise(len(time))
    quality = lab("quality", pd.DataFrame({"time": time, "bvp": wave}))
    rates = quality[quality.bvp == "good"].heart_rate.dropna()
    assert rates.between(0.9 * bpm, 1.1 * bpm).all()


@pytest.mark.plain
def test_a_real_pulse_is_known_when_upside_down_and_never_when_upright():
    pulses = list(real_pulses())
    assert not any(called_inverted(pulse, 1) for pulse in pulses)
    assert np.mean([called_inverted(during(pulse, 0, 150), -1) for pulse in pulses]) >= 0.9


@pytest.mark.plain
def test_every_real_recording():
    for row in pd.read_csv(shared_data("recordings.index.csv")).itertuples():
        path = shared_data(f"recordings/{row.name}.csv")
        quality = lab("quality", path)
        features = lab("features", path, "--window", 25 if row.seconds < 60 else 60, "--step", 10)
        assert len(features) > 0 and not (features.rr_rmssd > 200).any(), row.name
        assert not (quality.heart_rate > 135).any(), row.name
        if row.name.startswith("physiokit"):
            settled = during(quality, 30, np.inf)
            assert ((settled.bvp == "good") & (settled.sc == "good")).mean() > 0.85, row.name
        if row.reference_beats > 0:
            agree_with_ecg(row, quality, features, pd.read_csv(path.with_suffix(".beats.csv")))


def agree_with_ecg(row, quality, features, ecg):
    ecg["interval"] = ecg.time.diff()
    for second in quality[(quality.time % 5 == 0) & quality.heart_rate.notna()].itertuples():
        bpm = 60 / during(ecg, second.time - 7, second.time).interval.median()
        assert np.isnan(bpm) or 0.6 < second.heart_rate / bpm < 1.4, (row.name, second.time)
    for window in features.dropna(subset="rr_rmssd").itertuples():
        steps = during(ecg, window.time - 62, window.time).interval.diff()
        # The travel time of the pulse varies too, which adds to the heart's own variation.
        assert window.rr_rmssd < 1000 * np.sqrt((steps**2).mean()) + 50, (row.name, window.time)
