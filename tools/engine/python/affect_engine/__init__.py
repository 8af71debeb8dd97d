"""affectd's engine inside a Python game. affect_engine.h describes each call.

Setting up raises EngineError. What a game calls each frame returns False instead, and `error` says
why, so that a sensor's bad packet cannot end the game.
"""

import ctypes
import math
import sys
import weakref
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Literal, get_args

Direction = Literal["unknown", "rises", "falls"]
Signal = Literal["bvp", "sc", "emg_smile", "emg_frown", "rr", "hr"]
State = Literal["warming", "adapting", "holding", "fixed", "offline"]

_NAME = "affect-engine.dll" if sys.platform == "win32" else "libaffect-engine.so"
_library = ctypes.CDLL(str(Path(__file__).with_name(_NAME)))
_library.affect_engine_create.restype = c_void_p
# The result, then the arguments that follow the engine.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "destroy": (None,),
    "declare": (c_int, c_char_p, c_double, c_double, c_int),
    "goal": (c_int, c_char_p),
    "push": (c_int, c_int, c_double, c_double),
    "update": (c_int, c_double),
    "state": (c_int,),
    **dict.fromkeys(("set", "input"), (c_int, c_char_p, c_double)),
    **dict.fromkeys(("learn", "hold", "record"), (c_int, c_bool)),
    **dict.fromkeys(("load_model", "push_packet", "restore"), (c_int, c_char_p, c_size_t)),
    **dict.fromkeys(("time", "tension", "body_tension", "heart_rate"), (c_double,)),
    **dict.fromkeys(("control", "eased", "estimate"), (c_double, c_char_p)),
    **dict.fromkeys(("error", "reason", "save", "take_recording"), (c_char_p,)),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: ctypes.CFUNCTYPE(result, c_void_p, *arguments)((f"affect_engine_{name}", _library))
    for name, (result, *arguments) in _SIGNATURES.items()
}


class EngineError(ValueError):
    """The engine refused a call, and is as it was before."""


def _index(word: str, words: object) -> int:
    if word not in get_args(words):
        raise EngineError(f"{word!r} is none of {', '.join(get_args(words))}")
    return get_args(words).index(word)


def _bytes(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


class Engine:
    """Follows one player. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._handle = _library.affect_engine_create()
        if not self._handle:
            raise MemoryError
        weakref.finalize(self, _FUNCTIONS["destroy"], self._handle)

    def _succeeds(self, name: str, *arguments: object) -> bool:
        return bool(_FUNCTIONS[name](self._handle, *arguments) == 0)

    def _require(self, name: str, *arguments: object) -> None:
        if not self._succeeds(name, *arguments):
            raise EngineError(self.error)

    def _number(self, name: str, *arguments: object) -> float | None:
        value: float = _FUNCTIONS[name](self._handle, *arguments)
        return None if math.isnan(value) else value

    def _known(self, name: str, *arguments: object) -> float:
        if (value := self._number(name, *arguments)) is None:
            raise EngineError(self.error)
        return value

    def _text(self, name: str) -> str:
        text: bytes = _FUNCTIONS[name](self._handle)
        return text.decode(errors="replace")

    def declare(self, name: str, low: float, high: float, tension: Direction = "unknown") -> None:
        """Adds a control. `tension` is what moving it from low to high does to the player."""
        self._require("declare", name.encode(), low, high, _index(tension, Direction))

    def set(self, key: str, value: float) -> None:
        self._require("set", key.encode(), value)

    def goal(self, goal: str) -> None:
        self._require("goal", goal.encode())

    def load_model(self, json: str | bytes) -> None:
        self._require("load_model", _bytes(json), len(_bytes(json)))

    def learn(self, learn: bool = True) -> None:
        self._require("learn", learn)

    def hold(self, hold: bool = True) -> None:
        self._require("hold", hold)

    def push_packet(self, packet: bytes | bytearray) -> bool:
        """A Bluetooth Heart Rate Measurement that has just arrived."""
        return self._succeeds("push_packet", bytes(packet), len(packet))

    def push(self, signal: Signal, time: float, value: float) -> bool:
        return self._succeeds("push", _index(signal, Signal), time, value)

    def input(self, name: str, value: float) -> bool:
        return self._succeeds("input", name.encode(), value)

    def update(self, seconds: float) -> bool:
        """Once a frame, with the real time since the last."""
        return self._succeeds("update", seconds)

    def control(self, name: str) -> float:
        return self._known("control", name.encode())

    def eased(self, name: str) -> float:
        return self._known("eased", name.encode())

    def estimate(self, state: str) -> float | None:
        return self._number("estimate", state.encode())

    @property
    def time(self) -> float:
        return self._known("time")

    @property
    def tension(self) -> float | None:
        """From 0 to 1, with the controls' expected effect. None without a sound signal."""
        return self._number("tension")

    @property
    def body_tension(self) -> float | None:
        return self._number("body_tension")

    @property
    def heart_rate(self) -> float | None:
        return self._number("heart_rate")

    @property
    def state(self) -> State:
        state: State = get_args(State)[_FUNCTIONS["state"](self._handle)]
        return state

    @property
    def reason(self) -> str:
        return self._text("reason")

    @property
    def error(self) -> str:
        return self._text("error")

    def save(self) -> str:
        """The player's learned effects, as JSON."""
        return self._text("save")

    def restore(self, json: str | bytes) -> None:
        self._require("restore", _bytes(json), len(_bytes(json)))

    def record(self, record: bool = True) -> None:
        self._require("record", record)

    def take_recording(self) -> str:
        """The CSV text recorded since the last call."""
        return self._text("take_recording")
