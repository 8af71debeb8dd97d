"""Installed trees, and what each of them must be able to do."""

import re
import subprocess
import urllib.request
from pathlib import Path

from support.daemon import Daemon
from support.programs import BUILD, ROOT, shipped_models, wait_for
from support.sensor import Iom


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def stage(destination, build=BUILD):
    """Installs under DESTDIR, and returns the staged prefix."""
    output("meson", "install", "-C", build, "--no-rebuild", "--destdir", destination)
    return next(destination.rglob("bin/affectctl")).parents[1]


def commands_of(program):
    return re.findall(r"(?m)^  ([a-z]\S*)", output(BUILD / program, "--help"))


def options_of(program, command):
    text = output(BUILD / program, "help", command)
    return set(re.findall(r"(?m)^  (?:-., |    )(--[a-z-]+)", text))


def links_in(page):
    return re.findall(r"\]\((?![a-z]+:)([^)#\s]+)", page.read_text())


def check_links(prefix):
    """Each leads to an installed file, and none between the pages has been dropped."""
    pages = list(prefix.rglob("*.md"))
    dead = [(p.name, link) for p in pages for link in links_in(p) if not (p.parent / link).exists()]
    assert len(pages) > 25 and dead == []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        installed = prefix / "share/doc/affectd" / page.relative_to(ROOT)
        to_pages = [
            [link for link in links_in(p) if link.endswith(".md")] for p in (page, installed)
        ]
        assert len(to_pages[0]) == len(to_pages[1]), page


def check_main_job(prefix, folder):
    """Sensor to subscriber and database, with a study and the pages, in an empty environment."""
    with Iom() as sensor:
        stations = sensor.station() + "[station p2]\ndriver = sim\nstudy = camera-paper\n"
        program = ["env", "-i", "-C", "/", prefix / "bin/affectd"]
        with Daemon(folder, stations, program=program) as daemon, daemon.subscribe() as camera:
            wait_for(lambda: sensor.is_open(daemon.process))
            sensor.start()
            stored = "SELECT 1 FROM samples JOIN sessions USING (session) WHERE station = 'p1'"
            wait_for(lambda: daemon.query(stored))
            assert camera.next("camera/p1")["distance"] > 0
            assert len(daemon.station()["models"]) == len(shipped_models())

            # A mark shows that this copy of the page is served, and not the checkout's.
            with (prefix / "share/affectd/pages/index.html").open("a") as page:
                page.write(f"<!-- {prefix} -->")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"http://{daemon.keys['web']}/") as page:
                assert str(prefix) in page.read().decode()
            maps = Path(f"/proc/{daemon.process.pid}/maps").read_text()
            assert re.search(f"{prefix}/.*/iom.so", maps)

            status = output(prefix / "bin/affectctl", "status", "-c", daemon.config, env={})
            assert "p1: recording" in status
