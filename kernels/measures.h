/* measures.h: what rules measure of the ground, from its rise over run to the east and the south.
 * The C library's angles and logarithms differ from one system to the next, so these are series. */
#ifndef TB_MEASURES_H
#define TB_MEASURES_H

#include "both.h"

/* The angle of (run, rise), neither negative, within 0.001 degrees: Abramowitz and Stegun, 4.4.47.
 */
TB_SHARED TB_REAL tb_angle(float rise, float run)
{
    float low = rise < run ? rise : run, high = rise < run ? run : rise;
    float t = tb_clamp(tb_divide(low, high + 1e-30F), 0, 1), s = t * t;
    float series =
        0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F)));
    float degrees = 57.29578F * t * series;
    return rise > run ? 90 - degrees : degrees;
}

TB_SHARED TB_REAL tb_rise_of(float east, float south)
{
    return sqrtf(east * east + south * south);
}

/* From -1 on ground that faces south to 1 on ground that faces north, fading to 0 as it levels. */
TB_SHARED TB_REAL tb_northness(float south, float rise)
{
    return tb_clamp(tb_divide(south, rise + 0.1F), -1, 1);
}

/* The compass bearing of the way down, from 0 to 360. */
TB_SHARED TB_REAL tb_aspect(float east, float south)
{
    float from_axis = tb_angle(fabsf(east), fabsf(south));
    float from_north = south < 0 ? 180 - from_axis : from_axis;
    return east > 0 ? 360 - from_north : from_north;
}

TB_SHARED TB_REAL tb_logarithm(float value)
{
    int32_t bits = tb_bits_of(value), twos = (bits >> 23) - 126;
    float part = tb_float_of((bits & 0x7fffff) | 126 << 23);
    float t = tb_divide(part - 0.70710678F, part + 0.70710678F), u = t * t;
    return (TB_AS(float, twos) - 0.5F) * 0.69314718F + 2 * t * (1 + u * (0.33333334F + u * 0.2F));
}

/* Beven and Kirkby's index: the area that drains across a metre of contour, over the slope. */
TB_SHARED float tb_wetness_at(float square_metres, float spacing, float east, float south)
{
    float rise = tb_rise_of(east, south), gentlest = 0.001F;
    return tb_logarithm(
        tb_divide(tb_divide(square_metres, spacing), rise > gentlest ? rise : gentlest));
}

#endif
