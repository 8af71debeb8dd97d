"""How long the whole simulated circle takes."""

import tempfile
import time
from pathlib import Path

from support.programs import affectlab_json


def measure():
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        result = affectlab_json("study", "circle", Path(folder) / "circle")
        seconds = time.monotonic() - start
    found = result["adapting"]["benefit"] and not result["ignoring"]["benefit"]
    return [
        {
            "measure": "The whole circle, simulated",
            "ours": f"{seconds:.0f} s",
            "peer": "",
            "target": "under 120 s",
            "met": found and seconds < 120,
        }
    ]
