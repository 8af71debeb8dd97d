"""A game that does as tests/clients/games.py tells it, through the Python client."""

import json
import math
import os
import sys
import time
from pathlib import Path

import affect

host, station, token, camera_port, game_port, folder = os.environ["PUPPET"].split(",")
client = affect.Client(host, station, token, camera_port=int(camera_port), game_port=int(game_port))
frame_s = 1 / 60


def say(**fields):
    sys.stdout.write(json.dumps(fields) + "\n")
    sys.stdout.flush()


def tell(*futures):
    def done(future):
        error = future.exception()
        say(reply={"error": {"code": error.code}} if error else future.result())

    for future in futures:
        future.add_done_callback(done)


def every_request(text):
    tell(
        client.clock(),
        client.stations(),
        client.event(text, 2.5, {text: [1, True, None, text]}),
        client.trial_start("a", "near", {"level": 1}),
        client.trial_end(),
        client.trial_start("b"),
        client.trial_end(None, {"score": 7}),
        client.answer("fun", "second", "a", "b"),
        client.rate("fear", 4, "a"),
        client.goal("fun max"),
        client.fix(3, 7, 0.2),
        client.adapt(),
        client.hold(True),
        client.pause(False),
        client.sim_arousal(0.5),
        client.study_step(),
        client.affect(),
        client.membership(),
        client.predict("hit"),
        client.calibrate(0.5, seconds=10),
    )
    client.shown(3, 7, 0.2)
    client.shown(4, 8, 0.3)


def obey(verb, text):
    global frame_s
    match verb:
        case "event":
            tell(client.event(text))
        case "burst":
            for number in range(int(text)):
                client.event("burst", number)
        case "every":
            every_request(text)
        case "unfit":
            tell(client.event("large", None, {"text": "x" * 70000}), client.fix(math.nan, 7, 0.2))
        case "range":
            tell(client.ranges(distance={"low": 20, "high": 60, "home": float(text)}))
        case "fix":
            tell(client.fix(float(text), 7, 0.2))
        case "declare":
            fog = {"low": 10, "high": 40, "tension": "rises"}
            tell(client.declare_controls(height={}, fog=fog))
        case "named":
            tell(
                client.ranges(fog={"low": 10, "high": 50, "home": 20}),
                client.fix(fog=45),
                client.request("event", {"name": "hit"}, vaule=3),
            )
        case "fog":
            client.shown(fog=float(text))
        case "input":
            client.input(health=None if float(text) < 0 else float(text))
            client.input({"deaths": 2})
        case "samples":
            client.samples([1, 2], bvp=[0.5, math.nan], sc=(4, 4.25))
        case "packet":
            client.heart_packet(bytes([0x16, 0x4D, 0x0A, 0x03]))
        case "pause":
            tell(client.trial_start(), client.pause(True))
        case "step":
            tell(client.study_step())
        case "begin":
            tell(client.study_begin(text))
        case "done":
            tell(client.study_done(text, None, {"score": 7}))
        case "choose":
            tell(client.study_answer(text, "both"))
        case "freeze":
            frame_s = 0
        case "second":
            for _ in range(int(text)):
                client.update(1 / int(text))
        case "quit":
            say(unsent=client.close(float(text)))
            sys.exit()


obeyed = 0
while True:
    order = Path(folder, str(obeyed))
    if order.exists():
        obey(*order.read_text(encoding="utf-8").split(" ", 1))
        obeyed += 1
    camera = client.update(frame_s)
    say(
        obeyed=obeyed,
        fog=camera.controls.get("fog"),
        tension=camera.tension,
        state=camera.state,
        distance=camera.distance,
        blend=camera.blend,
        seq=camera.message.get("seq"),
        problem=client.problem or "",
        queued=client.queued,
    )
    time.sleep(1 / 60)
