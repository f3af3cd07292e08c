# Draws a stream for the current camera, loading nodes as they are needed and dropping them again.
# It chooses nodes, morphs and skirts as tbs_select does. +X is east and +Z south.
extends Node3D

const StreamFile := preload("stream_file.gd")
const LOADS_AT_ONCE := 4
const KEPT_FRAMES := 300

@export var path := "res://ground/terrain.pmtiles"
@export var max_pixels := 2.0 ## The error to allow on the screen.
@export var tints: Array[Color] = [
	Color("8fae5a"), Color("8a7a52"), Color("47733f"), Color("9a948c"),
	Color("f2f4f7"), Color("6b543c"), Color("c9bd8b"), Color("4a7f9e"),
] ## For the layers in turn.


class Patch:
	var key: Vector3i
	var stored: PackedByteArray
	var box: AABB
	var error: float
	var task := -1
	var images: Array[Image]
	var instance: MeshInstance3D # null until it is loaded
	var last_used := 0
	var drawn_error := 0.0
	var skirt := 0.0


var file := StreamFile.new()
var root: Patch
var patches := {}
var drawn := {}
var loading: Array[Patch] = []
var _grid: ArrayMesh
var _shader: Shader


func _ready() -> void:
	if not file.open(path) or not ("control" in file.metadata.maps and "normal" in file.metadata.maps):
		push_error("%s is missing, or lacks control words or normals: see samples/README.md" % path)
		set_process(false)
		return
	_shader = load("res://terrain.gdshader")
	_grid = _make_grid(file.side)
	root = _request(Vector3i(0, 0, file.metadata.levels - 1))


func _exit_tree() -> void:
	for patch in loading:
		WorkerThreadPool.wait_for_task_completion(patch.task)
	loading.clear()


func bounds() -> AABB:
	return root.box if root else AABB(Vector3.ZERO, Vector3.ONE)


func _process(_delta: float) -> void:
	for patch: Patch in loading.duplicate():
		if WorkerThreadPool.is_task_completed(patch.task):
			_finish(patch)
	drawn.clear()
	if _request(root.key).instance:
		_visit(root, root)
	_hang_skirts()
	for patch: Patch in patches.values():
		if not patch.instance:
			continue
		patch.instance.visible = patch.key in drawn
		if Engine.get_process_frames() - patch.last_used > KEPT_FRAMES:
			patch.instance.queue_free()
			patches.erase(patch.key)


# A node's error on the screen, seen from the nearest point of its box.
func pixels_of(patch: Patch) -> float:
	var camera := get_viewport().get_camera_3d()
	var focal := get_viewport().get_visible_rect().size.y / (2 * tan(deg_to_rad(camera.fov) / 2))
	var eye := to_local(camera.global_position)
	return patch.error * focal / maxf(eye.distance_to(eye.clamp(patch.box.position, patch.box.end)), 1e-6)


func wants_children(patch: Patch) -> bool:
	return pixels_of(patch) > max_pixels


# A node appears with its parent's shape, and has its own before it must give way in turn.
func morph_of(patch: Patch, parent: Patch) -> float:
	var own := pixels_of(patch)
	if patch == parent or own >= max_pixels:
		return 0
	return clampf(2 * (max_pixels - own) / (pixels_of(parent) - own) - 1, 0, 1)


func _visit(patch: Patch, parent: Patch) -> void:
	if patch.key.z > 0 and wants_children(patch):
		var children: Array[Patch] = []
		for i in 4:
			if StreamFile.bounds_in(patch.stored, 1 + i).z >= 0:
				children.append(_request(Vector3i(2 * patch.key.x + (i & 1), 2 * patch.key.y + (i >> 1), patch.key.z - 1)))
		if children.all(func(child: Patch) -> bool: return child != null and child.instance != null):
			for child in children:
				_visit(child, patch)
			return
	var morph := morph_of(patch, parent)
	patch.drawn_error = lerpf(patch.error, parent.error, morph)
	patch.skirt = 0
	patch.instance.material_override.set_shader_parameter("morph", morph)
	drawn[patch.key] = patch


# Each of two edges is within its node's error of level 0, so their sum bounds the gap.
func _hang_skirts() -> void:
	for patch: Patch in drawn.values():
		for way: Vector3i in [Vector3i.LEFT, Vector3i.RIGHT, Vector3i.UP, Vector3i.DOWN]:
			var key := patch.key + way
			while key.z < root.key.z and not key in drawn:
				key = Vector3i(key.x >> 1, key.y >> 1, key.z + 1)
			if key in drawn:
				var gap: float = patch.drawn_error + drawn[key].drawn_error
				patch.skirt = maxf(patch.skirt, gap)
				drawn[key].skirt = maxf(drawn[key].skirt, gap)
	for patch: Patch in drawn.values():
		# One quad more also covers the stray pixels where a vertex meets another node's edge.
		var depth: float = patch.skirt + file.metadata.spacing * (1 << patch.key.z)
		patch.instance.material_override.set_shader_parameter("skirt", depth)
		patch.instance.custom_aabb = patch.box.grow(depth)


# Null while too many others are loading.
func _request(key: Vector3i) -> Patch:
	if not key in patches and loading.size() < LOADS_AT_ONCE:
		var patch := Patch.new()
		patch.key = key
		patch.stored = file.fetch(key)
		var own := StreamFile.bounds_in(patch.stored, 0)
		var span := (file.side - 1) << key.z
		var last := Vector2(file.metadata.size[0] - 1, file.metadata.size[1] - 1)
		var from: Vector2 = Vector2(key.x, key.y) * span * file.metadata.spacing
		var to: Vector2 = (Vector2(key.x + 1, key.y + 1) * span).clamp(Vector2.ZERO, last) * file.metadata.spacing
		patch.box = AABB(Vector3(from.x, own.x, from.y), Vector3(to.x - from.x, own.y - own.x, to.y - from.y))
		patch.error = own.z
		patch.task = WorkerThreadPool.add_task(_decode.bind(patch))
		patches[key] = patch
		loading.append(patch)
	if key in patches:
		patches[key].last_used = Engine.get_process_frames()
	return patches.get(key)


func _decode(patch: Patch) -> void:
	patch.images = [file.heights_in(patch.stored), file.planes_in(patch.stored, StreamFile.Map.CONTROL), file.planes_in(patch.stored, StreamFile.Map.NORMAL)]


func _finish(patch: Patch) -> void:
	WorkerThreadPool.wait_for_task_completion(patch.task)
	loading.erase(patch)
	var material := ShaderMaterial.new()
	material.shader = _shader
	material.set_shader_parameter("heights", ImageTexture.create_from_image(patch.images[0]))
	material.set_shader_parameter("words", ImageTexture.create_from_image(patch.images[1]))
	material.set_shader_parameter("normals", ImageTexture.create_from_image(patch.images[2]))
	material.set_shader_parameter("node", patch.key)
	material.set_shader_parameter("side", file.side)
	material.set_shader_parameter("last", Vector2i(file.metadata.size[0] - 1, file.metadata.size[1] - 1))
	material.set_shader_parameter("spacing", file.metadata.spacing)
	material.set_shader_parameter("tints", PackedColorArray(tints))
	patch.images.clear()
	patch.stored.resize(StreamFile.HEAD_SIZE)
	patch.instance = MeshInstance3D.new()
	patch.instance.mesh = _grid
	patch.instance.material_override = material
	add_child(patch.instance)


# One mesh serves every node. A vertex is (i, 0, j), or (i, -1, j) in the ring that is the skirt.
static func _make_grid(side: int) -> ArrayMesh:
	var vertices := PackedVector3Array()
	var indices := PackedInt32Array()
	for j in range(-1, side + 1):
		for i in range(-1, side + 1):
			var inner := Vector2i(i, j).clamp(Vector2i.ZERO, Vector2i.ONE * (side - 1))
			vertices.append(Vector3(inner.x, 0 if inner == Vector2i(i, j) else -1, inner.y))
			var at := vertices.size() - 1
			if i < side and j < side:
				indices.append_array([at, at + 1, at + side + 3, at, at + side + 3, at + side + 2])
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_INDEX] = indices
	var grid := ArrayMesh.new()
	grid.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return grid
