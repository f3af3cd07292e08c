#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define TB_OWN_WORDS tb_relief_words relief;
#include "arena.glsl"
#include "relief_texel.h"

void main()
{
    FOR_EACH_ITEM(item, step.texels)
        tb_relief_texel(0, int(item % step.side), int(item / step.side));
}
