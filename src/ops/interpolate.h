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

#endif
