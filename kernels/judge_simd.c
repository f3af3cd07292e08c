#include "kernels/choice_lanes.h"
#include "kernels/kernels.h"

static inline lanes surveyed_weight(const uint8_t *survey, size_t stride, lanes layer)
{
    lanes is_base = (lanes)(layer == lanes_load(survey + TB_AT_BASE * stride));
    lanes is_overlay = (lanes)(layer == lanes_load(survey + TB_AT_OVERLAY * stride));
    lanes otherwise = lanes_where(is_overlay, lanes_load(survey + TB_AT_OVERLAY_WEIGHT * stride),
                                  lanes_load(survey + TB_AT_THIRD_WEIGHT * stride));
    return lanes_where(is_base, lanes_load(survey + TB_AT_BASE_WEIGHT * stride), otherwise);
}

void TB_SIMD(tb_judge)(uint8_t *arena, const struct tb_step *step)
{
    if (step->texels < LANES) {
        tb_judge_scalar(arena, step);
        return;
    }
    const struct tb_step how = *step;
    const size_t stride = how.from_stride;
    for (size_t i = 0; i < how.texels; i += LANES) {
        size_t start = lanes_start(i, how.texels);
        const uint8_t *at = arena + how.from + start, *survey = arena + how.aside + start;
        struct lanes_mix own = lanes_mix_at(at, stride);
        lanes east = lanes_excess(own, at + 1, stride, survey + TB_AT_EAST * stride);
        lanes south = lanes_excess(own, at + how.pitch, stride, survey + TB_AT_SOUTH * stride);
        uint8_t *to = arena + how.to + start;
        lanes_store(to + TB_AT_DROPPED * how.to_stride,
                    lanes_distance_to(own.share, surveyed_weight(survey, stride, own.base),
                                      surveyed_weight(survey, stride, own.overlay)));
        lanes_store(to + TB_AT_FALSE_EDGES * how.to_stride,
                    ((lanes)(east > TB_MOST_TRUE_STEP) & TB_FALSE_EAST) |
                        ((lanes)(south > TB_MOST_TRUE_STEP) & TB_FALSE_SOUTH));
    }
}
