import contextlib

import pytest
from web.browser import MARKUP, Browser

from support.daemon import Daemon

STUDY = """[study]
name = short
{keys}[condition near]
distance = low
[condition far]
distance = high
{far}
{more}"""
QUESTIONS = f"""[question fun]
text = Which game was more fun?
[question anxiety]
text = Which was {MARKUP}?
"""


@pytest.fixture(scope="session")
def chromium():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    """Fails a test that leaves an error in the console. Ask for it after `start`."""
    chromium.errors()
    yield chromium
    errors = chromium.errors()
    chromium.driver.get("about:blank")
    assert errors == []


@pytest.fixture
def start(tmp_path):
    """Starts a daemon that outlives the page."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **keys: stack.enter_context(Daemon(tmp_path, *arguments, **keys))


@pytest.fixture
def study(start, tmp_path):
    """Starts a daemon whose stations have a short study. `keys` are those of [study]."""

    def begin(stations=("p1",), sensor="driver = sim", more=QUESTIONS, far="", **keys):
        usual = {"participants": 2, "pairs": 1, "check": 0, "rest": 0, "tutorial": 0, "play": 1}
        lines = "".join(f"{key} = {value}\n" for key, value in {**usual, **keys}.items())
        path = tmp_path / "short.study"
        path.write_text(STUDY.format(keys=lines, far=far, more=more))
        return start("".join(f"[station {name}]\n{sensor}\nstudy = {path}\n" for name in stations))

    return begin
