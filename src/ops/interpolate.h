/* interpolate.h: a value between two neighbouring samples, any of which may be void. */
#ifndef TB_INTERPOLATE_H
#define TB_INTERPOLATE_H

#include "base/grid.h"

#include <math.h>

/* Whichever of b and c is nearer to t, 0 <= t < 1. */
static inline float tb_nearer(float b, float c, float t)
{
    return t < 0.5F ? b : c;
}

static inline float tb_between(float value, float b, float c)
{
    return TB_CLAMP(value, TB_MIN(b, c), TB_MAX(b, c));
}

static inline float tb_linear(float b, float c, float t)
{
    float value = b + (c - b) * t;
    return isnan(value) ? tb_nearer(b, c, t) : tb_between(value, b, c);
}

/* The mean of two rises, limited so that the curve stays monotone (Fritsch and Carlson). */
static inline float tb_tangent(float outer, float inner)
{
    float limit = 3 * TB_MIN(fabsf(outer), fabsf(inner)), mean = 0.5F * (outer + inner);
    return isnan(outer) ? inner : outer * inner > 0 ? TB_CLAMP(mean, -limit, limit) : 0;
}

/* Between b and c, of four samples in a row. */
static inline float tb_cubic(float a, float b, float c, float d, float t)
{
    float rise = c - b, from = tb_tangent(b - a, rise), to = tb_tangent(d - c, rise);
    float value = b + t * (from + t * (3 * rise - 2 * from - to + t * (from + to - 2 * rise)));
    return isnan(value) ? tb_nearer(b, c, t) : tb_between(value, b, c);
}

/* The same, but the slope goes on into the half cell beside a void. */
static inline float tb_cubic_onward(float a, float b, float c, float d, float t)
{
    if (!isnan(b + c))
        return tb_cubic(a, b, c, d, t);
    float value = t < 0.5F ? b + (b - a) * t : c + (c - d) * (1 - t);
    return isnan(value) ? tb_nearer(b, c, t) : value;
}

struct tb_bend {
    float slope, curvature;
};

/* At a sample, from as many of the two to each side as are not void. */
static inline struct tb_bend tb_bend_at(const float *at)
{
    float back = at[-1] - *at, on = at[1] - *at;
    float far_back = at[-2] - *at, far_on = at[2] - *at;
    if (isnan(back + on))
        return (struct tb_bend){isnan(on) ? -back : on, 0};
    if (isnan(far_back + far_on))
        return (struct tb_bend){(on - back) / 2, on + back};
    return (struct tb_bend){(8 * (on - back) - (far_on - far_back)) / 12,
                            (16 * (on + back) - (far_on + far_back)) / 12};
}

/* Between the middle two of six samples in a row: the quintic with their slopes and curvatures. */
static inline float tb_smooth(const float six[6], float t)
{
    float b = six[2], rise = six[3] - b;
    if (isnan(rise))
        return tb_cubic_onward(six[1], b, six[3], six[4], t);
    struct tb_bend from = tb_bend_at(six + 2), to = tb_bend_at(six + 3);
    float gap = rise - from.slope - from.curvature / 2;
    float turn = to.slope - from.slope - from.curvature, change = to.curvature - from.curvature;
    float third = 10 * gap - 4 * turn + change / 2, fourth = 7 * turn - 15 * gap - change;
    float fifth = 6 * gap - 3 * turn + change / 2;
    return b + t * (from.slope + t * (from.curvature / 2 + t * (third + t * (fourth + t * fifth))));
}

#endif
