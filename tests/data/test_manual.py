"""Runs every example of docs/data.md, export.md and database.md on a planted study."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from data.lab import query, write_recording
from support.programs import BUILD, ROOT, need

DATABASE_PAGE = (ROOT / "docs/database.md").read_text()


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)


def words_printed(command, folder):
    need(shutil.which(command[0]), command[0])
    env = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.replace("|", " ").split()


def test_commands(study):
    write_recording(study.parent / "rest.csv", 5)
    pages = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("data", "export"))
    script = "".join(examples(pages, "sh"))
    words_printed(["sh", "-ec", script], study.parent)
    for made in re.findall(r"(?:--out|>) (\S+)", script):
        assert (study.parent / made).stat().st_size > 0
    codes = "SELECT group_concat(participant) FROM sessions"
    assert query(study.parent / "everyone.db", codes) == [("P01,P02,P07",)]
    assert query(study, codes) == [("P01,P02",)]


def test_sql(study):
    (sql,) = examples(DATABASE_PAGE, "sql")
    per_trial = words_printed(["sqlite3", "-readonly", study.name, sql], study.parent)
    assert per_trial[:5] == ["P01", "1", "height", "7", "72.0"] and len(per_trial) == 30


@pytest.mark.plain
def test_pandas(study):
    (code,) = examples(DATABASE_PAGE, "python")
    assert words_printed([sys.executable, "-c", code], study.parent)[1:5] == [
        "P01",
        "6.4",
        "P02",
        "10.4",
    ]


@pytest.mark.plain
def test_r(study):
    (study.parent / "example.R").write_text(*examples(DATABASE_PAGE, "r"))
    printed = words_printed(["Rscript", "example.R"], study.parent)
    assert printed[2:] == ["1", "P01", "72", "2", "P02", "72"]


def test_every_table_and_column_is_described(study):
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)$", DATABASE_PAGE, re.M))
    columns = query(
        study,
        "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.name <> 'session'"
        " AND NOT (t.name = 'features' AND c.cid >= 5)",
    )
    assert [
        (table, name) for table, name in columns if f"`{name}`" not in rows.get(table, "")
    ] == []
