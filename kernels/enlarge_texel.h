/* enlarge: floats to more of them, across or down. `aside` has a tap for each result along that
 * axis: the sample at or before it, the fraction past that, and the first and last that it reads.
 */
#ifndef TB_ENLARGE_TEXEL_H
#define TB_ENLARGE_TEXEL_H

#include "interpolate.h"

struct tb_enlarging_tap {
    int32_t before, first, last; /* a void where last < first */
    float fraction;
};

TB_SHARED TB_STRUCT(tb_enlarging_tap) tb_tap_of(TB_ARENA, int result)
{
    int at = TB_WORD(step.aside) + 4 * result;
    TB_STRUCT(tb_enlarging_tap)
    tap = {TB_INT_AT(at), TB_INT_AT(at + 1), TB_INT_AT(at + 2), TB_FLOAT_AT(at + 3)};
    return tap;
}

/* `line` is the row or column that the tap lies along. */
TB_SHARED void tb_six_round(TB_ARENA, TB_STRUCT(tb_enlarging_tap) tap, int line,
                            TB_FILLED float six[6])
{
    int pitch = TB_AS(int, step.pitch), along = step.enlarge.down != 0 ? pitch : 1;
    int start = TB_WORD(step.from) + line * (step.enlarge.down != 0 ? 1 : pitch);
    for (int i = 0, at = tap.before - 2; i < 6; i++, at++)
        six[i] = at < tap.first || at > tap.last ? NAN : TB_FLOAT_AT(start + at * along);
}

TB_SHARED void tb_enlarge_texel(TB_ARENA, int x, int y)
{
    TB_STRUCT(tb_enlarging_tap) tap = tb_tap_of(TB_IN, step.enlarge.down != 0 ? y : x);
    float six[6];
    tb_six_round(TB_IN, tap, step.enlarge.down != 0 ? x : y, six);
    float value =
        tap.fraction == 0 ? six[2] : tb_interpolate(step.enlarge.curve, six, tap.fraction);
    TB_SET_FLOAT(TB_WORD(step.to) + y * TB_AS(int, step.side) + x, tb_canonical(value));
}

#endif
