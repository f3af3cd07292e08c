/* survey: each texel's three largest weights, and how far its weights are from its neighbours'. */
#include "kernels/choice.h"
#include "kernels/kernels.h"

void tb_survey_scalar(uint8_t *arena, const struct tb_step *step)
{
    const uint32_t *layers = (const uint32_t *)(arena + step->aside);
    for (size_t i = 0; i < step->texels; i++) {
        uint32_t ranked[4] = {0}, weights[4] = {0}, east = 0, south = 0;
        for (size_t plane = 0; plane < step->planes; plane++) {
            const uint8_t *weight = arena + step->from + plane * step->from_stride + i;
            int rank = 3;
            for (; rank > 0 && *weight > weights[rank - 1]; rank--) {
                weights[rank] = weights[rank - 1];
                ranked[rank] = ranked[rank - 1];
            }
            weights[rank] = *weight;
            ranked[rank] = layers[plane];
            /* Both texels sum to 255, so what one loses is half of all that changes. */
            east += tb_beyond(*weight, weight[1]);
            south += tb_beyond(*weight, weight[step->pitch]);
        }
        uint32_t sum = weights[0] + weights[1];
        const uint32_t survey[TB_SURVEY_PLANES] = {
            [TB_AT_BASE] = ranked[0],
            [TB_AT_OVERLAY] = weights[1] ? ranked[1] : ranked[0] == 0 && step->layers > 1,
            [TB_AT_BASE_WEIGHT] = weights[0],
            [TB_AT_OVERLAY_WEIGHT] = weights[1],
            [TB_AT_SHARE] = sum ? (510 * weights[0] + sum) / (2 * sum) : 0,
            [TB_AT_THIRD] = ranked[2],
            [TB_AT_THIRD_WEIGHT] = weights[2],
            [TB_AT_EAST] = east,
            [TB_AT_SOUTH] = south,
        };
        for (size_t plane = 0; plane < TB_SURVEY_PLANES; plane++)
            arena[step->to + plane * step->to_stride + i] = survey[plane];
    }
}
