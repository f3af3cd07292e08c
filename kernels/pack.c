/* pack: pairs to control words. */
#include "kernels/kernels.h"
#include "kernels/pack_word.h"

void tb_pack_scalar(uint8_t *arena, const struct tb_step *step)
{
    uint32_t *words = (uint32_t *)(arena + step->to);
    for (size_t i = 0, stride = step->from_stride; i < step->texels; i++) {
        const uint8_t *pair = arena + step->from + i;
        words[i] =
            tb_pack_word(*step, pair[0], pair[stride], pair[2 * stride], pair[3 * stride]) |
            (step->aside == TB_NOWHERE ? step->fill : ((uint32_t *)(arena + step->aside))[i]);
    }
}
