#include "kernels/shares.h"

#include <stdbool.h>

/* Texels are taken in runs short enough that most already sum to 255, or lack most layers. */
enum { RUN = 128 };

static bool any_set(const uint8_t *bytes, size_t count)
{
    uint8_t seen = 0;
    for (size_t i = 0; i < count; i++)
        seen |= bytes[i];
    return seen != 0;
}

static size_t share_run(uint8_t *planes, size_t stride, size_t count, int layers,
                        const uint16_t *totals)
{
    int32_t running[RUN], given[RUN], divisor[RUN], empty = 0;
    float inverse[RUN];
    for (size_t i = 0; i < count; i++) {
        int32_t is_empty = totals[i] == 0;
        empty += is_empty;
        planes[i] |= is_empty;
        running[i] = totals[i] + is_empty;
        divisor[i] = 2 * running[i];
        inverse[i] = 1.0F / (float)divisor[i];
        given[i] = 0;
    }
    for (int k = 0; k < layers; k++) {
        uint8_t *plane = planes + k * stride;
        if (!any_set(plane, count))
            continue;
        for (size_t i = 0; i < count; i++) {
            running[i] += 510 * plane[i];
            /* The float quotient is within 1, and the remainder makes it exact. */
            int32_t due = (int32_t)((float)running[i] * inverse[i]);
            int32_t rest = running[i] - due * divisor[i];
            due += (rest >= divisor[i]) - (rest < 0);
            plane[i] = due - given[i];
            given[i] = due;
        }
    }
    return empty;
}

void TB_SIMD(tb_share_bytes)(uint8_t *planes, size_t stride, size_t texels, int layers,
                             size_t *empty)
{
    for (size_t start = 0; start < texels; start += RUN) {
        size_t count = texels - start < RUN ? texels - start : RUN;
        uint16_t totals[RUN] = {0}, differs = 0;
        for (int k = 0; k < layers; k++)
            for (size_t i = 0; i < count; i++)
                totals[i] += planes[k * stride + start + i];
        for (size_t i = 0; i < count; i++)
            differs |= totals[i] ^ 255;
        if (differs)
            *empty += share_run(planes + start, stride, count, layers, totals);
    }
}

void TB_SIMD(tb_share_floats)(uint8_t *planes, const float *amounts, size_t texels, int layers,
                              size_t *empty)
{
    for (size_t start = 0; start < texels; start += RUN) {
        size_t count = texels - start < RUN ? texels - start : RUN;
        double totals[RUN] = {0}, running[RUN], factor[RUN];
        int32_t given[RUN] = {0};
        for (int k = 0; k < layers; k++)
            for (size_t i = 0; i < count; i++)
                totals[i] += amounts[k * texels + start + i];
        for (size_t i = 0; i < count; i++) {
            running[i] = totals[i] == 0;
            factor[i] = 255 / (totals[i] + running[i]);
            *empty += totals[i] == 0;
        }
        for (int k = 0; k < layers; k++) {
            uint8_t *restrict plane = planes + k * texels + start;
            for (size_t i = 0; i < count; i++) {
                running[i] += amounts[k * texels + start + i];
                int32_t due = (int32_t)(running[i] * factor[i] + 0.5);
                plane[i] = due - given[i];
                given[i] = due;
            }
        }
    }
}

void TB_SIMD(tb_add_amounts)(float *restrict amounts, const float *restrict values, size_t count,
                             float full_scale)
{
    const float most = 1e30F; /* so that sums stay finite */
    for (size_t i = 0; i < count; i++) {
        float value = values[i] > 0 ? values[i] : 0;
        amounts[i] += (value < most ? value : most) / full_scale;
    }
}
