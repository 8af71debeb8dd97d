"""XDF, EDF and BDF: pyxdf's values for real files, and physiology in files written here from the
specifications."""

import os
import struct

import numpy as np
import pytest

from data.lab import query
from data.test_formats import events, load, refusal, signal, started
from support.programs import shared_data

BOUNDARY = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")


def pulse(times):
    phase = 2 * np.pi * 1.25 * np.asarray(times)
    return 100 * np.sin(phase) + 40 * np.sin(2 * phase) + 15 * np.sin(3 * phase)


def heart_rate(database):
    return 60 / np.median(query(database, "SELECT interval FROM beats WHERE interval"))


@pytest.mark.parametrize(
    "name, source, samples, first_value, times, markers",
    [
        ("minimal", "SendDataC/1", 9, 192, (5.0, 5.8), (9, 5.1, 5.9)),
        (
            "clock_resets",
            "BioSemi/1",
            27815,
            0.14180787,
            (810.0948, 1383.0923),
            (175, 812.9279, 1380.8195),
        ),
        ("empty_streams", "1", 10, 0, (91725.2139, 91734.2139), (1, 91725.0140, 91725.0140)),
    ],
)
def test_real_xdf_agrees_with_pyxdf(database, name, source, samples, first_value, times, markers):
    result = load(shared_data(f"formats/xdf/{name}.xdf"), database, "--bvp", source)
    stamps, values = signal(database, "bvp")
    assert len(values) == samples and values[0] == pytest.approx(first_value)
    assert stamps[[0, -1]] + result["time_origin"] == pytest.approx(times, abs=1e-4)
    marked = [time + result["time_origin"] for time, _, _ in events(database)]
    assert (len(marked), marked[0], marked[-1]) == pytest.approx(markers, abs=1e-4)


def counted(data):
    return struct.pack("<BI", 4, len(data)) + data


def chunk(tag, stream, content):
    return counted(struct.pack("<HI", tag, stream) + content)


def header(stream, name, kind, rate, layout, channels):
    described = "".join(
        f"<channel><label>{label}</label><unit>{unit}</unit></channel>" for label, unit in channels
    )
    xml = (
        f"<info><name>{name}</name><type>{kind}</type><nominal_srate>{rate}</nominal_srate>"
        f"<channel_count>{len(channels) or 1}</channel_count>"
        f"<channel_format>{layout}</channel_format>"
        f"<desc><name>other</name><channels>{described}</channels></desc></info>"
    )
    return chunk(2, stream, xml.encode())


def samples(stream, stamped):
    body = b"".join(
        (b"\0" if stamp is None else struct.pack("<Bd", 8, stamp)) + data for stamp, data in stamped
    )
    return chunk(3, stream, struct.pack("<BI", 4, len(stamped)) + body)


def lab_recording(jitter_s=0.0, restart_at=None):
    """40 s. The pulse's computer is 100 s ahead and drifts; the game's is 7 s behind."""

    def remote(time):
        return 1.0002 * time + (100 if restart_at is None or time < restart_at else -1010)

    random = np.random.default_rng(1)
    parts = [
        b"XDF:",
        header(1, "Finger", "Physio", 64, "float32", [("Accel", "g"), ("PPG", "mV")]),
        header(2, "Palm", "EDA", 4, "double64", [("left", "kOhm")]),
        header(3, "Game", "Markers", 0, "string", []),
        chunk(4, 3, struct.pack("<dd", 993, 7)),
    ]
    for second in range(1000, 1040):
        times = second + np.arange(64) / 64
        stamps = [remote(time) + random.normal(0, jitter_s) for time in times]
        values = [struct.pack("<ff", 1, value) for value in pulse(times)]
        parts.append(samples(1, list(zip(stamps, values, strict=True))))
        ohms = struct.pack("<d", 200)
        parts.append(samples(2, [(second, ohms)] + [(None, ohms)] * 3))
        if second % 5 == 0:
            late_s = 0.05 * (second == 1015 and restart_at is None)
            parts.append(
                chunk(4, 1, struct.pack("<dd", remote(second), second - remote(second) + late_s))
            )
            parts.append(counted(struct.pack("<H", 5) + BOUNDARY))
        if second in (1012, 1030):
            parts.append(samples(3, [(second - 7, counted(b"boss"))]))
    return b"".join(parts + [chunk(6, stream, b"<info/>") for stream in (1, 2, 3)])


def written(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return tmp_path / "file"


@pytest.mark.parametrize("restart_at", [None, 1020])
def test_xdf_streams_meet_on_one_clock(tmp_path, database, restart_at):
    result = load(written(tmp_path, lab_recording(restart_at=restart_at)), database)
    assert [result["channels"][name]["source"] for name in ("bvp", "sc")] == [
        "Finger/PPG",
        "Palm/left",
    ]
    assert np.allclose(signal(database, "bvp")[0], np.arange(2560) / 64, atol=2e-4)
    assert np.allclose(signal(database, "sc"), [np.arange(160) / 4, [5] * 160], atol=2e-4)
    assert events(database) == [(pytest.approx(time, abs=2e-4), "boss", None) for time in (12, 30)]
    assert heart_rate(database) == pytest.approx(75, abs=0.2)


def test_xdf_stamps_that_jitter_are_smoothed(tmp_path, database):
    load(written(tmp_path, lab_recording(jitter_s=0.01)), database)
    times = signal(database, "bvp")[0]
    assert len(times) == 2560 and np.diff(times[40:-40]).std() < 0.0005


def test_xdf_channels_are_chosen_by_name(tmp_path, database):
    path = written(tmp_path, lab_recording())
    assert "1 'Finger/Accel', 2 'Finger/PPG'" in refusal(path, database, "--bvp", "finger")
    assert "'Game'" in refusal(path, database, "--marker", "Gam")
    result = load(path, database, "--bvp", "finger/accel", "--sc", "none", "--marker", "none")
    assert (list(result["channels"]), result["events"]) == (["bvp"], 0)
    assert set(signal(database, "bvp")[1]) == {1}


def test_xdf_cut_short_or_damaged_gives_what_it_holds(tmp_path, database):
    whole = lab_recording()
    result = load(written(tmp_path, whole[: len(whole) // 2]), database)
    assert 19 < result["duration"] < 21 and "cut short" in result["warnings"][-1]
    third = len(whole) // 3
    result = load(
        written(tmp_path, whole[:third] + b"\xff" * 3000 + whole[third + 3000 :]), database
    )
    assert result["duration"] > 39.9 and result["gaps"] == 1 and "damaged" in result["warnings"][-1]


def edf(signals, seconds, width=2, annotations=None):
    """`signals` are (label, unit, largest physical value, digital samples)."""
    top = 2 ** (8 * width - 1) - 1
    if annotations is not None:
        signals = [*signals, ("EDF Annotations", "", 1, [0] * 30 * seconds)]

    def fields(size, *values):
        return "".join(str(value).ljust(size) for value in values)

    labels, units, most, data = zip(*signals, strict=True)
    count = len(signals)
    text = fields(80, "X X X X", "Startdate 02-JAN-2020 X X X") + "02.01.2003.04.05"
    text += fields(8, 256 * (count + 1)) + fields(44, "" if annotations is None else "EDF+C")
    text += fields(8, seconds, 1) + fields(4, count) + fields(16, *labels) + " " * 80 * count
    text += fields(8, *units, *(-value for value in most), *most)
    text += fields(8, *(-top - (label == "EDF Annotations") for label in labels), *[top] * count)
    text += " " * 80 * count + fields(8, *(len(row) // seconds for row in data)) + " " * 32 * count
    parts = [b"0       " if width == 2 else b"\xffBIOSEMI", text.encode()]
    for second in range(seconds):
        for label, row in zip(labels, data, strict=True):
            if label == "EDF Annotations":
                notes = f"+{second}\x14\x14\0" + annotations.get(second, "")
                parts.append(notes.encode().ljust(60, b"\0"))
                continue
            rate = len(row) // seconds
            values = row[second * rate : (second + 1) * rate]
            parts += [int(value).to_bytes(width, "little", signed=True) for value in values]
    return b"".join(parts)


PLETH = ("Pleth", "mV", 32767, np.round(100 * pulse(np.arange(30 * 128) / 128)))


def test_edf_with_annotations(tmp_path, database):
    signals = [("EEG Fpz", "uV", 100, [0] * 30), PLETH, ("EDA", "uS", 32.767, [4500] * 240)]
    path = written(tmp_path, edf(signals, 30, annotations={3: "+3.25\x152\x14boss\x14\0"}))
    assert load(path, database)["warnings"] == []
    assert np.allclose(signal(database, "bvp"), [np.arange(30 * 128) / 128, PLETH[3]], atol=1e-6)
    assert np.allclose(signal(database, "sc"), [np.arange(240) / 8, [4.5] * 240])
    assert events(database) == [(3.25, "boss", 2)]
    assert started(database) == "2020-01-02T03:04:05.000Z"
    assert heart_rate(database) == pytest.approx(75, abs=0.2)


def test_bdf_with_triggers(tmp_path, database):
    status = [0x100000 + (7 if 40 <= i < 44 else 0) + 0x10000 * (i > 80) for i in range(120)]
    signals = [("GSR1", "nS", 8388607, [6500] * 120), ("Status", "Boolean", 8388607, status)]
    load(written(tmp_path, edf(signals, 30, width=3)), database)
    assert set(signal(database, "sc")[1]) == {6.5}
    assert events(database) == [(10, "7", None)]


@pytest.mark.parametrize("records", [b"30      ", b"-1      "])
def test_edf_cut_short_gives_its_whole_records(tmp_path, database, records):
    whole = edf([PLETH], 30)
    path = written(tmp_path, whole[:236] + records + whole[244 : 512 + 256 * 20 + 99])
    result = load(path, database)
    assert result["samples"] == 20 * 128 and "cut short" in result["warnings"][0]
    os.truncate(path, 400)
    assert "not a valid EDF" in refusal(path, database)
