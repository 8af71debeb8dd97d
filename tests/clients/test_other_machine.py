"""The manual's set-up for a game on another machine, across two network namespaces."""

import configparser
import time

from clients.games import NATIVE, example, playing, sim_stations
from clients.machines import machine

from support.daemon import Daemon
from support.programs import BUILD, ROOT

LAB = ("192.0.2.1", 7420, 7421)


def link(lab, den):
    lab.run(f"ip link add cable type veth peer name plug netns {den.pid}")
    lab.run("ip address add 192.0.2.1/24 dev cable", "ip link set cable up")
    den.run("ip address add 192.0.2.2/24 dev plug", "ip link set plug up")


def test_games_ride_out_a_link_that_drops_in_silence(tmp_path):
    manual = configparser.ConfigParser()
    manual.read_string(example(ROOT / "docs/clients.md", "ini"))
    keys = {**manual["daemon"], "control": f"ipc://{tmp_path}/c"}
    with (
        machine() as lab,
        machine(beside=lab) as den,
        Daemon(
            tmp_path, sim_stations(), program=[*lab.within, BUILD / "affectd"], **keys
        ) as daemon,
    ):
        link(lab, den)
        there = {"within": den.within, "languages": NATIVE}
        with playing(*LAB, token="not-the-right-token", **there) as games:
            games.order("event", "stranger")
            games.until(lambda frame: "token" in frame["problem"], "a word about the token")

        with playing(*LAB, token=keys["token"], **there) as games:
            games.order("fix", 6)
            games.until(lambda frame: frame["distance"] > 5.5)
            games.drained()

            # Requests still arrive at first, so that one is stored but never acknowledged.
            drop = (
                "nft add chain ip cut inbound { type filter hook input priority 0 ; policy drop ; }"
            )
            den.run("nft add table ip cut", drop)
            before = time.monotonic()
            games.order("event", "unacknowledged")
            lab.run("nft add table ip cut", drop)
            games.order("event", "unheard")
            after = time.monotonic()
            games.until(lambda frame: frame["state"] == "disconnected" and frame["distance"] < 5.5)
            for frame in games.until(lambda frame: "no answer" in frame["problem"]):
                assert frame["queued"] == 2

            for side in (lab, den):
                side.run("nft delete table ip cut")
            games.until(lambda frame: frame["state"] == "fixed" and frame["distance"] > 5.5)
            assert games.quit() == [0] * len(games)

    for station in NATIVE:
        events = daemon.query(
            "SELECT name, clock_origin + time FROM events JOIN sessions USING (session)"
            " WHERE station = ? AND origin = 'game' ORDER BY events.rowid",
            station,
        )
        assert [name for name, _ in events] == ["unacknowledged", "unheard"]
        assert all(before - 0.1 < when < after + 0.1 for _, when in events), station
