# For Godot 4: open this in the script editor and choose File > Run.
@tool
extends EditorScript

const RECIPE := "res://terrain.recipe.json"


func _run() -> void:
	var output := []
	var arguments := ["build", ProjectSettings.globalize_path(RECIPE), "--json"]
	OS.execute("terrabake", arguments, output)
	var report = JSON.parse_string(output[0]) if output else null
	if report == null:
		push_error("terrabake did not run; is it on PATH?")
		return
	for warning in report["warnings"]:
		push_warning("terrabake: %s [%s]" % [warning["message"], warning["id"]])
	if not report["ok"]:
		push_error("terrabake: %s" % report["error"])
		return
	var target: Dictionary = report["targets"]["terrain3d"]
	print("Terrain3D data %s: %s" % [target["outcome"], target["folder"]])
	print(target["settings"])
	get_editor_interface().get_resource_filesystem().scan()
