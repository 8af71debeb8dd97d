"""Beat intervals and heart rates as streams, alone and mixed with waveforms."""

import numpy as np
import pandas as pd
import pytest
from signals.waves import beat_times, during, lab, person

from support.programs import shared_data


def strap(beats):
    return pd.DataFrame({"time": beats[1:], "rr": 1000 * np.diff(beats)})


def mix(*tables):
    return pd.concat(tables).groupby("time", as_index=False).first()


def window(recording, length=90):
    return lab("features", recording, "--window", length, "--step", 1000, "--reasons").iloc[0]


def reason(row, feature):
    assert np.isnan(row[feature])
    return next(part.split(":")[0] for part in row.missing.split("; ") if feature in part.split())


def test_intervals_give_every_feature_of_the_heart_but_the_pulses():
    beats = beat_times(100, 70)
    row = window(strap(beats))
    rr = 1000 * np.diff(beats)[(beats[1:] > row.time - 90) & (beats[1:] <= row.time)]
    assert row.hr_mean == pytest.approx(60000 / rr.mean(), rel=0.005)
    assert row.rr_sd == pytest.approx(rr.std(ddof=1), rel=0.01)
    assert row.rr_rmssd == pytest.approx(np.sqrt(np.mean(np.diff(rr) ** 2)), rel=0.01)
    assert row.filter(regex="^(hr|rr)_").notna().all() and row.good_share == 1
    assert reason(row, "bvp_beat_amplitude") == reason(row, "sc_mean") == "no such signal"


@pytest.mark.parametrize("period", [1, 5, 10])
def test_a_heart_rate_gives_no_variability(period):
    time = np.arange(0, 121, period)
    row = window(pd.DataFrame({"time": time, "hr": 70 + time / 10}), 120)
    assert row.hr_mean == pytest.approx(76, abs=0.6)
    assert row.hr_slope == pytest.approx(0.1, rel=0.05)
    assert row.filter(regex="^rr_").isna().all()
    assert reason(row, "rr_rmssd") == "a heart rate has no beat intervals"


def test_heart_rate_and_skin_once_a_second():
    recording = pd.read_csv(shared_data("events/esports_ama0_m00.csv"))
    row, first = window(recording), during(recording, 1, 91)
    assert row.hr_mean == pytest.approx(first.hr.mean(), rel=0.001)
    assert row.sc_mean == pytest.approx(first.sc.mean(), rel=0.001)


@pytest.mark.parametrize("fault", ["false", "missed", "premature", "lost"])
def test_bad_beats_do_not_reach_the_features(fault):
    beats = beat_times(100, 70, sway=0.03)
    at = np.arange(10, 100, 12)
    if fault == "false":
        recording = strap(np.sort(np.append(beats, 0.6 * beats[at] + 0.4 * beats[at + 1])))
    elif fault == "missed":
        recording = strap(np.delete(beats, at))
    elif fault == "premature":
        recording = strap(beats - 0.25 * np.isin(np.arange(len(beats)), at))
    else:
        recording = strap(beats).drop(at)
    row, clean = window(recording), window(strap(beats))
    assert row.hr_mean == pytest.approx(clean.hr_mean, abs=0.3)
    assert row.rr_rmssd == pytest.approx(clean.rr_rmssd, rel=0.08)


def test_late_batches_are_chained_into_beat_times():
    beats = beat_times(200, 80)
    arrival = np.ceil((beats[1:] + 0.3) / 2) * 2
    order = pd.Series(arrival).groupby(arrival).cumcount()
    found = lab("beats", strap(beats).assign(time=arrival + 0.001 * order)).dropna(
        subset="interval"
    )
    assert len(found) >= len(beats) - 3
    settled = during(found, 40, 200)
    assert np.abs(settled.time.diff() - settled.interval).quantile(0.98) < 0.05
    assert (found.reported >= found.time - 0.002).all()


def test_a_real_straps_variability_is_kept():
    kept = []
    for number in range(1, 22):
        beats = pd.read_csv(shared_data(f"recordings/phone_{number:02}.beats.csv")).time.to_numpy()
        kept.append(lab("beats", strap(beats)).interval.count() / (len(beats) - 1))
    assert np.mean(kept) > 0.98


@pytest.mark.parametrize("lost, kept", [("rr", "sc"), ("sc", "rr")])
def test_losing_one_sensor_leaves_the_other(lost, kept):
    recording = mix(strap(beat_times(120, 70)), person(120, rate=20).drop(columns="bvp"))
    recording.loc[recording.time.between(40, 80), lost] = np.nan
    quality = lab("quality", recording)
    assert set(during(quality, 5, 120)[kept]) == {"good"} and len(during(quality, 5, 120)) == 115
    assert set(during(quality, 46, 80)[lost]) == {"gap"}
    assert set(during(quality, 84, 120)[lost]) == {"good"}


def test_a_pulse_takes_over_from_a_lost_strap():
    beats = beat_times(120, 70)
    recording = mix(person(120, beats=beats), during(strap(beats - 0.2), 0, 40))
    found = lab("beats", recording)
    assert found.time.diff().min() > 0.6 and len(during(found, 50, 110)) == pytest.approx(70, abs=2)
    assert during(lab("quality", recording), 10, 120).heart_rate.between(66, 74).all()


@pytest.mark.parametrize("values", [{"rr": 100}, {"rr": 3000}, {"hr": 900}])
def test_impossible_values_are_no_signal(values):
    row = window(pd.DataFrame({"time": np.arange(0, 100, 0.8), **values}))
    assert reason(row, "hr_mean") == "poor signal"


@pytest.mark.parametrize("good_s", [10, 27])
def test_a_window_that_was_mostly_poor_has_no_features(good_s):
    recording = person(91)
    recording.loc[recording.time > good_s, ["bvp", "sc"]] = 0
    row = window(recording)
    assert {reason(row, name) for name in ["hr_mean", "rr_lf", "rr_sd", "sc_mean"]} == {
        "poor signal"
    }


def test_a_slow_pulse_keeps_its_rate_and_loses_its_variability():
    row = window(person(91, rate=8))
    assert row.hr_mean == pytest.approx(70, abs=1)
    assert reason(row, "rr_rmssd") == reason(row, "rr_hf") == "the pulse is sampled too slowly"
