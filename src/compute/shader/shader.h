/* shader.h: source code that decodes a terrain's control words and finds its atlas texels.
 * docs/shader.md lists the functions; decoder.glsl.in holds them, for every language. */
#ifndef TB_SHADER_H
#define TB_SHADER_H

#include "base/grid.h"
#include "base/text.h"
#include "compute/layout.h"

/* The GLSL has no #version line, and suits 3.30, ES 3.00 (WebGL 2) and later ones. */
enum tb_language { TB_GLSL, TB_HLSL, TB_WGSL, TB_GODOT, TB_C };
extern const char *const tb_language_names[];

/* How every decoder starts. */
#define TB_SHADER_BANNER "// Written by `terrabake shader`."

struct tb_shader_terrain {
    const struct tb_layout *layout;
    struct tb_size size;
    double spacing, height_min, height_max;
    /* As in struct tb_atlas. A block of 0 means that there is no atlas. */
    int block, gutter, stride, page_blocks, levels;
    struct tb_size blocks;
    bool pinned, height_pinned; /* whether the levels of the other maps, and of height, are */
};

/* Adds a decoder to `out`. With `uniforms`, its text is the same for every terrain. */
bool tb_shader_write(struct tb_text *out, const struct tb_shader_terrain *terrain,
                     enum tb_language language, bool uniforms, struct tb_error *err);

/* Adds text with another prefix, in lower case, for that of tb_names, TbTypes and TB_MACROS. */
void tb_shader_rename(struct tb_text *out, const char *text, const char *prefix);

/* What to set those uniforms to: {name: {"type", "byte_offset", "value"}}. Custom fields follow,
 * with no byte offset: they are for tb_bits. A new reference. */
json_t *tb_shader_uniforms(const struct tb_shader_terrain *terrain);

#endif
