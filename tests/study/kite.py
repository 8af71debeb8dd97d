"""A tiny game with a control of its own, which follows a study. A test is its player."""

import time

CONTROLS = {"line": {"low": 40, "high": 200}}
FRAME_S = 0.05


def fly(client, step):
    """Plays until the step's time is up, and returns the line's length at the end."""
    frame = time.monotonic()
    while True:
        time.sleep(FRAME_S)
        now = client.study_step().result()["step"]  # first, as a slow reply ages the camera
        previous, frame = frame, time.monotonic()
        camera = client.update(frame - previous)
        if now["id"] != step["id"] or not now["remaining"]:
            return camera.controls["line"]


def follow_study(client, player):
    client.declare_controls(CONTROLS).result()
    while (step := client.study_step().result()["step"])["kind"] != "done":
        if step["kind"] == "question":
            client.study_answer(step["id"], player.answer(step["text"])).result()
        elif step["kind"] == "play":
            player.take_off()
            client.study_begin(step["id"]).result()
            player.land(fly(client, step))
            client.study_done(step["id"]).result()
        elif step["kind"] == "rest" and not step["running"]:
            client.study_begin(step["id"]).result()
        else:
            time.sleep(FRAME_S)
