#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define TB_OWN_WORDS tb_enlarge_words enlarge;
#include "arena.glsl"
#include "enlarge_texel.h"

void main()
{
    FOR_EACH_ITEM(item, step.texels)
        tb_enlarge_texel(0, int(item % step.side), int(item / step.side));
}
