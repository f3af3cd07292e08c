/* crop: `width` x `height` bytes of each plane, out of rows `pitch` apart. */
#include "kernels/kernels.h"

void tb_crop_scalar(uint8_t *arena, const struct tb_step *step)
{
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t i = 0; i < step->texels; i++) {
            size_t sample = i / step->width * step->pitch + i % step->width;
            arena[step->to + plane * step->to_stride + i] =
                arena[step->from + plane * step->from_stride + sample];
        }
}
