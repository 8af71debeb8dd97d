"""What pages that never read cost a page that does."""

import statistics
import tempfile
import time

from web.sockets import ask, connect, receive, stalled_pages

from support.daemon import Daemon

MESSAGES = 320


def watch(daemon):
    """Camera messages missed, and the median round trip in milliseconds."""
    camera, game = connect(daemon, "camera"), connect(daemon, "game")
    numbers, trips = [], []
    for _ in range(MESSAGES):
        numbers.append(receive(camera)[1]["seq"])
        start = time.perf_counter()
        ask(game, "clock")
        trips.append(1000 * (time.perf_counter() - start))
    camera.shutdown()
    game.shutdown()
    return numbers[-1] - numbers[0] + 1 - MESSAGES, statistics.median(trips)


def measure():
    with tempfile.TemporaryDirectory() as folder, Daemon(folder) as daemon:
        missed_alone, trip_alone = watch(daemon)
        stalled = stalled_pages(daemon, 50)
        time.sleep(5)
        missed, trip = watch(daemon)
    return [
        {
            "measure": f"A page beside {len(stalled)} stalled ones: camera messages missed; "
            "median round trip",
            "ours": f"{missed} of {MESSAGES}; {trip:.2f} ms",
            "peer": f"alone: {missed_alone}; {trip_alone:.2f} ms",
            "target": "none missed; under 1 ms slower",
            "met": missed == 0 and trip < trip_alone + 1,
        }
    ]
