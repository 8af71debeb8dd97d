class_name AffectCamera
extends Camera3D
## Follows a target at the distance, height and coherence that affectd chooses.

const Client := preload("client.gd")

@export var client: Client
@export var target: Node3D
## Stay behind the target as it turns, instead of looking along the world's -z.
@export var turn_with_target := false

var _placed := false


func _process(_delta: float) -> void:
	if not is_instance_valid(client) or not is_instance_valid(target):
		return
	var aim := target.global_position
	var back := target.global_basis.z if turn_with_target else Vector3.BACK
	var place := aim + back.slide(Vector3.UP).normalized() * client.camera.distance
	place += Vector3.UP * client.camera.height
	var blend := client.camera.blend if _placed else 1.0
	look_at_from_position(global_position.lerp(place, blend), aim)
	_placed = true
	var seen := global_position - aim
	client.shown(seen.slide(Vector3.UP).length(), seen.y, client.camera.coherence)
