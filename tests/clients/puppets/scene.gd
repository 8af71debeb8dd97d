# Runs the README's script, or else the example scene as station p3. The game is paused while the
# file "pause" exists, and ends at the file "stop".
extends SceneTree

var folder := OS.get_environment("ORDERS")
var scene: Node


func _initialize() -> void:
	if ResourceLoader.exists("res://readme.gd"):
		scene = load("res://readme.gd").new()
		scene.environment = Environment.new()
	else:
		scene = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
		scene.get_node("Affect").station = "p3"
		scene.get_node("Ball").position = Vector3(100, 0, 200)
	root.add_child(scene)


func _process(_delta: float) -> bool:
	if scene is WorldEnvironment:
		if get_frame() % 60 == 0:
			scene._on_player_hit(0.5)
		print("fog %f" % scene.environment.fog_density)
		return false
	paused = FileAccess.file_exists(folder + "/pause")
	var seen: Vector3 = scene.get_node("Camera").position - scene.get_node("Ball").position
	var fog: float = scene.get_node("World").environment.fog_density
	print("scene %f %f %f %f" % [seen.z, seen.y, seen.y, fog])
	return FileAccess.file_exists(folder + "/stop")
