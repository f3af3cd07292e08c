/* judge: the weight that each texel's choice drops, and its false edges. */
#include "kernels/choice.h"
#include "kernels/kernels.h"

void tb_judge_scalar(uint8_t *arena, const struct tb_step *step)
{
    for (uint32_t i = 0; i < step->texels; i++) {
        uint32_t verdict = tb_judge_texel(arena, *step, i);
        arena[step->to + TB_AT_DROPPED * step->to_stride + i] = verdict & 255;
        arena[step->to + TB_AT_FALSE_EDGES * step->to_stride + i] = verdict >> 8;
    }
}
