# A game that does as tests/clients/games.py tells it, through the Godot client.
extends SceneTree

const Client := preload("res://addons/affect/client.gd")

var client := Client.new()
var folder := ""
var frame_s := 1 / 60.0
var obeyed := 0


func _initialize() -> void:
	var part := OS.get_environment("PUPPET").split(",")
	client.host = part[0]
	client.station = part[1]
	client.token = part[2]
	client.camera_port = int(part[3])
	client.game_port = int(part[4])
	folder = part[5]


func _process(_delta: float) -> bool:
	var path := "%s/%d" % [folder, obeyed]
	if FileAccess.file_exists(path):
		var order := FileAccess.get_file_as_bytes(path).get_string_from_utf8().split(" ", true, 1)
		if order[0] == "quit":
			say({"unsent": client.close(float(order[1]))})
			client.free()
			return true
		obey(order[0], order[1])
		obeyed += 1
	client.update(frame_s)
	say({
		"obeyed": obeyed,
		"fog": client.camera.controls.get("fog"),
		"tension": null if is_nan(client.camera.tension) else client.camera.tension,
		"state": client.camera.state,
		"distance": client.camera.distance,
		"blend": client.camera.blend,
		"seq": client.camera.message.get("seq"),
		"problem": client.problem(),
		"queued": client.queued(),
	})
	return false


func say(fields: Dictionary) -> void:
	print(Client.Link.encode(fields).get_string_from_utf8())


func tell(request: Client.Request) -> void:
	say({"reply": await request.done})


func every_request(text: String) -> void:
	tell(client.clock())
	tell(client.stations())
	tell(client.event(text, 2.5, {text: [1, true, null, text]}))
	tell(client.trial_start("a", "near", {"level": 1}))
	tell(client.trial_end())
	tell(client.trial_start("b"))
	tell(client.trial_end("", {"score": 7}))
	tell(client.answer("fun", "second", "a", "b"))
	tell(client.rate("fear", 4, "a"))
	tell(client.goal("fun max"))
	tell(client.fix(3, 7, 0.2))
	tell(client.adapt())
	tell(client.hold(true))
	tell(client.pause(false))
	tell(client.sim_arousal(0.5))
	tell(client.study_step())
	tell(client.affect())
	tell(client.membership())
	tell(client.predict("hit"))
	tell(client.calibrate(0.5, null, 10))
	client.shown(3, 7, 0.2)
	client.shown(4, 8, 0.3)


func obey(verb: String, text: String) -> void:
	match verb:
		"event":
			tell(client.event(text))
		"burst":
			for number: int in int(text):
				client.event("burst", number)
		"every":
			every_request(text)
		"unfit":
			tell(client.event("large", null, {"text": "x".repeat(70000)}))
			tell(client.fix(NAN, 7, 0.2))
		"range":
			tell(client.ranges({"distance": {"low": 20, "high": 60, "home": float(text)}}))
		"fix":
			tell(client.fix(float(text), 7, 0.2))
		"declare":
			var fog := {"low": 10, "high": 40, "tension": "rises"}
			tell(client.declare_controls({"height": {}, "fog": fog}))
		"named":
			tell(client.ranges({"fog": {"low": 10, "high": 50, "home": 20}}))
			tell(client.fix_controls({"fog": 45}))
			tell(client.request("event", {"name": "hit", "vaule": 3}))
		"fog":
			client.shown_controls({"fog": float(text)})
		"input":
			client.input("health", NAN if float(text) < 0 else float(text))
			client.input("deaths", 2)
		"samples":
			client.samples([1, 2], {"bvp": [0.5, NAN], "sc": PackedFloat32Array([4, 4.25])})
		"packet":
			client.heart_packet([0x16, 0x4D, 0x0A, 0x03])
		"pause":
			tell(client.trial_start())
			tell(client.pause(true))
		"step":
			tell(client.study_step())
		"begin":
			tell(client.study_begin(text))
		"done":
			tell(client.study_done(text, "", {"score": 7}))
		"choose":
			tell(client.study_answer(text, "both"))
		"freeze":
			frame_s = 0
		"second":
			for _frame: int in int(text):
				client.update(1.0 / int(text))
