/* Ridged and warped ground is made in two steps: a few broad octaves give the lie of the land, and
 * each finer one cuts gullies that run down the slope left by those before it, so they branch. */
#include "kernels/relief.h"

#include <math.h>
#include <string.h>

enum { SPAN = 128, BROAD_OCTAVES = 2 };

/* Distances are in features, and slopes in value a feature. */
struct ground {
    int count;
    int64_t x, y;
    float warp_x[SPAN], warp_y[SPAN];
    float value[SPAN], slope_x[SPAN], slope_y[SPAN];
};

/* Where each sample lies in its cell of a lattice, and the random bits of that cell's corners. */
struct cells {
    float u[SPAN], v[SPAN];
    uint32_t corners[4][SPAN];
};

/* One octave's value, and its slope along the lattice's own axes, in value a cell. */
struct layer {
    float value[SPAN], along_u[SPAN], along_v[SPAN];
};

static inline uint32_t scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

static inline float signed_unit(uint32_t bits) /* of the top 16, from -1 to 1 */
{
    return (float)((int32_t)bits >> 16) * 0x1p-15F;
}

static inline int32_t floor_of(float value)
{
    int32_t whole = (int32_t)value;
    return whole - ((float)whole > value);
}

static inline float fraction_of(uint64_t position)
{
    return (float)(int32_t)((uint32_t)position >> 8) * 0x1p-24F;
}

static inline float ease(float t)
{
    return t * t * t * (10 + t * (6 * t - 15));
}

static inline float ease_slope(float t)
{
    return 30 * t * t * (1 - t) * (1 - t);
}

static inline float blend(const float *corners, float s, float t)
{
    float upper = corners[0] + (corners[1] - corners[0]) * s;
    return upper + (corners[2] + (corners[3] - corners[2]) * s - upper) * t;
}

/* Unsigned products wrap, which floors negative coordinates and loses nothing far away. */
static void locate(const struct tb_octave *octave, const struct ground *restrict ground,
                   struct cells *restrict cells)
{
    uint64_t x = ground->x, y = ground->y, step_cos = octave->step_cos, step_sin = octave->step_sin;
    uint64_t at_u = x * step_cos + y * step_sin + octave->shift_u;
    uint64_t at_v = y * step_cos - x * step_sin + octave->shift_v;
    float cos = octave->cos * octave->frequency, sin = octave->sin * octave->frequency;
    uint32_t seed = octave->seed;
    uint64_t us[SPAN], vs[SPAN]; /* filled apart, so that the long loop vectorises */
    for (int i = 0; i < ground->count; i++) {
        us[i] = at_u + i * step_cos;
        vs[i] = at_v - i * step_sin;
    }
    for (int i = 0; i < ground->count; i++) {
        float u = fraction_of(us[i]) + (ground->warp_x[i] * cos + ground->warp_y[i] * sin);
        float v = fraction_of(vs[i]) + (ground->warp_y[i] * cos - ground->warp_x[i] * sin);
        int32_t whole_u = floor_of(u), whole_v = floor_of(v);
        uint32_t column = (uint32_t)(us[i] >> 32) + whole_u,
                 row = (uint32_t)(vs[i] >> 32) + whole_v;
        uint32_t upper = scramble(row ^ seed), lower = scramble((row + 1) ^ seed);
        cells->u[i] = u - (float)whole_u;
        cells->v[i] = v - (float)whole_v;
        cells->corners[0][i] = scramble(upper + column);
        cells->corners[1][i] = scramble(upper + column + 1);
        cells->corners[2][i] = scramble(lower + column);
        cells->corners[3][i] = scramble(lower + column + 1);
    }
}

static void add_value_noise(const struct cells *restrict cells, int count, float amplitude,
                            float *restrict sums)
{
    for (int i = 0; i < count; i++) {
        float values[4];
        for (int corner = 0; corner < 4; corner++)
            values[corner] = signed_unit(cells->corners[corner][i]);
        sums[i] += amplitude * blend(values, ease(cells->u[i]), ease(cells->v[i]));
    }
}

/* Each corner has a random height and tilt, so that the ground is not level at all of them. */
static void tilted_noise(const struct cells *restrict cells, int count, struct layer *restrict out)
{
    for (int i = 0; i < count; i++) {
        float u = cells->u[i], v = cells->v[i], s = ease(u), t = ease(v);
        float at[4], tilt_u[4], tilt_v[4];
        for (int corner = 0; corner < 4; corner++) {
            uint32_t bits = cells->corners[corner][i];
            tilt_u[corner] = 1.5F * signed_unit(bits << 10);
            tilt_v[corner] = 1.5F * signed_unit(bits << 20);
            at[corner] = 0.5F * signed_unit(bits) + tilt_u[corner] * (u - (float)(corner & 1)) +
                         tilt_v[corner] * (v - (float)(corner >> 1));
        }
        float twist = at[0] - at[1] - at[2] + at[3];
        out->value[i] = blend(at, s, t);
        out->along_u[i] = blend(tilt_u, s, t) + ease_slope(u) * (at[1] - at[0] + twist * t);
        out->along_v[i] = blend(tilt_v, s, t) + ease_slope(v) * (at[2] - at[0] + twist * s);
    }
}

/* Turns the lines where the noise is zero into crests. The slope is rounded off more widely than
 * the crest is, or gullies would swing right round within a sample or two. */
static void fold(struct layer *layer, int count)
{
    for (int i = 0; i < count; i++) {
        float value = layer->value[i], rounded = sqrtf(value * value + 0.001F);
        float rest = 1 / (1 + rounded),
              factor = -3.2F * rest * rest * value / sqrtf(value * value + 0.06F);
        layer->value[i] = 3.2F * rest - 2.53F;
        layer->along_u[i] *= factor;
        layer->along_v[i] *= factor;
    }
}

/* Each corner lays waves whose crests run downhill. They fade out on level ground. */
static void gullies(const struct tb_octave *octave, const struct cells *restrict cells,
                    const struct ground *restrict ground, struct layer *restrict out)
{
    float cos = octave->cos, sin = octave->sin;
    for (int i = 0; i < ground->count; i++) {
        float u = cells->u[i], v = cells->v[i];
        float down_u = ground->slope_x[i] * cos + ground->slope_y[i] * sin;
        float down_v = ground->slope_y[i] * cos - ground->slope_x[i] * sin;
        float square = down_u * down_u + down_v * down_v, inverse = 1 / sqrtf(square + 1);
        float across_u = -down_v * inverse, across_v = down_u * inverse;
        float waves[4], slopes[4];
        for (int corner = 0; corner < 4; corner++) {
            float turns = signed_unit(cells->corners[corner][i]) +
                          across_u * (u - (float)(corner & 1)) +
                          across_v * (v - (float)(corner >> 1));
            float saw = 2 * (turns - (float)floor_of(turns)) - 1, size = fabsf(saw);
            waves[corner] = 1 - 2 * size * (0.6F + 0.4F * size * (3 - 2 * size));
            slopes[corner] = -24 * saw * (1 - size);
        }
        float strength = square / (square + 6), s = ease(u), t = ease(v);
        float slope = strength * blend(slopes, s, t);
        out->value[i] = strength * blend(waves, s, t);
        out->along_u[i] = slope * across_u;
        out->along_v[i] = slope * across_v;
    }
}

static void add_layer(const struct tb_octave *octave, const struct layer *restrict layer,
                      float amplitude, struct ground *restrict ground)
{
    float steepness = amplitude * octave->frequency;
    float cos = steepness * octave->cos, sin = steepness * octave->sin;
    for (int i = 0; i < ground->count; i++) {
        ground->value[i] += amplitude * layer->value[i];
        ground->slope_x[i] += layer->along_u[i] * cos - layer->along_v[i] * sin;
        ground->slope_y[i] += layer->along_u[i] * sin + layer->along_v[i] * cos;
    }
}

static void warp(const struct tb_relief *relief, float distance, struct ground *ground)
{
    struct cells cells;
    float moves[2][SPAN] = {0};
    for (int i = 0; i < 4; i++) {
        locate(&relief->warps[i], ground, &cells);
        add_value_noise(&cells, ground->count, distance / relief->warps[i].frequency, moves[i % 2]);
    }
    memcpy(ground->warp_x, moves[0], sizeof moves[0]);
    memcpy(ground->warp_y, moves[1], sizeof moves[1]);
}

static void add_value_octaves(const struct tb_relief *relief, struct ground *ground)
{
    struct cells cells;
    for (int i = 0; i < relief->octave_count; i++) {
        locate(&relief->octaves[i], ground, &cells);
        add_value_noise(&cells, ground->count, 1.9F / relief->octaves[i].frequency, ground->value);
    }
}

static void add_eroded_octaves(const struct tb_relief *relief, struct ground *ground)
{
    int ridged = relief->kind == TB_RELIEF_RIDGED;
    struct cells cells;
    struct layer layer;
    warp(relief, ridged ? 0.08F : 0.2F, ground);
    float amplitude = 2.4F, depth = ridged ? 0.36F : 0.3F;
    for (int i = 0; i < relief->octave_count; i++) {
        const struct tb_octave *octave = &relief->octaves[i];
        locate(octave, ground, &cells);
        if (i >= BROAD_OCTAVES) {
            gullies(octave, &cells, ground, &layer);
            add_layer(octave, &layer, depth, ground);
            depth *= ridged ? 0.44F : 0.39F;
        }
        tilted_noise(&cells, ground->count, &layer);
        if (ridged && i < 2)
            fold(&layer, ground->count);
        add_layer(octave, &layer, amplitude, ground);
        amplitude *= i < BROAD_OCTAVES + 2 ? 0.38F : 0.45F;
    }
}

void TB_SIMD(tb_relief_row)(const struct tb_relief *relief, int64_t x, int64_t y, int width,
                            float *values)
{
    for (int first = 0; first < width; first += SPAN) {
        struct ground ground = {
            .count = width - first < SPAN ? width - first : SPAN, .x = x + first, .y = y};
        if (relief->kind == TB_RELIEF_VALUE)
            add_value_octaves(relief, &ground);
        else
            add_eroded_octaves(relief, &ground);
        memcpy(values + first, ground.value, ground.count * sizeof *values);
    }
}
