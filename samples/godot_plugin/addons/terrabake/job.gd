## One run of terrabake, which the editor does not wait for.
@tool
extends RefCounted

var _program: String
var _process: Dictionary
var _printed := PackedByteArray()


func _init(program: String, arguments: PackedStringArray) -> void:
	_program = program
	# OS.execute would pass the file names through a shell.
	_process = OS.execute_with_pipe(program, arguments, false)


## Call it every frame: a full pipe would stop the program.
func has_ended() -> bool:
	if not _process:
		return true
	var is_running := OS.is_process_running(_process.pid)
	_printed.append_array(_drain(_process.stdio))
	_drain(_process.stderr)
	return not is_running


func stop() -> void:
	if not has_ended():
		OS.kill(_process.pid)


## What --json printed.
func report() -> Dictionary:
	var json := JSON.new()
	if json.parse(_printed.get_string_from_utf8()) == OK and json.data is Dictionary:
		return json.data
	var remedy := "put it on PATH, or give its path in Project Settings, under Terrabake"
	var error := '"%s" did not run to its end; %s' % [_program, remedy]
	return {"ok": false, "error": error, "warnings": [], "notes": []}


static func _drain(pipe: FileAccess) -> PackedByteArray:
	var bytes := PackedByteArray()
	while pipe.get_length() > 0:
		bytes.append_array(pipe.get_buffer(pipe.get_length()))
	return bytes
