/* tent: `width` x `height` bytes of each plane, each the mean of three by three weighted 1 2 1. */
#include "kernels/kernels.h"

void tb_tent_scalar(uint8_t *arena, const struct tb_step *step)
{
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t i = 0; i < step->texels; i++) {
            const uint8_t *corner = arena + step->from + plane * step->from_stride +
                                    2 * (i / step->width * step->pitch + i % step->width);
            uint32_t sum = 8;
            for (size_t y = 0; y < 3; y++)
                for (size_t x = 0; x < 3; x++)
                    sum += corner[y * step->pitch + x] << (x % 2 + y % 2);
            arena[step->to + plane * step->to_stride + i] = (uint8_t)(sum >> 4);
        }
}
