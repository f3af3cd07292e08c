#include "kernels/gullies.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    BITS = 12,
    WHOLE = 1 << BITS,
    HALF_WIDTH = 22, /* of a gully, in sixteenths of a cell */
    ROUNDING = 20,   /* of its bottom, in sixteenths of a sample */
    SILT_RISE = 5,   /* the slope at which silt rests */
};

static int32_t square_root(int32_t square)
{
    int32_t root = 0;
    for (int32_t bit = 1 << 14; bit > 0; bit /= 2)
        root += (root + bit) * (root + bit) <= square ? bit : 0;
    return root;
}

/* Distances are shares of the gully's half width, of which WHOLE is all. Its sides are steepest at
 * the bottom, which is rounded, as a sharp one would fall between samples and leave pits. */
static void cut_link(const struct tb_gullies *gullies, const struct tb_spring *from,
                     const struct tb_spring *to, struct tb_gully_box box, int32_t *cuts)
{
    int32_t east = to->x - from->x, south = to->y - from->y, half = HALF_WIDTH * gullies->cell;
    int32_t run = square_root(16 * (east * east + south * south)); /* in 64ths of a sample */
    int32_t cosine = east * 4 * WHOLE / run * 256 / half,
            sine = south * 4 * WHOLE / run * 256 / half;
    int32_t length = run * (WHOLE / 4) / half, per_length = WHOLE * WHOLE / length;
    int32_t round = tb_least(ROUNDING * WHOLE / half, WHOLE / 2),
            per_round = WHOLE * WHOLE / (2 * round);
    int32_t first = from->depth, change = to->depth - first;
    int left = tb_most((tb_least(from->x, to->x) - half) / 16 + 1, box.left);
    int right = tb_least((tb_most(from->x, to->x) + half) / 16 + 1, box.right);
    int top = tb_most((tb_least(from->y, to->y) - half) / 16 + 1, box.top);
    int bottom = tb_least((tb_most(from->y, to->y) + half) / 16 + 1, box.bottom);
    int32_t start = from->x;
    for (int y = top; y < bottom; y++) {
        int32_t *row = cuts + (ptrdiff_t)y * gullies->stride, down = 16 * y - from->y;
        for (int x = left; x < right; x++) {
            int32_t along = ((16 * x - start) * cosine + down * sine) >> 8;
            int32_t aside = abs((16 * x - start) * sine - down * cosine) >> 8;
            int32_t on = tb_least(tb_most(along, 0), length), past = abs(along - on);
            int32_t far = tb_most(aside, past), near = tb_least(aside, past);
            int32_t away = tb_most(far, (7 * far + 4 * near) >> 3);
            int32_t inside = tb_most(round - away, 0);
            int32_t side =
                tb_most(WHOLE - away - (((inside * per_round) >> BITS) * inside >> BITS), 0);
            int32_t depth = first + ((change * ((on * per_length) >> BITS)) >> BITS);
            row[x] = tb_most(row[x], (depth * ((side * side) >> BITS)) >> BITS);
        }
    }
}

void TB_SIMD(tb_gullies_cut)(const struct tb_gullies *gullies, struct tb_gully_box box,
                             int32_t *cuts)
{
    for (int y = box.top; y < box.bottom; y++)
        memset(cuts + (ptrdiff_t)y * gullies->stride + box.left, 0,
               (box.right - box.left) * sizeof *cuts);
    for (int i = 0; i < gullies->columns * gullies->rows; i++) {
        const struct tb_spring *from = &gullies->springs[i], *to = &gullies->springs[from->to];
        if (from != to && from->depth + to->depth > 0)
            cut_link(gullies, from, to, box, cuts);
    }
}

static struct tb_gully_box grown(struct tb_gully_box box, int across, int down)
{
    return (struct tb_gully_box){box.left - across, box.top - down, box.right + across,
                                 box.bottom + down};
}

/* The mean of the samples within `radius` steps of each. */
static void average(int stride, struct tb_gully_box box, int radius, ptrdiff_t step,
                    const int32_t *from, int32_t *to)
{
    int width = box.right - box.left;
    int32_t share = 4 * WHOLE / (2 * radius + 1);
    for (int y = box.top; y < box.bottom; y++) {
        const int32_t *restrict in = from + (ptrdiff_t)y * stride + box.left;
        int32_t *restrict sums = to + (ptrdiff_t)y * stride + box.left;
        memset(sums, 0, width * sizeof *sums);
        for (int i = -radius; i <= radius; i++)
            for (int x = 0; x < width; x++)
                sums[x] += in[x + i * step];
        for (int x = 0; x < width; x++)
            sums[x] = (sums[x] * share + 2 * WHOLE) >> (BITS + 2);
    }
}

void TB_SIMD(tb_gullies_apply)(int stride, struct tb_gully_box box, int radius, const int32_t *cuts,
                               int32_t *spare, int32_t *means, int32_t *heights)
{
    average(stride, grown(box, 2 * radius, radius), radius, stride, cuts, spare);
    average(stride, grown(box, 2 * radius, 0), radius, stride, spare, means);
    average(stride, grown(box, radius, 0), radius, 1, means, spare);
    average(stride, box, radius, 1, spare, means);
    for (ptrdiff_t y = box.top; y < box.bottom; y++)
        for (ptrdiff_t i = y * stride + box.left; i < y * stride + box.right; i++)
            heights[i] += heights[i] == TB_GULLY_VOID ? 0 : means[i] - cuts[i];
}

static inline int32_t towards(int32_t own, int32_t back, int32_t on, int32_t strength)
{
    bool whole = tb_least(own, tb_least(back, on)) != TB_GULLY_VOID;
    int32_t bend = ((whole ? back : own) - own) / 2 + ((whole ? on : own) - own) / 2;
    return own + tb_most(tb_least(bend, 1 << 22), -(1 << 22)) * strength / (2 * TB_GULLY_ONE);
}

static void slump_along(int stride, struct tb_gully_box box, ptrdiff_t step, int32_t strength,
                        const int32_t *restrict from, int32_t *restrict to)
{
    for (ptrdiff_t y = box.top; y < box.bottom; y++)
        for (ptrdiff_t i = y * stride + box.left; i < y * stride + box.right; i++)
            to[i] = towards(from[i], from[i - step], from[i + step], strength);
}

void TB_SIMD(tb_gullies_slump)(int stride, struct tb_gully_box box, int32_t strength,
                               int32_t *spare, int32_t *heights)
{
    int left = TB_SLUMP_REACH;
    for (int step = 1; left > 0; step++) {
        left -= step;
        slump_along(stride, grown(box, left, left + step), step, strength, heights, spare);
        slump_along(stride, grown(box, left, left), (ptrdiff_t)step * stride, strength, spare,
                    heights);
    }
}

/* A void is lower than all ground, so silt runs off into it. */
static void drain_silt(int stride, struct tb_gully_box box, const int32_t *restrict ground,
                       const int32_t *restrict from, int32_t *restrict to)
{
    for (ptrdiff_t y = box.top; y < box.bottom; y++)
        for (ptrdiff_t i = y * stride + box.left; i < y * stride + box.right; i++) {
            const int32_t *north = from + i - stride, *south = from + i + stride;
            int32_t beside = tb_least(tb_least(from[i - 1], from[i + 1]), tb_least(*north, *south));
            int32_t slant = tb_least(tb_least(north[-1], north[1]), tb_least(south[-1], south[1]));
            int32_t spill = tb_least(beside + SILT_RISE, slant + SILT_RISE * 7 / 5);
            to[i] = tb_most(ground[i], tb_least(from[i], spill));
        }
}

void TB_SIMD(tb_gullies_silt)(int stride, struct tb_gully_box box, const int32_t *heights,
                              int32_t *spare, int32_t *silted)
{
    _Static_assert(TB_SILT_REACH % 2 == 0, "the steps go to the spare plane and back");
    struct tb_gully_box wide = grown(box, TB_SILT_REACH, TB_SILT_REACH);
    for (ptrdiff_t y = wide.top; y < wide.bottom; y++)
        for (ptrdiff_t i = y * stride + wide.left; i < y * stride + wide.right; i++)
            silted[i] = heights[i] + (heights[i] == TB_GULLY_VOID ? 0 : 2 * silted[i]);
    for (int left = TB_SILT_REACH; left > 0; left -= 2) {
        drain_silt(stride, grown(box, left - 1, left - 1), heights, silted, spare);
        drain_silt(stride, grown(box, left - 2, left - 2), heights, spare, silted);
    }
}
