# W, A, S and D fly, Q and E sink and climb, and dragging looks about.
extends Camera3D

@onready var terrain: Node3D = $"../Terrain"
var speed := 0.0


func _ready() -> void:
	var box: AABB = terrain.bounds()
	var span := box.get_longest_axis_size()
	speed = span / 15
	near = span / 5000
	far = 4 * span
	look_at_from_position(Vector3(box.get_center().x, box.end.y + span / 12, box.end.z), box.get_center())


func _process(delta: float) -> void:
	var across := Vector3(held(KEY_D) - held(KEY_A), 0, held(KEY_S) - held(KEY_W))
	position += (basis * across + Vector3.UP * (held(KEY_E) - held(KEY_Q))) * speed * delta


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		rotation.y -= event.relative.x / 300
		rotation.x = clampf(rotation.x - event.relative.y / 300, -1.5, 1.5)


func held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))
