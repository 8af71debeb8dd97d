extends RefCounted
## Requests, sent in order and resent until the daemon has answered each.

signal finished(request: Request)

const Link := preload("link.gd")
const Feed := preload("camera_feed.gd")
const Request := preload("request.gd")

const QUEUE_MOST := 10000
const REQUEST_MOST_BYTES := 60000
const DEPTH_MOST := 16
## These leave half of the queue to requests that must not be lost.
const EXPENDABLE: Array[String] = [
	"clock", "stations", "shown", "input", "study_step", "affect", "membership", "predict"
]
const HEARTBEAT_S := 1.0
const RESEND_S := 0.1
const FIRST_CLOCK_READINGS := 5
const CLOCK_DRIFT := 1e-4
## A daemon that has just started has no session until its sensor's first sample.
const SESSION_GRACE_S := 5.0

var link: Link
var waiting: Array[Request] = []

var _common: Dictionary
var _feed: Feed
var _declared := false
var _ranges := {}
var _finished: Array[Request] = []
## Names this run of the game, and starts each id.
var _run := Crypto.new().generate_random_bytes(12).hex_encode()
var _id_count := 0
var _generation := 0
var _clock_readings := 0
var _introduced_at := INF
var _offset := INF
var _offset_time := 0.0
var _resend_at := 0.0
## What awaits its reply: the method that takes the reply, or a null Callable.
var _handler := Callable()
var _tag := PackedByteArray()
var _sent_at := 0.0


func _init(game_link: Link, common: Dictionary, feed: Feed) -> void:
	link = game_link
	_common = common
	_feed = feed


func add(op: String, fields: Dictionary) -> Request:
	var request := Request.new()
	request.called = Link.now()
	request.body = _body(op, {})
	if not _is_sendable(fields, 0):
		return _refuse(request, "bad_request", "numbers must be finite, and nesting shallow")
	request.body = _body(op, fields)
	if Link.encode(request.body).size() > REQUEST_MOST_BYTES:
		return _refuse(request, "bad_request", "the request is over 60000 bytes")
	if waiting.size() >= (QUEUE_MOST >> 1 if op in EXPENDABLE else QUEUE_MOST):
		return _refuse(request, "queue_full", "too many requests are waiting for the daemon")
	waiting.append(request)
	return request


func poll() -> void:
	var payloads := link.poll()
	if link.generation != _generation:
		_generation = link.generation
		_handler = Callable()
		_clock_readings = 0
		_introduced_at = INF
		_offset = INF
	for payload: PackedByteArray in payloads:
		if _handler.is_valid() and Link.starts_with(payload, _tag):
			_take_reply(Link.parse(payload, _tag.size()))
	if link.is_open() and not _handler.is_valid():
		_send_next()
	elif link.is_open() and Link.now() - _sent_at > Link.SILENCE_S:
		link.fail("no answer")


## Apart from `poll`, so that a request refused at once is still heard by an `await` on it.
func announce() -> void:
	var answered := _finished
	_finished = []
	for request: Request in answered:
		finished.emit(request)
		request.done.emit(request.reply)


func abandon() -> int:
	var unsent := waiting.size()
	for request: Request in waiting:
		request.reply = _refusal("closed", "the client was closed")
	waiting.clear()
	return unsent


func _refusal(code: String, message: String) -> Dictionary:
	return {"ok": false, "error": {"code": code, "message": message}}


func _refuse(request: Request, code: String, message: String) -> Request:
	request.reply = _refusal(code, message)
	_finished.append(request)
	return request


func _is_sendable(value: Variant, depth: int) -> bool:
	if value is Dictionary or value is Array:
		for item: Variant in value.values() if value is Dictionary else value:
			if depth >= DEPTH_MOST or not _is_sendable(item, depth + 1):
				return false
	return not value is float or Feed.is_number(value)


func _body(op: String, fields: Dictionary) -> Dictionary:
	var body := fields.duplicate(true)
	_id_count += 1
	body.merge(_common, true)
	body.merge({"v": 1, "id": "%s-%d" % [_run, _id_count], "op": op, "client": _run}, true)
	return body


func _send(body: Dictionary, handler: Callable) -> void:
	_id_count += 1
	_tag = PackedByteArray([0x80, _id_count >> 16 & 255, _id_count >> 8 & 255, _id_count & 255])
	_handler = handler
	_sent_at = Link.now()
	link.send(_tag + Link.encode(body))


func _send_next() -> void:
	if _clock_readings < FIRST_CLOCK_READINGS or Link.now() - _offset_time >= HEARTBEAT_S:
		_send(_body("clock", {}), _on_clock)
	elif _introduced_at == INF and _declared:
		_send(_body("controls", {"controls": _ranges}), _on_introduced)
	elif _introduced_at == INF:
		_send(_body("ranges", _ranges), _on_introduced)
	elif not waiting.is_empty() and Link.now() >= _resend_at:
		var body: Dictionary = waiting[0].body.duplicate()
		body["at"] = body.get("at", waiting[0].called + _offset)
		_send(body, _on_answered)


func _take_reply(reply: Dictionary) -> void:
	var handler := _handler
	_handler = Callable()
	match reply:
		{"ok": true, ..}:
			handler.call(reply, "")
		{"ok": false, "error": {"code": var code, "message": _, ..}, ..}:
			handler.call(reply, str(code))
		_:
			link.fail("the reply is not affectd's")


## A reply is read up to a frame late, so the midpoint of the round trip would be off. The daemon
## read its clock after the request left: each reading is an upper bound, and the lowest is kept.
func _on_clock(reply: Dictionary, code: String) -> void:
	if not Feed.is_number(reply.get("clock")):
		link.fail(str(reply.error.message) if code else "the reply is not affectd's")
		return
	_offset = minf(_offset + (Link.now() - _offset_time) * CLOCK_DRIFT, reply.clock - _sent_at)
	_offset_time = Link.now()
	_clock_readings += 1


func _on_introduced(reply: Dictionary, code: String) -> void:
	if code in ["unknown_station", "busy"]:
		link.fail(str(reply.error.message))
		return
	_adopt_ranges({}, reply)
	_introduced_at = Link.now()
	link.problem = ""


func _on_answered(reply: Dictionary, code: String) -> void:
	var patient := Link.now() - _introduced_at < SESSION_GRACE_S
	if code == "busy" or (patient and code == "not_recording"):
		_resend_at = Link.now() + RESEND_S
		return
	var request: Request = waiting.pop_front()
	if request.body.op in ["ranges", "controls"]:
		_adopt_ranges(request.body, reply)
	request.reply = reply
	_finished.append(request)


## Notes each control's home, and what to send on the next connection.
func _adopt_ranges(body: Dictionary, reply: Dictionary) -> void:
	var declares := "controls" in body
	var key := "controls" if declares or _declared else "ranges"
	if not reply.get(key) is Dictionary:
		return
	var ranges: Dictionary = reply[key]
	if declares:
		_declared = true
		_ranges = {}
		body = ranges
	for name: String in ranges:
		if ranges[name] is Dictionary:
			_feed.set_home(name, ranges[name].get("home"))
			if name in body:
				_ranges[name] = ranges[name].duplicate()
