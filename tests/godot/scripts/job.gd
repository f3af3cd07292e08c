# What the scripts share: each reads job.json, fills `found`, and may save pictures.
extends SceneTree

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
var found := {}


func work() -> void:
	pass


func _initialize() -> void:
	await process_frame
	await work()
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(found, "", true, true))
	quit()


func make_view(width: int, height: int) -> SubViewport:
	var view := SubViewport.new()
	view.size = Vector2i(width, height)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	return view


# Straight down on a rectangle of x and z, north up, against magenta.
func look_down(view: SubViewport, area: Rect2, top: float) -> Camera3D:
	var camera := Camera3D.new()
	view.add_child(camera)
	camera.set_orthogonal(area.size.y, 1, 8000)
	camera.position = Vector3(area.get_center().x, top, area.get_center().y)
	camera.rotation_degrees.x = -90
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.MAGENTA
	return camera


func save(view: Viewport, path: String) -> void:
	for frame in 2:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png(path)


# The height at which a ray from above meets a collider, or null.
func drop_ray(x: float, z: float, top: float) -> Variant:
	var ray := PhysicsRayQueryParameters3D.create(Vector3(x, top, z), Vector3(x, -top, z))
	var hit := root.world_3d.direct_space_state.intersect_ray(ray)
	return hit.position.y if hit else null
