#version 450
#extension GL_GOOGLE_include_directive : require
#include "arena.glsl"
#include "choice.h"

// Four bytes from any place. The next word is read only if one of them is in it.
uvec4 load_unaligned(uint at)
{
    uint shift = at % 4 * 8, word = words[at / 4] >> shift;
    if (shift != 0)
        word |= words[at / 4 + 1] << 32 - shift;
    return uvec4(word) >> uvec4(0, 8, 16, 24) & 255;
}

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        // A key is the weight and then the layer counted down, so that ties go to the lower layer.
        uvec4 first = uvec4(255), second = first, third = first, east = uvec4(0), south = east;
        for (uint plane = 0; plane < step.planes; plane++) {
            uint from = step.from + plane * step.from_stride + 4 * item;
            uvec4 weight = load_bytes(from);
            uvec4 key = weight << 8 | 255 - words[step.aside / 4 + plane];
            third = max(third, min(second, key));
            second = max(second, min(first, key));
            first = max(first, key);
            east += weight - min(weight, load_unaligned(from + 1));
            south += weight - min(weight, load_unaligned(from + step.pitch));
        }
        uvec4 base = 255 - (first & 255), sum = (first >> 8) + (second >> 8);
        uvec4 lowest_other = uvec4(equal(base, uvec4(0))) & uint(step.layers > 1);
        uint to = step.to + 4 * item, stride = step.to_stride;
        store_bytes(to + TB_AT_BASE * stride, base);
        store_bytes(to + TB_AT_OVERLAY * stride,
                    mix(255 - (second & 255), lowest_other, lessThan(second, uvec4(256))));
        store_bytes(to + TB_AT_BASE_WEIGHT * stride, first >> 8);
        store_bytes(to + TB_AT_OVERLAY_WEIGHT * stride, second >> 8);
        store_bytes(to + TB_AT_SHARE * stride, (510 * (first >> 8) + sum) / max(2 * sum, 1));
        store_bytes(to + TB_AT_MOVED * stride, uvec4(0));
        store_bytes(to + TB_AT_THIRD * stride, 255 - (third & 255));
        store_bytes(to + TB_AT_THIRD_WEIGHT * stride, third >> 8);
        store_bytes(to + TB_AT_EAST * stride, east & 255);
        store_bytes(to + TB_AT_SOUTH * stride, south & 255);
    }
}
