/* Many results lie between the same two samples, so the curve through those is found once. */
#include "kernels/enlarge_texel.h"
#include "kernels/kernels.h"

enum { SPAN = 256 };

struct curves {
    float start[SPAN], end[SPAN], factors[5][SPAN];
};

static inline bool share_a_curve(struct tb_enlarging_tap a, struct tb_enlarging_tap b)
{
    return a.before == b.before && a.first == b.first && a.last == b.last;
}

TB_SHARED void find_curves(bool smooth, const float *const samples[6], int count,
                           struct curves *restrict curves)
{
    for (int i = 0; i < count; i++) {
        float curve[5];
        const float six[] = {samples[0][i], samples[1][i], samples[2][i],
                             samples[3][i], samples[4][i], samples[5][i]};
        if (smooth)
            tb_smooth_curve(six, curve);
        else
            tb_monotone_curve(six[1], six[2], six[3], six[4], curve);
        curves->start[i] = six[2];
        curves->end[i] = six[3];
        for (int k = 0; k < 5; k++)
            curves->factors[k][i] = curve[k];
    }
}

/* False if some of the values need the care that a void does. */
TB_SHARED bool follow_curves(bool smooth, const struct curves *restrict curves, float fraction,
                             int count, float *restrict values)
{
    int voids = 0;
    for (int i = 0; i < count; i++) {
        float curve[5];
        for (int k = 0; k < 5; k++)
            curve[k] = curves->factors[k][i];
        float value = tb_on_curve(curves->start[i], curve, fraction);
        voids |= isnan(value);
        values[i] =
            tb_canonical(smooth ? value : tb_between(value, curves->start[i], curves->end[i]));
    }
    return !voids;
}

/* The samples of `count` lines that lie side by side, for each of the six places round a tap. */
static void gather(TB_ARENA, struct tb_enlarging_tap tap, int first, int count, float room[6][SPAN],
                   const float *samples[6])
{
    for (int i = 0, at = tap.before - 2; i < 6; i++, at++) {
        const float *from = (const float *)(arena + step.from);
        bool outside = at < tap.first || at > tap.last;
        samples[i] = room[i];
        if (step.enlarge.down && !outside)
            samples[i] = from + (size_t)at * step.pitch + first;
        else
            for (int line = 0; line < count; line++)
                room[i][line] = outside ? NAN : from[(size_t)(first + line) * step.pitch + at];
    }
}

TB_SHARED void enlarge_lines(TB_ARENA, bool smooth, int first, int count, int results)
{
    struct curves curves;
    struct tb_enlarging_tap known = {.first = -1};
    float room[6][SPAN], column[SPAN], *out = (float *)(arena + step.to);
    bool down = step.enlarge.down;
    for (int result = 0; result < results; result++) {
        struct tb_enlarging_tap tap = tb_tap_of(TB_IN, result);
        if (!share_a_curve(tap, known)) {
            const float *samples[6];
            gather(TB_IN, known = tap, first, count, room, samples);
            find_curves(smooth, samples, count, &curves);
        }
        float *values = down ? out + (size_t)result * step.side + first : column;
        if (tap.fraction == 0 || tap.last < tap.first)
            for (int i = 0; i < count; i++)
                values[i] = tb_canonical(curves.start[i]);
        else if (!follow_curves(smooth, &curves, tap.fraction, count, values)) {
            for (int line = first; line < first + count; line++)
                tb_enlarge_texel(TB_IN, down ? line : result, down ? result : line);
            continue;
        }
        for (int i = 0; !down && i < count; i++)
            out[(size_t)(first + i) * step.side + result] = column[i];
    }
}

void TB_SIMD(tb_enlarge)(uint8_t *arena, const struct tb_step *step)
{
    int width = (int)step->side, height = (int)step->texels / width;
    int lines = step->enlarge.down ? width : height, results = step->enlarge.down ? height : width;
    for (int first = 0; first < lines; first += SPAN)
        if (step->enlarge.curve == TB_CURVE_SMOOTH)
            enlarge_lines(arena, *step, true, first, tb_least(SPAN, lines - first), results);
        else
            enlarge_lines(arena, *step, false, first, tb_least(SPAN, lines - first), results);
}
