# Draws ground from atlas pages through the generated decoder: a picture of its paint and one of its
# height for each level.
extends "job.gd"

const CODE := """
shader_type spatial;
render_mode unshaded;
#include "res://terrain.gdshaderinc"
uniform sampler2D control_map : filter_nearest_mipmap;
uniform sampler2D height_map : filter_linear_mipmap;
uniform vec3 tints[8];
uniform int level;
uniform bool show_height;
varying vec2 place;

uint word_at(ivec2 texel) {
	vec4 stored = texelFetch(control_map, texel, level);
	return WORD;
}

float height_at(vec2 position) {
	return tb_height(textureLod(height_map, tb_height_point(position, level).uv, float(level)).r);
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
	VERTEX.y = height_at(place);
}

void fragment() {
	TbAtlasPoint at = tb_atlas_point(place, level);
	TbBlend blend = tb_blend(word_at(at.texel), word_at(at.texel + ivec2(1, 0)),
			word_at(at.texel + ivec2(0, 1)), word_at(at.texel + 1), at.fraction);
	vec3 color = vec3(0.0);
	for (int i = 0; i < blend.count; i++) {
		color += blend.weight[i] * tints[blend.layer[i]];
	}
	if (blend.hole) {
		discard;
	}
	ALBEDO = show_height ? vec3((height_at(place) - 750.0) / 255.0) : color;
}
"""


func work() -> void:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = CODE.replace("WORD", job.word)
	material.set_shader_parameter("control_map", load(job.control))
	material.set_shader_parameter("height_map", load(job.height))
	material.set_shader_parameter("tints", job.tints.map(func(t: Array) -> Vector3: return Vector3(t[0], t[1], t[2]) / 255))
	for name: String in job.uniforms:
		material.set_shader_parameter(name, str_to_var(job.uniforms[name]))
	var area := Rect2(0, 0, job.extent[0], job.extent[1])
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = area.size
	ground.mesh.subdivide_width = 30
	ground.mesh.subdivide_depth = 30
	ground.position = Vector3(area.get_center().x, 0, area.get_center().y)
	ground.material_override = material
	ground.extra_cull_margin = 2000
	var view := make_view(job.pixels[0], job.pixels[1])
	view.add_child(ground)
	look_down(view, area, 2000)
	for level: int in job.levels:
		material.set_shader_parameter("level", level)
		for show_height: bool in [false, true]:
			material.set_shader_parameter("show_height", show_height)
			await save(view, "res://%s_%d.png" % ["height" if show_height else "paint", level])
