#include "kernels/kernels.h"

#include <stdbool.h>

/* A quotient that is not a half is at least 1/1020 from one. Below 2^12 floats are finer than
 * that, so rounding the float's quotient gives the exact one's result. */
enum { LARGEST_FLOAT_BLEND = 4095 };

static inline __attribute__((always_inline)) void
pack_all(uint32_t *restrict words, const uint8_t *restrict pairs, struct tb_step how, bool by_layer)
{
    const uint8_t *firsts = pairs, *seconds = firsts + how.from_stride;
    const uint8_t *first_weights = seconds + how.from_stride;
    const uint8_t *second_weights = first_weights + how.from_stride;
    const float blend_max = (float)how.blend_max;
    size_t count = (how.texels + TB_PLANE_ALIGN - 1) & ~(TB_PLANE_ALIGN - 1);
    for (size_t i = 0; i < count; i++) {
        uint8_t first = firsts[i], second = seconds[i];
        uint8_t first_weight = first_weights[i], second_weight = second_weights[i];
        bool swap = by_layer ? second < first : second_weight > first_weight;
        uint8_t base = swap ? second : first, overlay = swap ? first : second;
        uint8_t overlay_weight = swap ? first_weight : second_weight;
        int16_t sum = (int16_t)(first_weight + second_weight);
        float exact = blend_max * overlay_weight / (float)(sum > 1 ? sum : 1);
        /* Floats above 2^23 are whole, so the sum rounds half to even. */
        uint32_t blend = (uint32_t)(int32_t)(exact + 0x1p23F - 0x1p23F);
        bool alone = by_layer && blend == how.blend_max;
        uint32_t kept_base = alone ? overlay : base;
        blend = alone ? 0 : blend;
        uint32_t kept_overlay = blend == 0 ? kept_base : overlay;
        words[i] = kept_base << how.base_shift | kept_overlay << how.overlay_shift |
                   (blend << how.blend_shift & how.blend_mask) | how.fill;
    }
}

void TB_SIMD(tb_pack)(uint8_t *arena, const struct tb_step *step)
{
    uint32_t *words = (uint32_t *)(arena + step->to);
    if (step->blend_max > LARGEST_FLOAT_BLEND || step->avoid_nan) {
        tb_pack_scalar(arena, step);
        return;
    }
    if (step->by_layer)
        pack_all(words, arena + step->from, *step, true);
    else
        pack_all(words, arena + step->from, *step, false);
    if (step->aside != TB_NOWHERE) {
        const uint32_t *extras = (const uint32_t *)(arena + step->aside);
        for (size_t i = 0, count = step->texels; i < count; i++)
            words[i] |= extras[i];
    }
}
