"""What the session report and the page of a study's quality show."""

import html
import re

from data.lab import add_event, add_session, add_trial, insert, query
from support.programs import affectlab


def page_of(database, *options):
    affectlab("report", "-d", database, "--out", database.parent / "page.html", *options)
    return (database.parent / "page.html").read_text()


def figures(page):
    """The texts inside each plot, by its title."""
    found = {}
    for title, body in re.findall(r"<figcaption><b>(.*?)</b>(.*?)</figure>", page):
        texts = re.findall(r"<text class='label'[^>]*>(.*?)</text>", body)
        found.setdefault(html.unescape(title), []).extend(map(html.unescape, texts))
    return found


def test_trials_are_labelled_and_every_kind_of_event_is_drawn(database):
    add_session(database, seconds=60)
    add_trial(database, 1, 1, 5, 25, name="rest", condition="rest")
    add_trial(database, 1, 2, 30, 55, name="maze", condition="<near>")
    for kind in range(45):
        add_event(database, 1, kind, f"kind {kind}")
    add_event(database, 1, 50, "kind 7")
    drawn = figures(page_of(database, "--session", 1))
    assert drawn["Trials"] == ["rest (1)", "maze: <near> (1)"]
    assert drawn["Skin conductance"] == drawn["Estimate of tension"] == ["rest", "maze: <near>"]
    assert set(drawn["Events"]) == {f"kind {kind} ({1 + (kind == 7)})" for kind in range(45)}


def test_a_strap_named_controls_and_a_games_numbers_are_drawn(database, tmp_path):
    rows = "".join(f"{0.8 * beat:.1f},{790 + beat % 2 * 20},75\n" for beat in range(50))
    (tmp_path / "strap.csv").write_text("time,rr,hr\n" + rows)
    affectlab("import", tmp_path / "strap.csv", "-d", database)
    insert(database, "other_controls", session=1, time=3, name="fog", value=0.5)
    change = {"session": 1, "number": 1, "time": 4, "origin": "game"}
    insert(database, "changes", kind="input", value='{"health": 3}', **change)
    titles = set(figures(page_of(database, "--session", 1)))
    assert {"Heart rate", "Control: fog", "From the game: health"} < titles
    assert "Beat intervals, as the sensor gave them" in titles and "Pulse" not in titles


def test_the_quality_page_puts_the_worst_first(database):
    add_session(database, "clean", seconds=100)
    add_session(database, "<b>loose", seconds=100, level=6, missing=(40, 90))
    add_session(database, "dry", seconds=100, level=7)
    query(database, "UPDATE quality SET sc_state = 'no_contact' WHERE session = 3 AND time > 60")
    for session in (1, 2, 3):
        add_trial(database, session, 1, 15, 35)
        add_trial(database, session, 2, 65, 85)
    page = page_of(database)
    rows = [
        [html.unescape(re.sub("</?b>", "", cell)) for cell in re.findall("<td.*?>(.*?)</td>", row)]
        for row in re.findall("<tr><td.*", page)
    ]
    assert [(row[0], row[4], row[5], row[7], row[8]) for row in rows] == [
        ("<b>loose", "gap", "1 of 2", "gap", "1 of 2"),
        ("dry", "", "2 of 2", "no_contact", "1 of 2"),
        ("clean", "", "2 of 2", "", "2 of 2"),
    ]
    assert [round(int(row[6].rstrip("%")), -1) for row in rows] == [50, 60, 100]
    assert "<b>loose" not in page and len(figures(page)) == 2
