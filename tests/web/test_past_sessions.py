"""Stored sessions' reports and CSV, from the gateway and in the console."""

import concurrent.futures
import csv
import io
import shutil
import types
from pathlib import Path

import pytest
from study.studies import QUESTIONS, StudyRequests, stations, write_study
from web.browser import LAPTOP, MARKUP
from web.sockets import ask, connect, get

from support.daemon import Daemon
from support.programs import BUILD, affectlab, children_of, wait_for

ARMS = "[condition zq_near]\ndistance = 2.8125\n[condition zq_far]\ndistance = 5.6875\n"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """Its sessions are `plain`, outside the study, and `blinded`."""
    folder = tmp_path_factory.mktemp("past")
    write_study(folder, ARMS, QUESTIONS, pairs=1, blinded="yes")
    with Daemon(folder, stations(more="record = manual")) as running:
        requests = StudyRequests(running)

        def record(session):
            running.control("mark", name="door")
            wait_for(lambda: running.station()["time"] > 5)
            return session

        running.plain = record(running.control("session_start", participant=MARKUP)["session"])
        running.game("trial_start", condition="zq_open")
        running.blinded = requests.operate("start", participant="P2")["session"]
        requests.begin()
        record(running.blinded)
        requests.done()
        requests.finish()
        yield running


def fetch(daemon, what, session, table=""):
    token = daemon.operator_token()
    return get(daemon, f"/console/{what}?token={token}&session={session}&table={table}")


def exported(daemon, session, *options):
    return affectlab("export", "-d", daemon.database, "--session", session, *options).stdout


def test_a_download_is_what_affectlab_writes(daemon):
    response = fetch(daemon, "csv", daemon.plain, "camera")
    assert response.body.decode() == exported(daemon, daemon.plain, "--table", "camera")
    assert response.headers["cache-control"] == "no-store"
    report = fetch(daemon, "report", daemon.plain)
    assert b"<svg" in report.body and b"zq_open" in report.body
    assert report.headers["content-security-policy"].startswith("sandbox;")


def test_a_blinded_session_gives_the_body_and_no_arm(daemon, tmp_path):
    page = tmp_path / "whole.html"
    affectlab("report", "-d", daemon.database, "--session", daemon.blinded, "--out", page)
    assert "zq_near" in page.read_text()
    report = fetch(daemon, "report", daemon.blinded).body.decode()
    assert "<svg" in report and "door" in report
    assert fetch(daemon, "csv", daemon.blinded).body.decode() == exported(daemon, daemon.blinded)

    names = [name for (name,) in daemon.query("SELECT name FROM sqlite_schema WHERE type='table'")]
    replies = {name: fetch(daemon, "csv", daemon.blinded, name) for name in [*names, "all"]}
    assert {replies[name].status for name in ["camera", "changes", "trials", "estimates"]} == {409}
    for text in [report, *(reply.body.decode() for reply in replies.values())]:
        assert not [arm for arm in ["zq_", "distance"] if arm in text.lower()], text[:200]
    answers = list(csv.DictReader(io.StringIO(replies["answers"].body.decode())))
    assert [row["choice"] for row in answers] == ["first", "first"]


def test_a_bad_session_or_table_is_refused(daemon):
    for session, table in [
        ("", ""),
        ("-1", ""),
        ("01", ""),
        ("1x", ""),
        (1, "--out"),
        ("9" * 30, ""),
    ]:
        assert fetch(daemon, "csv", session, table).status == 400
    for response in [fetch(daemon, "report", 999), fetch(daemon, "csv", 1, "sampels")]:
        assert response.status == 409
    assert b"'samples'" in response.body


def test_slow_downloads_hold_up_nothing_and_end_with_the_daemon(tmp_path):
    """A copy of the programs, with an affectlab that never ends."""
    programs = tmp_path / "bin"
    (programs / "uninstalled").mkdir(parents=True)
    for name in ["affectd", "affectd-gateway"]:
        shutil.copy(BUILD / name, programs)
    for link in (BUILD / "uninstalled").iterdir():
        local = link.name.startswith("affect")
        (programs / "uninstalled" / link.name).symlink_to(programs / link.name if local else link)
    (programs / "affectlab").write_text("#!/bin/sh\nexec sleep 600\n")
    (programs / "affectlab").chmod(0o755)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        with Daemon(tmp_path, program=[programs / "affectd"]) as daemon:
            gateway = types.SimpleNamespace(pid=children_of(daemon.process)[0])
            waiting = [pool.submit(fetch, daemon, "report", 1) for _ in range(2)]
            children = wait_for(lambda: len(found := children_of(gateway)) == 2 and found)
            assert fetch(daemon, "csv", 1).status == 503
            assert ask(connect(daemon, "game"), "clock")["ok"]
        assert all(isinstance(each.exception(), ConnectionError) for each in waiting)
    wait_for(lambda: not any(Path(f"/proc/{pid}").exists() for pid in children))


@pytest.mark.plain
def test_the_console_lists_opens_and_downloads(daemon, browser, tmp_path):
    saving = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    browser.open(daemon, "/console/", LAPTOP, token=daemon.operator_token())
    browser.click("Past sessions", "header")
    browser.wait_text(MARKUP, ".past")
    assert not browser.has_markup()

    browser.double_click(f"CSV of session {daemon.plain}")
    saved = tmp_path / f"session-{daemon.plain}-samples.csv"
    wait_for(lambda: saved.exists() and saved.read_text() == exported(daemon, daemon.plain))
    browser.run("document.querySelector('.past select').value = 'camera'")
    browser.click(f"CSV of session {daemon.blinded}")
    browser.wait_text("blinded", ".past [data-tone=bad]")
    browser.forgive_outage("status of 409")
    assert list(tmp_path.iterdir()) == [saved]

    browser.fill("find", "P2")
    wait_for(lambda: MARKUP not in browser.text(".past") and "P2" in browser.text(".past tbody"))
    browser.driver.get(browser.find(f"Report of session {daemon.blinded}").get_attribute("href"))
    assert browser.driver.find_elements("tag name", "svg")
    browser.forgive_outage("favicon")
