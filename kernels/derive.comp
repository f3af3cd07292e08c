#version 450
#extension GL_GOOGLE_include_directive : require
#include "arena.glsl"

void main()
{
    FOR_EACH_ITEM(item, (step.texels + 3) / 4) {
        // A key is the weight and then the layer counted down, so that ties go to the lower layer.
        uvec4 first = uvec4(255), second = uvec4(255);
        for (uint plane = 0; plane < step.planes; plane++) {
            uvec4 key = load_bytes(step.from + plane * step.from_stride + 4 * item) << 8 |
                        255 - words[step.aside / 4 + plane];
            second = max(second, min(first, key));
            first = max(first, key);
        }
        uvec4 base = 255 - (first & 255);
        uvec4 lowest_other = uvec4(equal(base, uvec4(0))) & uint(step.layers > 1);
        uint to = step.to + 4 * item;
        store_bytes(to, base);
        store_bytes(to + step.to_stride,
                    mix(255 - (second & 255), lowest_other, lessThan(second, uvec4(256))));
        store_bytes(to + 2 * step.to_stride, first >> 8);
        store_bytes(to + 3 * step.to_stride, second >> 8);
    }
}
