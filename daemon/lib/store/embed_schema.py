"""Writes SQL files as the numbers of one NUL-terminated C array."""

import sys
from pathlib import Path


def main(output: str, *inputs: str) -> None:
    text = b"\n".join(Path(name).read_bytes() for name in inputs) + b"\0"
    Path(output).write_text(",".join(map(str, text)), encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
