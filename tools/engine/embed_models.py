"""Writes model files as the C array `shipped_models`. Usage: embed_models.py OUT.c FILE..."""

import json
import sys
from pathlib import Path


def main(output: str, *paths: str) -> None:
    lines = ['#include "tools/engine/handle.h"', "const char *const shipped_models[] = {"]
    for path in map(Path, paths):
        model = json.loads(path.read_text(encoding="utf-8"))
        model.pop("provenance", None)
        lines.append(json.dumps(json.dumps(model, separators=(",", ":"))) + ",")
    Path(output).write_text("\n".join([*lines, "NULL};\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
