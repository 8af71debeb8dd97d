"""What the engine costs a game: time in each frame, memory, and WebAssembly to download."""

import tempfile
from pathlib import Path

from engine.packages import GAMES, package, project, shell

from support.benchmarks import row
from support.programs import shared_data


def measure():
    text = shared_data("recordings/physiokit_p21_easy.csv").read_text()
    samples = text.partition("\n")[2].replace(",", " ")
    with tempfile.TemporaryDirectory() as scratch:
        folder = project("linux", Path(scratch))
        shell(folder, f"cc -O2 -I. {GAMES}/time_frames.c libaffect-engine.a -lm")
        mean_s, worst_s, size = map(float, shell(folder, "./a.out", samples).split())
    yield row(
        "The engine in a game: a frame, with pulse, skin, eight models and learning",
        f"mean {1e6 * mean_s:.1f} µs, worst {1e6 * worst_s:.0f} µs",
        target="under 10 µs and 250 µs",
        met=mean_s < 10e-6 and worst_s < 250e-6,
    )
    yield row("The engine's memory for a player", f"{size / 1e6:.2f} MB", "", "1 MB", size < 1e6)
    size = (package("npm") / "affect-engine.wasm").stat().st_size
    yield row("The engine's WebAssembly", f"{size / 1e3:.0f} kB", "", "200 kB", size < 200e3)
