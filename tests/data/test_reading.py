"""One reader for every command: tables as people save them give the clean file's numbers."""

import gzip
import math
import os
from datetime import datetime, timedelta

import numpy as np
import pytest

from data.lab import query
from support.programs import affectlab, affectlab_json, affectlab_rows, shared_data

FEATURES = ["hr_mean", "rr_rmssd", "sc_mean", "sc_slope"]
WINDOW = ["--window", 30, "--step", 30]
UTC = {**os.environ, "TZ": "UTC"}


def pulse(time):
    phase = 2 * math.pi * (1.2 * time + 0.1 * math.sin(1.5 * time))
    return round(100 * math.sin(phase) + 40 * math.sin(2 * phase) + 15 * math.sin(3 * phase), 3)


SAMPLES = [(i / 32, pulse(i / 32), 5 + i / 3200) for i in range(32 * 32)]


def table(header, row=lambda time, bvp, sc: (time, bvp, sc), separator=","):
    lines = [separator.join(map(str, row(*sample))) for sample in SAMPLES]
    return "\n".join([header, *lines] if header else lines) + "\n"


def timed(header, spell):
    return table(header, lambda time, bvp, sc: (spell(time), bvp, sc))


def dated(layout, start=datetime(2024, 3, 1, 23, 59, 50)):
    return lambda time: (start + timedelta(seconds=time)).strftime(layout)


def skin_as(header, convert):
    return table(header, lambda time, bvp, sc: (time, bvp, convert(sc)))


def saved(tmp_path, text):
    path = tmp_path / "in.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def measure(path, *options, names=FEATURES, window=WINDOW):
    row = affectlab_rows("features", path, *window, *options, env=UTC)[0]
    return [float(row[name]) for name in names]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return measure(saved(tmp_path_factory.mktemp("clean"), table("time,bvp,sc")))


CLEAN = table("time,bvp,sc")
UNTIMED = table("", lambda time, bvp, sc: (bvp, sc))
WAYS = {
    "field names": (table("Timestamp,Pleth,GSR"),),
    "round units": (table("Time (s),PPG (mV),EDA (µS)"),),
    "square units": (timed("t [ms],ppg [a.u.],Skin conductance [uS]", lambda t: 1000 * t),),
    "unit suffixes": (timed("time_ms,ppg_raw,eda_uS", lambda t: 1000 * t),),
    "R's names": (timed("Time..ms.,PPG,EDA..uS.", lambda t: 1000 * t),),
    "latin-1": (table("time,bvp,EDA (µS)").encode("latin-1"),),
    "units row": (table("time,PPG,GSR\nns,mV,kOhm", lambda t, b, s: (1e9 * t, b, 1000 / s)),),
    "kilohms": (skin_as("time,bvp,GSR (kΩ)", lambda sc: 1000 / sc),),
    "siemens": (skin_as("time,bvp,sc [S]", lambda sc: sc / 1e6),),
    "ohms by option": (skin_as("time,bvp,sc", lambda sc: 1e6 / sc), "--sc-unit", "ohm"),
    "iso": (timed("time,bvp,sc", dated("%Y-%m-%dT%H:%M:%S.%f+01:00")),),
    "day first": (timed("datetime,bvp,sc", dated("%d/%m/%Y %H:%M:%S.%f")),),
    "twelve hours": (timed("time,bvp,sc", dated("%m/%d/%Y %I:%M:%S.%f %p")),),
    "clock": (timed("time,bvp,sc", dated("%H:%M:%S.%f")),),
    "minutes": (timed("time,bvp,sc", dated("%M:%S.%f")),),
    "epoch s": (timed("timestamp,bvp,sc", lambda t: 1.7e9 + t),),
    "epoch ms": (timed("timestamp,bvp,sc", lambda t: 1.7e12 + 1000 * t),),
    "epoch ns": (timed("timestamp,bvp,sc", lambda t: 17 * 10**17 + int(1e9 * t)),),
    "whole seconds": (timed("time,bvp,sc", int),),
    "pandas": (table("Unnamed: 0,time,bvp,sc", lambda t, b, s: (int(32 * t), t, b, s)),),
    "pandas dates": (timed(",bvp,sc", dated("%Y-%m-%d %H:%M:%S.%f")),),
    "numpy": (table("# time  bvp sc", separator="  "),),
    "neurokit": (
        table("time,PPG_Rate,PPG_Raw,EDA_Raw,EDA_Tonic", lambda t, b, s: (t, 70, b, s, 1)),
    ),
    "preamble": ("EDA\nTime,12:00\nRate,32\n2024\n" + CLEAN,),
    "a row each": (table("time,bvp,sc", lambda t, b, s: (t, b, f"\n{t}", "", s)),),
    "gzip": (gzip.compress(CLEAN.encode()),),
    "cut short": (CLEAN + "32.0,1",),
    "zeros at the end": (CLEAN + "\0" * 500,),
    "by name": (table("a,b (V),c"), "--time", "A", "--bvp", "b", "--sc", "c"),
    "by number": (table(""), "--time", 1, "--bvp", 2, "--sc", 3),
    "ms by option": (timed("time,bvp,sc", lambda t: 1000 * t), "--time-unit", "ms"),
    "row count": (timed("time,bvp,sc", lambda t: int(32 * t)), "--rate", 32),
    "no header": (UNTIMED.replace(",", ";").replace(".", ","), "--rate=32", "--bvp=1", "--sc=2"),
    "inverted": (table("time,bvp,sc", lambda t, b, s: (t, -b, s)), "--invert"),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving_gives_the_same_features(tmp_path, clean, way):
    text, *options = WAYS[way]
    assert measure(saved(tmp_path, text), *options) == pytest.approx(clean, rel=1e-3)


MESSAGES = {
    "milliseconds": (timed("time,bvp,sc", lambda t: 1000 * t), 1, "--time-unit ms"),
    "microseconds": (timed("time,bvp,sc", lambda t: 1e6 * t), 1, "--time-unit us"),
    "row count": (timed("time,bvp,sc", lambda t: int(32 * t)), 1, "--rate"),
    "rounded": (timed("time,bvp,sc", lambda t: "1.7E+12"), 1, "spreadsheet"),
    "reset": (timed("time,bvp,sc", lambda t: t % 20), 1, "in.csv:642: time goes back"),
    "no time": ("bvp,sc\n" + UNTIMED, 1, "--rate"),
    "no names": (UNTIMED, 1, "--bvp"),
    "two pulses": (table("time,PPG left,PPG right"), 1, "2 'PPG left', 3 'PPG right'"),
    "volts": (table("time,bvp,EDA (V)"), 1, "--sc-unit"),
    "bare resistance": (table("time,bvp,skin resistance"), 1, "--sc-unit"),
    "counts": (skin_as("time,bvp,sc", lambda sc: 1912), 0, "cannot be microsiemens"),
    "siemens": (skin_as("time,bvp,sc", lambda sc: sc / 1e6), 0, "--sc-unit S"),
    "unused": (table("time,bvp,hand"), 0, "unused: 3 'hand'"),
    "loose name": (table("time,finger PPG,sc"), 0, "took column 2"),
    "empty": (skin_as("time,bvp,sc", lambda sc: ""), 0, "no values"),
    "breathing": (table("time,bvp,RR"), 0, "--rr none"),
    "repeat": (CLEAN.replace("\n10.03125,", "\n10.0,"), 0, "first on line 323"),
}


@pytest.mark.parametrize("case", MESSAGES)
def test_every_command_gives_the_same_message(tmp_path, database, case):
    text, status, words = MESSAGES[case]
    path = saved(tmp_path, text)
    message = affectlab("beats", path, status=status).stderr
    assert words in message
    for command in (["features", *WINDOW], ["run"], ["import", "-d", database]):
        assert affectlab(*command, path, status=status).stderr.startswith(message)


def test_a_clean_file_gets_no_message(tmp_path):
    assert affectlab("beats", saved(tmp_path, CLEAN)).stderr == ""


def test_a_held_marker_is_one_event(tmp_path, database):
    text = table("time,sc,Trigger", lambda t, b, s: (t, s, 1 if 5 < t < 8 else 2 * (t >= 8)))
    affectlab("import", saved(tmp_path, text), "-d", database)
    assert query(database, "SELECT time, name FROM events") == [(5.03125, "1"), (8, "2")]


INTERVALS = [800 + 40 * (-1) ** i for i in range(50)]
BEATS = [(sum(INTERVALS[: i + 1]) / 1000, rr) for i, rr in enumerate(INTERVALS)]
HELD = [(i / 32, [0, *(rr for t, rr in BEATS if t <= i / 32)][-1]) for i in range(1280)]


@pytest.mark.parametrize(
    "header, rows",
    [
        ("time,rr", BEATS),
        ("time,IBI", [(time, rr / 1000) for time, rr in BEATS]),
        ("RR-interval [ms]", [(rr,) for rr in INTERVALS]),
        ("time,rr", [(math.ceil(time), rr) for time, rr in BEATS]),
        ("time,rr", HELD),
    ],
    ids=["ms", "seconds", "no times", "batched", "held"],
)
def test_beat_intervals_alone_are_enough(tmp_path, database, header, rows):
    path = saved(tmp_path, "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]))
    assert measure(path, names=FEATURES[:2]) == pytest.approx([75, 80], rel=0.02)
    assert affectlab_json("import", path, "-d", database)["gaps"] == 0
    assert query(database, "SELECT count(*) FROM heart_samples WHERE rr > 0")[0][0] >= 49


def test_heart_rate_and_skin_once_a_second(tmp_path, database):
    path = saved(tmp_path, "time,Heart Rate (bpm),sc\n")
    path.write_text(path.read_text() + "".join(f"{t},70,{5 + t / 100}\n" for t in range(40)))
    assert measure(path, names=["hr_mean", "sc_slope"]) == pytest.approx([70, 0.01], rel=0.03)
    result = affectlab_json("import", path, "-d", database)
    assert (set(result["channels"]), result["gaps"], result["warnings"]) == ({"hr", "sc"}, 0, [])


@pytest.mark.plain
@pytest.mark.parametrize(
    "case",
    [
        "name-eda",
        "name-ppg-eda",
        "name-units",
        "time-date",
        "time-duplicate",
        "time-ms --time-unit ms",
        "time-index --rate 32",
        "no-time --rate 32",
        "sc-kohm --sc-unit kohm",
        "inverted --invert",
    ],
)
def test_a_real_recording_saved_another_way(case):
    name, *options = case.split()
    window = ["--window", 60, "--step", 60]
    reference = measure(shared_data("cases/reference.csv"), window=window)
    assert reference[0] == pytest.approx(78.78, rel=0.03)
    found = measure(shared_data(f"cases/{name}.csv"), *options, window=window)
    assert found == pytest.approx(reference, rel=0.03)


@pytest.mark.parametrize("name", ["inverted", "inverted-phone"])
def test_an_upside_down_pulse_is_named(name):
    path = shared_data(f"cases/{name}.csv")
    assert "give --invert" in affectlab("beats", path).stderr
    assert affectlab("beats", path, "--invert").stderr == ""


def test_numbers_of_any_length_are_read_as_python_reads_them(tmp_path):
    chance = np.random.default_rng(1)
    sizes = chance.normal(size=3000) * 10.0 ** chance.integers(-3, 12, 3000)
    texts = [f"{size:.{chance.integers(0, 18)}f}" for size in sizes] + ["5.", ".5", "-.5", "1e3"]
    path, database = tmp_path / "digits.csv", tmp_path / "digits.db"
    path.write_text("time,bvp\n" + "".join(f"{i / 32},{text}\n" for i, text in enumerate(texts)))
    affectlab("import", path, "--database", database)
    assert query(database, "SELECT bvp FROM samples ORDER BY time") == [(float(t),) for t in texts]
