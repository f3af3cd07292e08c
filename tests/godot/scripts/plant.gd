# Gives the places of a scene's instances, each with the ground's height under it. With `plant`, it
# first sets some there, paints a texel and saves, as the editor does.
extends "job.gd"


func work() -> void:
	var scene: Node = load(job.scene).instantiate()
	root.add_child(scene)
	var terrain: Node3D = scene.get_node("Terrain3D")
	if job.plant:
		var transforms: Array[Transform3D] = []
		for at: Array in job.plant:
			var place := Vector3(at[0], 0, at[1])
			transforms.append(Transform3D(Basis(), place + Vector3.UP * terrain.data.get_height(place)))
		terrain.instancer.add_transforms(0, transforms)
		terrain.data.set_control_auto(transforms[0].origin, true)
		terrain.data.save_directory(terrain.data_directory)
	await process_frame
	found.plants = []
	for group: MultiMeshInstance3D in terrain.find_children("*", "MultiMeshInstance3D", true, false):
		for i in group.multimesh.instance_count:
			var place := (group.global_transform * group.multimesh.get_instance_transform(i)).origin
			found.plants.append([place.x, place.z, place.y - terrain.data.get_height(place)])
	found.plants.sort()
