/* gullies: erosion's passes over springs, and the cutting of their links. See gullies.h. */
#ifndef TB_GULLIES_TEXEL_H
#define TB_GULLIES_TEXEL_H

#include "gullies.h"
#include "noise_texel.h"

/* For each sample of a cell or an arm. They keep a cliff's products within 32 bits. */
#define TB_STEEPEST (12 * TB_GULLY_RISE)
#define TB_DEEPEST (3 * TB_GULLY_RISE / 2)

#define TB_HALF_WIDTH 22 /* of a gully, in sixteenths of a cell */
#define TB_ROUNDING 20   /* of its bottom, in sixteenths of a sample */
#define TB_ACROSS_BITS 12
#define TB_ACROSS (1 << TB_ACROSS_BITS) /* that half width, where distances are shares of it */

#define TB_SPRING_WORD(plane, spring) \
    (TB_WORD(step.to) + (plane)*TB_WORD(step.to_stride) + (spring))
#define TB_SPRING(plane, spring) TB_INT_AT(TB_SPRING_WORD(plane, spring))
#define TB_SET_SPRING(plane, spring, value) TB_SET_INT(TB_SPRING_WORD(plane, spring), value)

TB_SHARED int tb_sample_word(TB_ARENA, int plane, int x, int y)
{
    return TB_WORD(step.from) + plane * TB_WORD(step.from_stride) + y * TB_AS(int, step.pitch) + x;
}

/* The springs round one, and itself, are numbered from 0 to 8. */
TB_SHARED int tb_spring_near(TB_ARENA, int spring, int which)
{
    return spring + (which / 3 - 1) * step.gullies.columns + which % 3 - 1;
}

TB_SHARED int32_t tb_part_way(int32_t a, int32_t b, int32_t sixteenths)
{
    bool whole = tb_least(a, b) != TB_GULLY_VOID;
    int32_t rise = (whole ? b : a) - a, steps = rise / 16;
    return whole ? a + steps * sixteenths + (rise - 16 * steps) * sixteenths / 16 : TB_GULLY_VOID;
}

/* Springs keep off their cells' edges, so that no two meet. */
TB_SHARED int32_t tb_scattered(int first, int cell, uint64_t bits)
{
    return 16 * first + cell + (TB_AS(int32_t, bits) & 255) * 14 * cell / 256;
}

TB_SHARED void tb_place_spring(TB_ARENA, int column, int row)
{
    int cell = step.gullies.cell, spring = row * step.gullies.columns + column;
    uint64_t bits = tb_noise_hash(
        TB_AS(int64_t, tb_wide(step.gullies.column[0], step.gullies.column[1])) + column,
        TB_AS(int64_t, tb_wide(step.gullies.row[0], step.gullies.row[1])) + row,
        tb_wide(step.gullies.seed[0], step.gullies.seed[1]));
    int32_t x = tb_scattered(step.gullies.first_x + column * cell, cell, bits);
    int32_t y = tb_scattered(step.gullies.first_y + row * cell, cell, bits >> 8);
    int north = tb_sample_word(TB_IN, TB_SOIL_HEIGHTS, x >> 4, y >> 4);
    int south = north + TB_AS(int, step.pitch);
    int32_t height =
        tb_part_way(tb_part_way(TB_INT_AT(north), TB_INT_AT(north + 1), x & 15),
                    tb_part_way(TB_INT_AT(south), TB_INT_AT(south + 1), x & 15), y & 15);
    TB_SET_SPRING(TB_SPRING_X, spring, x);
    TB_SET_SPRING(TB_SPRING_Y, spring, y);
    TB_SET_SPRING(TB_SPRING_HEIGHT, spring, height);
    TB_SET_SPRING(TB_SPRING_DEPTH, spring, 0);
    TB_SET_SPRING(TB_SPRING_BOX, spring, 0);
}

/* 0 if either is void. */
TB_SHARED int32_t tb_fall_between(TB_ARENA, int from, int to)
{
    int32_t high = TB_SPRING(TB_SPRING_HEIGHT, from), low = TB_SPRING(TB_SPRING_HEIGHT, to);
    int32_t limit = TB_STEEPEST * step.gullies.cell;
    return tb_most(tb_least(high - (tb_least(high, low) == TB_GULLY_VOID ? high : low), limit),
                   -limit);
}

/* Slopes are compared as squares, each times the other's run. */
TB_SHARED int tb_downhill_of(TB_ARENA, int spring)
{
    TB_REAL best_fall = 0, best_run = 1;
    int best = spring;
    TB_UNROLLED
    for (int which = 0; which < 9; which++) {
        int other = tb_spring_near(TB_IN, spring, which);
        int32_t east = TB_SPRING(TB_SPRING_X, other) - TB_SPRING(TB_SPRING_X, spring);
        int32_t south = TB_SPRING(TB_SPRING_Y, other) - TB_SPRING(TB_SPRING_Y, spring);
        float fall = TB_AS(float, tb_most(tb_fall_between(TB_IN, spring, other), 0));
        float run = TB_AS(float, east *east + south * south);
        TB_REAL own = fall * fall * best_run, theirs = best_fall * run;
        best_fall = own > theirs ? fall * fall : best_fall;
        best_run = own > theirs ? run : best_run;
        best = own > theirs ? other : best;
    }
    return best;
}

/* The springs that are at most `links` upstream of one, itself included. */
TB_SHARED int32_t tb_water_at(TB_ARENA, int spring, int links)
{
    int32_t water = 1;
    TB_UNROLLED
    for (int which = 0; which < 9; which++) {
        int other = tb_spring_near(TB_IN, spring, which);
        int32_t brought = links == 1 ? 1 : TB_SPRING(TB_SPRING_WATER + links - 2, other);
        water += which != 4 && TB_SPRING(TB_SPRING_TO, other) == spring ? brought : 0;
    }
    return water;
}

/* Half the second difference. */
TB_SHARED int32_t tb_sag(int32_t back, int32_t own, int32_t on, int32_t most)
{
    return tb_most(tb_least((back - own) / 2 + (on - own) / 2, most), -most);
}

/* The mean fourth difference round a spring, in sixteenths for each sample of the arm, in the
 * directions that have no void. It is 0 on even slopes and broad curves, and large where the ground
 * changes from one arm to the next. */
TB_SHARED int32_t tb_roughness_at(TB_ARENA, int spring)
{
    int at = tb_sample_word(TB_IN, TB_SOIL_PLAIN, TB_SPRING(TB_SPRING_X, spring) >> 4,
                            TB_SPRING(TB_SPRING_Y, spring) >> 4);
    int arm = step.gullies.arm, slant = (arm * 181 + 128) / 256, pitch = TB_AS(int, step.pitch);
    int moves[4] = {arm, arm * pitch, slant * (pitch + 1), slant * (pitch - 1)};
    int32_t own = TB_INT_AT(at), most = TB_STEEPEST * arm, sum = 0, count = 0;
    for (int i = 0; i < 4; i++) {
        int32_t back = TB_INT_AT(at - moves[i]), far_back = TB_INT_AT(at - 2 * moves[i]);
        int32_t on = TB_INT_AT(at + moves[i]), far_on = TB_INT_AT(at + 2 * moves[i]);
        if (tb_least(tb_least(own, tb_least(back, on)), tb_least(far_back, far_on)) ==
            TB_GULLY_VOID)
            continue;
        sum +=
            tb_least(abs(tb_sag(far_back, own, far_on, 4 * most) - 4 * tb_sag(back, own, on, most)),
                     TB_DEEPEST * arm);
        count++;
    }
    return count > 0 ? 32 * sum / (count * arm) : 0;
}

/* A share of the mean step in height to a spring's neighbours. Unless `arm` is 0, it is also held
 * to a share of the roughness, times the cell. */
TB_SHARED int32_t tb_depth_at(TB_ARENA, int spring)
{
    int32_t relief = 0, cell = step.gullies.cell;
    TB_UNROLLED
    for (int which = 0; which < 9; which++)
        relief += abs(tb_fall_between(TB_IN, spring, tb_spring_near(TB_IN, spring, which)));
    int32_t depth =
        tb_least(relief / 8 * step.gullies.per_relief / TB_GULLY_ONE, TB_DEEPEST * cell);
    if (step.gullies.arm > 0) {
        /* Where it is most of the relief, whole hills fit in a source's cell, and more is hidden.
         */
        int32_t rough = tb_roughness_at(TB_IN, spring),
                share = tb_least(4 * rough * cell / (relief + 1), 64);
        rough = tb_least(rough + rough * share / 52, 0xffff);
        depth = tb_least(depth, rough * step.gullies.per_roughness / (16 * TB_GULLY_ONE) * cell);
    }
    int32_t water = tb_water_at(TB_IN, spring, TB_GULLY_UPSTREAM);
    return depth * (4 * water - 3) / (4 * water + 5); /* a ninth at a gully's head, and half by 3 */
}

/* Along one axis, as two bytes that count from TB_GULLY_CUT_REACH cells before the spring's own. */
TB_SHARED int32_t tb_span_of_gully(TB_ARENA, int32_t from, int32_t to, int own_cell)
{
    int32_t reach = TB_HALF_WIDTH * step.gullies.cell,
            start = own_cell - TB_GULLY_CUT_REACH * step.gullies.cell - 1;
    return (((tb_least(from, to) - reach) >> 4) - start) |
           (((tb_most(from, to) + reach) >> 4) - start) << 8;
}

TB_SHARED void tb_deepen_spring(TB_ARENA, int column, int row)
{
    int spring = row * step.gullies.columns + column, to = TB_SPRING(TB_SPRING_TO, spring);
    if (to == spring)
        return;
    TB_SET_SPRING(TB_SPRING_DEPTH, spring, tb_depth_at(TB_IN, spring));
    int32_t x = TB_SPRING(TB_SPRING_X, spring), east = TB_SPRING(TB_SPRING_X, to) - x;
    int32_t y = TB_SPRING(TB_SPRING_Y, spring), south = TB_SPRING(TB_SPRING_Y, to) - y;
    int32_t across =
        tb_span_of_gully(TB_IN, x, x + east, step.gullies.first_x + column * step.gullies.cell);
    int32_t down =
        tb_span_of_gully(TB_IN, y, y + south, step.gullies.first_y + row * step.gullies.cell);
    TB_SET_SPRING(TB_SPRING_BOX, spring, TB_AS(int32_t, TB_AS(uint32_t, down) << 16) | across);
    float half_width = TB_AS(float, TB_HALF_WIDTH *step.gullies.cell);
    TB_REAL run = sqrtf(TB_AS(float, east *east + south * south));
    TB_REAL per_area = tb_divide(TB_ACROSS, run * half_width);
    TB_REAL cosine = TB_AS(float, 256 * east) * per_area,
            sine = TB_AS(float, 256 * south) * per_area;
    TB_REAL span = run * run * per_area;
    TB_SET_SPRING(TB_SPRING_COSINE, spring, TB_AS(int32_t, cosine));
    TB_SET_SPRING(TB_SPRING_SINE, spring, TB_AS(int32_t, sine));
    TB_SET_SPRING(TB_SPRING_LENGTH, spring, TB_AS(int32_t, span));
    TB_SET_SPRING(TB_SPRING_PER_LENGTH, spring, TB_ACROSS * TB_ACROSS / TB_AS(int32_t, span));
}

struct tb_gully {
    int32_t x, y, cosine, sine, span, per_span, depth, change;
    int32_t rounding, per_rounding;
};

/* The samples that a spring's gully may cut. The last two are just outside. */
struct tb_gully_box {
    int left, top, right, bottom;
};

TB_SHARED TB_STRUCT(tb_gully_box) tb_box_of_gully(TB_ARENA, int column, int row)
{
    int32_t bytes = TB_SPRING(TB_SPRING_BOX, row * step.gullies.columns + column);
    int x = step.gullies.first_x + (column - TB_GULLY_CUT_REACH) * step.gullies.cell;
    int y = step.gullies.first_y + (row - TB_GULLY_CUT_REACH) * step.gullies.cell;
    TB_STRUCT(tb_gully_box)
    box = {x + (bytes & 255), y + (bytes >> 16 & 255), x + (bytes >> 8 & 255),
           y + (bytes >> 24 & 255)};
    return box;
}

TB_SHARED TB_STRUCT(tb_gully) tb_gully_of(TB_ARENA, int spring)
{
    int32_t rounding =
        tb_least(TB_ROUNDING * TB_ACROSS / (TB_HALF_WIDTH * step.gullies.cell), TB_ACROSS / 2);
    int32_t depth = TB_SPRING(TB_SPRING_DEPTH, spring);
    TB_STRUCT(tb_gully)
    gully = {TB_SPRING(TB_SPRING_X, spring),
             TB_SPRING(TB_SPRING_Y, spring),
             TB_SPRING(TB_SPRING_COSINE, spring),
             TB_SPRING(TB_SPRING_SINE, spring),
             TB_SPRING(TB_SPRING_LENGTH, spring),
             TB_SPRING(TB_SPRING_PER_LENGTH, spring),
             depth,
             TB_SPRING(TB_SPRING_DEPTH, TB_SPRING(TB_SPRING_TO, spring)) - depth,
             rounding,
             TB_ACROSS * TB_ACROSS / (2 * rounding)};
    return gully;
}

/* Its sides are steepest at the bottom, which is rounded, as a sharp one would fall between samples
 * and leave pits. */
TB_SHARED int32_t tb_cut_by(TB_STRUCT(tb_gully) gully, int x, int y)
{
    int32_t east = 16 * x - gully.x, south = 16 * y - gully.y;
    int32_t along = (east * gully.cosine + south * gully.sine) >> 8;
    int32_t aside = abs(east * gully.sine - south * gully.cosine) >> 8;
    int32_t on = tb_least(tb_most(along, 0), gully.span), past = abs(along - on);
    int32_t far = tb_most(aside, past), near = tb_least(aside, past);
    int32_t away = tb_most(far, (7 * far + 4 * near) >> 3);
    int32_t inside = tb_most(gully.rounding - away, 0);
    int32_t lift = (((inside * gully.per_rounding) >> TB_ACROSS_BITS) * inside) >> TB_ACROSS_BITS;
    int32_t side = tb_most(TB_ACROSS - away - lift, 0);
    int32_t depth = gully.depth +
                    ((gully.change * ((on * gully.per_span) >> TB_ACROSS_BITS)) >> TB_ACROSS_BITS);
    return (depth * ((side * side) >> TB_ACROSS_BITS)) >> TB_ACROSS_BITS;
}

/* The deepest of the gullies at a sample. */
TB_SHARED int32_t tb_cut_at(TB_ARENA, int x, int y)
{
    int column = (x - step.gullies.first_x) / step.gullies.cell;
    int row = (y - step.gullies.first_y) / step.gullies.cell;
    int32_t cut = 0;
    for (int down = -TB_GULLY_CUT_REACH; down <= TB_GULLY_CUT_REACH; down++)
        for (int across = -TB_GULLY_CUT_REACH; across <= TB_GULLY_CUT_REACH; across++) {
            TB_STRUCT(tb_gully_box) box = tb_box_of_gully(TB_IN, column + across, row + down);
            int spring = (row + down) * step.gullies.columns + column + across;
            if (x >= box.left && x < box.right && y >= box.top && y < box.bottom)
                cut = tb_most(cut, tb_cut_by(tb_gully_of(TB_IN, spring), x, y));
        }
    return cut;
}

/* x and y count from the corner of the step's box. */
TB_SHARED void tb_gullies_pass(TB_ARENA, int pass, int x, int y)
{
    x += step.gullies.left;
    y += step.gullies.top;
    int spring = y * step.gullies.columns + x;
    if (pass == TB_GULLY_PLACE)
        tb_place_spring(TB_IN, x, y);
    else if (pass == TB_GULLY_LINK)
        TB_SET_SPRING(TB_SPRING_TO, spring, tb_downhill_of(TB_IN, spring));
    else if (pass < TB_GULLY_DEEPEN)
        TB_SET_SPRING(TB_SPRING_WATER + pass - TB_GULLY_FEED, spring,
                      tb_water_at(TB_IN, spring, 1 + pass - TB_GULLY_FEED));
    else if (pass == TB_GULLY_DEEPEN)
        tb_deepen_spring(TB_IN, x, y);
    else
        TB_SET_INT(tb_sample_word(TB_IN, TB_SOIL_CUTS, x, y), tb_cut_at(TB_IN, x, y));
}

TB_SHARED void tb_gullies_texel(TB_ARENA, int x, int y)
{
    tb_gullies_pass(TB_IN, step.gullies.pass, x, y);
}

#endif
