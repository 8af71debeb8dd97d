extends Node3D
## A ball among pillars. affectd steers the camera and the fog, and is told the ball's speed.

const Client := preload("res://addons/affect/client.gd")
const SPEED := 6.0

@onready var _affect: Client = $Affect
@onready var _ball: Node3D = $Ball
@onready var _label: Label = $Label
@onready var _environment: Environment = $World.environment


func _ready() -> void:
	var fog := {"low": 0.0, "high": 0.12, "tension": "rises"}
	_affect.declare_controls({"distance": {}, "height": {}, "coherence": {}, "fog": fog})
	var pillar := CylinderMesh.new()
	for x: int in range(-30, 31, 4):
		for z: int in range(-30, 31, 4):
			var instance := MeshInstance3D.new()
			instance.mesh = pillar
			instance.position = Vector3(x, 1, z)
			add_child(instance)


func _process(delta: float) -> void:
	var heading := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	_ball.position += Vector3(heading.x, 0, heading.y) * SPEED * delta
	_affect.input("speed", heading.length() * SPEED)
	_environment.fog_density = _affect.camera.control("fog")
	_label.text = "Arrow keys move the ball.\n" + _describe()


func _describe() -> String:
	if _affect.problem():
		return "Is affectd running? " + _affect.problem()
	var camera := _affect.camera
	var tension := "not published" if is_nan(camera.tension) else "%.2f" % camera.tension
	return "%s; fog %.3f; tension %s" % [camera.state, camera.control("fog"), tension]
