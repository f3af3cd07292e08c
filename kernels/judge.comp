#version 450
#extension GL_GOOGLE_include_directive : require
#include "arena.glsl"
#include "choice.h"

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        uvec4 verdicts;
        for (uint i = 0; i < 4; i++)
            verdicts[i] = tb_judge_texel(0, step, min(4 * item + i, step.texels - 1));
        store_bytes(step.to + TB_AT_DROPPED * step.to_stride + 4 * item, verdicts & 255);
        store_bytes(step.to + TB_AT_FALSE_EDGES * step.to_stride + 4 * item, verdicts >> 8);
    }
}
