#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_PACK_WORDS
#include "arena.glsl"
#include "pack_word.h"

// The arena again, so that four words move in one access.
layout(binding = 0, std430) buffer Quads { uvec4 quads[]; };

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        uint from = step.from + 4 * item;
        uvec4 first = load_bytes(from), second = load_bytes(from + step.from_stride);
        uvec4 first_weight = load_bytes(from + 2 * step.from_stride);
        uvec4 second_weight = load_bytes(from + 3 * step.from_stride);
        uvec4 control = uvec4(step.fill);
        if (step.aside != TB_NOWHERE)
            control = quads[step.aside / 16 + item];
        for (int i = 0; i < 4; i++)
            control[i] |= tb_pack_word(step, first[i], second[i], first_weight[i], second_weight[i]);
        quads[step.to / 16 + item] = control;
    }
}
