## The bottom panel: each recipe, with the error, warnings and notes of its last build.
@tool
extends VBoxContainer

signal build_pressed

var _text := RichTextLabel.new()


func _init() -> void:
	name = "terrabake"
	var button := Button.new()
	button.text = "Build all"
	button.size_flags_horizontal = SIZE_SHRINK_BEGIN
	button.pressed.connect(build_pressed.emit)
	add_child(button)
	_text.selection_enabled = true
	_text.size_flags_vertical = SIZE_EXPAND_FILL
	_text.custom_minimum_size.y = 140 * EditorInterface.get_editor_scale()
	add_child(_text)


func list(recipes: Array) -> void:
	_text.clear()
	if recipes.is_empty():
		_add_line("There is no .recipe.json in this project.", "font_color")
	for recipe in recipes:
		var report: Dictionary = recipe.report
		if recipe.is_building or report.is_empty():
			var state := "building" if recipe.is_building else "waiting"
			_add_line("%s: %s" % [recipe.path, state], "font_color")
			continue
		if report.ok:
			_add_line("%s: up to date" % recipe.path, "success_color")
		else:
			_add_line("%s: failed: %s" % [recipe.path, report.error], "error_color")
		for warning: Dictionary in report.warnings:
			_add_line("    warning: %s [%s]" % [warning.message, warning.id], "warning_color")
		for note: Dictionary in report.notes:
			_add_line("    note: %s" % note.message, "font_color")


func _add_line(line: String, color: String) -> void:
	_text.push_color(EditorInterface.get_editor_theme().get_color(color, "Editor"))
	_text.add_text(line + "\n")
	_text.pop()
