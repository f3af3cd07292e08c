# Plays the walking sample: waits for the player to land, then holds W.
extends "job.gd"


func work() -> void:
	var main: Node = load("res://main.tscn").instantiate()
	root.add_child(main)
	root.disable_3d = true
	var player: CharacterBody3D = main.get_node("Player")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	found.places = []
	for walking: bool in [false, true, true]:
		key.pressed = walking
		Input.parse_input_event(key.duplicate())
		for frame in 60:
			await physics_frame
		found.places.append([player.position.x, player.position.y, player.position.z])
