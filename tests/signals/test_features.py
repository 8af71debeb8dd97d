"""The 57 features against NumPy and SciPy, and against planted truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from signals.waves import RATE, during, lab, person

from support.programs import affectlab, shared_data

BANDS = {"ulf": (0, 0.0033), "vlf": (0.0033, 0.04), "lf": (0.04, 0.15), "hf": (0.15, 0.4)}


def level(t, x):
    return {
        "mean": x.mean(),
        "sd": x.std(ddof=1),
        "max": x.max(),
        "min": x.min(),
        "range": np.ptp(x),
        "time_corr": stats.pearsonr(t, x)[0],
        "autocorr": stats.pearsonr(x[:-1], x[1:])[0],
    }


def course(t, x):
    beta, gamma, _ = np.polyfit(t, x, 2)
    return {
        "first": x[0],
        "last": x[-1],
        "t_max": t[x.argmax()],
        "t_min": t[x.argmin()],
        "t_diff": t[x.argmax()] - t[x.argmin()],
        "slope": stats.linregress(t, x).slope,
        "quad_beta": beta,
        "quad_gamma": gamma,
    }


def differences(_, x):
    found = {}
    for lag in 1, 2:
        steps = x[lag:] - x[:-lag]
        found[f"diff{lag}"] = steps.mean()
        found[f"absdiff{lag}"] = np.abs(steps).mean()
        found[f"diff{lag}_norm"] = np.abs(steps).mean() / x.std(ddof=1)
    return found


def band_powers(beats):
    """The manual's periodogram, integrated far more finely than the product does."""
    rr = beats.interval.to_numpy()
    middle = beats.time.to_numpy() - rr / 2 - (beats.time.iloc[0] - rr[0])
    taper = np.sin(np.pi * middle / (middle[-1] + rr[-1] / 2)) ** 2
    centred = 1000 * (rr - np.average(rr, weights=taper * rr))
    for band, edges in BANDS.items():
        hz = np.linspace(*edges, 401)
        spectrum = np.exp(-2j * np.pi * np.outer(hz, middle)) @ (taper * rr * centred)
        yield band, integrate.simpson(2 * np.abs(spectrum) ** 2 / (taper**2 @ rr), x=hz)


def variability(beats):
    steps = 1000 * beats.interval.diff().dropna()
    return {
        "sd": 1000 * beats.interval.std(),
        "rmssd": np.sqrt((steps**2).mean()),
        "prr50": (steps.abs() > 50).mean(),
        **dict(band_powers(beats.dropna())),
    }


def reference(recording, beats, start, end):
    samples = recording[(recording.time > start + 0.001) & (recording.time <= end + 0.001)]
    t = np.arange(1, len(samples) + 1) / RATE
    hr = 60 / beats.interval.groupby(5 * np.ceil(beats.reported / 5)).mean()
    hr = hr[(hr.index > start) & (hr.index <= end)]
    beats = beats[(beats.time > start) & (beats.reported <= end)]
    found = {"bvp_beat_amplitude": beats.amplitude[beats.doubtful == 0].mean()}
    found |= {f"rr_{name}": value for name, value in variability(beats).items()}
    for prefix, times, values, groups in [
        ("hr", hr.index.to_numpy() - start, hr.to_numpy(), (level, course)),
        ("bvp", t, samples.bvp.to_numpy(), (level, differences)),
        ("sc", t, samples.sc.to_numpy(), (level, course, differences)),
    ]:
        for group in groups:
            found |= {f"{prefix}_{name}": value for name, value in group(times, values).items()}
    return found


@pytest.mark.parametrize(
    "name, window", [(None, 90), (None, 32.5), ("p11_baseline", 90), ("p21_hard", 240)]
)
def test_all_57_agree_with_numpy_and_scipy(name, window):
    recording = (
        pd.read_csv(shared_data(f"recordings/physiokit_{name}.csv")) if name else person(200)
    )
    beats = lab("beats", recording)
    rows = lab("features", recording, "--window", window, "--step", 17)
    assert len(rows) >= 4
    for _, row in rows.iterrows():
        expected = reference(recording, beats, row.time - window, row.time)
        assert len(expected) == 57 and set(expected) == set(rows.columns[1:58])
        total = sum(expected[f"rr_{band}"] for band in BANDS)
        for feature, value in expected.items():
            if feature[3:] in BANDS:
                assert row[feature] == pytest.approx(value, abs=0.02 * value + 0.005 * total), (
                    feature
                )
            else:
                assert row[feature] == pytest.approx(value, rel=1e-6, abs=1e-8), feature


@pytest.mark.parametrize("band, hz", [("vlf", 0.02), ("lf", 0.1), ("hf", 0.25)])
def test_a_planted_rhythm_has_its_power_in_its_band(band, hz):
    beats = [0.5]
    while beats[-1] < 305:
        beats.append(beats[-1] + 0.85 + 0.04 * np.sin(2 * np.pi * hz * beats[-1]))
    row = lab("features", person(300, beats=np.array(beats)), "--window", 300).iloc[0]
    for other in BANDS:
        assert row[f"rr_{other}"] == pytest.approx(40**2 / 2 if other == band else 0, abs=30)


def test_beat_amplitude_is_the_planted_one():
    time = np.arange(31 * RATE) / RATE
    phase = 2 * np.pi * 1.1 * time
    wave = np.sin(phase) + 0.3 * np.sin(2 * phase)
    recording = pd.DataFrame({"time": time, "bvp": 7 + 3 * wave / np.ptp(wave)})
    row = lab("features", recording, "--window", 30).iloc[0]
    assert row.bvp_beat_amplitude == pytest.approx(3, rel=0.02)
    assert row.hr_mean == pytest.approx(66, rel=0.001)


def test_no_statistic_uses_or_spans_a_gap():
    recording = person(90).drop(columns="bvp")
    row = lab("features", recording.drop(during(recording, 40, 50).index), "--reasons").iloc[0]
    # The first second after a gap is not trusted either.
    sc = recording.sc.where(~recording.time.between(40, 51, inclusive="left")).iloc[1:]
    expected = {
        "good_share": sc.notna().mean(),
        "sc_sd": sc.std(),
        "sc_diff2": sc.diff(2).mean(),
        "sc_absdiff1": sc.diff().abs().mean(),
        "sc_autocorr": sc.autocorr(),
        "sc_quad_beta": np.polyfit(recording.time[sc.dropna().index], sc.dropna(), 2)[0],
    }
    assert dict(row[list(expected)]) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("absent, prefixes", [("sc", "scr?"), ("bvp", "hr|bvp|rr")])
def test_an_absent_signal_leaves_its_features_empty_with_the_reason(absent, prefixes):
    row = lab("features", person(90).drop(columns=absent), "--reasons").iloc[0]
    missing = list(row.filter(regex=f"^({prefixes})_").index)
    assert row[missing].isna().all()
    assert row.missing.split("; ")[0] == "no such signal: " + " ".join(missing)


@pytest.mark.parametrize("start", [0, -7.25, 1.7e9])
def test_rows_end_full_windows_on_the_clock_of_the_file(start):
    recording = person(40)
    rows = lab(
        "features", recording.assign(time=recording.time + start), "--window", 30, "--step", 2.5
    )
    assert list(rows.time - start) == [30, 32.5, 35, 37.5, 40]
    assert rows.sc_last.iloc[-1] == pytest.approx(recording.sc.iloc[-1], rel=1e-11)


@pytest.mark.parametrize(
    "option, value", [("--window", 5), ("--window", 601), ("--window", "nan"), ("--step", 0)]
)
def test_a_bad_option_is_refused(option, value):
    assert option in affectlab("features", "any.csv", option, value, status=2).stderr


@pytest.mark.parametrize(
    "command, text, status, message",
    [
        ("features", "time,bvp\n0,1\n0.1,high\n", 1, "bad.csv:3:"),
        ("quality", "time,bvp\n1,1\n0,1\n", 1, "bad.csv:3:"),
        ("features", "time,bvp\n0,1\n", 0, "no full window"),
    ],
)
def test_an_unusable_recording_is_explained(tmp_path, command, text, status, message):
    (tmp_path / "bad.csv").write_text(text)
    assert message in affectlab(command, tmp_path / "bad.csv", status=status).stderr


def test_one_pass_also_writes_the_other_tables_but_never_over_its_recording(tmp_path):
    recording, text = tmp_path / "simulated.csv", affectlab("simulate", "--seconds", 120).stdout
    recording.write_text(text)
    others = ("beats", "responses", "quality")
    options = [f"--{name}={tmp_path / name}" for name in others]
    printed = affectlab("features", recording, *options).stdout
    assert printed == affectlab("features", recording).stdout
    for name in others:
        assert (tmp_path / name).read_text() == affectlab(name, recording).stdout

    (tmp_path / "events.csv").write_text("time,event\n50,hit\n")
    affectlab("features", recording, "--beats", recording, status=1)
    for victim in (recording, tmp_path / "events.csv"):
        affectlab(
            "epochs", recording, "--events", tmp_path / "events.csv", "--out", victim, status=1
        )
    assert recording.read_text() == text
