# Plays the sample's scene. It saves the view as the scene starts; then, against magenta, a flight,
# random mixes of levels with and without skirts, and two levels morphed and not.
extends "job.gd"


class Mixed:
	extends "res://streamed_terrain.gd"
	var mix := 0 # the seed of a random choice of nodes and morphs; 0 leaves them to the camera
	var only_level := -1
	var only_morph := 0.0

	func chance(patch: Patch, salt: int) -> float:
		return hash([patch.key, mix, salt]) % 101 / 100.0

	func wants_children(patch: Patch) -> bool:
		if only_level >= 0:
			return patch.key.z > only_level
		return super(patch) if mix == 0 else patch.key.z > 3 or chance(patch, 0) < 0.6

	func morph_of(patch: Patch, parent: Patch) -> float:
		if only_level >= 0:
			return only_morph
		return super(patch, parent) if mix == 0 else chance(patch, 1)


func settle(terrain: Node3D) -> void:
	var quiet := 0
	while quiet < 2:
		terrain._process(0)
		quiet = quiet + 1 if terrain.loading.is_empty() else 0
		OS.delay_msec(1)


func levels_of(terrain: Node3D) -> Array:
	return terrain.drawn.keys().map(func(key: Vector3i) -> int: return key.z)


func work() -> void:
	var view := make_view(480, 270)
	var scene: Node3D = load("res://main.tscn").instantiate()
	view.add_child(scene)
	settle(scene.get_node("Terrain"))
	await save(view, "res://start.png")
	var corner: PackedByteArray = scene.get_node("Terrain").file.fetch(Vector3i(3, 2, 0))
	found.heights = Array(scene.get_node("Terrain").file.heights_in(corner).get_data().to_float32_array())
	scene.free()

	var terrain := Mixed.new()
	view.add_child(terrain)
	var box := terrain.bounds()
	var camera := look_down(view, Rect2(0, 0, 1, 1), 0)
	camera.set_perspective(45, 1, 8000)
	found.flight = []
	for i: int in job.frames:
		var turn := TAU * i / float(job.frames)
		camera.position = box.get_center() + Vector3(sin(turn), 0, cos(turn)) * box.size.z / 8
		camera.position.y = box.end.y + 60
		camera.rotation = Vector3(-0.9, turn, 0)
		if i == 0:
			settle(terrain)
		await save(view, "res://flight_%d.png" % i) # while nodes are still arriving
		found.flight.append(levels_of(terrain))

		terrain.mix = 1 + i
		settle(terrain)
		await save(view, "res://mixed_%d.png" % i)
		terrain.set_process(false)
		for patch in terrain.drawn.values():
			patch.instance.material_override.set_shader_parameter("skirt", 0.0)
		await save(view, "res://bare_%d.png" % i)
		terrain.set_process(true)
		terrain.mix = 0

	# A shader that paints heights, so that only the shape counts.
	var shader: Shader = load("res://terrain.gdshader")
	shader.code = shader.code.replace("ALBEDO = ", "ALBEDO = vec3(fract((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).y / 30.0)); // ")
	for shot: Array in [["parent", 3, 0.0], ["morphed", 2, 1.0], ["child", 2, 0.0]]:
		terrain.only_level = shot[1]
		terrain.only_morph = shot[2]
		settle(terrain)
		await save(view, "res://%s.png" % shot[0])
	terrain.free()
