// One node of a stream. The decoder is the one that `terrabake shader --lang godot` writes.
shader_type spatial;
render_mode unshaded;
#include "res://ground/decoder.gdshaderinc"

uniform sampler2D heights : filter_nearest;
uniform sampler2D words : filter_nearest;
uniform sampler2D normals : filter_nearest;
uniform ivec3 node; // x, y and level
uniform int side;
uniform ivec2 last; // the terrain's last sample
uniform float spacing;
uniform float morph;
uniform float skirt;
uniform vec4 tints[8] : source_color;

varying vec2 on_grid;
varying vec3 slope_normal;

// The terrain's sample on which a vertex lies.
vec2 sample_of(ivec2 vertex) {
	return vec2(min((node.xy * (side - 1) + vertex) * (1 << node.z), last));
}

float height_of(ivec2 vertex) {
	return texelFetch(heights, vertex, 0).r;
}

// The parent's triangles run through the even vertices.
float parents_height(ivec2 vertex) {
	ivec2 first = vertex - vertex % 2;
	ivec2 second = vertex + vertex % 2;
	vec2 along = (sample_of(vertex) - sample_of(first)) / max(sample_of(second) - sample_of(first), vec2(1.0));
	float corner = height_of(first);
	float third = height_of(along.x >= along.y ? ivec2(second.x, first.y) : ivec2(first.x, second.y));
	return corner + max(along.x, along.y) * (third - corner) + min(along.x, along.y) * (height_of(second) - third);
}

vec3 normal_of(ivec2 vertex) {
	vec2 lean = 2.0 * vec2(texelFetch(normals, vertex, 0).r, texelFetch(normals, vertex + ivec2(0, side), 0).r) - 1.0;
	return vec3(lean.x, sqrt(max(1.0 - dot(lean, lean), 0.0)), -lean.y);
}

uint word_of(ivec2 vertex) {
	vec4 bytes;
	for (int plane = 0; plane < 4; plane++) {
		bytes[plane] = texelFetch(words, vertex + ivec2(0, plane * side), 0).r;
	}
	return tb_word_from_rgba8(bytes);
}

void vertex() {
	ivec2 own = ivec2(VERTEX.xz);
	vec2 place = sample_of(own) * spacing;
	on_grid = VERTEX.xz;
	slope_normal = normal_of(own);
	VERTEX = vec3(place.x, mix(height_of(own), parents_height(own), morph) + VERTEX.y * skirt, place.y);
}

void fragment() {
	ivec2 quad = clamp(ivec2(on_grid), 0, side - 2);
	TbBlend blend = tb_blend(word_of(quad), word_of(quad + ivec2(1, 0)), word_of(quad + ivec2(0, 1)),
			word_of(quad + 1), clamp(on_grid - vec2(quad), 0.0, 1.0));
	if (blend.hole) {
		discard;
	}
	vec3 color = vec3(0.0);
	for (int i = 0; i < blend.count; i++) {
		color += blend.weight[i] * tints[blend.layer[i] % 8].rgb;
	}
	ALBEDO = color * (0.35 + 0.75 * max(dot(normalize(slope_normal), vec3(-0.6, 0.6, -0.53)), 0.0));
}
