class_name AffectClient
extends Node
## A game's client for affectd. In the tree it connects and stays connected; only leaving the tree
## ever waits. A request is stamped with the time of the call. Empty text is left out of it.

signal refused(op: String, error: Dictionary)

const Link := preload("link.gd")
const Feed := preload("camera_feed.gd")
const Request := preload("request.gd")
const RequestQueue := preload("request_queue.gd")

const SHOWN_EVERY_S := 0.25
const CLOSE_S := 0.5
## Changed inputs are sent soon, and all are repeated so that the daemon knows that they still hold.
const INPUTS_EVERY_S := 0.1
const INPUTS_AGAIN_S := 1.0
## They are no use late, so inputs and samples do not join a longer queue than this.
const BEHIND_MOST := 16

@export var host := "127.0.0.1"
@export var station := "p1"
@export var token := ""
@export var camera_port := 7420
@export var game_port := 7421
@export var hold_while_paused := true

## This frame's distance, height, coherence, control(name), tension, blend, state and message.
var camera := Feed.new()

var _camera_link: Link
var _requests: RequestQueue
var _shown_time := -INF
var _inputs := {}
var _inputs_changed := false
var _inputs_time := -INF
var _holding := false
var _held_run := []


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	# Before the scripts that read the camera.
	process_priority = -1


func _process(delta: float) -> void:
	var paused := get_tree().paused
	update(0.0 if paused else delta)
	if hold_while_paused:
		_hold_if(paused)


func _exit_tree() -> void:
	_hold_if(false)
	var cause := problem()
	var unsent := close(CLOSE_S)
	if unsent > 0:
		push_warning("affectd: %d requests were not delivered: %s" % [unsent, cause])


## Called each frame while in the tree. Outside it, call it yourself.
func update(seconds: float) -> void:
	var requests := _open()
	camera.listen(_camera_link, station)
	camera.advance(seconds)
	_send_inputs(INPUTS_EVERY_S if _inputs_changed else INPUTS_AGAIN_S)
	requests.poll()
	requests.announce()


## Waits up to `seconds` for queued requests. Returns how many were never acknowledged.
func close(seconds := 1.0) -> int:
	if not _requests:
		return 0
	if _inputs_changed:
		_send_inputs(0.0)
	var deadline := Link.now() + seconds
	while queued() > 0 and Link.now() < deadline:
		_requests.poll()
		OS.delay_msec(1)
	var unsent := _requests.abandon()
	_requests.link.fail("closed")
	_camera_link.fail("closed")
	_requests = null
	return unsent


## Why the client is not connected; empty when it is.
func problem() -> String:
	if not _requests:
		return "not started"
	return _requests.link.problem if _requests.link.problem else _camera_link.problem


func queued() -> int:
	return _requests.waiting.size() if _requests else 0


func request(op: String, fields := {}) -> Request:
	return _open().add(op, fields)


func clock() -> Request:
	return request("clock")


func stations() -> Request:
	return request("stations")


func event(event_name: String, value: Variant = null, data := {}) -> Request:
	return _given("event", {"name": event_name, "value": value, "data": data})


func trial_start(trial_name := "", condition := "", data := {}) -> Request:
	return _given("trial_start", {"name": trial_name, "condition": condition, "data": data})


func trial_end(spoiled := "", data := {}) -> Request:
	return _given("trial_end", {"spoiled": spoiled, "data": data})


## `choice` is first, second, both or neither. Trials are names or numbers; by default the newest.
func answer(
	question: String, choice: String, first: Variant = null, second: Variant = null
) -> Request:
	var fields := {"question": question, "choice": choice, "first": first, "second": second}
	return _given("answer", fields)


func rate(question: String, rating: float, trial: Variant = null) -> Request:
	return _given("answer", {"question": question, "rating": rating, "trial": trial})


func goal(text: String) -> Request:
	return request("goal", {"goal": text})


## Replaces the station's controls, as in {"fog": {"low": 0.0, "high": 0.1, "tension": "rises"}}.
## Each may also have min, max, home and speed. They are sent again on every connection.
func declare_controls(controls: Dictionary) -> Request:
	for control: String in controls:
		var given := Feed.numbers_in(controls[control])
		if control not in Feed.AXES or given.has_all(["low", "high"]):
			camera.set_home(control, (given.get("low", 0.0) + given.get("high", 1.0)) / 2)
		camera.set_home(control, given.get("home"))
	return request("controls", {"controls": controls})


## Such as {"distance": {"low": 20, "high": 60, "home": 30}}. Sent again on every connection.
func ranges(controls: Dictionary) -> Request:
	for control: String in controls:
		camera.set_home(control, Feed.numbers_in(controls[control]).get("home"))
	return request("ranges", controls)


## A number from the game, which models know as game_NAME. Call it as often as you like. It holds
## until it is replaced, or withdrawn with NAN.
func input(input_name: String, value: float) -> void:
	var given: Variant = _number_or_null(value)
	if _inputs.get(input_name) != given:
		_inputs[input_name] = given
		_inputs_changed = true


## For a station with `driver = client`. `signals` has any of rr (ms), hr, bvp, sc, emg_smile and
## emg_frown, each with a value or NAN for every time. Times are seconds on any steady clock, and
## the last one is now. A batch that cannot go out at once is dropped.
func samples(times: PackedFloat64Array, signals: Dictionary) -> void:
	var columns := {"time": Array(times)}
	for signal_name: String in signals:
		columns[signal_name] = Array(signals[signal_name]).map(_number_or_null)
	_send_samples(columns)


## Instead of `samples`: a Bluetooth Heart Rate Measurement that has just arrived.
func heart_packet(packet: PackedByteArray) -> void:
	_send_samples({"time": [Link.now()], "packet": [packet.hex_encode()]})


func fix(distance: float, height: float, coherence: float) -> Request:
	return fix_controls({"distance": distance, "height": height, "coherence": coherence})


## Stops adapting. A control that is left out stays where it is.
func fix_controls(controls: Dictionary) -> Request:
	return request("fixed", {"camera": controls})


## Undoes `fix`.
func adapt() -> Request:
	return request("fixed", {"camera": null})


func hold(held: bool) -> Request:
	return request("hold", {"hold": held})


## Holds, and stores the event `pause` or `resume`.
func pause(paused: bool) -> Request:
	return request("hold", {"hold": paused, "pause": true})


## What the player saw. Call it every frame: four a second are sent.
func shown(distance: float, height: float, coherence: float) -> void:
	shown_controls({"distance": distance, "height": height, "coherence": coherence})


func shown_controls(controls: Dictionary) -> void:
	if Link.now() - _shown_time >= SHOWN_EVERY_S:
		_shown_time = Link.now()
		request("shown", controls)


func sim_arousal(offset: float) -> Request:
	return request("sim_arousal", {"offset": offset})


func study_step() -> Request:
	return request("study_step")


func study_begin(step: String, timed := false) -> Request:
	return request("study_begin", {"step": step, "timed": timed})


func study_done(step: String, spoiled := "", data := {}) -> Request:
	return _given("study_done", {"step": step, "spoiled": spoiled, "data": data})


func study_answer(step: String, choice: String) -> Request:
	return request("study_done", {"step": step, "choice": choice})


## The player's arousal and valence. Without face EMG, `valence_is_proxy` is true.
func affect() -> Request:
	return request("affect")


func membership() -> Request:
	return request("membership")


func predict(event_name: String) -> Request:
	return request("predict", {"event": event_name})


## The player's own rating of the last `seconds`, from -1 to 1.
func calibrate(arousal: Variant = null, valence: Variant = null, seconds: Variant = null) -> Request:
	return _given("calibrate", {"arousal": arousal, "valence": valence, "seconds": seconds})


func _open() -> RequestQueue:
	if not _requests:
		var common := {"station": station, "token": token} if token else {"station": station}
		_camera_link = Link.new(host, camera_port, Link.SUB)
		_requests = RequestQueue.new(Link.new(host, game_port, Link.REQ), common, camera)
		_requests.finished.connect(_on_finished)
	return _requests


func _given(op: String, fields: Dictionary) -> Request:
	for key: String in fields.keys():
		var value: Variant = fields[key]
		if value == null or ((value is String or value is Dictionary) and value.is_empty()):
			fields.erase(key)
	return request(op, fields)


func _send_inputs(spacing_s: float) -> void:
	if _inputs.is_empty() or Link.now() - _inputs_time < spacing_s or queued() >= BEHIND_MOST:
		return
	_inputs_time = Link.now()
	_inputs_changed = false
	request("input", {"values": _inputs})
	_inputs = Feed.numbers_in(_inputs)


func _send_samples(columns: Dictionary) -> void:
	if not _open().link.problem and queued() < BEHIND_MOST:
		request("samples", columns)


func _number_or_null(value: float) -> Variant:
	if is_finite(value):
		return value
	return null


func _hold_if(paused: bool) -> void:
	# A pause ends with the session, so a new session or daemon must be told again.
	var run := [camera.message.get("run"), camera.message.get("session")]
	if paused != _holding:
		pause(paused)
	elif paused and not camera.message.is_empty() and run != _held_run:
		pause(true)
	_holding = paused
	if not camera.message.is_empty():
		_held_run = run


func _on_finished(finished: Request) -> void:
	var op: String = finished.body.op
	if finished.reply.get("warnings") is Array:
		for warning: Variant in finished.reply.warnings:
			push_warning("affectd: %s: %s" % [op, warning])
	if not finished.reply.ok and op != "shown":
		push_warning("affectd: %s: %s" % [op, finished.reply.error.message])
		refused.emit(op, finished.reply.error)
