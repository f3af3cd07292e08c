# W, A, S and D walk, Shift runs, and dragging looks about.
extends CharacterBody3D

const WALKING := 5.0
const RUNNING := 20.0
const HIGHER_THAN_ANY_GROUND := 10000.0

@onready var eyes: Camera3D = $Eyes


func _physics_process(delta: float) -> void:
	if not is_on_floor() and (position == Vector3.ZERO or velocity.y < -50):
		stand_in_the_middle()
	var heading := basis * Vector3(held(KEY_D) - held(KEY_A), 0, held(KEY_S) - held(KEY_W))
	var pace := heading.normalized() * lerpf(WALKING, RUNNING, held(KEY_SHIFT))
	velocity = Vector3(pace.x, velocity.y, pace.z) + get_gravity() * delta
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		rotation.y -= event.relative.x / 300
		eyes.rotation.x = clampf(eyes.rotation.x - event.relative.y / 300, -1.5, 1.5)


# A terrain is centred on the origin but keeps its real height, so a ray finds where to stand.
func stand_in_the_middle() -> void:
	var top := Vector3.UP * HIGHER_THAN_ANY_GROUND
	var ray := PhysicsRayQueryParameters3D.create(top, -top, collision_mask, [get_rid()])
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	if hit:
		position = hit.position + Vector3.UP / 4
		velocity = Vector3.ZERO


func held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))
