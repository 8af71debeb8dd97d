extends RefCounted
## The newest camera message, and the eased controls that a game shows.

const Link := preload("link.gd")

const AXES: Array[String] = ["distance", "height", "coherence"]
const STATES: Array[String] = ["warming", "adapting", "holding", "fixed", "offline"]
const CONTROLS_MOST := 64
const HOME_EASE_S := 1.0
## After a silence the camera may be far from the daemon's, so it rejoins gently.
const REJOIN_S := 2.0
const REJOIN_EASE_S := 0.5

var distance: float:
	get:
		return control("distance")
var height: float:
	get:
		return control("height")
var coherence: float:
	get:
		return control("coherence")
## Every control by name, eased like the camera's three.
var controls := {}
## From 0 to 1. NAN without a sound signal, or unless the station publishes estimates.
var tension := NAN
## The share of the way to its place that a following camera should move this frame.
var blend := 0.0
## The daemon's state, or "disconnected" while the controls ease home.
var state := "disconnected"
## The newest message, with reason, session, quality and the rest; empty if disconnected.
var message := {}

var _home := {"distance": 4.25, "height": 10.5, "coherence": 0.18}
var _target := {}
var _heard := -INF
var _listening_since := -INF
var _live_s := 0.0


static func is_number(value: Variant) -> bool:
	return (value is float or value is int) and absf(value) < 1e300


## The entries that are numbers; none unless it is a dictionary.
static func numbers_in(fields: Variant) -> Dictionary:
	var numbers := {}
	for key: Variant in fields if fields is Dictionary else {}:
		if is_number(fields[key]):
			numbers[key] = float(fields[key])
	return numbers


## One control, or the fallback if neither game nor daemon has named it.
func control(name: String, fallback := 0.0) -> float:
	return controls.get(name, _home.get(name, fallback))


func set_home(name: String, value: Variant) -> void:
	if is_number(value) and (name in _home or _home.size() < CONTROLS_MOST):
		_home[name] = float(value)


func listen(link: Link, station: String) -> void:
	var topic := ("camera/%s " % station).to_utf8_buffer()
	if not link.is_open():
		_listening_since = Link.now()
	var payloads := link.poll()
	payloads.reverse()
	for payload: PackedByteArray in payloads:
		if Link.starts_with(payload, topic) and _accept(Link.parse(payload, topic.size())):
			link.problem = "" if link.is_open() else link.problem
			break
	if link.is_open() and Link.now() - maxf(_heard, _listening_since) > Link.SILENCE_S:
		link.fail("no camera messages for station '%s'" % station)


func advance(seconds: float) -> void:
	seconds = seconds if seconds > 0 else 0.0
	var smoothing := _smoothing_of(_home["coherence"])
	var ease_s := HOME_EASE_S
	if Link.now() - _heard < Link.SILENCE_S:
		smoothing = message["smoothing"]
		var named := str(message.get("state"))
		state = named if named in STATES else "holding"
		ease_s = smoothing if _live_s >= REJOIN_S else maxf(smoothing, REJOIN_EASE_S)
		_live_s += seconds
	else:
		state = "disconnected"
		message = {}
		_target = {}
		_live_s = 0.0
	for name: String in _home:
		controls[name] = lerpf(control(name), _target.get(name, _home[name]), _blend(seconds, ease_s))
	blend = _blend(seconds, smoothing)
	tension = numbers_in(message.get("estimates")).get("tension", NAN)


func _accept(news: Dictionary) -> bool:
	if not numbers_in(news).has_all(AXES) or not is_number(news.get("smoothing")):
		return false
	message = news
	_heard = Link.now()
	_target = numbers_in(news.get("controls"))
	for axis: String in AXES:
		_target[axis] = news[axis]
	for name: String in _target:
		set_home(name, _home.get(name, _target[name]))
	return true


func _blend(seconds: float, time_constant: float) -> float:
	return 1 - exp(-seconds / time_constant) if time_constant > 0 else 1.0


func _smoothing_of(kept: float) -> float:
	return -0.2 / log(minf(kept, 0.99)) if kept > 0 else 0.0
