#include "kernels/kernels.h"

#include <string.h>

void TB_SIMD(tb_crop)(uint8_t *arena, const struct tb_step *step)
{
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t y = 0; y < step->height; y++)
            memcpy(arena + step->to + plane * step->to_stride + y * step->width,
                   arena + step->from + plane * step->from_stride + y * step->pitch, step->width);
}
