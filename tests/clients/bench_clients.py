"""What each client costs a game's frame while the daemon has hung."""

import signal
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from clients.games import place_of, playing, sim_stations

from support.daemon import Daemon

UPDATES = {"c": 4_000_000, "python": 100_000, "godot": 50_000}
EVENTS = 9000


def microseconds_each(game, verb, count):
    """An upper bound: it includes a frame or two of the puppet's own."""
    began = time.monotonic()
    game.order(verb, count)
    game.until(lambda _: True)
    return (time.monotonic() - began) / count * 1e6


def measure():
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Daemon(folder, sim_stations()) as daemon,
        playing(*place_of(daemon)) as games,
    ):
        games.connected()
        daemon.process.send_signal(signal.SIGSTOP)
        for game in games:
            update = microseconds_each(game, "second", UPDATES.get(game.name, 500_000))
            event = microseconds_each(game, "burst", EVENTS)
            rows.append(
                {
                    "measure": f"The {game.name} client with a hung daemon: one update; one event",
                    "ours": f"{update:.2f} µs; {event:.0f} µs",
                    "peer": "",
                    "target": "together under 1 ms of a frame",
                    "met": update + event < 1000,
                }
            )
        daemon.process.send_signal(signal.SIGCONT)
    return rows


if __name__ == "__main__":
    for row in measure():
        print(*row.values(), sep=" | ")
