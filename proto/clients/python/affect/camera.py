"""The newest camera message, and the eased camera that a game shows."""

import json
import math
import time
from dataclasses import dataclass
from typing import Any

from .link import SILENCE_S, SUB, Link

AXES = ("distance", "height", "coherence")
_STATES = ("warming", "adapting", "holding", "fixed", "offline")
_CONTROLS_MOST = 64
_HOME_EASE_S = 1.0
# After a silence the camera may be far from the daemon's, so it rejoins gently.
_REJOIN_S, _REJOIN_EASE_S = 2.0, 0.5


@dataclass(frozen=True)
class Camera:
    distance: float
    height: float
    coherence: float
    blend: float
    """The share of the way to its place that a following camera should move this frame."""
    state: str
    """The daemon's state, or "disconnected" while the controls ease home."""
    message: dict[str, Any]
    """The newest message, with reason, session, quality and the rest; empty if disconnected."""
    controls: dict[str, float]
    """Every control by name, eased like the camera's three."""
    tension: float | None
    """From 0 to 1. None without a sound signal, or unless the station publishes estimates."""


def _blend(seconds: float, time_constant: float) -> float:
    return -math.expm1(-seconds / time_constant) if time_constant > 0 else 1.0


def _smoothing(coherence: float) -> float:
    return -0.2 / math.log(min(coherence, 0.99)) if coherence > 0 else 0.0


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


def _numbers(fields: object) -> dict[str, float]:
    items = fields.items() if isinstance(fields, dict) else ()
    return {name: value for name, value in items if is_number(value)}


def _usable(message: object) -> bool:
    return _numbers(message).keys() >= {*AXES, "smoothing"}


class CameraFeed:
    def __init__(self, host: str, port: int, station: str) -> None:
        self.home = {"distance": 4.25, "height": 10.5, "coherence": 0.18}
        self.link = Link(host, port, SUB, self._serve)
        self._station = station
        self._newest: tuple[float, dict[str, Any]] = (-math.inf, {})
        self._shown: dict[str, float] = {}
        self._live_s = 0.0

    def set_home(self, name: str, value: float) -> None:
        if is_number(value) and (name in self.home or len(self.home) < _CONTROLS_MOST):
            self.home[name] = value

    def _serve(self) -> None:
        topic = f"camera/{self._station} ".encode()
        heard = time.monotonic()
        while time.monotonic() - heard < SILENCE_S:
            payload = self.link.receive()
            if payload.startswith(topic) and _usable(message := json.loads(payload[len(topic) :])):
                heard = time.monotonic()
                self._newest = (heard, message)
                self.link.problem = None
        raise ValueError(f"no camera messages for station '{self._station}'")

    def update(self, seconds: float) -> Camera:
        seconds = seconds if seconds > 0 else 0.0
        heard, message = self._newest
        if time.monotonic() - heard < SILENCE_S:
            target = {axis: message[axis] for axis in AXES} | _numbers(message.get("controls"))
            smoothing = message["smoothing"]
            state = message["state"] if message.get("state") in _STATES else "holding"
            ease = smoothing if self._live_s >= _REJOIN_S else max(smoothing, _REJOIN_EASE_S)
            self._live_s += seconds
        else:
            target, smoothing = {}, _smoothing(self.home["coherence"])
            state, message, ease = "disconnected", {}, _HOME_EASE_S
            self._live_s = 0.0
        for name in target.keys() - self.home.keys():
            self.set_home(name, target[name])
        for name, home in self.home.copy().items():
            before = self._shown.get(name, home)
            self._shown[name] = before + (target.get(name, home) - before) * _blend(seconds, ease)
        return Camera(
            **{axis: self._shown[axis] for axis in AXES},
            blend=_blend(seconds, smoothing),
            state=state,
            message=message,
            controls=dict(self._shown),
            tension=_numbers(message.get("estimates")).get("tension"),
        )
