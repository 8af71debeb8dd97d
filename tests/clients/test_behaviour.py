"""What every client library does, against a scripted daemon."""

import itertools
import json
import math
import time

import pytest
from clients.games import INSTALLED, LANGUAGES, TOOLCHAINS, playing
from clients.scripted import CLOCK_AHEAD_S, ScriptedDaemon, refusal

from support.programs import need, wait_for

pytestmark = pytest.mark.threads

AWKWARD = "é 'x\" \\v </b>\t\x01\v\n😀"
CAMERA = {"distance": 3, "height": 7, "coherence": 0.2}
EVERY_REQUEST = [
    {"op": "stations"},
    {"op": "event", "name": AWKWARD, "value": 2.5, "data": {AWKWARD: [1, True, None, AWKWARD]}},
    {"op": "trial_start", "name": "a", "condition": "near", "data": {"level": 1}},
    {"op": "trial_end"},
    {"op": "trial_start", "name": "b"},
    {"op": "trial_end", "data": {"score": 7}},
    {"op": "answer", "question": "fun", "choice": "second", "first": "a", "second": "b"},
    {"op": "answer", "question": "fear", "rating": 4, "trial": "a"},
    {"op": "goal", "goal": "fun max"},
    {"op": "fixed", "camera": CAMERA},
    {"op": "fixed", "camera": None},
    {"op": "hold", "hold": True},
    {"op": "hold", "hold": False, "pause": True},
    {"op": "sim_arousal", "offset": 0.5},
    {"op": "study_step"},
    {"op": "affect"},
    {"op": "membership"},
    {"op": "predict", "event": "hit"},
    {"op": "calibrate", "arousal": 0.5, "seconds": 10},
    {"op": "shown", **CAMERA},
    {"op": "study_begin", "step": "1.2", "timed": False},
    {"op": "study_done", "step": "1.2", "data": {"score": 7}},
    {"op": "study_done", "step": "1.2", "choice": "both"},
]


def camera_messages(suffix="", **fields):
    message = json.dumps({**CAMERA, "smoothing": 0.5, "seq": 1, "state": "adapting", **fields})
    return [f"camera/{language}{suffix} {message}" for language in LANGUAGES]


@pytest.fixture(scope="module")
def stage():
    with ScriptedDaemon() as daemon, playing(*daemon.place, token="open sesame") as games:
        yield daemon, games
        assert games.quit() == [0] * len(games)


@pytest.fixture
def scene(stage):
    daemon, games = stage
    daemon.messages, daemon.answer = camera_messages(), lambda _: {"ok": True}
    games.connected()
    games.drained()
    daemon.requests.clear()
    return stage


@pytest.mark.plain
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_no_client_is_left_out(toolchain):
    need(toolchain in INSTALLED, f"what `./dev toolchain {toolchain}` installs")


def check_every_request(daemon, games):
    games.order("every", AWKWARD)
    for verb in ("begin", "done", "choose"):
        games.order(verb, "1.2")
    games.drained()
    assert len({request["id"] for request in daemon.requests}) == len(daemon.requests)
    assert len({request["client"] for request in daemon.requests}) == len(games)
    for game in games:
        common = {"v": 1, "station": game.name, "token": "open sesame", "id": 0, "at": 0}
        common["client"] = daemon.heard(game.name)[0]["client"]
        heard = [{**request, "id": 0, "at": 0} for request in daemon.heard(game.name)]
        assert heard == [{**common, **request} for request in EVERY_REQUEST], game.name


def test_every_request_is_as_the_protocol_says(scene):
    check_every_request(*scene)


@pytest.mark.plain
def test_the_csharp_client_builds_and_runs_on_a_current_dotnet():
    need("dotnet" in INSTALLED, "what `./dev toolchain dotnet` installs")
    with (
        ScriptedDaemon() as daemon,
        playing(*daemon.place, languages=["dotnet"], token="open sesame") as games,
    ):
        daemon.messages = [camera_messages()[0].replace("camera/c ", "camera/dotnet ")]
        games.connected()
        daemon.requests.clear()
        check_every_request(daemon, games)


def test_samples_go_out_as_columns(scene):
    daemon, games = scene
    games.order("samples")
    games.order("packet")
    games.drained()
    for game in games:
        waves, packet = daemon.heard(game.name)
        assert waves["op"] == packet["op"] == "samples"
        assert [waves[key] for key in ("time", "bvp", "sc")] == [[1, 2], [0.5, None], [4, 4.25]]
        assert (len(packet["time"]), packet["packet"]) == (1, ["164d0a03"]), game.name


def test_a_request_is_resent_until_answered_with_the_time_of_the_call(scene):
    daemon, games = scene
    scripts = {name: [refusal("busy"), None, refusal("not_recording")] for name in LANGUAGES}

    def answer(request):
        script = scripts[request["station"]]
        return script.pop(0) if script and request["op"] == "event" else {"ok": True}

    daemon.answer = answer
    before = time.monotonic()
    games.order("event", "first")
    after = time.monotonic()
    games.order("event", "second")
    games.drained()
    for game in games:
        events = [request for request in daemon.heard(game.name) if request["op"] == "event"]
        assert [event["name"] for event in events] == ["first"] * 4 + ["second"], game.name
        assert len({event["id"] for event in events}) == 2
        assert before - 0.1 < events[3]["at"] - CLOCK_AHEAD_S < after + 0.1, game.name


def test_a_refusal_is_final_and_reaches_the_game(scene):
    daemon, games = scene
    daemon.answer = lambda _: refusal("conflict")
    for game in games:
        assert game.ask("event", "late")[0]["error"]["code"] == "conflict"
        assert len(daemon.heard(game.name)) == 1


def test_a_request_unfit_to_send_does_not_block_the_queue(scene):
    daemon, games = scene
    for game in games:
        assert [reply["error"]["code"] for reply in game.ask("unfit", count=2)] == [
            "bad_request"
        ] * 2
        assert game.ask("event", "next")[0]["ok"]
        assert [request["name"] for request in daemon.heard(game.name)] == ["next"]


def test_only_the_newest_usable_message_of_its_own_station_counts(scene):
    daemon, games = scene
    daemon.messages = [
        *camera_messages(seq=2, state="a state from the future", later={"key": []}),
        *camera_messages("0", seq=3),
        *camera_messages(seq=4, distance="far"),
        *camera_messages(seq=5, smoothing=None),
        "",
    ]
    frames = games.until(lambda frame: frame["seq"] not in (None, 1))
    assert [(frame["seq"], frame["state"]) for frame in frames] == [(2, "holding")] * len(games)


def test_inputs_go_out_and_named_controls_and_tension_come_in():
    def sent(game):
        return [each["values"] for each in daemon.heard(game.name) if each["op"] == "input"]

    with ScriptedDaemon() as daemon, playing(*daemon.place) as games:
        games.order("input", 0.25)
        wait_for(lambda: all(len(sent(game)) >= 2 for game in games), "a repeat")
        games.order("input", -1)
        wait_for(lambda: all(sent(game)[-1] == {"deaths": 2} for game in games), "the withdrawal")
        for game in games:
            changes = [values for values, _ in itertools.groupby(sent(game))]
            assert changes == [
                {"health": 0.25, "deaths": 2},
                {"health": None, "deaths": 2},
                {"deaths": 2},
            ], game.name

        # With no message yet, a declared control is at home. Then it is eased like the camera.
        games.order("freeze")
        games.order("declare")
        assert [(game.frame["fog"], game.frame["tension"]) for game in games] == [(25, None)] * len(
            games
        )
        daemon.messages = camera_messages(
            controls={"fog": 35, "x": "?"}, estimates={"tension": 0.75}
        )
        games.until(lambda frame: frame["tension"] == 0.75)
        games.order("second", 30)
        eased = pytest.approx(35 - 10 * math.exp(-1 / 0.5), abs=1e-4)
        assert [game.frame["fog"] for game in games] == [eased] * len(games)


def test_smoothing_does_not_depend_on_the_frame_rate(scene):
    daemon, games = scene
    frames = games.until(lambda _: True)
    assert [f["blend"] for f in frames] == pytest.approx(
        [1 - math.exp(-1 / 60 / 0.5)] * len(games), abs=1e-5
    )
    games.order("freeze")
    for seq, (rate, target) in enumerate([(1, 6), (30, 2.5), (240, 5)], 10):
        daemon.messages = camera_messages(seq=seq, distance=target)
        starts = games.until(lambda frame, seq=seq: frame["seq"] == seq)
        games.order("second", rate)
        for game, start in zip(games, starts, strict=True):
            expected = target + (start["distance"] - target) * math.exp(-1 / 0.5)
            assert game.frame["distance"] == pytest.approx(expected, abs=1e-5), game.name

    daemon.messages = []
    starts = games.until(lambda frame: frame["state"] == "disconnected" and frame["problem"])
    games.order("second", 60)
    for game, start in zip(games, starts, strict=True):
        assert f"no camera messages for station '{game.name}'" in game.frame["problem"]
        expected = 4.25 + (start["distance"] - 4.25) / math.e
        assert game.frame["distance"] == pytest.approx(expected, abs=1e-5), game.name

    daemon.messages = camera_messages(seq=20, distance=6, smoothing=0.001)
    starts = games.until(lambda frame: frame["seq"] == 20)
    for kept in (math.exp(-1 / 0.5), math.exp(-2 / 0.5), 0):
        games.order("second", 1)
        expected = [6 + (start["distance"] - 6) * kept for start in starts]
        assert [game.frame["distance"] for game in games] == pytest.approx(expected, abs=1e-5)


def test_without_a_daemon_the_queue_is_bounded_and_the_cause_is_given():
    daemon = ScriptedDaemon()
    host, camera_port, game_port = daemon.place
    with playing(host, game_port, camera_port) as games:
        for frame in games.until(lambda frame: "refused" in frame["problem"].lower()):
            assert frame["problem"].startswith(f"{host}:{camera_port}: ")
            assert (frame["state"], frame["distance"]) == ("disconnected", 4.25)
        with daemon:
            wait_for(lambda: all("is not affectd's" in game.frame["problem"] for game in games))
        games.order("packet")
        assert [game.frame["queued"] for game in games] == [0] * len(games)
        games.order("burst", 10050)
        assert games.quit(0) == [10000] * len(games)
