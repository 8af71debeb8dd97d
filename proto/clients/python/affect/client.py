"""What a game calls."""

import math
import time
import uuid
from collections.abc import Iterable
from typing import Any

from .camera import AXES, Camera, CameraFeed, is_number
from .requests import Fields, Reply, RequestQueue

_SHOWN_EVERY_S = 0.25
# Changed inputs are sent soon, and all are repeated so that the daemon knows that they still hold.
_INPUTS_EVERY_S, _INPUTS_AGAIN_S = 0.1, 1.0
# They are no use late, so inputs and samples do not join a longer queue than this.
_BEHIND_MOST = 16
_EXPENDABLE = {
    "clock",
    "stations",
    "shown",
    "input",
    "study_step",
    "affect",
    "membership",
    "predict",
}

Trial = str | int
Range = dict[str, Any]


def _without_none(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}


def _values(axes: tuple[float | None, ...], controls: dict[str, float]) -> Fields:
    return _without_none(dict(zip(AXES, axes, strict=True))) | controls


class Client:
    """Connects in the background and stays connected. Only `close` ever waits.

    A request is stamped with the time of the call and returns a Future of the daemon's reply, or of
    `Refused`. Refusals are also logged to the `affect` logger.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        station: str = "p1",
        token: str | None = None,
        *,
        camera_port: int = 7420,
        game_port: int = 7421,
    ) -> None:
        common = {"station": station, "client": uuid.uuid4().hex}
        if token:
            common["token"] = token
        self._feed = CameraFeed(host, camera_port, station)
        self._requests = RequestQueue(host, game_port, common, self._feed)
        self._shown_time = self._inputs_time = -math.inf
        self._inputs: dict[str, float | None] = {}
        self._inputs_changed = False
        self._feed.link.start()
        self._requests.link.start()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, seconds: float = 1.0) -> int:
        """Waits up to `seconds` for queued requests. Returns how many were never acknowledged."""
        self._feed.link.close()
        if self._inputs_changed:
            self._send_inputs(0)
        return self._requests.close(seconds)

    def update(self, seconds: float) -> Camera:
        """The camera and controls to show, `seconds` after the previous frame."""
        self._send_inputs(_INPUTS_EVERY_S if self._inputs_changed else _INPUTS_AGAIN_S)
        return self._feed.update(seconds)

    @property
    def problem(self) -> str | None:
        """Why the client is not connected; None when it is."""
        return self._requests.link.problem or self._feed.link.problem

    @property
    def queued(self) -> int:
        return len(self._requests)

    def request(self, op: str, fields: Fields | None = None, **named: Any) -> Reply:
        """Any request. Its fields are a dictionary, keyword arguments, or both."""
        return self._requests.add(op, {**(fields or {}), **named}, op in _EXPENDABLE)

    def _given(self, op: str, **fields: Any) -> Reply:
        return self.request(op, _without_none(fields))

    def clock(self) -> Reply:
        return self.request("clock")

    def stations(self) -> Reply:
        return self.request("stations")

    def event(self, name: str, value: float | None = None, data: Fields | None = None) -> Reply:
        return self._given("event", name=name, value=value, data=data)

    def trial_start(
        self, name: str | None = None, condition: str | None = None, data: Fields | None = None
    ) -> Reply:
        return self._given("trial_start", name=name, condition=condition, data=data)

    def trial_end(self, spoiled: str | None = None, data: Fields | None = None) -> Reply:
        return self._given("trial_end", spoiled=spoiled, data=data)

    def answer(
        self, question: str, choice: str, first: Trial | None = None, second: Trial | None = None
    ) -> Reply:
        """`choice` is first, second, both or neither. The default trials are the newest two."""
        return self._given("answer", question=question, choice=choice, first=first, second=second)

    def rate(self, question: str, rating: float, trial: Trial | None = None) -> Reply:
        return self._given("answer", question=question, rating=rating, trial=trial)

    def goal(self, goal: str) -> Reply:
        return self.request("goal", goal=goal)

    def declare_controls(self, controls: dict[str, Range] | None = None, **named: Range) -> Reply:
        """Replaces the station's controls. Each has any of low, high, min, max, home, speed and
        tension ("rises", "falls" or "unknown"). They are sent again on every connection."""
        controls = {**(controls or {}), **named}
        for name, given in controls.items():
            if name not in AXES or {"low", "high"} <= given.keys():
                low, high = given.get("low", 0), given.get("high", 1)
                if is_number(low) and is_number(high):
                    self._feed.set_home(name, (low + high) / 2)
            self._feed.set_home(name, given.get("home", math.nan))
        return self.request("controls", controls=controls)

    def ranges(
        self,
        distance: Range | None = None,
        height: Range | None = None,
        coherence: Range | None = None,
        **controls: Range,
    ) -> Reply:
        """Each has any of low, high, min, max and home. They are sent again on every connection."""
        ranges = _without_none({"distance": distance, "height": height, "coherence": coherence})
        for name, given in (ranges | controls).items():
            self._feed.set_home(name, given.get("home", math.nan))
        return self.request("ranges", ranges | controls)

    def input(self, values: dict[str, float | None] | None = None, **named: float | None) -> None:
        """Numbers from the game, which models know as game_NAME. Call it as often as you like: a
        value is sent by `update`, and holds until it is replaced, or withdrawn with None."""
        for name, given in {**(values or {}), **named}.items():
            value = float(given) if given is not None and math.isfinite(given) else None
            self._inputs_changed |= self._inputs.get(name) != value
            self._inputs[name] = value

    def _send_inputs(self, spacing_s: float) -> None:
        now = time.monotonic()
        if self._inputs and now - self._inputs_time >= spacing_s and self.queued < _BEHIND_MOST:
            self._inputs_time, self._inputs_changed = now, False
            self.request("input", values=self._inputs)
            self._inputs = _without_none(self._inputs)

    def samples(self, times: Iterable[float], **signals: Iterable[float]) -> None:
        """For a station with `driver = client`: any of rr (ms), hr, bvp, sc, emg_smile and
        emg_frown, each with a value or NaN for every time. Times are seconds on any steady clock,
        and the last one is now. A batch that cannot go out at once is dropped."""
        self._send_samples(
            {
                name: [float(value) if math.isfinite(value) else None for value in values]
                for name, values in {"time": times, **signals}.items()
            }
        )

    def heart_packet(self, packet: bytes) -> None:
        """Instead of `samples`: a Bluetooth Heart Rate Measurement that has just arrived."""
        self._send_samples({"time": [time.monotonic()], "packet": [packet.hex()]})

    def _send_samples(self, columns: Fields) -> None:
        if not self._requests.link.problem and self.queued < _BEHIND_MOST:
            self.request("samples", columns)

    def fix(
        self,
        distance: float | None = None,
        height: float | None = None,
        coherence: float | None = None,
        **controls: float,
    ) -> Reply:
        """Stops adapting. A control that is left out stays where it is."""
        return self.request("fixed", camera=_values((distance, height, coherence), controls))

    def adapt(self) -> Reply:
        """Undoes `fix`."""
        return self.request("fixed", camera=None)

    def hold(self, hold: bool) -> Reply:
        return self.request("hold", hold=hold)

    def pause(self, paused: bool) -> Reply:
        """Holds, and stores the event `pause` or `resume`."""
        return self.request("hold", hold=paused, pause=True)

    def shown(
        self,
        distance: float | None = None,
        height: float | None = None,
        coherence: float | None = None,
        **controls: float,
    ) -> None:
        """What the player saw. Call it every frame: four a second are sent."""
        now = time.monotonic()
        if now - self._shown_time >= _SHOWN_EVERY_S:
            self._shown_time = now
            self.request("shown", _values((distance, height, coherence), controls))

    def sim_arousal(self, offset: float) -> Reply:
        return self.request("sim_arousal", offset=offset)

    def study_step(self) -> Reply:
        return self.request("study_step")

    def study_begin(self, step: str, timed: bool = False) -> Reply:
        return self.request("study_begin", step=step, timed=timed)

    def study_done(
        self, step: str, spoiled: str | None = None, data: Fields | None = None
    ) -> Reply:
        return self._given("study_done", step=step, spoiled=spoiled, data=data)

    def study_answer(self, step: str, choice: str) -> Reply:
        return self.request("study_done", step=step, choice=choice)

    def affect(self) -> Reply:
        """The player's arousal and valence. Without face EMG, `valence_is_proxy` is true."""
        return self.request("affect")

    def membership(self) -> Reply:
        return self.request("membership")

    def predict(self, event: str) -> Reply:
        return self.request("predict", event=event)

    def calibrate(
        self,
        arousal: float | None = None,
        valence: float | None = None,
        seconds: float | None = None,
    ) -> Reply:
        """The player's own rating of the last `seconds`, from -1 to 1."""
        return self._given("calibrate", arousal=arousal, valence=valence, seconds=seconds)
