#version 450
#extension GL_GOOGLE_include_directive : require
#define TB_OWN_WORDS TB_CUT_WORDS
#include "arena.glsl"

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        uvec4 texels = min(4 * item + uvec4(0, 1, 2, 3), step.texels - 1);
        uvec4 from = step.from + texels / step.width * step.pitch + texels % step.width;
        for (uint plane = 0; plane < step.planes; plane++, from += step.from_stride)
            store_bytes(step.to + plane * step.to_stride + 4 * item,
                        uvec4(load_texel(from.x), load_texel(from.y), load_texel(from.z),
                              load_texel(from.w)));
    }
}
