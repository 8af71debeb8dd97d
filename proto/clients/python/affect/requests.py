"""A queue of requests, sent in order and resent until the daemon has answered each."""

import json
import logging
import math
import struct
import threading
import time
import uuid
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from .camera import CameraFeed, is_number
from .link import REQ, Link

Fields = dict[str, Any]
Reply = Future[Fields]

_QUEUE_MOST = 10000
_REQUEST_MOST_BYTES = 60000
_HEARTBEAT_S = 1.0
_RESEND_S = 0.1
_FIRST_CLOCK_READINGS = 5
_CLOCK_DRIFT = 1e-4
# A daemon that has just started has no session until its sensor's first sample.
_SESSION_GRACE_S = 5.0

_log = logging.getLogger("affect")


class Refused(Exception):
    """`code` is the daemon's, or `queue_full` or `closed`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class _Request:
    body: Fields
    called: float
    reply: Reply


def _refusal(reply: Fields) -> Refused | None:
    if reply.get("ok") is True:
        return None
    match reply.get("error"):
        case {"code": str(code), "message": str(message)}:
            return Refused(code, message)
    raise ValueError("the reply is not affectd's")


def _fail(request: _Request, refusal: Refused) -> None:
    if request.body["op"] != "shown":
        _log.warning("affectd: %s: %s", request.body["op"], refusal)
    request.reply.set_exception(refusal)


class RequestQueue:
    def __init__(self, host: str, port: int, common: Fields, feed: CameraFeed) -> None:
        self.link = Link(host, port, REQ, self._serve)
        self._common = common
        self._feed = feed
        self._queue: deque[_Request] = deque()
        self._changed = threading.Condition()
        self._ranges: dict[str, Fields] = {}
        self._declared = False
        self._tag = 0
        self._offset = self._offset_error = self._offset_time = self._heartbeat_time = 0.0

    def __len__(self) -> int:
        return len(self._queue)

    def add(self, op: str, fields: Fields, expendable: bool) -> Reply:
        """An expendable request leaves half of the queue to those that must not be lost."""
        request = _Request(self._body(op, fields), time.monotonic(), Future())
        request.reply.set_running_or_notify_cancel()
        try:
            # Through JSON and back, so that the caller may go on changing what it passed.
            text = json.dumps(request.body, allow_nan=False)
            request.body = json.loads(text)
            if len(text) > _REQUEST_MOST_BYTES:
                raise ValueError(f"the request is over {_REQUEST_MOST_BYTES} bytes")
            self._append(request, _QUEUE_MOST // 2 if expendable else _QUEUE_MOST)
        except (TypeError, ValueError) as error:
            _fail(request, Refused("bad_request", str(error)))
        except Refused as refusal:
            _fail(request, refusal)
        return request.reply

    def close(self, seconds: float) -> int:
        with self._changed:
            self._changed.wait_for(lambda: not self._queue, seconds)
            self.link.close()
            unsent = list(self._queue)
            self._queue.clear()
            self._changed.notify_all()
        for request in unsent:
            request.reply.set_exception(Refused("closed", "the client was closed"))
        return len(unsent)

    def _append(self, request: _Request, most: int) -> None:
        with self._changed:
            if self.link.closing.is_set():
                raise Refused("closed", "the client was closed")
            if len(self._queue) >= most:
                raise Refused("queue_full", "too many requests are waiting for the daemon")
            self._queue.append(request)
            self._changed.notify_all()

    def _body(self, op: str, fields: Fields) -> Fields:
        return {**fields, **self._common, "v": 1, "id": uuid.uuid4().hex, "op": op}

    def _exchange(self, body: Fields) -> Fields:
        self._tag += 1
        tag = struct.pack(">I", 0x80000000 | self._tag & 0x7FFFFFFF)
        self.link.send(tag + json.dumps(body).encode())
        while not (payload := self.link.receive()).startswith(tag):
            pass
        reply = json.loads(payload[4:])
        if not isinstance(reply, dict):
            raise ValueError("the reply is not affectd's")
        return reply

    def _read_clock(self) -> None:
        sent = time.monotonic()
        reply = self._exchange(self._body("clock", {}))
        now = self._heartbeat_time = time.monotonic()
        if not is_number(reply.get("clock")):
            raise ValueError(_refusal(reply) or "the reply is not affectd's")
        error = (now - sent) / 2
        if error <= self._offset_error + (now - self._offset_time) * _CLOCK_DRIFT:
            self._offset = reply["clock"] - (now - error)
            self._offset_error, self._offset_time = error, now

    def _adopt_ranges(self, body: Fields, reply: Fields) -> None:
        """Notes each control's home, and what to send on the next connection."""
        if reply.get("ok") and body.get("op") == "controls" and body.get("controls"):
            self._declared, self._ranges = True, {}
        ranges = reply.get("controls" if self._declared else "ranges")
        if not isinstance(ranges, dict):
            return
        if not self._ranges and self._declared:
            body = ranges
        for name, found in ranges.items():
            if isinstance(found, dict) and is_number(found.get("home")):
                self._feed.set_home(name, found["home"])
                if name in body:
                    self._ranges[name] = dict(found)

    def _introduce(self) -> None:
        self._offset_error = math.inf
        for _ in range(_FIRST_CLOCK_READINGS):
            self._read_clock()
        if self._declared:
            reply = self._exchange(self._body("controls", {"controls": self._ranges}))
        else:
            reply = self._exchange(self._body("ranges", self._ranges))
        if (refusal := _refusal(reply)) and refusal.code in ("unknown_station", "busy"):
            raise ValueError(refusal)
        self._adopt_ranges({}, reply)

    def _deliver(self, request: _Request, patient: bool) -> None:
        reply = self._exchange({"at": request.called + self._offset, **request.body})
        refusal = _refusal(reply)
        if refusal and (refusal.code == "busy" or patient and refusal.code == "not_recording"):
            self.link.closing.wait(_RESEND_S)
            return
        if not refusal and request.body["op"] in ("ranges", "controls"):
            self._adopt_ranges(request.body, reply)
        with self._changed:
            if self.link.closing.is_set():
                return
            self._queue.popleft()
            self._changed.notify_all()
        if refusal:
            _fail(request, refusal)
            return
        if isinstance(warnings := reply.get("warnings"), list):
            for warning in warnings:
                _log.warning("affectd: %s: %s", request.body["op"], warning)
        request.reply.set_result(reply)

    def _serve(self) -> None:
        self._introduce()
        self.link.problem = None
        connected = time.monotonic()
        while not self.link.closing.is_set():
            with self._changed:
                if not self._queue:
                    self._changed.wait(self._heartbeat_time + _HEARTBEAT_S - time.monotonic())
                request = self._queue[0] if self._queue else None
            if time.monotonic() - self._heartbeat_time >= _HEARTBEAT_S:
                self._read_clock()
            if request:
                self._deliver(request, time.monotonic() - connected < _SESSION_GRACE_S)
