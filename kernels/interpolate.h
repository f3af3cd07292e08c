/* interpolate.h: a value between two neighbouring samples, any of which may be void. */
#ifndef TB_INTERPOLATE_H
#define TB_INTERPOLATE_H

#include "both.h"

/* Whichever of b and c is nearer to t, 0 <= t < 1. */
TB_SHARED float tb_nearer(float b, float c, float t)
{
    return t < 0.5F ? b : c;
}

TB_SHARED float tb_between(float value, float b, float c)
{
    return tb_clamp(value, b < c ? b : c, b > c ? b : c);
}

TB_SHARED float tb_linear(float b, float c, float t)
{
    TB_REAL value = b + (c - b) * t;
    return isnan(value) ? tb_nearer(b, c, t) : tb_between(value, b, c);
}

/* The mean of two rises, limited so that the curve stays monotone (Fritsch and Carlson). */
TB_SHARED float tb_tangent(float outer, float inner)
{
    TB_REAL limit = 3 * (fabsf(outer) < fabsf(inner) ? fabsf(outer) : fabsf(inner));
    TB_REAL mean = 0.5F * (outer + inner), alike = outer * inner;
    return isnan(outer) ? inner : alike > 0 ? tb_clamp(mean, -limit, limit) : 0;
}

/* A curve is the factors of t, t^2 ... t^5, and starts from its first sample. */
TB_SHARED TB_REAL tb_on_curve(float start, const float curve[5], float t)
{
    return start + t * (curve[0] + t * (curve[1] + t * (curve[2] + t * (curve[3] + t * curve[4]))));
}

/* From b to c, of four samples in a row. */
TB_SHARED void tb_monotone_curve(float a, float b, float c, float d, TB_FILLED TB_REAL curve[5])
{
    TB_REAL before = b - a, rise = c - b, after = d - c;
    float from = tb_tangent(before, rise), to = tb_tangent(after, rise);
    curve[0] = from;
    curve[1] = 3 * rise - 2 * from - to;
    curve[2] = from + to - 2 * rise;
    curve[3] = curve[4] = 0;
}

TB_SHARED float tb_cubic(float a, float b, float c, float d, float t)
{
    float curve[5];
    tb_monotone_curve(a, b, c, d, curve);
    float value = tb_on_curve(b, curve, t);
    return isnan(value) ? tb_nearer(b, c, t) : tb_between(value, b, c);
}

/* The same, but the slope goes on into the half cell beside a void. */
TB_SHARED float tb_cubic_onward(float a, float b, float c, float d, float t)
{
    if (!isnan(b) && !isnan(c))
        return tb_cubic(a, b, c, d, t);
    TB_REAL value = t < 0.5F ? b + (b - a) * t : c + (c - d) * (1 - t);
    return isnan(value) ? tb_nearer(b, c, t) : value;
}

/* The slope and curvature at c, from as many of the two to each side as are not void. */
TB_SHARED void tb_bend(float a, float b, float c, float d, float e, TB_FILLED TB_REAL bend[2])
{
    TB_REAL back = b - c, on = d - c, far_back = a - c, far_on = e - c;
    TB_REAL near = on + back, far = far_on + far_back;
    float twelfth = 0.083333336F;
    bend[0] = isnan(near)  ? (isnan(on) ? -back : on)
              : isnan(far) ? (on - back) * 0.5F
                           : (8 * (on - back) - (far_on - far_back)) * twelfth;
    bend[1] = isnan(near) ? 0 : isnan(far) ? near : (16 * near - far) * twelfth;
}

/* Between the middle two of six samples in a row: the quintic with their slopes and curvatures. */
TB_SHARED void tb_smooth_curve(const float six[6], TB_FILLED TB_REAL curve[5])
{
    float from[2], to[2];
    tb_bend(six[0], six[1], six[2], six[3], six[4], from);
    tb_bend(six[1], six[2], six[3], six[4], six[5], to);
    TB_REAL gap = six[3] - six[2] - from[0] - from[1] * 0.5F;
    TB_REAL turn = to[0] - from[0] - from[1], change = to[1] - from[1];
    curve[0] = from[0];
    curve[1] = from[1] * 0.5F;
    curve[2] = 10 * gap - 4 * turn + change * 0.5F;
    curve[3] = 7 * turn - 15 * gap - change;
    curve[4] = 6 * gap - 3 * turn + change * 0.5F;
}

TB_SHARED float tb_smooth(const float six[6], float t)
{
    if (isnan(six[2]) || isnan(six[3]))
        return tb_cubic_onward(six[1], six[2], six[3], six[4], t);
    float curve[5];
    tb_smooth_curve(six, curve);
    return tb_on_curve(six[2], curve, t);
}

#define TB_CURVE_MONOTONE 0
#define TB_CURVE_ONWARD 1
#define TB_CURVE_SMOOTH 2

TB_SHARED float tb_interpolate(int curve, const float six[6], float t)
{
    return curve == TB_CURVE_SMOOTH   ? tb_smooth(six, t)
           : curve == TB_CURVE_ONWARD ? tb_cubic_onward(six[1], six[2], six[3], six[4], t)
                                      : tb_cubic(six[1], six[2], six[3], six[4], t);
}

#endif
