/* pack_word.h: one pair as a control word. The reference kernel and the shader share this text. */
#ifndef TB_PACK_WORD_H
#define TB_PACK_WORD_H

#include "step.h"

TB_SHARED uint32_t tb_divide_half_to_even(uint32_t dividend, uint32_t divisor)
{
    uint32_t quotient = dividend / divisor, remainder = dividend - quotient * divisor;
    return 2 * remainder + (quotient & 1U) > divisor ? quotient + 1 : quotient;
}

TB_SHARED uint32_t tb_pack_word(TB_STEP how, uint32_t first, uint32_t second, uint32_t first_weight,
                                uint32_t second_weight)
{
    uint32_t base = first, overlay = second, overlay_weight = second_weight;
    if (how.by_layer != 0 ? second < first : second_weight > first_weight) {
        base = second;
        overlay = first;
        overlay_weight = first_weight;
    }
    uint32_t sum = first_weight + second_weight;
    uint32_t blend = tb_divide_half_to_even(how.blend_max * overlay_weight, sum != 0 ? sum : 1U);
    if (blend == how.blend_max && how.by_layer != 0) {
        base = overlay;
        blend = 0;
    }
    if (blend == 0)
        overlay = base;

    /* In Terrain3D's layout these pairs would set all of a float's exponent bits. */
    if (how.avoid_nan != 0 && (base & 15U) == 15 && overlay >= 30) {
        uint32_t was_base = base;
        base = overlay;
        overlay = blend != 0 ? was_base : 0U;
        blend = blend != 0 ? how.blend_max - blend : 0U;
    }
    return base << how.base_shift | overlay << how.overlay_shift |
           (blend << how.blend_shift & how.blend_mask);
}

#endif
