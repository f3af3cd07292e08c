#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_CUT_WORDS
#include "arena.glsl"

void main()
{
    uint plane = gl_WorkGroupID.y, in_word = 4 / step.texel_size, shift = findLSB(step.side);
    FOR_EACH_ITEM(item, step.texels / in_word) {
        uint texel = item * in_word;
        int x = int((texel >> 2 * shift) * step.advance + (texel & step.side - 1) - step.left);
        int y = int((texel >> shift & step.side - 1) - step.above);
        uint row = step.from + plane * step.from_stride +
                   clamp(y, 0, int(step.height) - 1) * step.pitch * step.texel_size;
        uint word = 0;
        for (int i = 0; i < in_word; i++)
            word |= load_texel(row + clamp(x + i, 0, int(step.width) - 1) * step.texel_size)
                    << 8 * step.texel_size * i;
        words[(step.to + plane * step.to_stride) / 4 + item] = word;
    }
}
