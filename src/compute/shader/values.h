/* values.h: the numbers that tell the decoder about one terrain, as constants or as uniforms. */
#ifndef TB_SHADER_VALUES_H
#define TB_SHADER_VALUES_H

#include "compute/shader/shader.h"

/* The part of the decoder that reads a value. */
enum tb_shader_part { TB_PART_ALWAYS, TB_PART_TABLE, TB_PART_ATLAS, TB_PART_CUSTOM };

struct tb_shader_value {
    char name[96];
    enum tb_shader_part part;
    bool whole;
    int count; /* 1, 2 or 4 */
    double numbers[4];
};

/* Widest first, so that std140, HLSL, WGSL and C all lay them out with no gaps. The custom fields
 * come last; theirs are named "tb_MEMBER_field". */
struct tb_shader_values {
    struct tb_shader_value items[32 + TB_MAX_FIELDS];
    int count;
};

void tb_shader_values(struct tb_shader_values *values, const struct tb_shader_terrain *terrain);

/* As GLSL names it. */
const char *tb_shader_value_type(const struct tb_shader_value *value);

#endif
