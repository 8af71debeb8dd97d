extends RefCounted
## A connection in nanomsg's wire format. It never waits, and reconnects as it is polled.

enum Stage { RESTING, RESOLVING, CONNECTING, GREETING, OPEN }

const SUB := 0x21
const REQ := 0x30
## The daemon publishes, and answers, at least once a second.
const SILENCE_S := 2.5
const RETRY_S := 0.25
const MESSAGE_MOST := 1 << 20
const HEADER_SIZE := 8

var problem := ""
## Counts connections, so that the owner can tell a new one.
var generation := 0

var _host: String
var _port: int
var _kind: int
var _stage := Stage.RESTING
var _stage_began := -INF
var _lookup := -1
var _peer := StreamPeerTCP.new()
var _unsent := PackedByteArray()
var _awaited_size := -1


func _init(host: String, port: int, kind: int) -> void:
	_host = host
	_port = port
	_kind = kind
	_peer.big_endian = true
	problem = "%s:%d: connecting" % [host, port]


static func now() -> float:
	return Time.get_ticks_usec() / 1e6


static func starts_with(bytes: PackedByteArray, start: PackedByteArray) -> bool:
	return bytes.size() > start.size() and bytes.slice(0, start.size()) == start


## Empty unless the bytes after `start` are a JSON object.
static func parse(bytes: PackedByteArray, start: int) -> Dictionary:
	var json := JSON.new()
	var parsed := json.parse(bytes.slice(start).get_string_from_utf8()) == OK
	return json.data if parsed and json.data is Dictionary else {}


## Godot leaves most control characters raw and writes one as \v, neither of which is JSON.
static func encode(fields: Dictionary) -> PackedByteArray:
	var text := JSON.stringify(fields, "", false, true)
	text = text.replace("\\\\", "\\u005c").replace("\\v", "\\u000b")
	if text != text.strip_escapes():
		for code: int in range(1, 32):
			text = text.replace(char(code), "\\u%04x" % code)
	return text.to_utf8_buffer()


func is_open() -> bool:
	return _stage == Stage.OPEN


func fail(cause: String) -> void:
	problem = "%s:%d: %s" % [_host, _port, cause]
	if _lookup >= 0:
		IP.erase_resolve_item(_lookup)
		_lookup = -1
	_peer.disconnect_from_host()
	_unsent = PackedByteArray()
	_awaited_size = -1
	_enter(Stage.RESTING)


func send(payload: PackedByteArray) -> void:
	var frame := StreamPeerBuffer.new()
	frame.big_endian = true
	frame.put_u64(payload.size())
	_unsent += frame.data_array + payload
	_flush()


## Returns the messages that have arrived.
func poll() -> Array[PackedByteArray]:
	if _stage == Stage.RESTING and now() - _stage_began >= RETRY_S:
		_enter(Stage.RESOLVING)
	if _stage == Stage.RESOLVING:
		_resolve()
	if _stage == Stage.CONNECTING:
		_connect()
	if _stage == Stage.GREETING:
		_greet()
	if _stage in [Stage.CONNECTING, Stage.GREETING] and now() - _stage_began > SILENCE_S:
		fail("no answer")
	return _receive()


func _enter(stage: Stage) -> void:
	_stage = stage
	_stage_began = now()


func _greeting(kind: int) -> PackedByteArray:
	return PackedByteArray([0, 0x53, 0x50, 0, 0, kind, 0, 0])


func _resolve() -> void:
	var address := _host
	if not _host.is_valid_ip_address():
		if _lookup < 0:
			_lookup = IP.resolve_hostname_queue_item(_host, IP.TYPE_IPV4)
		var status := IP.get_resolve_item_status(_lookup)
		if status == IP.RESOLVER_STATUS_WAITING:
			return
		if status != IP.RESOLVER_STATUS_DONE:
			IP.clear_cache(_host)
			fail("the name is not known")
			return
		address = IP.get_resolve_item_address(_lookup)
	if _peer.connect_to_host(address, _port) == OK:
		_enter(Stage.CONNECTING)
	else:
		fail("cannot connect")


func _connect() -> void:
	_peer.poll()
	var status := _peer.get_status()
	if status == StreamPeerTCP.STATUS_CONNECTED:
		_peer.set_no_delay(true)
		_unsent = _greeting(_kind)
		_enter(Stage.GREETING)
	elif status != StreamPeerTCP.STATUS_CONNECTING:
		fail("connection refused, or no route")


func _greet() -> void:
	if not _flush() or _peer.get_available_bytes() < HEADER_SIZE:
		return
	# The two kinds of a pair differ in their lowest bit.
	if _peer.get_data(HEADER_SIZE)[1] == _greeting(_kind ^ 1):
		generation += 1
		_enter(Stage.OPEN)
	else:
		fail("this is not affectd's %s endpoint" % ("camera" if _kind == SUB else "game"))


## False when the connection has ended.
func _flush() -> bool:
	_peer.poll()
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		fail("the daemon closed the connection")
		return false
	if _unsent.size() > 0:
		_unsent = _unsent.slice(_peer.put_partial_data(_unsent)[1])
	return true


func _receive() -> Array[PackedByteArray]:
	var payloads: Array[PackedByteArray] = []
	var available := _peer.get_available_bytes() if is_open() and _flush() else 0
	while available >= (HEADER_SIZE if _awaited_size < 0 else _awaited_size):
		if _awaited_size >= 0:
			payloads.append(_peer.get_data(_awaited_size)[1])
			available -= _awaited_size
			_awaited_size = -1
			continue
		_awaited_size = _peer.get_u64()
		available -= HEADER_SIZE
		if _awaited_size < 0 or _awaited_size > MESSAGE_MOST:
			fail("a message is over 1 MiB")
			break
	return payloads
