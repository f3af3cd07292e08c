## A recipe, the files that its last build read, and whether they have changed since.
@tool
extends RefCounted

var path: String
var is_building := false
var report := {}  # of the last build

var _times := {}  # when each watched file was last changed, or 0 for one that is not there
var _began := 0


func _init(recipe_path: String) -> void:
	path = recipe_path
	_times[_file()] = -1


## Godot's times are in whole seconds, and a save takes a while, so a change must be a second old.
func is_due() -> bool:
	var has_changed := false
	for file: String in _times:
		var time := _time_of(file)
		if absi(_now() - time) <= 1:
			return false
		has_changed = has_changed or time != _times[file]
	return has_changed and FileAccess.file_exists(path)


## Gives terrabake's arguments.
func begin() -> PackedStringArray:
	is_building = true
	_began = _now()
	return ["build", _file(), "--json", "--depfile", _depfile()]


func end(outcome: Dictionary) -> void:
	is_building = false
	report = outcome
	var files := _files_read()
	if not report.ok:  # it wrote no depfile, and may wait for a file that is not there yet
		files.append_array(_files_named())
	_times = {}
	for file: String in [_file()] + files:
		var time := _time_of(file)
		var is_newer := time >= _began and time <= _now() and FileAccess.file_exists(file)
		_times[file] = -1 if is_newer else time


func _file() -> String:
	return ProjectSettings.globalize_path(path)


func _depfile() -> String:
	return ProjectSettings.globalize_path("res://.godot/terrabake/%s.d" % path.md5_text())


## A depfile ends with a line "FILE:" for each, sidecars and the tiles of mosaics among them.
func _files_read() -> Array:
	var files := []
	if FileAccess.file_exists(_depfile()):
		for line in FileAccess.get_file_as_string(_depfile()).split("\n"):
			if line.ends_with(":"):
				files.append(line.left(-1).replace("\\", "").replace("$$", "$"))
	return files


## Every string in the recipe that could be a file, as PATH or NAME=PATH.
func _files_named() -> Array:
	var files := []
	var text := FileAccess.get_file_as_string(path)
	for found in RegEx.create_from_string(r'([^"=]+\.\w+)"').search_all(text):
		var file := found.get_string(1).replace("\\\\", "/")
		files.append(file if file.is_absolute_path() else _file().get_base_dir().path_join(file))
	return files


static func _time_of(file: String) -> int:
	var exists := FileAccess.file_exists(file) or DirAccess.dir_exists_absolute(file)
	return FileAccess.get_modified_time(file) if exists else 0


static func _now() -> int:
	return int(Time.get_unix_time_from_system())
