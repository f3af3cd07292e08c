/* cut: a row of blocks out of a window of samples. */
#include "base/grid.h"
#include "kernels/kernels.h"

#include <string.h>

void tb_cut_scalar(uint8_t *arena, const struct tb_step *step)
{
    size_t side = step->side, size = step->texel_size;
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t i = 0; i < step->texels; i++) {
            int x = (int)(i / (side * side) * step->advance + i % side) - (int)step->left;
            int y = (int)(i / side % side) - (int)step->above;
            size_t sample = (size_t)TB_CLAMP(y, 0, (int)step->height - 1) * step->pitch +
                            TB_CLAMP(x, 0, (int)step->width - 1);
            memcpy(arena + step->to + plane * step->to_stride + i * size,
                   arena + step->from + plane * step->from_stride + sample * size, size);
        }
}
