#include "kernels/gullies.h"

#include "kernels/noise.h"

#include <stddef.h>
#include <stdlib.h>

/* For each sample of a cell or an arm. They keep a cliff's products within 32 bits. */
enum { STEEPEST = 12 * TB_GULLY_RISE, DEEPEST = 3 * TB_GULLY_RISE / 2 };

static int32_t between(int32_t a, int32_t b, int32_t sixteenths)
{
    if (a == TB_GULLY_VOID || b == TB_GULLY_VOID)
        return TB_GULLY_VOID;
    return a + (b - a) / 16 * sixteenths + (b - a) % 16 * sixteenths / 16;
}

/* In sixteenths. Springs keep off their cells' edges, so that no two meet. */
static int32_t scatter(int first, int cell, uint64_t bits)
{
    return 16 * first + cell + (int32_t)(bits & 255) * 14 * cell / 256;
}

static struct tb_spring place(const struct tb_gullies *gullies, const int32_t *heights, int column,
                              int row)
{
    uint64_t bits = tb_noise_hash(gullies->column + column, gullies->row + row, gullies->seed);
    int32_t x = scatter(gullies->left + column * gullies->cell, gullies->cell, bits);
    int32_t y = scatter(gullies->top + row * gullies->cell, gullies->cell, bits >> 8);
    const int32_t *north = heights + (ptrdiff_t)(y / 16) * gullies->stride + x / 16;
    const int32_t *south = north + gullies->stride;
    int32_t height =
        between(between(north[0], north[1], x % 16), between(south[0], south[1], x % 16), y % 16);
    return (struct tb_spring){x, y, height, row * gullies->columns + column, {1, 1}, 0};
}

/* 0 if either is void. */
static int32_t fall_between(const struct tb_gullies *gullies, const struct tb_spring *from,
                            const struct tb_spring *to)
{
    int32_t limit = STEEPEST * gullies->cell;
    if (from->height == TB_GULLY_VOID || to->height == TB_GULLY_VOID)
        return 0;
    return tb_most(tb_least(from->height - to->height, limit), -limit);
}

static void link_downhill(const struct tb_gullies *gullies, struct tb_spring *spring)
{
    int64_t best_fall = 0, best_run = 1; /* both squared */
    int own = spring->to;
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++) {
            int other = own + down * gullies->columns + across;
            const struct tb_spring *to = &gullies->springs[other];
            int64_t fall = tb_most(fall_between(gullies, spring, to), 0);
            int32_t east = to->x - spring->x, south = to->y - spring->y;
            int32_t run = east * east + south * south;
            if (fall * fall * best_run > best_fall * run) {
                best_fall = fall * fall;
                best_run = run;
                spring->to = other;
            }
        }
}

/* The mean change of slope at a spring, in the directions that have no void. */
static int32_t bend_at(const struct tb_gullies *gullies, const int32_t *plain,
                       const struct tb_spring *spring)
{
    const int32_t *at = plain + (ptrdiff_t)(spring->y / 16) * gullies->stride + spring->x / 16;
    ptrdiff_t arm = gullies->arm, slant = arm * 181 / 256, stride = gullies->stride;
    const ptrdiff_t steps[] = {arm, arm * stride, slant * (stride + 1), slant * (stride - 1)};
    int32_t sum = 0, count = 0;
    for (int i = 0; i < 4; i++) {
        int32_t back = at[-steps[i]], on = at[steps[i]];
        if (back == TB_GULLY_VOID || on == TB_GULLY_VOID)
            continue;
        sum += tb_least(abs((back - *at) / 2 + (on - *at) / 2), DEEPEST * gullies->arm);
        count++;
    }
    return count ? 2 * sum / (count * gullies->arm) : 0;
}

static int32_t depth_of(const struct tb_gullies *gullies, const int32_t *plain,
                        const struct tb_spring *spring)
{
    if (&gullies->springs[spring->to] == spring)
        return 0;
    int32_t relief = 0;
    for (ptrdiff_t down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++)
            relief += abs(fall_between(gullies, spring, spring + down * gullies->columns + across));
    int32_t depth =
        tb_least(relief / 8 * gullies->per_relief / TB_GULLY_ONE, DEEPEST * gullies->cell);
    if (gullies->arm > 0) {
        int32_t allowed = bend_at(gullies, plain, spring) * gullies->per_bend / TB_GULLY_ONE;
        depth = tb_least(depth, allowed * gullies->cell);
    }
    int32_t water = spring->water[TB_GULLY_UPSTREAM % 2];
    return depth * (4 * water - 3) / (4 * water + 5); /* a ninth at a gully's head, and half by 3 */
}

void tb_gullies_trace(const struct tb_gullies *gullies, const int32_t *heights,
                      const int32_t *plain)
{
    struct tb_spring *springs = gullies->springs;
    int columns = gullies->columns, rows = gullies->rows, count = columns * rows;
    for (int i = 0; i < count; i++)
        springs[i] = place(gullies, heights, i % columns, i / columns);
    for (int row = 1; row < rows - 1; row++)
        for (int column = 1; column < columns - 1; column++)
            link_downhill(gullies, &springs[row * columns + column]);
    for (int step = 1; step <= TB_GULLY_UPSTREAM; step++) {
        int now = step % 2;
        for (int i = 0; i < count; i++)
            springs[i].water[now] = 1;
        for (int i = 0; i < count; i++)
            if (springs[i].to != i)
                springs[springs[i].to].water[now] += springs[i].water[!now];
    }
    int rim = TB_GULLY_REACH - TB_GULLY_CUT_REACH;
    for (int row = rim; row < rows - rim; row++)
        for (int i = row * columns + rim; i < (row + 1) * columns - rim; i++)
            springs[i].depth = depth_of(gullies, plain, &springs[i]);
}
