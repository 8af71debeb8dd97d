"""What holds for every import, shown on recording files."""

import csv
import fcntl
import io
import resource
import signal

import pytest

from data.lab import add_session, dump, query, write_recording
from support.programs import affectlab, affectlab_json, affectlab_rows, shared_data


def import_text(database, text, *options, name="in.csv", **how):
    path = database.parent / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return affectlab("import", path, "--database", database, *options, **how)


def numbers(text):
    header, *rows = csv.reader(io.StringIO(text))
    return header, [[float(cell) if cell else None for cell in row] for row in rows]


def test_a_real_recording_comes_back_as_it_went_in(database):
    path = sorted(shared_data("recordings").glob("wrist_*.events.csv"))[0]
    recording = path.with_name(path.name.replace(".events", ""))
    assert affectlab("import", recording, "--database", database).stdout == "1\n"
    one = ["export", "--database", database, "--session", 1, "--format", "csv"]
    assert numbers(affectlab(*one).stdout) == numbers(recording.read_text())
    assert [(float(r["time"]), r["event"]) for r in affectlab_rows(*one, "--table", "events")] == [
        (float(r["time"]), r["event"]) for r in csv.DictReader(path.open())
    ]


def test_stored_beats_and_features_are_the_offline_ones(database):
    add_session(database, seconds=100)
    recording = database.parent / "made.csv"
    beats = [float(row["time"]) for row in affectlab_rows("beats", recording)]
    assert len(beats) > 110
    assert [time for (time,) in query(database, "SELECT time FROM beats")] == pytest.approx(beats)
    row = affectlab_rows("features", recording)[-1]
    stored = query(database, "SELECT hr_mean, sc_sd FROM features WHERE time = ?", row["time"])
    assert stored == [pytest.approx((float(row["hr_mean"]), float(row["sc_sd"])))]
    assert query(database, "SELECT count(*) FROM camera") == [(0,)]


def test_a_repeat_is_noticed_however_it_was_saved(database):
    import_text(database, "time,sc\n0,1.5\n0.25,2\n", "--participant", "P1")
    before = dump(database)
    resaved = "\ufeffTitle\r\nSC;Time\r\n1,50;0\r\n\r\n2;0,25\r\n"
    done = import_text(database, resaved, name="other.csv")
    assert done.stdout == "1\n" and "already imported as session 1" in done.stderr
    done = import_text(database, resaved, "--participant", "P2", status=1)
    assert "another participant code" in done.stderr
    done = import_text(database, "time,sc,event\n0,1.5,go\n0.25,2,\n", status=1)
    assert "fewer markers" in done.stderr
    assert dump(database) == before
    assert import_text(database, resaved, "--again").stdout == "2\n"
    assert import_text(database, "time,sc\n0,1.5\n0.25,2.001\n").stdout == "3\n"


def test_a_bad_last_line_imports_nothing(database):
    text = write_recording(database.parent / "in.csv", 10).read_text() + "10,oops,1\n"
    assert "in.csv:322: 'oops'" in import_text(database, text, status=1).stderr
    assert not database.exists()
    add_session(database)
    before = dump(database)
    import_text(database, text, status=1)
    assert dump(database) == before


def test_a_full_disk_imports_nothing(database):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    add_session(database)
    before = dump(database)
    text = write_recording(database.parent / "in.csv", 300).read_text()
    assert "sessions.db: " in import_text(database, text, status=1, preexec_fn=limit_files).stderr
    assert dump(database) == before


@pytest.mark.parametrize("command", ["import", "merge", "forget"])
def test_writers_are_refused_while_the_database_is_claimed(database, tmp_path, command):
    add_session(database)
    add_session(tmp_path / "other.db", level=6)
    operands = {
        "import": [tmp_path / "made.csv"],
        "merge": [tmp_path / "other.db"],
        "forget": ["--session", 1, "--yes"],
    }
    with database.open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        done = affectlab(command, *operands[command], "--database", database, status=1)
    assert "in use" in done.stderr


def test_unix_times_give_the_start_and_place_the_markers(database):
    (database.parent / "in.events.csv").write_text(
        "Time;Event;Value\n1700000000,75;hit;3\n0,25;go\n"
    )
    import_text(database, "time,bvp,marker\n1700000000.5,1,0\n1700000000.6,2,door\n")
    assert query(database, "SELECT started_utc FROM sessions") == [("2023-11-14T22:13:20.500Z",)]
    assert query(database, "SELECT time FROM samples") == [(0,), (0.1,)]
    assert query(database, "SELECT time, name, value FROM events") == [
        (0.1, "door", None),
        (0.25, "hit", 3),
        (0.25, "go", None),
    ]


@pytest.mark.parametrize(
    "start", ["2026-01-31T14:05:09Z", "2026-01-31 15:05:09+01:00", "2026-01-31T09:05:09-0500"]
)
def test_a_start_may_have_any_zone(database, start):
    import_text(database, "time,sc\n0,1\n", "--start", start)
    assert query(database, "SELECT started_utc FROM sessions") == [("2026-01-31T14:05:09.000Z",)]


def test_gaps_are_found_and_a_pipe_works(database):
    text = write_recording(database.parent / "in.csv", 10, missing=(4, 6)).read_text()
    result = affectlab_json("import", "/dev/stdin", "--database", database, input=text)
    assert result["channels"]["bvp"]["rate"] == 32
    assert query(database, "SELECT start_time, end_time FROM gaps") == [(4 - 1 / 32, 6)]


@pytest.mark.parametrize(
    "content, words",
    [
        (b"PK\x03\x04rest", "not a whole zip file"),
        (b"SQLite format 3\0", "affectlab merge"),
        (b"1700000000.00\n64.000000\n0.5\n", "give its folder"),
        (b"time,bvp\n0,\n1,\n", "no values of pulse"),
        (b"time,bvp,event\n0,1,caf\xe9\n", "in.csv:2: not UTF-8"),
    ],
)
def test_other_files_are_named_for_what_they_are(database, content, words):
    assert words in import_text(database, content, status=1).stderr


@pytest.mark.parametrize(
    "option", ["--format=e5", "--start=2026-02-30T01:02:03", "--station=A B", "--participant="]
)
def test_bad_options_are_misuse(database, option):
    import_text(database, "time,sc\n0,1\n", option, status=2)


def test_a_marker_columns_fillers_are_no_events(database):
    cells = ["0", "0.000", "0.000000000000000000e+00", "-0.0", "N/A", "null", "10", "0.5", "e"]
    rows = "".join(f"{time},1,{cell}\n" for time, cell in enumerate(cells))
    import_text(database, "time,sc,marker\n" + rows)
    assert query(database, "SELECT name FROM events") == [("10",), ("0.5",), ("e",)]


def test_exported_events_come_back_with_their_names(database):
    import_text(database, "time,sc,event\n0,1,-1\n1,1,+life\n2,1,'tis\n")
    events = database.parent / "events.csv"
    affectlab("export", "-d", database, "--session", 1, "--table", "events", "--out", events)
    import_text(database, "time,sc\n0,2\n2,2\n", "--events", events)
    names = query(database, "SELECT name FROM events WHERE session = 2")
    assert names == [("-1",), ("+life",), ("'tis",)]
