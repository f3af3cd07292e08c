#include "kernels/cells.h"

#include "kernels/predictor.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define WIDEN(type)                    \
    for (size_t i = 0; i < count; i++) \
    samples[i] = (float)((const type *)cells)[i]

void TB_SIMD(tb_cells_to_floats)(float *restrict samples, const void *restrict cells,
                                 enum tb_cell cell, size_t count)
{
    if (cell == TB_CELL_U8)
        WIDEN(uint8_t);
    else if (cell == TB_CELL_U16)
        WIDEN(uint16_t);
    else if (cell == TB_CELL_I16)
        WIDEN(int16_t);
    else if (cell == TB_CELL_U32)
        WIDEN(uint32_t);
    else if (cell == TB_CELL_I32)
        WIDEN(int32_t);
    else
        memcpy(samples, cells, count * sizeof *samples);
}

/* Inlined with constant bands and size, so that the loop becomes shuffles. */
static inline __attribute__((always_inline)) void
split(uint8_t *restrict first, uint8_t *restrict second, uint8_t *restrict third,
      uint8_t *restrict fourth, const uint8_t *restrict pixels, size_t count, size_t bands,
      size_t size)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(first + i * size, pixels + i * bands * size, size);
        memcpy(second + i * size, pixels + (i * bands + 1) * size, size);
        memcpy(third + i * size, pixels + (i * bands + 2) * size, size);
        if (bands == 4)
            memcpy(fourth + i * size, pixels + (i * bands + 3) * size, size);
    }
}

static inline __attribute__((always_inline)) void split_sized(uint8_t *planes, size_t gap,
                                                              const uint8_t *pixels, size_t count,
                                                              int bands, size_t size)
{
    if (bands == 4)
        split(planes, planes + gap, planes + 2 * gap, planes + 3 * gap, pixels, count, 4, size);
    else if (bands == 3)
        split(planes, planes + gap, planes + 2 * gap, NULL, pixels, count, 3, size);
    else
        for (int band = 0; band < bands; band++)
            for (size_t i = 0; i < count; i++)
                memcpy(planes + band * gap + i * size, pixels + (i * bands + band) * size, size);
}

void TB_SIMD(tb_split_bands)(void *planes, size_t plane_stride, const void *pixels, size_t count,
                             int bands, size_t size)
{
    if (bands == 1)
        memcpy(planes, pixels, count * size);
    else if (size == 1)
        split_sized(planes, plane_stride, pixels, count, bands, 1);
    else if (size == 2)
        split_sized(planes, plane_stride * 2, pixels, count, bands, 2);
    else
        split_sized(planes, plane_stride * 4, pixels, count, bands, 4);
}

void TB_SIMD(tb_set_channel)(void *restrict texels, const uint8_t *restrict bytes, size_t count,
                             size_t texel_size, int channel)
{
    for (size_t i = 0; texel_size == 2 && i < count; i++)
        ((uint16_t *)texels)[i] |= bytes[i] << 8 * (channel & 1);
    for (size_t i = 0; texel_size == 4 && i < count; i++)
        ((uint32_t *)texels)[i] |= (uint32_t)bytes[i] << 8 * channel;
}

void TB_SIMD(tb_swap_bytes)(void *cells, size_t count, size_t size)
{
    for (size_t i = 0; size == 2 && i < count; i++)
        ((uint16_t *)cells)[i] = __builtin_bswap16(((uint16_t *)cells)[i]);
    for (size_t i = 0; size == 4 && i < count; i++)
        ((uint32_t *)cells)[i] = __builtin_bswap32(((uint32_t *)cells)[i]);
}

void TB_SIMD(tb_sum_cells)(void *cells, size_t count, size_t size)
{
    uint32_t sum = 0;
    if (size == 1)
        TB_SIMD(tb_running_sum)(cells, count);
    for (size_t i = 0; size == 2 && i < count; i++)
        ((uint16_t *)cells)[i] = sum += ((uint16_t *)cells)[i];
    for (size_t i = 0; size == 4 && i < count; i++)
        ((uint32_t *)cells)[i] = sum += ((uint32_t *)cells)[i];
}

void TB_SIMD(tb_mark_voids)(float *samples, size_t count, float nodata)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = samples[i] != nodata && fabsf(samples[i]) <= FLT_MAX ? samples[i] : NAN;
}

void TB_SIMD(tb_scale_floats)(float *samples, size_t count, double scale, double offset)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)(samples[i] * scale + offset);
}

/* By differences, so that rounding cannot carry it outside its neighbours. */
static inline float relaxed_at(float centre, float west, float east, float north, float south,
                               float given)
{
    float pull = ((west - centre) + (east - centre)) + ((north - centre) + (south - centre));
    return isnan(given) ? centre + 0.2F * pull : centre;
}

void TB_SIMD(tb_relax_row)(float *restrict relaxed, const float *row, const float *above,
                           const float *below, const float *given, size_t count)
{
    size_t last = count - 1;
    relaxed[0] = relaxed_at(row[0], row[0], row[last > 0], above[0], below[0], given[0]);
    for (size_t i = 1; i < last; i++)
        relaxed[i] = relaxed_at(row[i], row[i - 1], row[i + 1], above[i], below[i], given[i]);
    relaxed[last] = relaxed_at(row[last], row[last - (last > 0)], row[last], above[last],
                               below[last], given[last]);
}

/* A float's bits as an integer in the same order, and back: the vectoriser takes integer minima. */
static inline int32_t in_order(int32_t bits)
{
    return bits ^ (int32_t)((uint32_t)(bits >> 31) >> 1);
}

void TB_SIMD(tb_survey_floats)(struct tb_survey *survey, const float *samples, size_t count)
{
    const int32_t infinity = 0x7F800000;
    int32_t lowest = infinity, highest = ~infinity;
    uint32_t voids = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &samples[i], sizeof bits);
        int32_t is_void = -((bits & INT32_MAX) > infinity), key = in_order(bits) & ~is_void;
        int32_t low = key | (infinity & is_void), high = key | (~infinity & is_void);
        lowest = low < lowest ? low : lowest;
        highest = high > highest ? high : highest;
        voids -= is_void;
    }
    lowest = in_order(lowest);
    highest = in_order(highest);
    memcpy(&survey->lowest, &lowest, sizeof lowest);
    memcpy(&survey->highest, &highest, sizeof highest);
    survey->voids = voids;
}
