#include "kernels/choice_lanes.h"
#include "kernels/kernels.h"

/* Floats round as the reference's integers do: a quotient is exact or well clear of a half. */
static void write_shares(const uint8_t *restrict first, const uint8_t *restrict second,
                         uint8_t *restrict shares)
{
    for (int i = 0; i < LANES; i++) {
        int sum = first[i] + second[i];
        float half_up = (float)(255 * first[i]) / (float)(sum > 1 ? sum : 1) + 0.5F;
        shares[i] = (int)half_up;
    }
}

void TB_SIMD(tb_survey)(uint8_t *arena, const struct tb_step *step)
{
    if (step->texels < LANES) {
        tb_survey_scalar(arena, step);
        return;
    }
    const uint32_t *layers = (const uint32_t *)(arena + step->aside);
    const struct tb_step how = *step;
    const size_t stride = how.to_stride;
    const lanes none = {0}, second_layer = none + (uint8_t)(how.layers > 1);
    for (size_t i = 0; i < how.texels; i += LANES) {
        size_t start = lanes_start(i, how.texels);
        lanes ranked[3] = {0}, weights[3] = {0}, east = none, south = none;
        for (size_t plane = 0; plane < how.planes; plane++) {
            const uint8_t *from = arena + how.from + plane * how.from_stride + start;
            lanes weight = lanes_load(from), layer = none + (uint8_t)layers[plane];
            east += lanes_beyond(weight, lanes_load(from + 1));
            south += lanes_beyond(weight, lanes_load(from + how.pitch));
            /* From the first rank that it beats, each holder moves down one. */
            lanes next_weight = weight;
            for (int rank = 0; rank < 3; rank++) {
                lanes beats = (lanes)(weight > weights[rank]);
                lanes layer_change = (layer ^ ranked[rank]) & beats;
                lanes weight_change = (next_weight ^ weights[rank]) & beats;
                ranked[rank] ^= layer_change;
                weights[rank] ^= weight_change;
                layer ^= layer_change;
                next_weight ^= weight_change;
            }
        }
        lanes alone = (lanes)(weights[1] == none);
        uint8_t *to = arena + how.to + start;
        lanes_store(to + TB_AT_BASE * stride, ranked[0]);
        lanes_store(to + TB_AT_OVERLAY * stride,
                    lanes_where(alone, (lanes)(ranked[0] == none) & second_layer, ranked[1]));
        lanes_store(to + TB_AT_BASE_WEIGHT * stride, weights[0]);
        lanes_store(to + TB_AT_OVERLAY_WEIGHT * stride, weights[1]);
        lanes_store(to + TB_AT_MOVED * stride, none);
        lanes_store(to + TB_AT_THIRD * stride, ranked[2]);
        lanes_store(to + TB_AT_THIRD_WEIGHT * stride, weights[2]);
        lanes_store(to + TB_AT_EAST * stride, east);
        lanes_store(to + TB_AT_SOUTH * stride, south);
        write_shares(to + TB_AT_BASE_WEIGHT * stride, to + TB_AT_OVERLAY_WEIGHT * stride,
                     to + TB_AT_SHARE * stride);
    }
}
