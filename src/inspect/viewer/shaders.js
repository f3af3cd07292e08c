// A patch is a quarter of a node. Its mesh has one more ring of vertices, which hangs as a skirt.

const SHARED = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D heights;
uniform mediump sampler2D slopes, colors;
uniform ivec2 corner;      // the node's first sample
uniform ivec2 quarter;     // the patch's first texel
uniform ivec2 last;        // the terrain's last sample
uniform ivec2 eye_sample;  // whole numbers keep far corners of a wide terrain exact
uniform vec3 eye_rest;     // metres from that sample, and the eye's height
uniform int level, quads;
uniform float spacing, exaggeration, skirt, floor_height;
uniform vec3 right, up, ahead; // the first two are divided by the lens
uniform float near;        // there is no far plane
uniform vec3 sun;
uniform vec3 mark;         // metres from the eye to the marked spot, and its radius
uniform float side;        // above 0 for the terrain's outer wall: how bright it is
uniform float haze, hatch;
uniform bool unlit, wired, all_hole;
`;

export const VERTEX_SHADER = `${SHARED}
out vec2 texel;
out vec3 place;

void main() {
  ivec2 ring = ivec2(gl_VertexID % (quads + 3), gl_VertexID / (quads + 3)) - 1;
  ivec2 inner = clamp(ring, 0, quads);
  ivec2 at = quarter + inner;
  ivec2 ground = min(corner + (at << level), last);
  float height = texelFetch(heights, at, 0).r * exaggeration;
  if (ring != inner) height = max(height - skirt, floor_height);
  texel = vec2(min(at, (last - corner + (1 << level) - 1) >> level));
  place = vec3(vec2(ground - eye_sample) * spacing, height) - eye_rest;
  vec3 seen = place * mat3(right, up, ahead);
  gl_Position = vec4(seen.xy, seen.z - 2.0 * near, seen.z);
}`;

export const FRAGMENT_SHADER = `${SHARED}
in vec2 texel;
in vec3 place;
out vec4 pixel;

// A warm sun and a cool sky, as in the still pictures.
vec3 light(vec3 normal) {
  float facing = dot(normal, sun) / sun.z;
  float sky = (0.4 + 0.6 * normal.z) * (1.0 + 0.25 * clamp(facing, -1.0, 0.0));
  return sqrt(vec3(0.68, 0.62, 0.50) * max(facing, 0.0) + vec3(0.22, 0.27, 0.38) * sky);
}

// The edges of the triangles. They fade where they would be too close to tell apart.
float wire() {
  vec3 lines = vec3(texel, texel.x - texel.y);
  vec3 width = max(fwidth(lines), 1e-6);
  vec3 ink = max(1.0 - abs(lines - round(lines)) / width, 0.0) * smoothstep(1.5, 4.0, 1.0 / width);
  return max(ink.x, max(ink.y, ink.z));
}

void main() {
  vec2 uv = (texel + 0.5) / float(2 * quads + 1);
  vec4 paint = texture(colors, uv);
  vec3 color = paint.rgb;
  if (!unlit) color *= light(normalize(vec3(-texture(slopes, uv).xy * exaggeration, 1)));
  if (wired) color *= 1.0 - 0.7 * wire();
  // A quad is missing when any corner is a hole. It is hatched, so that it can be found.
  if (all_hole || paint.a > 0.002) {
    bool stripe = mod(gl_FragCoord.x + gl_FragCoord.y, hatch) < hatch / 4.0;
    color = stripe ? vec3(0.42, 0.16, 0.18) : vec3(0.11, 0.09, 0.11);
  }
  float from_mark = length(place.xy - mark.xy);
  float ring = abs(from_mark - mark.z) / max(fwidth(from_mark), 1e-9);
  if (mark.z > 0.0) color = mix(vec3(step(ring, 1.2)), color, smoothstep(1.6, 2.6, ring));
  if (side > 0.0) color = vec3(0.23, 0.21, 0.20) * side;
  pixel = vec4(mix(color, vec3(0.72, 0.79, 0.86), 1.0 - exp(-haze * length(place))), 1);
}`;
