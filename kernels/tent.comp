#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_CUT_WORDS
#include "arena.glsl"

uint tent(uint corner)
{
    uint sum = 8;
    for (uint y = 0; y < 3; y++)
        for (uint x = 0; x < 3; x++)
            sum += load_texel(corner + y * step.pitch + x) << (x % 2 + y % 2);
    return sum >> 4;
}

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        uvec4 texels = min(4 * item + uvec4(0, 1, 2, 3), step.texels - 1);
        uvec4 from = step.from + 2 * (texels / step.width * step.pitch + texels % step.width);
        for (uint plane = 0; plane < step.planes; plane++, from += step.from_stride)
            store_bytes(step.to + plane * step.to_stride + 4 * item,
                        uvec4(tent(from.x), tent(from.y), tent(from.z), tent(from.w)));
    }
}
