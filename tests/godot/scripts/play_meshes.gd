# Drops balls on imported glTF scenes, and draws them lit, from above and from each of `eyes`.
extends "job.gd"


func vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[1], parts[2])


func add_ball(at: Array) -> RigidBody3D:
	var ball := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	ball.add_child(shape)
	ball.position = vector(at)
	ball.axis_lock_linear_x = true
	ball.axis_lock_linear_z = true
	root.add_child(ball)
	return ball


func work() -> void:
	var view := make_view(job.pixels[0], job.pixels[1])
	for path: String in job.paths:
		view.add_child(load(path).instantiate())
	var drawn := view.find_children("*", "MeshInstance3D", true, false)
	found.rounded = drawn.map(func(part: MeshInstance3D) -> bool:
		return part.mesh.surface_get_format(0) & Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES != 0)
	found.bodies = view.find_children("*", "StaticBody3D", true, false).size()
	var sun := DirectionalLight3D.new()
	view.add_child(sun)
	sun.look_at_from_position(vector(job.sun), Vector3.ZERO)
	var extent := Vector2(job.extent[0], job.extent[1])
	var camera := look_down(view, Rect2(-extent / 2, extent), 4000)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	await save(view, "res://above.png")
	camera.set_perspective(50, 1, 50000)
	for i in job.eyes.size():
		camera.look_at_from_position(vector(job.eyes[i]), vector(job.target))
		await save(view, "res://eye_%d.png" % i)
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	var balls: Array = job.balls.map(add_ball)
	for frame in 120 if balls else 0:
		await physics_frame
	found.rests = balls.map(func(ball: RigidBody3D) -> float: return ball.position.y)
