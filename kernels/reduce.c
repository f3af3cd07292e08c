/* reduce: the next mip level of each block, read from that block alone. */
#include "kernels/kernels.h"
#include "kernels/reduce_taps.h"

#include <string.h>

void tb_reduce_scalar(uint8_t *arena, const struct tb_step *step)
{
    size_t side = step->side, size = step->texel_size;
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t i = 0; i < step->texels; i++) {
            const uint8_t *block = arena + step->from + plane * step->from_stride +
                                   i / (side * side) * 4 * side * side * size;
            uint32_t taps[4] = {0};
            for (uint32_t tap = 0; tap < 4; tap++) {
                size_t x = tb_tap(i % side, side, tap % 2, step->pinned);
                size_t y = tb_tap(i / side % side, side, tap / 2, step->pinned);
                memcpy(&taps[tap], block + (y * 2 * side + x) * size, size);
            }
            uint32_t texel = tb_combine(step->taps, taps[0], taps[1], taps[2], taps[3]);
            memcpy(arena + step->to + plane * step->to_stride + i * size, &texel, size);
        }
}
