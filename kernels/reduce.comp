#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_REDUCE_WORDS
#include "arena.glsl"
#include "reduce_taps.h"

uint reduce_texel(uint plane, uint texel)
{
    uint side = step.side, shift = findLSB(side);
    uint x = texel & side - 1, y = texel >> shift & side - 1;
    uint block = plane + (texel >> 2 * shift << 2 * shift + 2) * step.texel_size;
    uint taps[4];
    for (uint tap = 0; tap < 4; tap++)
        taps[tap] = load_texel(block + step.texel_size * (tb_tap(y, side, tap / 2, step.pinned) * 2 * side +
                                                          tb_tap(x, side, tap % 2, step.pinned)));
    return tb_combine(step.taps, taps[0], taps[1], taps[2], taps[3]);
}

void main()
{
    uint plane = gl_WorkGroupID.y, in_word = 4 / step.texel_size;
    FOR_EACH_ITEM(item, step.texels / in_word) {
        uint word = 0;
        for (uint i = 0; i < in_word; i++)
            word |= reduce_texel(step.from + plane * step.from_stride, item * in_word + i)
                    << 8 * step.texel_size * i;
        words[(step.to + plane * step.to_stride) / 4 + item] = word;
    }
}
