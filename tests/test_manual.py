"""Follows each guide command by command, and checks the manual's links."""

import os
import re
import signal
import socket
import subprocess

import pytest

from support.daemon import usual_ports
from support.programs import BUILD, ROOT, need

# A reader waits for the daemon's first lines before typing the next command.
START_AND_WAIT = r'\1 2>daemon.log & until grep -qs "p1: online" daemon.log; do sleep 0.1; done'


def follow(guide, folder):
    """Runs the guide's shell blocks in one shell, and returns what they printed."""
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / guide).read_text(), re.M | re.S)
    script = re.sub(r"(?m)^(affectd .*) &$", START_AND_WAIT, "".join(blocks)) + "wait\n"
    (folder / "proto").symlink_to(ROOT / "proto")
    environment = {**os.environ, "PATH": f"{BUILD}:/usr/bin:/bin"}
    with (folder / "printed").open("w+") as printed:
        shell = subprocess.Popen(
            ["bash", "-exc", script],
            cwd=folder,
            env=environment,
            stdout=printed,
            stderr=printed,
            start_new_session=True,
        )
        try:
            shell.wait(200)
        finally:
            if shell.returncode != 0:
                os.killpg(shell.pid, signal.SIGKILL)
        printed.seek(0)
        text = printed.read()
    assert shell.returncode == 0, text
    return text


@pytest.fixture
def default_endpoints():
    with usual_ports():
        for port in (7420, 7421, 7480):
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                try:
                    probe.bind(("127.0.0.1", port))
                except OSError:
                    need(False, f"a free port {port}")
        yield


@pytest.mark.plain
def test_the_game_developers_guide(tmp_path, default_endpoints):
    printed = follow("guide-game-developer.md", tmp_path)
    tension, fog = re.search(r"(?m)^adapting tension (\S+) fog (\S+)$", printed).groups()
    assert 0 < float(tension) < 1 and 0 <= float(fog) <= 0.1 and float(fog) != 0.05
    assert "\ntension min\n" in printed
    assert len((tmp_path / "track.csv").read_text().splitlines()) > 300 * 31


@pytest.mark.plain
def test_the_operators_guide(tmp_path, default_endpoints):
    printed = follow("guide-operator.md", tmp_path)
    assert "\nOK\n" in printed and "p1: recording session 1, participant P07" in printed
    assert "/console/?token=" in printed and "P08" in printed
    assert "door slammed" in (tmp_path / "session-1.html").read_text()
    assert (tmp_path / "today.db").stat().st_size > 0


@pytest.mark.plain
def test_the_researchers_guide(tmp_path):
    printed = follow("guide-researcher.md", tmp_path)
    assert "The body differed between the conditions" in printed
    assert "arousal: better than chance" in printed and "excitement hold" in printed
    assert "cannot react to the body" not in printed
    assert "no clear clusters among 12 players" in printed
    assert len((tmp_path / "trials.csv").read_text().splitlines()) == 1 + 12 * 8
    for report in set(tmp_path.glob("*.html")) - {tmp_path / "epochs.html"}:  # of a bare file
        assert "simulated" in report.read_text().lower()


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.plain
def test_every_link_leads_somewhere_and_every_page_is_listed():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]
    pages += ROOT.glob("proto/clients/*/README.md")
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = pages[0].read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
