# Plays an exported scene, asks Terrain3D and the physics about each probe, and draws the ground.
extends "job.gd"


func work() -> void:
	root.size = Vector2i(820, 460)
	var scene: Node = load(job.scene).instantiate()
	root.add_child(scene)
	var terrain: Node3D = scene.get_node("Terrain3D")
	await save(root, "res://played.png")
	found.textures = terrain.assets.texture_list.map(func(asset: Resource) -> String: return asset.name)
	found.spacing = terrain.vertex_spacing
	found.heights = []
	found.hits = []
	found.words = []
	for at: Array in job.probes:
		var place := Vector3(at[0], 0, at[1])
		root.get_camera_3d().position = place + Vector3.UP * 2000 # small collision shapes follow it
		await physics_frame
		await physics_frame
		var height: float = terrain.data.get_height(place)
		found.heights.append(null if is_nan(height) else height)
		# A ray down a vertex or an edge may slip between triangles.
		found.hits.append(drop_ray(place.x + 0.3 * found.spacing, place.z + 0.1 * found.spacing, 2000))
		found.words.append([terrain.data.get_control_base_id(place), terrain.data.get_control_overlay_id(place), terrain.data.get_control_blend(place)])
	var area := Rect2(job.area[0], job.area[1], job.area[2], job.area[3])
	var view := make_view(job.pixels[0], job.pixels[1])
	view.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
	terrain.set_camera(look_down(view, area, 2000))
	await physics_frame
	await physics_frame
	await save(view, "res://above.png")
