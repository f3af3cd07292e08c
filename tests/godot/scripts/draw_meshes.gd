# Draws imported glTF scenes from above, and finds their top at each probe.
extends "job.gd"


func work() -> void:
	var view := make_view(job.pixels[0], job.pixels[1])
	view.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
	found.colors = {}
	for path: String in job.paths:
		var scene: Node = load(path).instantiate()
		view.add_child(scene)
		for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
			part.create_trimesh_collision()
			for surface in part.mesh.get_surface_count():
				var material: BaseMaterial3D = part.mesh.surface_get_material(surface)
				found.colors[material.resource_name] = [material.albedo_color.r8, material.albedo_color.g8, material.albedo_color.b8]
	look_down(view, Rect2(0, 0, job.extent[0], job.extent[1]), 2000)
	await save(view, "res://above.png")
	await physics_frame
	await physics_frame
	found.tops = job.probes.map(func(at: Array) -> Variant: return drop_ray(at[0], at[1], 2000))
