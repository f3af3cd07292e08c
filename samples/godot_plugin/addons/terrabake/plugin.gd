## Builds each .recipe.json in the project when it or one of its sources changes, one at a time,
## and shows what terrabake had to say.
@tool
extends EditorPlugin

const Recipe := preload("recipe.gd")
const Job := preload("job.gd")
const Findings := preload("findings.gd")

const PROGRAM_SETTING := "terrabake/program"
const SECONDS_BETWEEN_LOOKS := 0.5

var _recipes := {}  # by path
var _building: Recipe
var _job: Job
var _findings: Findings
var _waited := 0.0


func _enter_tree() -> void:
	if not ProjectSettings.has_setting(PROGRAM_SETTING):
		ProjectSettings.set_setting(PROGRAM_SETTING, "terrabake")
	ProjectSettings.set_initial_value(PROGRAM_SETTING, "terrabake")
	ProjectSettings.set_as_basic(PROGRAM_SETTING, true)
	_findings = Findings.new()
	_findings.build_pressed.connect(_build_all)
	add_control_to_bottom_panel(_findings, "terrabake")
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_find_recipes)
	_find_recipes()


func _exit_tree() -> void:
	if _job:
		_job.stop()  # the last build stays whole
		_job = null
	_recipes = {}
	EditorInterface.get_resource_filesystem().filesystem_changed.disconnect(_find_recipes)
	remove_control_from_bottom_panel(_findings)
	_findings.free()


func _process(delta: float) -> void:
	_waited += delta
	if _job:
		# Asked for a scan during its first, the editor would start its plug-ins again.
		if _job.has_ended() and not EditorInterface.get_resource_filesystem().is_scanning():
			_finish()
	elif _waited >= SECONDS_BETWEEN_LOOKS:
		_waited = 0.0
		for recipe: Recipe in _recipes.values():
			if recipe.is_due():
				_start(recipe)
				break


func _build_all() -> void:
	_recipes = {}
	_find_recipes()


func _find_recipes() -> void:
	var found := {}
	for path in _recipes_in("res://"):
		found[path] = _recipes[path] if path in _recipes else Recipe.new(path)
	_recipes = found
	_findings.list(_recipes.values())


## Godot's own list leaves out folders with a .gdignore, which is where sources are best kept.
static func _recipes_in(folder: String) -> PackedStringArray:
	var paths := PackedStringArray()
	var entries := DirAccess.open(folder)
	if not entries or entries.file_exists("terrain.json"):
		return paths
	for file in entries.get_files():
		if file.ends_with(".recipe.json") and not file.begins_with("."):
			paths.append(folder.path_join(file))
	for inner in entries.get_directories():
		if not inner.begins_with(".") and not entries.is_link(inner):
			paths.append_array(_recipes_in(folder.path_join(inner)))
	return paths


func _start(recipe: Recipe) -> void:
	var program: String = ProjectSettings.get_setting_with_override(PROGRAM_SETTING)
	_building = recipe
	_job = Job.new(ProjectSettings.globalize_path(program), recipe.begin())
	_findings.list(_recipes.values())


func _finish() -> void:
	var report := _job.report()
	_job = null
	_building.end(report)
	for warning: Dictionary in report.warnings:
		push_warning("%s: %s [%s]" % [_building.path, warning.message, warning.id])
	if report.ok:
		EditorInterface.get_resource_filesystem().scan()
	else:
		push_error("%s: %s" % [_building.path, report.error])
	_findings.list(_recipes.values())
	if report.warnings or not report.ok:
		make_bottom_panel_item_visible(_findings)
