"""What the bench_*.py files share."""

import subprocess
import tempfile
from typing import NamedTuple


def row(measure, ours, peer="", target="reported", met=True):
    return {"measure": measure, "ours": ours, "peer": peer, "target": target, "met": bool(met)}


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    megabytes: float
    output: str


def cost_of(*command, env=None):
    """Through GNU time, since a child of this interpreter would start with its peak memory."""
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = ["/usr/bin/time", "-o", figures.name, "-f", "%e %U %S %M", *map(str, command)]
        done = subprocess.run(timed, env=env, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr[-2000:]
        wall, user, system, kilobytes = map(float, figures.read().split())
    return Cost(wall, user + system, kilobytes / 1000, done.stdout)


def repeated(recording, path, hours):
    """A 32 Hz recording, played again and again."""
    header, *lines = recording.read_text().splitlines()
    values = [line.partition(",")[2] for line in lines]
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(f"{i / 32},{values[i % len(values)]}\n" for i in range(hours * 3600 * 32))
    return path
