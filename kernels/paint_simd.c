#include "kernels/paint.h"

#include <math.h>

static inline float clamp(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* The angle of (run, rise), neither negative, within 0.001 degrees. libm's atan differs from one
 * system to the next; this is Abramowitz and Stegun's 4.4.47. */
static inline float angle(float rise, float run)
{
    float low = rise < run ? rise : run, high = rise < run ? run : rise;
    float t = clamp(low / (high + 1e-30F), 0, 1), s = t * t;
    float series =
        0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F)));
    float degrees = 57.29578F * t * series;
    return rise > run ? 90 - degrees : degrees;
}

void TB_SIMD(tb_paint_gradient)(float *restrict east, float *restrict south,
                                const float *restrict heights, ptrdiff_t stride, int reach,
                                float spacing, size_t count)
{
    const float *left = heights - reach, *right = heights + reach;
    const float *above = heights - reach * stride, *below = heights + reach * stride;
    float per_run = 1 / (2 * (float)reach * spacing);
    for (size_t i = 0; i < count; i++) {
        east[i] = (right[i] - left[i]) * per_run;
        south[i] = (below[i] - above[i]) * per_run;
    }
}

void TB_SIMD(tb_paint_slope)(float *restrict degrees, float *restrict northness,
                             const float *restrict east, const float *restrict south, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float rise = sqrtf(east[i] * east[i] + south[i] * south[i]);
        degrees[i] = angle(rise, 1);
        northness[i] = clamp(south[i] / (rise + 0.1F), -1, 1);
    }
}

void TB_SIMD(tb_paint_aspect)(float *restrict degrees, const float *restrict east,
                              const float *restrict south, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float from_north = angle(fabsf(east[i]), fabsf(south[i]));
        from_north = south[i] < 0 ? 180 - from_north : from_north;
        degrees[i] = east[i] > 0 ? 360 - from_north : from_north;
    }
}

void TB_SIMD(tb_paint_curvature)(float *restrict degrees, const float *restrict heights,
                                 ptrdiff_t stride, int reach, float spacing, size_t count)
{
    int slant = (reach * 181 + 128) / 256; /* reach / sqrt(2) */
    ptrdiff_t down = reach * stride, right = slant * (stride + 1), left = slant * (stride - 1);
    float per_straight = 1 / (8 * (float)reach * spacing);
    float per_slanted = 1 / (8 * 1.4142135F * (float)slant * spacing);
    for (size_t i = 0; i < count; i++) {
        const float *at = heights + i;
        float h = *at;
        float straight = (h - at[-reach]) + (h - at[reach]) + (h - at[-down]) + (h - at[down]);
        float slanted = (h - at[-right]) + (h - at[right]) + (h - at[-left]) + (h - at[left]);
        float fall = straight * per_straight + slanted * per_slanted;
        degrees[i] = copysignf(angle(fabsf(fall), 1), fall);
    }
}

void TB_SIMD(tb_paint_even_out)(float *noise, size_t count)
{
    for (size_t i = 0; i < count; i++) { /* a cubic that is close to the normal distribution */
        float t = clamp(noise[i] * 0.48F, -1, 1);
        noise[i] = 0.5F + t * (0.75F - 0.25F * t * t);
    }
}

void TB_SIMD(tb_paint_add)(float *restrict sums, const float *restrict values, float offset,
                           float factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += factor * (values[i] - offset);
}

void TB_SIMD(tb_paint_turn_from)(float *bearings, float centre, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float turn = clamp(fabsf(bearings[i] - centre), 0, 1e6F);
        bearings[i] = 180 - fabsf(turn - 360 * (float)(int)(turn * (1 / 360.0F)) - 180);
    }
}

void TB_SIMD(tb_paint_edge)(float *restrict cover, const float *restrict values, float edge,
                            float width, size_t count)
{
    float per_width = 1 / width;
    for (size_t i = 0; i < count; i++) {
        float t = clamp((values[i] - edge) * per_width + 0.5F, 0, 1);
        cover[i] *= t * t * (3 - 2 * t);
    }
}

void TB_SIMD(tb_paint_mask)(float *restrict cover, const uint8_t *restrict mask, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cover[i] *= (float)mask[i] / 255;
}

void TB_SIMD(tb_paint_under)(float *restrict layer, float *restrict bare,
                             const float *restrict cover, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float taken = bare[i] * cover[i];
        layer[i] += taken;
        bare[i] -= taken;
    }
}

void TB_SIMD(tb_paint_given)(float *restrict layer, const float *restrict bare,
                             const uint8_t *restrict weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        layer[i] += bare[i] * (float)weights[i] * (1 / 255.0F);
}

void TB_SIMD(tb_paint_round)(uint8_t *restrict weights, float *restrict total,
                             const float *restrict layer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int before = (int)(total[i] * 255 + 0.5F);
        total[i] += layer[i];
        weights[i] = (uint8_t)((int)(total[i] * 255 + 0.5F) - before);
    }
}
