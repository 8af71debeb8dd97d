import csv
import gzip
import html
import json
import shutil
import subprocess

import numpy as np
import pandas
import pytest

from data.lab import add_answer, add_change, add_event, add_session, add_trial, dump, insert, query
from support.programs import affectlab, affectlab_json, affectlab_rows, need

AWKWARD = '=HYPERLINK("x"), <b>é</b>\t;\n\x1b[31m'


def export(database, *options, **how):
    return affectlab("export", "--database", database, *options, **how)


def add_awkward_text(database):
    query(database, "UPDATE sessions SET participant = ?1, notes = ?1 WHERE session = 2", AWKWARD)
    query(database, "UPDATE trials SET condition = ? WHERE trial = 1", AWKWARD)
    add_event(database, 2, 10, AWKWARD)
    add_answer(database, 287, "../" + AWKWARD, "first", (2, 1), (2, 3))


def test_all_tables_load_whole_and_text_stays_text(study, tmp_path):
    add_awkward_text(study)
    query(study, "UPDATE sessions SET config = 'token = hidden'")
    export(study, "--table", "all", "--out", tmp_path / "tables")
    for name in ("samples", "beats", "features", "camera", "events", "answers", "trials"):
        table = pandas.read_csv(tmp_path / "tables" / f"{name}.csv")
        assert [(len(table),)] == query(study, f"SELECT count(*) FROM {name}") != [(0,)]
    cells = {
        cell
        for path in tmp_path.glob("tables/*")
        for row in csv.reader(path.open())
        for cell in row
    }
    assert "'" + AWKWARD in cells and not any(cell.startswith(("=", "token")) for cell in cells)


def test_a_file_may_be_compressed_and_never_replaces_a_database(study, tmp_path):
    export(study, "--table", "events", "--out", tmp_path / "events.csv.gz")
    assert list(pandas.read_csv(tmp_path / "events.csv.gz").event) == ["hit"] * 6
    before = dump(study)
    for command in ("export", "report"):
        done = affectlab(command, "-d", study, "--session", 1, "--out", study, status=1)
        assert "is a database" in done.stderr
    assert "already there" in export(study, "--table", "all", "-o", tmp_path, status=1).stderr
    assert dump(study) == before


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["--session", 9], 1, "no session 9; there are 2, numbered from 1 to 2"),
        (["--session", 0], 1, "no session 0"),
        (["--participant", "p01"], 1, "the nearest is 'P01'"),
        (["--table", "beets"], 1, "did you mean 'beats'?"),
        (["--format", "bid"], 2, "did you mean 'bids'?"),
        (["--format", "bids"], 2, "--out"),
        (["--window", "nan"], 2, "--window"),
        (["--out", "/dev/full"], 1, "No space left"),
    ],
)
def test_mistakes_are_explained(study, options, status, words):
    assert words in export(study, *options, status=status).stderr


def test_pyplt_gets_complete_numbers_and_the_right_way_round(study, tmp_path):
    add_trial(study, 1, 4, 286, 289)
    add_answer(study, 290, "fun", "first", (1, 3), (1, 4))
    add_answer(study, 291, "fun", "both", (1, 1), (1, 3))
    for session, trial, rating in ((1, 1, 2), (1, 2, 5), (1, 3, 2), (2, 1, 9)):
        add_answer(study, 292, "calm", rating, None, (session, trial))
    done = export(study, "--format", "pyplt", "--out", tmp_path / "plt")
    assert "6 of 7 trials" in done.stderr and "1 'both' or 'neither', 1 about" in done.stderr
    objects = pandas.read_csv(tmp_path / "plt/objects.csv", index_col="id")
    assert list(objects.index) == list(range(6)) and np.isfinite(objects.to_numpy(float)).all()
    fun = pandas.read_csv(tmp_path / "plt/ranks-fun.csv")
    assert list(objects.height[fun.preferred]) == [14] * 4
    assert list(objects.height[fun.other]) == [7, 10, 7, 10]
    assert pandas.read_csv(tmp_path / "plt/ranks-calm.csv").values.tolist() == [[1, 0], [1, 2]]
    assert list(pandas.read_csv(tmp_path / "plt/key.csv").participant) == ["P01"] * 3 + ["P02"] * 3


def test_a_failed_export_leaves_nothing(database, tmp_path):
    add_session(database, "P1")
    done = export(database, "--format", "pyplt", "--out", tmp_path / "plt", status=1)
    assert "no preferences" in done.stderr and not list(tmp_path.glob("*plt*"))


def add_strap_session(database):
    """Only beat intervals, with fog as the one control, and a number from the game."""
    session = add_session(database, "strap", level=7)
    query(database, "DELETE FROM samples WHERE session = ?", session)
    for second in range(1, 9):
        row = {"session": session, "time": second}
        insert(database, "heart_samples", number=0, rr=990 + second, **row)
        insert(database, "camera", state="adapting", **row)
        insert(database, "other_controls", name="fog", value=second / 10, **row)
    insert(database, "shown_camera", session=session, time=2)
    insert(database, "other_shown_controls", session=session, time=2, name="fog", value=0.25)
    add_change(database, session, 99, 3, "input", '{"health": 40}')
    return session


def test_csv_has_beat_intervals_named_controls_and_game_inputs(database):
    add_strap_session(database)

    def column(table, name):
        return [row[name] for row in affectlab_rows("export", "-d", database, "--table", table)]

    assert column("samples", "rr") == [str(ms) for ms in range(991, 999)]
    assert column("camera", "fog") == column("controls", "value") == [f"0.{n}" for n in range(1, 9)]
    assert column("shown_camera", "fog") == column("shown_controls", "value") == ["0.25"]
    assert (column("game_inputs", "name"), column("game_inputs", "value")) == (["health"], ["40"])


def test_sessions_with_no_code_are_published_only_if_asked(study, tmp_path):
    query(study, "UPDATE sessions SET participant = NULL WHERE session = 1")
    for index, (asked, people) in enumerate(
        (([], 1), (["--unlabelled"], 2), (["--session", 1], 1))
    ):
        for form, listing in (("bids", "participants.tsv"), ("pyplt", "key.csv")):
            folder = tmp_path / f"{form}{index}"
            done = export(study, "--format", form, "--out", folder, *asked)
            assert ("--unlabelled" in done.stderr) == (not asked)
            table = pandas.read_csv(folder / listing, sep=None, engine="python")
            assert table.iloc[:, 1].nunique() == people


@pytest.fixture
def bids(study, tmp_path):
    add_awkward_text(study)
    add_session(study, "p-01", seconds=10, level=1, missing=(3, 6))
    add_session(study, "P01", level=2)
    add_session(study, level=3)
    add_session(study, "実験", level=4)
    add_strap_session(study)
    export(
        study, "--format", "bids", "--task", "maze ball", "--unlabelled", "--out", tmp_path / "bids"
    )
    return tmp_path / "bids"


def test_bids_keeps_the_time_grid_across_a_gap(bids):
    people = pandas.read_csv(bids / "participants.tsv", sep="\t")
    assert people.participant_id.str.lower().is_unique and len(people) == 6
    stem = bids / "sub-p01x2/ses-1/beh/sub-p01x2_ses-1_task-mazeball"
    description = json.load(open(f"{stem}_physio.json"))
    assert description["Columns"] == ["cardiac", "skin_conductance"]
    values = np.genfromtxt(gzip.open(f"{stem}_physio.tsv.gz"), delimiter="\t")[:, 1]
    times = description["StartTime"] + np.arange(320) / description["SamplingFrequency"]
    expected = np.where((times >= 3) & (times < 6), np.nan, 1 + times / 100)
    assert np.allclose(values, expected, equal_nan=True)

    stem = bids / "sub-P01/ses-1/beh/sub-P01_ses-1_task-mazeball"
    events = pandas.read_csv(f"{stem}_events.tsv", sep="\t")
    assert list(events.onset) == [5, 35, 100, 130, 195, 225]
    assert list(events.duration) == [90, 0] * 3
    heights = np.loadtxt(f"{stem}_stim.tsv.gz")[:, 1]
    assert list(heights) == [7] * 380 + [14] * 380 + [10]


def test_bids_has_beat_intervals_named_controls_and_game_inputs(bids):
    stem = bids / "sub-strap/ses-1/beh/sub-strap_ses-1_task-mazeball"
    assert json.load(open(f"{stem}_physio.json"))["Columns"] == ["beat_interval"]
    intervals = np.genfromtxt(gzip.open(f"{stem}_physio.tsv.gz"))
    assert list(intervals[np.isfinite(intervals)]) == list(range(991, 999))
    assert list(np.flatnonzero(np.isfinite(intervals))) == list(range(0, 256, 32))
    assert json.load(open(f"{stem}_stim.json"))["Columns"] == ["fog"]
    assert list(np.loadtxt(f"{stem}_stim.tsv.gz")[::4]) == [n / 10 for n in range(1, 9)]
    events = pandas.read_csv(f"{stem}_events.tsv", sep="\t")
    assert events[["onset", "trial_type", "amount"]].values.tolist() == [[3, "game_health", 40]]


def test_bids_keeps_intervals_that_share_a_time_and_the_last_ones(database, tmp_path):
    session = add_strap_session(database)
    for number in range(3):
        insert(
            database, "heart_samples", session=session, time=9.01, number=number, rr=500 + number
        )
    export(database, "--format", "bids", "--out", tmp_path / "bids")
    [signals] = tmp_path.rglob("*_physio.tsv.gz")
    intervals = np.genfromtxt(gzip.open(signals))
    assert list(intervals[np.isfinite(intervals)]) == [*range(991, 999), 500, 501, 502]


@pytest.mark.plain
def test_the_bids_validator_finds_no_error(bids):
    validator = shutil.which("bids-validator")
    need(validator, "bids-validator")
    done = subprocess.run([validator, bids, "--json"], capture_output=True, text=True)
    issues = json.loads(done.stdout)["issues"]
    assert issues["errors"] == [] and done.returncode == 0
    # Both follow from what was recorded: nobody's name, and unequal numbers of sessions.
    expected = {"NO_AUTHORS", "MISSING_SESSION", "INCONSISTENT_SUBJECTS"}
    assert {warning["key"] for warning in issues["warnings"]} <= expected


def test_sessions_lists_one_line_each(study):
    add_awkward_text(study)
    add_session(study, seconds=60, level=1, missing=(20, 50))
    lines = affectlab("sessions", "--database", study).stdout.splitlines()
    assert len(lines) == 4 and "\x1b" not in "".join(lines)
    assert lines[1].split()[3:7] == ["0:04:50", "import", "P01", "recording"]
    one, _, three = affectlab_json("sessions", "--database", study)["sessions"]
    assert (one["trials"], one["answers"], one["events"]) == (3, 2, 3) and one["good_share"] > 0.95
    assert 0.3 < three["good_share"] <= 0.5 and three["gap_time"] == pytest.approx(30, abs=0.1)


def test_the_report_shows_every_part_and_escapes_text(study, tmp_path):
    add_awkward_text(study)
    for time in range(20):
        add_event(study, 2, time, "it's a coin")
    query(study, "INSERT INTO gaps VALUES (2, 50, 51, 32, 'unplugged')")
    assert (
        affectlab("report", "-d", study, "--session", 2, cwd=tmp_path).stdout == "session-2.html\n"
    )
    page = (tmp_path / "session-2.html").read_text()
    for part in (
        "Pulse",
        "Heart rate",
        "Signal quality",
        "Control: height",
        "unplugged",
        "Simulated",
    ):
        assert part in page
    assert "it's a coin (20)" in html.unescape(page)
    assert "<b>é" not in page and "<b>é" in html.unescape(page)
    affectlab("report", "-d", study, "--session", 2, "--from", 100, "--to", 120, cwd=tmp_path)
    assert "unplugged" not in (tmp_path / "session-2.html").read_text()


def test_an_empty_session_still_exports_and_reports(database, tmp_path):
    add_session(database)
    for table in ("samples", "beats", "quality", "features"):
        query(database, f"DELETE FROM {table}")
    assert export(database, "--session", 1).stdout == "time,bvp,sc\n"
    assert affectlab_rows("export", "-d", database, "--table", "trials") == []
    affectlab("report", "-d", database, "--session", 1, cwd=tmp_path)
    assert "no samples" in (tmp_path / "session-1.html").read_text()
