"""From the manual's study file to a deployed model, with a game that is not Maze-Ball."""

import importlib
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from study import kite

from support.daemon import Daemon
from support.programs import ROOT, affectlab, wait_for

PEOPLE = 6


class Player:
    """Gets dizzier in a stronger wind, which arouses the simulated body, and on a shorter line."""

    def __init__(self, client, seed):
        self.client, self.random, self.felt = client, random.Random(seed), []

    def take_off(self):
        self.wind = self.random.uniform(-0.1, 0.4)
        self.client.sim_arousal(self.wind)

    def land(self, line):
        self.felt.append(self.wind - 0.4 * (line - 120) / 160)

    def answer(self, text):
        assert text == "Which flight made you dizzier?"
        return "first" if self.felt[-2] > self.felt[-1] else "second"


def connect(daemon, station):
    ports = {f"{it}_port": int(daemon.keys[it].rpartition(":")[2]) for it in ("camera", "game")}
    return importlib.import_module("affect").Client(station=station, **ports)


@pytest.mark.plain
def test_from_study_file_to_deployed_model(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "proto/clients/python")
    manual = (ROOT / "docs/study-files.md").read_text()
    (tmp_path / "kite.study").write_text(re.search("```ini\n(.*?)```", manual, re.S)[1])
    # The default script's waves would drown the wind, by an amount that depends on timing.
    section = "[station s{0}]\ndriver = sim\nscript = rest\nseed = {0}\nspeed = 20\n"
    lab = "".join(section.format(number) + "study = kite.study\n" for number in range(PEOPLE))

    def take_part(number):
        with connect(daemon, f"s{number}") as client:
            kite.follow_study(client, Player(client, number))

    with Daemon(tmp_path, lab) as daemon:
        for number in range(PEOPLE):  # in turn, so that each gets the same schedule every time
            daemon.control("study_start", station=f"s{number}", participant=f"K{number}")
        with ThreadPoolExecutor(PEOPLE) as pool:
            list(pool.map(take_part, range(PEOPLE)))
        assert daemon.query("SELECT count(*) FROM study_answers") == [(4 * PEOPLE,)]

    model = tmp_path / "dizzy.json"
    options = "--state dizzy --window 10 --relative --select none --features hr_mean".split()
    affectlab("train", "--database", daemon.database, *options, "--permutations", 0, "--out", model)
    assert json.loads(model.read_text())["state"] == "dizzy"

    deployed = section.format(9) + "controls = line\nmodels = dizzy.json\ngoal = dizzy hold 0.5\n"
    with Daemon(tmp_path, deployed) as daemon, connect(daemon, "s9") as client:
        client.declare_controls(kite.CONTROLS).result()
        wait_for(lambda: daemon.station("s9")["state"] == "adapting")
        assert not [text for text in daemon.station("s9")["warnings"] if "range" in text]
        client.sim_arousal(0.7).result()
        wait_for(lambda: 170 < client.update(1).controls["line"] <= 200, "a longer line")
        client.sim_arousal(-0.7).result()
        wait_for(lambda: 40 <= client.update(1).controls["line"] < 70, "a shorter line")
