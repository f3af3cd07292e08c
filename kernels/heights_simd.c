#include "kernels/heights.h"

#include <math.h>
#include <string.h>

void TB_SIMD(tb_quantise_heights)(uint16_t *restrict steps, const float *restrict metres,
                                  size_t count, double low, double high)
{
    if (high == low) {
        memset(steps, 0, count * sizeof *steps);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double exact = (metres[i] - low) * 65535 / (high - low);
        exact = exact > 0 ? exact : 0;
        exact = exact < 65535 ? exact : 65535;
        /* Doubles above 2^52 are whole, so the sum rounds half to even on any processor. */
        steps[i] = (uint16_t)(int32_t)(exact + 0x1p52 - 0x1p52);
    }
}

static inline uint8_t normal_byte(float part)
{
    float level = part * 127.5F + 128;
    level = level > 0 ? level : 0;
    return (uint8_t)(int32_t)(level < 255 ? level : 255);
}

void TB_SIMD(tb_height_normals)(uint8_t *restrict east, uint8_t *restrict north,
                                const float *restrict metres, int width, int height, float spacing)
{
    ptrdiff_t pitch = width + 2;
    for (int y = 0; y < height; y++, east += width, north += width) {
        const float *row = metres + (y + 1) * pitch + 1;
        for (int x = 0; x < width; x++) {
            float eastward = row[x - 1] - row[x + 1], northward = row[x + pitch] - row[x - pitch];
            float length =
                sqrtf(eastward * eastward + northward * northward + 4 * spacing * spacing);
            east[x] = normal_byte(eastward / length);
            north[x] = normal_byte(northward / length);
        }
    }
}

void TB_SIMD(tb_height_bounds)(uint16_t bounds[2], const uint16_t *steps, size_t count)
{
    uint16_t low = UINT16_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = steps[i] < low ? steps[i] : low;
        high = steps[i] > high ? steps[i] : high;
    }
    bounds[0] = low;
    bounds[1] = high;
}

/* For each sample along a side, how far it is from the texel before it to the one after. */
static void place_samples(float *along, int side, int count, bool pinned)
{
    int span = side / count;
    for (int i = 0, texel = 0; i < side; i++) {
        texel += texel < count - 2 && i >= (texel + 1) * span + span / 2;
        float from = pinned && texel == 0 ? 0 : texel * span + (span - 1) / 2.0F;
        float to = pinned && texel == count - 2 ? side - 1 : (texel + 1) * span + (span - 1) / 2.0F;
        float share = (i - from) / (to - from);
        along[i] = share < 0 ? 0 : share > 1 ? 1 : share;
    }
}

/* Texels j and j + 1 serve the samples from half a span into j to half a span into j + 1. */
static inline __attribute__((always_inline)) void widen_by(float *restrict wide,
                                                           const uint16_t *restrict texels,
                                                           const float *restrict along, int count,
                                                           int span)
{
    for (int j = 0; j < count - 1; j++) {
        float from = texels[j], rise = texels[j + 1] - texels[j];
        for (int k = 0; k < span; k++)
            wide[j * span + span / 2 + k] = from + rise * along[j * span + span / 2 + k];
    }
    for (int k = 0, end = count * span - 1; k < span / 2; k++) {
        wide[k] = texels[0] + (float)(texels[1] - texels[0]) * along[k];
        wide[end - k] =
            texels[count - 2] + (float)(texels[count - 1] - texels[count - 2]) * along[end - k];
    }
}

static void widen(float *wide, const uint16_t *texels, const float *along, int count, int span)
{
    if (span == 2) /* most of the work, and too short a loop unless the compiler knows it */
        widen_by(wide, texels, along, count, 2);
    else if (span == 4)
        widen_by(wide, texels, along, count, 4);
    else
        widen_by(wide, texels, along, count, span);
}

void TB_SIMD(tb_height_error)(uint16_t *error, const uint16_t *block, int side,
                              const uint16_t *coarse, int coarse_side, bool pinned, float *scratch)
{
    int span = side / coarse_side;
    float *along = scratch, *above = along + side, *below = above + side;
    float *restrict worst = below + side;
    place_samples(along, side, coarse_side, pinned);
    memset(worst, 0, side * sizeof *worst);
    widen(below, coarse, along, coarse_side, span);
    for (int y = 0, texel = -1; y < side; y++, block += side) {
        if (y == 0 || (texel < coarse_side - 2 && y >= (texel + 1) * span + span / 2)) {
            float *spare = above;
            above = below;
            below = spare;
            widen(below, coarse + (ptrdiff_t)(++texel + 1) * coarse_side, along, coarse_side, span);
        }
        float share = along[y];
        for (int x = 0; x < side; x++) {
            float distance = fabsf(above[x] + (below[x] - above[x]) * share - block[x]);
            worst[x] = distance > worst[x] ? distance : worst[x];
        }
    }
    float largest = 0;
    for (int x = 0; x < side; x++)
        largest = worst[x] > largest ? worst[x] : largest;
    *error = largest < UINT16_MAX ? (uint16_t)ceilf(largest) : UINT16_MAX;
}
