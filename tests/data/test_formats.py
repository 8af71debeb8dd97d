"""Vendors' files: the real ones, read here a second way, and made ones with planted faults."""

import csv
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from data.lab import query
from support.programs import BUILD, affectlab, affectlab_json, affectlab_rows, shared_data

UTC = {**os.environ, "TZ": "UTC"}


def load(source, database, *options):
    return affectlab_json("import", source, "--database", database, *options, env=UTC)


def signal(database, channel):
    sql = f"SELECT time, {channel} FROM samples WHERE {channel} NOT NULL ORDER BY time"
    return np.array(query(database, sql)).T


def started(database):
    return query(database, "SELECT started_utc FROM sessions")[0][0]


def events(database):
    return query(database, "SELECT time, name, value FROM events")


def made(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    return tmp_path / name


def refusal(source, database, *options):
    return affectlab("import", source, "--database", database, *options, status=1).stderr


def test_real_e4(database):
    folder = shared_data("formats/e4_S23")
    load(folder, database)
    for channel, name in (("bvp", "BVP.csv"), ("sc", "EDA.csv")):
        start, rate, *values = np.loadtxt(folder / name)
        assert np.array_equal(signal(database, channel), [np.arange(len(values)) / rate, values])
    tags = np.loadtxt(folder / "tags_S23.csv") - start
    assert events(database) == [(time, "tag", None) for time in tags]
    assert started(database) == "2022-02-28T12:44:29.000Z"


@pytest.mark.parametrize(
    "name, channel, rate, scale",
    [
        ("bvp_sample", "bvp", 1000, 1),
        ("bvp_motion_artifact", "bvp", 1000, 1),
        ("eda_slow_signal", "sc", 100, 3 / 2**16 / 0.12),
    ],
)
def test_real_opensignals(database, name, channel, rate, scale):
    path = shared_data(f"formats/opensignals/{name}.txt")
    result = load(path, database)
    codes = np.loadtxt(path)[:, -1]
    assert np.allclose(signal(database, channel), [np.arange(len(codes)) / rate, codes * scale])
    assert result["gaps"] == 0
    assert ("taken for the pulse" in str(result["warnings"])) == ("motion" in name)


def test_real_shimmer(database):
    path = shared_data("formats/shimmer/read_test_data.csv")
    load(path, database, "--bvp", "A12")
    stamps, sc, a12 = np.loadtxt(path, delimiter=";", skiprows=3, usecols=(0, 10, 15)).T
    times, values = signal(database, "sc")
    assert np.array_equal(values, sc) and np.array_equal(signal(database, "bvp")[1], a12)
    arrivals = (stamps - stamps[0]) / 1000
    assert np.allclose(signal(database, "arrival")[1], arrivals)
    assert np.abs(times - arrivals).max() < 0.03
    assert np.diff(times).std() < np.diff(arrivals).std() / 5
    assert started(database) == "2020-07-28T10:56:50.034Z"


def test_real_emotibit(database):
    (path,) = shared_data("formats/emotibit").glob("*.csv")
    load(path, database)
    packets = list(csv.reader(path.open()))
    for channel, tag, sign, rate in (("bvp", "PG", -1, 25), ("sc", "EA", 1, 15)):
        times, values = signal(database, channel)
        assert list(values) == [sign * float(v) for p in packets if p[3] == tag for v in p[6:]]
        assert np.allclose(np.diff(times), 1 / rate, atol=0.005)
    marks = [(int(p[0]) / 1000 - 21.358, p[13]) for p in packets if p[3] == "LM"]
    assert events(database) == [(pytest.approx(time), name, None) for time, name in marks]
    devices_own = np.median([float(p[6]) for p in packets if p[3] == "BI"]) / 1000
    assert np.median(query(database, "SELECT interval FROM beats WHERE interval")) == pytest.approx(
        devices_own, rel=0.05
    )


def opensignals(rows, **changes):
    device = {
        "position": 0,
        "device": "bitalino_rev",
        "sampling rate": 100,
        "date": "2020-1-2",
        "time": "3:4:5.600",
        "column": ["nSeq", "I1", "A1", "A3"],
        "sensor": ["BVP", "EDA"],
        "label": ["A1", "hand"],
        "resolution": [4, 1, 10, 10],
    }
    second = changes.pop("second", None)
    devices = {"b": {**device, "position": 1, **second}} if second else {}
    header = json.dumps({**devices, "a": {**device, **changes}})
    body = "".join("\t".join(map(str, row)) + "\t\n" for row in rows)
    return f"# OpenSignals Text File Format\n# {header}\n# EndOfHeader\n{body}"


def shimmer(rows, names="PPG_A13_CAL,S_GSR_Skin_Conductance_CAL", units="mV,uS"):
    head = f'"sep=,"\nS_Timestamp_Unix_CAL,S_{names},S_Event_Marker_CAL,\nms,{units},no_units,\n'
    return head + "".join(",".join(map(str, row)) + ",\n" for row in rows)


OPENSIGNALS = opensignals([(14, 0, 500, 205), (15, 1, 501, 205), (2, 1, 502, 410), (3, 0, 9, 0)])
SHIMMER = shimmer(
    [(1700000000100 + 31.25 * i, 1500.5, 2.5, mark) for i, mark in enumerate((-1, 4, 4, -1))]
)
EMOTIBIT = """\
900,0,1,TL,1,100,2020-01-02_03-04-05-250000
1040,1,2,PG,1,100,10,11
1040,2,2,PI,1,100,20,21
1040,3,1,EA,1,100,0.5
1120,4,2,PG,1,100,12,13
1120,5,2,PI,1,100,22,23
1150,6,2,UN,1,100,2020-01-02_03-04-05-500000,boss
1173,7,2,EA,1,100,0.25,0.75
1200,8,2,PG,1,100,14,15
2200,9,2,PG,1,100,16,17
2280,10,2,PG,1,100,18,19
"""


def test_opensignals_counter_gives_gaps_and_inputs_give_markers(tmp_path, database):
    load(made(tmp_path, "a.txt", OPENSIGNALS), database)
    assert np.allclose(
        signal(database, "sc"), [[0, 0.01, 0.04, 0.05], [5.005, 5.005, 10.01, 0]], atol=0.001
    )
    assert query(database, "SELECT start_time, end_time, lost_samples FROM gaps") == [
        (0.01, 0.04, 2)
    ]
    assert events(database) == [(0.01, "I1", 1), (0.05, "I1", 0)]
    assert started(database) == "2020-01-02T03:04:05.600Z"


def test_opensignals_with_two_devices_needs_a_choice(tmp_path, database):
    text = opensignals([(0, 0, 1, 2, 0, 0, 768, 512)], second={"sensor": ["EMG", "EDA"]})
    path = made(tmp_path, "a.txt", text)
    assert "A3 (EDA, column 8)" in refusal(path, database)
    load(path, database, "--sc", 8, "--emg-smile", 7)
    assert query(database, "SELECT bvp, sc, emg_smile FROM samples") == [
        pytest.approx((1, 12.5, 0.25 * 3300 / 1009))
    ]


def test_opensignals_converted_values_are_kept(tmp_path, database):
    load(made(tmp_path, "a.txt", opensignals([(0, 0, 0.5, 7.25)], convertedValues=1)), database)
    assert query(database, "SELECT bvp, sc FROM samples") == [(0.5, 7.25)]


def test_shimmer_markers_and_even_stamps(tmp_path, database):
    load(made(tmp_path, "a.csv", SHIMMER), database)
    assert list(signal(database, "bvp")[0]) == [0, 1 / 32, 2 / 32, 3 / 32]
    assert events(database) == [(1 / 32, "marker", 4), (3 / 32, "marker_end", 4)]


def test_shimmer_resistance_and_formatted_stamps(tmp_path, database):
    rows = [("2020/01/02 03:04:05.250", 400, -1), ("2020/01/02 03:04:05.500", 250, -1)]
    load(made(tmp_path, "a.csv", shimmer(rows, "GSR_Skin_Resistance_CAL", "kOhms")), database)
    assert signal(database, "sc").tolist() == [[0, 0.25], [2.5, 4]]
    assert started(database) == "2020-01-02T03:04:05.250Z"


def test_emotibit_lost_packets_notes_and_a_cut_last_line(tmp_path, database):
    result = load(made(tmp_path, "a.csv", EMOTIBIT + "2360,11,2,PG,1,100,2"), database)
    times = [0, 0.04, 0.08, 0.12, 0.16, 0.2, 1.16, 1.2, 1.24, 1.28]
    assert signal(database, "bvp").tolist() == [times, list(range(-10, -20, -1))]
    assert query(database, "SELECT start_time, end_time FROM gaps") == [(0.2, 1.16)]
    assert events(database) == [(0.15, "boss", None)]
    assert started(database) == "2020-01-02T03:04:05.350Z"
    assert "cut short" in result["warnings"][0]
    load(tmp_path / "a.csv", tmp_path / "infrared.db", "--bvp", "pi", "--sc", "none")
    assert query(tmp_path / "infrared.db", "SELECT raw_bvp, sc FROM samples") == [
        (value, None) for value in range(20, 24)
    ]


def test_e4_with_dates_and_a_later_second_signal(tmp_path, database):
    made(tmp_path, "e4/BVP.csv", "2020-01-02 03:04:05\n2.0\n1\n2\n3\n")
    made(tmp_path, "e4/EDA.csv", "2020-01-02 03:04:06,,\n1.0,,\n7,,\n8,,\n")
    made(tmp_path, "e4/tags.csv", "2020-01-02 03:04:06.5\n")
    load(tmp_path / "e4", database)
    assert query(database, "SELECT time, bvp, sc FROM samples") == [
        (0, 1, None),
        (0.5, 2, None),
        (1, 3, 7),
        (2, None, 8),
    ]
    assert events(database) == [(1.5, "tag", None)]


@pytest.mark.parametrize(
    "firmware, expected",
    [("3.1", 4 / 3), (769, 4 / 3), ("4.2", 6.25), ("5.1", 6.25), ("v5.2", 6.25), (1026, 6.25)],
)
def test_a_bitalinos_firmware_tells_its_skin_sensor(tmp_path, database, firmware, expected):
    text = opensignals([(0, 0, 1, 256)], device="bitalino", **{"firmware version": firmware})
    load(made(tmp_path, "a.txt", text), database)
    assert query(database, "SELECT sc, raw_sc FROM samples") == [(pytest.approx(expected), 256)]


def test_a_session_with_the_first_bitalinos_formula_can_be_corrected(tmp_path, database):
    """The steps that the changelog gives."""
    rows = [(i % 16, i == 50, 500, 256 + i % 2) for i in range(6400)]
    wrong = opensignals([map(int, row) for row in rows], device="bitalino")
    load(made(tmp_path, "a.txt", wrong), database, "--participant", "P07")
    steps = """
    sqlite3 sessions.db "SELECT DISTINCT session FROM samples WHERE abs(sc * (1 - raw_sc / 1024) - 1) < 1e-9"
    sqlite3 -csv -header sessions.db "SELECT time, bvp, raw_sc * 25 / 1024 AS sc, emg_smile, emg_frown FROM samples WHERE session = 1" > fixed.csv
    affectlab export -d sessions.db --session 1 --table events --out fixed.events.csv
    affectlab import fixed.csv -d sessions.db --participant P07
    affectlab forget -d sessions.db --session 1 --yes
    """  # noqa: E501
    path = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["sh", "-ec", steps], cwd=tmp_path, env=path, text=True)
    assert printed.split()[:2] == ["1", "2"]
    assert query(database, "SELECT session, participant FROM sessions") == [(2, "P07")]
    assert np.allclose(signal(database, "sc")[1][:2], [6.25, 257 * 25 / 1024])
    assert query(database, "SELECT max(sc_mean) FROM features") == [(pytest.approx(6.26, 0.01),)]
    assert events(database) == [(0.5, "I1", 1), (0.51, "I1", 0)]


def test_opensignals_fractions_are_microsiemens_already(tmp_path, database):
    text = opensignals([(0, 0, 1, 5.976), (1, 0, 1, 6)])
    assert load(made(tmp_path, "a.txt", text), database)["warnings"]
    assert list(signal(database, "sc")[1]) == [5.976, 6]


def test_consensys_markers_are_a_sum(tmp_path, database):
    sums = (-1, 1, 3, 1, 5, 4, -1)
    text = shimmer([(1700000000000 + 125 * i, 1, 2.5, mark) for i, mark in enumerate(sums)])
    load(made(tmp_path, "a.csv", text), database)
    assert [(8 * time, name, value) for time, name, value in events(database)] == [
        (1, "marker", 1),
        (2, "marker", 2),
        (3, "marker_end", 2),
        (4, "marker", 4),
        (5, "marker_end", 1),
        (6, "marker_end", 4),
    ]


def test_emotibits_parsed_files_are_read_together(tmp_path, database):
    head = "LocalTimestamp,EmotiBitTimestamp,PacketNumber,DataLength,TypeTag,ProtocolVersion,DataReliability"  # noqa: E501
    for tag, values in (("PG", (7000, 7010)), ("EA", (0.5, 0.75))):
        rows = [f"{1700000000 + i / 25},{40 * i},0,2,{tag},1,100,{values[i]}" for i in range(2)]
        made(tmp_path, f"log_{tag}.csv", "\n".join([f"{head},{tag}", *rows, ""]))
    load(tmp_path / "log_PG.csv", database)
    assert query(database, "SELECT time, bvp, sc FROM samples") == [
        (0, -7000, 0.5),
        (0.04, -7010, 0.75),
    ]
    assert load(tmp_path / "log_EA.csv", database)["repeated"]


def test_an_e4_may_be_zipped_and_its_pulse_may_end_early(tmp_path, database):
    made(tmp_path, "e4/BVP.csv", "1700000000\n64\n" + "1\n2\n" * 64)
    made(tmp_path, "e4/EDA.csv", "1700000000\n4\n" + "3.5\n" * 120)
    made(tmp_path, "e4/tags.csv", "1700000003.5\n")
    result = load(shutil.make_archive(tmp_path / "a", "zip", tmp_path, "e4"), database)
    assert (result["gaps"], result["events"]) == (0, 1)
    assert result["warnings"] == ["bvp ends 28 s before the recording does"]
    assert load(tmp_path / "e4", database)["repeated"]


@pytest.mark.parametrize(
    "text", [OPENSIGNALS + "4\t0", SHIMMER + "17000000"], ids=["opensignals", "shimmer"]
)
def test_a_last_line_that_a_crash_cut_is_left_out(tmp_path, database, text):
    result = load(made(tmp_path, "a.txt", text), database)
    assert result["samples"] == 4 and "cut short" in result["warnings"][0]


@pytest.mark.parametrize(
    "name", ["e4_S23", "emotibit/*.csv", "opensignals/bvp_sample.txt"], ids=lambda name: name[:4]
)
def test_real_pulses_come_out_the_right_way_up(name):
    """A pulse rises faster than it falls, so its slope is skewed upwards."""
    (path,) = shared_data("formats").glob(name)
    assert "--invert" not in affectlab("beats", path).stderr
    assert affectlab_rows("beats", path) != affectlab_rows("beats", path, "--invert")


def as_spreadsheet_saves(text, separator):
    """Semicolons, decimal commas, quotes, a BOM, CR LF, a title, and empty and padded rows."""
    rows = [line.split(separator) for line in text.splitlines()]
    rows = [["Player 7"], []] + rows[:-1] + [[]] + rows[-1:]
    width = max(map(len, rows))

    def cell(text):
        if '"' in text:
            return '"' + text.replace('"', '""') + '"'
        return text.replace(".", ",") if re.fullmatch(r"[-\d.]+", text) else text.swapcase()

    lines = [";".join(map(cell, row + [""] * (width - len(row)))) for row in rows]
    return "\ufeff" + "\r\n".join(lines) + "\r\n"


@pytest.mark.parametrize(
    "name, text, separator",
    [
        ("a.txt", OPENSIGNALS, "\t"),
        ("a.csv", SHIMMER, ","),
        ("a.csv", EMOTIBIT, ","),
        ("e4/EDA.csv", "1700000000.00\n4.000000\n0.125\n1.250\n", ","),
    ],
    ids=["opensignals", "shimmer", "emotibit", "e4"],
)
def test_every_format_survives_a_spreadsheet(tmp_path, database, name, text, separator):
    source = tmp_path / name.split("/")[0]
    made(tmp_path, name, text)
    clean = load(source, database)
    (tmp_path / name).unlink()
    made(tmp_path, name.replace("EDA.csv", "eda.CSV"), as_spreadsheet_saves(text, separator))
    saved = load(source, database)
    assert saved["repeated"] and saved["events"] == clean["events"]


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("a.txt", OPENSIGNALS + "4\t0\t1\n", "a.txt:8: 3 cells"),
        (
            "a.txt",
            opensignals([(0, 0, 1, 5), (1, 0, 1, 5.5)]),
            "a.txt:5: 5.5 in A3 is not a 10-bit code",
        ),
        ("a.txt", opensignals([], sensor=["ECG", "RAW"]), "A1 (ECG, column 3)"),
        ("a.txt", OPENSIGNALS.replace("}}", "}"), "a.txt:2: the header is not JSON"),
        ("a.csv", SHIMMER + "1700000000000,1,1,-1\n", "a.csv:8: the timestamp goes back"),
        ("a.csv", shimmer([("1.59593E+12", 1, 1, -1)] * 2), "has a spreadsheet rounded it?"),
        ("a.csv", shimmer([(1, 1, 1, -1)], units="mV,volts"), "a.csv:3: skin conductance is in"),
        ("a.csv", EMOTIBIT.replace("12,13", "12"), "a.csv:5: the packet has 1 values"),
        ("a.csv", EMOTIBIT + "40,0,1,PG,1,100,1\n", "a.csv:12: the clock goes back"),
        ("a.csv", EMOTIBIT.replace("1040", "1.040"), "a.csv:2: '1.040' should be whole"),
        ("a.txt", OPENSIGNALS + "#N/A\t0\t1\t1\n", "a.txt:8: '#N/A'"),
        ("a.csv", shimmer([(1, 1, 1, 1.5)]), "a.csv:4: 1.5 is no sum of markers"),
        ("a.csv", shimmer([], "PPG_A" + "1" * 50000, "mV"), "no PPG or GSR column"),
        ("e4/BVP.csv", "0.5\n0.7\n", "BVP.csv:1: '0.5' should be a time"),
        ("e4/BVP.csv", "1.65E+09\n64\n1\n", "a spreadsheet has rounded"),
        ("e4/BVP.csv", "1700000000\n0\n1\n", "BVP.csv:2: '0' should be the rate"),
        ("e4/HR.csv", "", "no BVP.csv or EDA.csv"),
    ],
    ids=lambda value: re.sub(r"\W+", "_", value[-16:]),
)
def test_faults_are_named(tmp_path, database, name, text, words):
    made(tmp_path, name, text)
    assert words in refusal(tmp_path / name.split("/")[0], database)
    assert not database.exists()
