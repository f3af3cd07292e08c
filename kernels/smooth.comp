#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_SMOOTH_WORDS
#include "arena.glsl"
#include "smooth_texel.h"

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        uint choice[TB_CHOICE_PLANES];
        for (uint plane = 0; plane < TB_CHOICE_PLANES; plane++)
            choice[plane] = words[(step.from + plane * step.from_stride) / 4 + item];
        for (uint lane = step.parity; lane < 4; lane += 2) {
            uint i = 4 * item + lane;
            if (!tb_is_due(0, step, i))
                continue;
            uint cheapest = tb_cheapest_mix(0, step, i);
            if (cheapest == tb_mix_at(0, step.from + i, step.from_stride))
                continue;
            for (uint plane = 0; plane < TB_CHOICE_PLANES; plane++)
                choice[plane] = bitfieldInsert(
                    choice[plane], tb_moved_byte(cheapest, step.sweep, plane), int(8 * lane), 8);
        }
        for (uint plane = 0; plane < TB_CHOICE_PLANES; plane++)
            words[(step.to + plane * step.to_stride) / 4 + item] = choice[plane];
    }
}
