"""The web server's guards and routes, on the real daemon."""

import contextlib

import pytest
import websocket
from web.sockets import SMALL_WINDOW, ask, connect, get, receive, request, stalled_pages

from support.daemon import Daemon
from support.programs import ROOT

PAGES = ROOT / "daemon/gateway/web/pages"
STATIONS = "[station p1]\ndriver = sim\n[station p10]\ndriver = sim\n"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("web"), STATIONS, web_hosts="lab.example") as running:
        yield running


def upgrade_status(daemon, route, **options):
    try:
        connect(daemon, route, **options).shutdown()
    except websocket.WebSocketBadStatusException as refusal:
        return refusal.status_code
    return 101


def test_every_page_file_is_served_whole(daemon):
    files = [path for path in PAGES.rglob("*") if path.is_file()]
    assert len(files) > 20
    for path in files:
        response = get(daemon, f"/{path.relative_to(PAGES)}?token={daemon.operator_token()}")
        assert (response.status, response.body) == (200, path.read_bytes()), path
        assert "default-src 'none'" in response.headers["content-security-policy"]
    assert b"REVISION" in get(daemon, "/lib/three.js").body


def test_a_foreign_host_or_origin_is_refused(daemon):
    assert get(daemon, "/", Host="lab.example:7480").status == 200
    assert get(daemon, "/", Origin=f"http://{daemon.keys['web']}").status == 200
    for host in ["other.example", "localhost.other.example", "x" * 600]:
        assert get(daemon, "/", Host=host).status == 403
        assert upgrade_status(daemon, "game", host=host, suppress_origin=True) == 403
    for origin in ["http://other.example", "http://127.0.0.1:1", "null", "http://" + "x" * 600]:
        assert get(daemon, "/", Origin=origin).status == 403
        for route in ["camera", "game", f"control?token={daemon.operator_token()}"]:
            assert upgrade_status(daemon, route, origin=origin) == 403


@pytest.mark.parametrize(
    "path",
    [
        "/../server.c",
        "/../../../.ci/js/eslint.config.js",
        "/%2e%2e/%2e%2e/%2e%2e/.ci/js/eslint.config.js",
        "/game/..%2f..%2fserver.c",
        "/lib/../three/three.js",
        "/operator.token",
        "/sessions.db",
        "/shared/",
        "/" + "a" * 600,
    ],
    ids=lambda path: path[:40],
)
def test_a_path_outside_the_pages_is_refused(daemon, path):
    assert get(daemon, path).status in (403, 404)


def test_only_reading_is_served(daemon):
    assert get(daemon, "/", "HEAD").status == 200
    assert get(daemon, "/", "POST").status == 405


def test_the_operators_side_needs_the_token(daemon):
    token = daemon.operator_token()
    spellings = ["/console/", "/demo", "//console/", "/game/../console/", "/%63onsole/index.html"]
    spellings += ["/console/report", "/console/csv"]
    for query in ["", "?token=", f"?token={token[:-1]}", f"?token={token}0"]:
        assert {get(daemon, path + query).status for path in spellings} == {403}
        assert upgrade_status(daemon, f"control{query}") == 403
        assert upgrade_status(daemon, f"monitor{query}") == 403
    assert token.encode() not in get(daemon, "/").body

    game = connect(daemon, "game")
    for op in ["status", "session_stop", "mark", "reload", "study_roster"]:
        assert ask(game, op, station="p1", name="x")["error"]["code"] == "forbidden"
    assert ask(connect(daemon, f"control?token={token}"), "status")["stations"]["p1"]["recording"]


def test_a_feed_carries_only_its_station(daemon):
    page = connect(daemon, "camera?station=p1")
    assert {receive(page)[0] for _ in range(10)} == {"camera/p1"}


def test_bad_requests_cost_only_their_own_connection(daemon):
    page = connect(daemon, "game")
    page.send("not JSON")
    assert "bad_request" in page.recv()
    assert ask(page, "clock")["ok"]
    with contextlib.suppress(ConnectionError):
        page.send(request("clock", padding="x" * 70000))
        assert page.recv() == ""
    assert ask(connect(daemon, "game"), "clock")["ok"]
    assert daemon.control("status")["gateway_restarts"] == 0


def test_stalled_pages_cost_the_others_nothing(daemon):
    stalled = stalled_pages(daemon, 10)
    deaf = connect(daemon, f"control?token={daemon.operator_token()}", sockopt=SMALL_WINDOW)
    for _ in range(100):
        deaf.send(request("status"))
    waking = connect(daemon, "camera?station=p1", sockopt=SMALL_WINDOW)
    first = receive(waking)[1]["seq"]

    watcher, game = connect(daemon, "camera?station=p1"), connect(daemon, "game")
    while (newest := receive(watcher)[1]["seq"]) < first + 96:
        assert ask(game, "clock")["ok"]
    with daemon.subscribe() as native:
        assert native.next("camera/p1 ")["seq"] > newest

    backlog = 0
    while receive(waking)[1]["seq"] < newest:
        backlog += 1
    assert backlog < 48, "a page that wakes up skips to the newest camera"
    assert daemon.control("status")["gateway_restarts"] == 0
    for page in stalled:
        page.shutdown()


def test_the_gateway_ends_cleanly_with_pages_open(tmp_path):
    """Closing many pages takes several turns of the loop. The sanitizers judge the exit."""
    with Daemon(tmp_path) as stopping:
        pages = stalled_pages(stopping, 40)
        receive(pages[0])
    for page in pages:
        with contextlib.suppress(ConnectionError):
            while page.sock.recv(65536):
                pass
        page.shutdown()
