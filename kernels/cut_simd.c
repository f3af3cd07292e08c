#include "base/grid.h"
#include "kernels/kernels.h"

#include <string.h>

static void repeat(uint8_t *to, const uint8_t *texel, size_t size, int count)
{
    uint32_t word = 0;
    memcpy(&word, texel, size);
    if (size == 1)
        memset(to, (int)word, count);
    for (int i = 0; size == 2 && i < count; i++)
        ((uint16_t *)to)[i] = (uint16_t)word;
    for (int i = 0; size == 4 && i < count; i++)
        ((uint32_t *)to)[i] = word;
}

static void cut_block(uint8_t *to, const uint8_t *plane, int start, const struct tb_step *step)
{
    size_t size = step->texel_size;
    int side = (int)step->side, first = TB_MAX(start, 0), before = first - start;
    int inside = TB_MIN(start + side, (int)step->width) - first, after = side - before - inside;
    for (int y = 0; y < side; y++, to += side * size) {
        size_t row = TB_CLAMP(y - (int)step->above, 0, (int)step->height - 1);
        const uint8_t *from = plane + (row * step->pitch + first) * size;
        memcpy(to + before * size, from, inside * size);
        if (before > 0)
            repeat(to, from, size, before);
        if (after > 0)
            repeat(to + (before + inside) * size, from + (inside - 1) * size, size, after);
    }
}

void TB_SIMD(tb_cut)(uint8_t *arena, const struct tb_step *step)
{
    size_t area = (size_t)step->side * step->side;
    for (size_t plane = 0; plane < step->planes; plane++)
        for (size_t block = 0; block < step->texels / area; block++)
            cut_block(arena + step->to + plane * step->to_stride + block * area * step->texel_size,
                      arena + step->from + plane * step->from_stride,
                      (int)(block * step->advance) - (int)step->left, step);
}
