/* derive: the two largest weights of each texel, ties to the lower layer. */
#include "kernels/kernels.h"

void tb_derive_scalar(uint8_t *arena, const struct tb_step *step)
{
    const uint32_t *layers = (const uint32_t *)(arena + step->aside);
    for (size_t i = 0; i < step->texels; i++) {
        uint8_t base = 0, overlay = 0, base_weight = 0, overlay_weight = 0;
        for (size_t plane = 0; plane < step->planes; plane++) {
            uint8_t weight = arena[step->from + plane * step->from_stride + i];
            if (weight > base_weight) {
                overlay = base;
                overlay_weight = base_weight;
                base = layers[plane];
                base_weight = weight;
            } else if (weight > overlay_weight) {
                overlay = layers[plane];
                overlay_weight = weight;
            }
        }
        if (overlay_weight == 0) /* every other layer ties, listed or not */
            overlay = base == 0 && step->layers > 1;
        uint8_t *pair = arena + step->to + i;
        pair[0] = base;
        pair[step->to_stride] = overlay;
        pair[2 * step->to_stride] = base_weight;
        pair[3 * step->to_stride] = overlay_weight;
    }
}
