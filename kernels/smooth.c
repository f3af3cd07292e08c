/* smooth: one sweep of choosing pairs and blends with the neighbours in mind. */
#include "kernels/kernels.h"
#include "kernels/smooth_texel.h"

void tb_smooth_scalar(uint8_t *arena, const struct tb_step *step)
{
    for (uint32_t i = 0; i < step->texels; i++) {
        uint32_t was = tb_mix_at(arena, step->from + i, step->from_stride);
        uint32_t mix = tb_is_due(arena, *step, i) ? tb_cheapest_mix(arena, *step, i) : was;
        for (uint32_t plane = 0; plane < TB_CHOICE_PLANES; plane++)
            arena[step->to + plane * step->to_stride + i] =
                mix == was ? arena[step->from + plane * step->from_stride + i]
                           : tb_moved_byte(mix, step->sweep, plane);
    }
}
