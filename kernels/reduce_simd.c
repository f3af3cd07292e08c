/* Everything here is inlined into copies with a fixed texel size, filter and, for the levels that
 * hold most texels, side: only then can the compiler vectorise a row. */
#include "kernels/kernels.h"
#include "kernels/reduce_taps.h"

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t load(const void *texels, size_t size, size_t i)
{
    return size == 1   ? ((const uint8_t *)texels)[i]
           : size == 2 ? ((const uint16_t *)texels)[i]
                       : ((const uint32_t *)texels)[i];
}

INLINE void store(void *texels, size_t size, size_t i, uint32_t value)
{
    if (size == 1)
        ((uint8_t *)texels)[i] = (uint8_t)value;
    else if (size == 2)
        ((uint16_t *)texels)[i] = (uint16_t)value;
    else
        ((uint32_t *)texels)[i] = value;
}

INLINE void reduce_row(void *restrict to, const void *restrict upper, const void *restrict lower,
                       struct tb_step how)
{
    size_t size = how.texel_size;
    for (size_t x = 0; x < how.side; x++)
        store(to, size, x,
              tb_combine(how.taps, load(upper, size, 2 * x), load(upper, size, 2 * x + 1),
                         load(lower, size, 2 * x), load(lower, size, 2 * x + 1)));
    for (size_t end = 0; how.pinned && end < 2; end++) {
        uint32_t above = load(upper, size, end * (2 * how.side - 1));
        uint32_t below = load(lower, size, end * (2 * how.side - 1));
        store(to, size, end * (how.side - 1), tb_combine(how.taps, above, above, below, below));
    }
}

INLINE void reduce_planes(uint8_t *arena, struct tb_step how, uint32_t side)
{
    how.side = side;
    size_t row = (size_t)side * how.texel_size, blocks = how.texels / (side * side);
    for (size_t plane = 0; plane < how.planes; plane++) {
        const uint8_t *from = arena + how.from + plane * how.from_stride;
        uint8_t *to = arena + how.to + plane * how.to_stride;
        for (size_t block = 0; block < blocks; block++, from += 4 * row * side)
            for (uint32_t y = 0; y < side; y++, to += row)
                reduce_row(to, from + 2 * row * tb_tap(y, side, 0, how.pinned),
                           from + 2 * row * tb_tap(y, side, 1, how.pinned), how);
    }
}

INLINE void reduce_as(uint8_t *arena, struct tb_step how, uint32_t size, uint32_t taps)
{
    how.texel_size = size;
    how.taps = taps;
    if (taps == TB_MEAN && how.side == 64)
        reduce_planes(arena, how, 64);
    else if (taps == TB_MEAN && how.side == 32)
        reduce_planes(arena, how, 32);
    else if (taps == TB_MEAN && how.side == 16)
        reduce_planes(arena, how, 16);
    else if (taps == TB_MEAN && how.side == 8)
        reduce_planes(arena, how, 8);
    else
        reduce_planes(arena, how, how.side);
}

void TB_SIMD(tb_reduce)(uint8_t *arena, const struct tb_step *step)
{
    uint32_t size = step->texel_size, taps = step->taps;
    if (size == 1 && taps == TB_MEAN)
        reduce_as(arena, *step, 1, TB_MEAN);
    else if (size == 2 && taps == TB_MEAN)
        reduce_as(arena, *step, 2, TB_MEAN);
    else if (size == 2 && taps == TB_LOWEST)
        reduce_as(arena, *step, 2, TB_LOWEST);
    else if (size == 2 && taps == TB_HIGHEST)
        reduce_as(arena, *step, 2, TB_HIGHEST);
    else if (size == 4 && taps == TB_FIRST)
        reduce_as(arena, *step, 4, TB_FIRST);
    else /* no map is filtered in any other way */
        tb_reduce_scalar(arena, step);
}
