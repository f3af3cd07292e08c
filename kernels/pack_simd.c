#include "kernels/kernels.h"

#include <stdbool.h>

/* A quotient that is not a half is at least 1/1020 from one. Below 2^12 floats are finer than
 * that, so rounding the float's quotient gives the exact one's result. */
enum { LARGEST_FLOAT_BLEND = 4095, WORDS_AHEAD = 512 };

static inline __attribute__((always_inline)) void
pack_run(uint32_t *restrict words, const uint8_t *restrict pairs, struct tb_step how, bool by_layer)
{
    const uint8_t *firsts = pairs, *seconds = firsts + how.from_stride;
    const uint8_t *first_weights = seconds + how.from_stride;
    const uint8_t *second_weights = first_weights + how.from_stride;
    const float blend_max = (float)how.blend_max;
    for (size_t i = 0; i < TB_PLANE_ALIGN; i++) {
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
    const struct tb_step how = *step;
    for (size_t at = 0; at < how.texels; at += TB_PLANE_ALIGN) {
        for (size_t line = 0; line < TB_PLANE_ALIGN; line += 16)
            __builtin_prefetch(words + at + WORDS_AHEAD + line, 1);
        if (how.by_layer)
            pack_run(words + at, arena + how.from + at, how, true);
        else
            pack_run(words + at, arena + how.from + at, how, false);
    }
    if (step->aside != TB_NOWHERE) {
        const uint32_t *extras = (const uint32_t *)(arena + step->aside);
        for (size_t i = 0, count = step->texels; i < count; i++)
            words[i] |= extras[i];
    }
}
