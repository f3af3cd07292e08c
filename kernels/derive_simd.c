#include "kernels/kernels.h"

#include <string.h>

#ifdef __AVX2__
enum { LANES = 32 };
#else
enum { LANES = 16 };
#endif

/* The processor does not follow so many streams by itself. */
enum { BYTES_AHEAD = 512 };

/* Signed, because x86 compares only signed bytes: weights are held less 128. */
typedef int8_t bytes __attribute__((vector_size(LANES)));

static inline bytes choose(bytes where, bytes yes, bytes no)
{
    return no ^ ((yes ^ no) & where);
}

void TB_SIMD(tb_derive)(uint8_t *arena, const struct tb_step *step)
{
    const uint32_t *layers = (const uint32_t *)(arena + step->aside);
    const size_t planes = step->planes, from_stride = step->from_stride,
                 to_stride = step->to_stride;
    const bytes none = {0}, no_weight = none + INT8_MIN,
                second_layer = none + (int8_t)(step->layers > 1);
    const uint8_t *from = arena + step->from;
    uint8_t *to = arena + step->to;
    for (const uint8_t *end = to + step->texels; to < end; from += LANES, to += LANES) {
        bytes base = none, overlay = none, base_weight = no_weight, overlay_weight = no_weight;
        for (size_t plane = 0; plane < planes; plane++) {
            bytes weight, layer = none + (int8_t)layers[plane];
            memcpy(&weight, from + plane * from_stride, LANES);
            __builtin_prefetch(from + plane * from_stride + BYTES_AHEAD);
            weight ^= no_weight;
            bytes first = weight > base_weight, second = weight > overlay_weight;
            /* The loser against the base goes on to challenge the overlay. */
            bytes layer_change = (layer ^ base) & first,
                  weight_change = (weight ^ base_weight) & first;
            base ^= layer_change;
            base_weight ^= weight_change;
            overlay = choose(second, layer ^ layer_change, overlay);
            overlay_weight = choose(second, weight ^ weight_change, overlay_weight);
        }
        overlay = choose(overlay_weight == no_weight, (base == none) & second_layer, overlay);
        base_weight ^= no_weight;
        overlay_weight ^= no_weight;
        memcpy(to, &base, LANES);
        memcpy(to + to_stride, &overlay, LANES);
        memcpy(to + 2 * to_stride, &base_weight, LANES);
        memcpy(to + 3 * to_stride, &overlay_weight, LANES);
    }
}
