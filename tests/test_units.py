"""Runs the cmocka programs, so that one command counts every test."""

import pytest

from support.programs import BUILD, run

UNITS = sorted(
    str(path.relative_to(BUILD / "tests"))
    for path in BUILD.glob("tests/**/unit_*")
    if path.is_file() and not path.suffix
)


@pytest.mark.parametrize("unit", UNITS)
def test_unit(unit):
    done = run(f"tests/{unit}", status=None)
    assert done.returncode == 0, done.stdout + done.stderr
