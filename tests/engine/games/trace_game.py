"""As trace.c."""

import sys

from affect_engine import Engine

engine = Engine()
engine.declare("fog", 0, 1, "rises")
engine.declare("zoom", 0, 1, "falls")
engine.learn()
for line in sys.stdin:
    time, pulse, skin = map(float, line.split())
    assert engine.push("bvp", time, pulse) and engine.push("sc", time, skin) and engine.update(0)
    print(engine.control("fog"), engine.control("zoom"), engine.tension or "nan")
