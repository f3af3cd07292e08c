#include "kernels/kernels.h"
#include "kernels/lanes.h"

/* The processor does not follow so many streams by itself. */
enum { BYTES_AHEAD = 512 };

void TB_SIMD(tb_derive)(uint8_t *arena, const struct tb_step *step)
{
    const uint32_t *layers = (const uint32_t *)(arena + step->aside);
    const size_t planes = step->planes, from_stride = step->from_stride,
                 to_stride = step->to_stride;
    const lanes none = {0}, second_layer = none + (uint8_t)(step->layers > 1);
    const uint8_t *from = arena + step->from;
    uint8_t *to = arena + step->to;
    for (const uint8_t *end = to + step->texels; to < end; from += LANES, to += LANES) {
        lanes base = none, overlay = none, base_weight = none, overlay_weight = none;
        for (size_t plane = 0; plane < planes; plane++) {
            lanes weight = lanes_load(from + plane * from_stride);
            lanes layer = none + (uint8_t)layers[plane];
            __builtin_prefetch(from + plane * from_stride + BYTES_AHEAD);
            /* The loser against the base goes on to challenge the overlay. */
            lanes first = lanes_greater(weight, base_weight);
            lanes second = lanes_greater(lanes_lesser(weight, base_weight), overlay_weight);
            lanes kept_base = (lanes)(first == base_weight);
            overlay = lanes_where(
                kept_base, lanes_where((lanes)(second == overlay_weight), overlay, layer), base);
            base = lanes_where(kept_base, base, layer);
            base_weight = first;
            overlay_weight = second;
        }
        lanes_store(to, base);
        lanes_store(to + to_stride, lanes_where((lanes)(overlay_weight == none),
                                                (lanes)(base == none) & second_layer, overlay));
        lanes_store(to + 2 * to_stride, base_weight);
        lanes_store(to + 3 * to_stride, overlay_weight);
    }
}
