/* Two bytes at a time are read as one 16-bit lane, so that no shuffle is needed to part them. */
#include "kernels/kernels.h"

#include <string.h>

static inline uint16_t three_taps(const uint8_t *bytes)
{
    uint16_t first, second;
    memcpy(&first, bytes, sizeof first);
    memcpy(&second, bytes + 1, sizeof second);
    return (uint16_t)((first & 255) + (first >> 8) + (second & 255) + (second >> 8));
}

static void tent_row(uint8_t *restrict to, const uint8_t *restrict from, size_t pitch, size_t width)
{
    for (size_t x = 0; x < width; x++)
        to[x] =
            (uint8_t)((uint16_t)(three_taps(from + 2 * x) + 2 * three_taps(from + pitch + 2 * x) +
                                 three_taps(from + 2 * pitch + 2 * x) + 8) >>
                      4);
}

void TB_SIMD(tb_tent)(uint8_t *arena, const struct tb_step *step)
{
    size_t width = step->width, pitch = step->pitch;
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t y = 0; y < step->height; y++)
            tent_row(arena + step->to + plane * step->to_stride + y * width,
                     arena + step->from + plane * step->from_stride + 2 * y * pitch, pitch, width);
}
