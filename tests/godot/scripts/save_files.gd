# An editor plug-in that stands for the user. It saves each file of job.json in turn, waits for
# terrabake's plug-in to build, and notes what its panel then says.
@tool
extends EditorPlugin

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))


func _ready() -> void:
	var panels := []
	for step: Array in [[]] + job.saves:
		if step:
			var file := FileAccess.open(step[1], FileAccess.WRITE)
			file.store_buffer(FileAccess.get_file_as_bytes(step[0]))
			file.close()
		while builds() <= panels.size() or not panel() or is_busy():
			await get_tree().create_timer(0.1).timeout
		panels.append(panel())
	await get_tree().create_timer(3).timeout  # for a build that should not come
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(panels))
	get_tree().quit()


func is_busy() -> bool:
	return ": building" in panel() or ": waiting" in panel()


func builds() -> int:
	return FileAccess.get_file_as_string("res://.builds").count("\n")


func panel() -> String:
	var box := EditorInterface.get_base_control().find_child("terrabake", true, false)
	var labels := box.find_children("", "RichTextLabel", true, false) if box else []
	return labels[0].get_parsed_text() if labels else ""
