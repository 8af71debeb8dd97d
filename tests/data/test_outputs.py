"""What commands write is as private as the database, and never lands on a part of it."""

import os
import shutil
import subprocess

import pytest

from data.lab import dump
from support.programs import BUILD, affectlab, need_root

WRITERS = {
    "csv": ["export"],
    "all": ["export", "--table", "all", "--session", 1],
    "bids": ["export", "--format", "bids", "--session", 1],
    "pyplt": ["export", "--format", "pyplt"],
    "report": ["report", "--session", 1],
    "backup": ["backup"],
}


def entries(path):
    return [entry.stat() for entry in (path, *(path.rglob("*") if path.is_dir() else ()))]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_output_is_as_private_as_the_database(study, tmp_path, writer, mode):
    study.chmod(mode)
    affectlab(*WRITERS[writer], "-d", study, "--out", tmp_path / "out", umask=0)
    assert {entry.st_mode & 0o666 for entry in entries(tmp_path / "out")} == {mode}


def test_output_gets_the_databases_group_and_not_the_users(study, tmp_path):
    need_root("giving a file to another group")
    os.chown(study, -1, 4321)
    affectlab(*WRITERS["bids"], "-d", study, "--out", tmp_path / "out")
    assert {entry.st_gid for entry in entries(tmp_path / "out")} == {4321}


def test_an_export_through_the_shell_is_private_too(study, tmp_path):
    with (tmp_path / "out.csv").open("w") as out:
        os.chmod(out.name, 0o644)
        command = [BUILD / "affectlab", "export", "-d", study, "--table", "events"]
        subprocess.run(command, stdout=out, check=True)
    assert os.stat(out.name).st_mode & 0o007 == 0


@pytest.mark.parametrize("writer", ["csv", "bids", "report", "backup"])
def test_no_part_of_a_database_is_overwritten(study, tmp_path, writer):
    other = shutil.copy(study, tmp_path / "other.db")
    (tmp_path / "link").symlink_to(f"{study}-wal")
    before = dump(study)
    parts = [f"{study}{end}" for end in ("", "-wal", "-shm", "-journal", "-unsaved", "-queued")]
    for path in (*parts, f"{other}-wal", tmp_path / "link"):
        affectlab(*WRITERS[writer], "-d", study, "--out", path, status=1)
    assert dump(study) == before and not list(tmp_path.glob("part-*"))
