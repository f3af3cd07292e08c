/* paint.c: applying rules to a window, a strip of rows at a time so that it stays in cache. */
#include "ops/rules/rules.h"

#include "kernels/noise.h"
#include "kernels/paint.h"
#include "ops/drainage/drainage.h"

#include <math.h>
#include <string.h>

enum { STRIP_SAMPLES = 8192, OCTAVES = 8 };

/* Seeds of their own, so that no two uses of noise are alike. */
enum stream { SHIFT_STREAM, CONDITION_STREAM, ROTATION_STREAM, SCALE_STREAM };

/* The strip's float planes. The first are those of enum tb_measure, and the layers follow. */
enum plane { EAST = TB_MEASURE_COUNT, SOUTH, NORTHNESS, GRAIN, VALUES, COVER, BARE, FIRST_LAYER };

struct strip {
    const struct tb_rules *rules;
    const struct tb_rules_window *window;
    int top, rows;
    size_t count;
    float *planes;
    bool measured[FIRST_LAYER];
};

static int reach(double radius, double spacing)
{
    return (int)TB_CLAMP(radius / spacing + 0.5, 1, TB_RULES_MAX_HALO);
}

bool tb_rules_use_curvature(const struct tb_rules *rules)
{
    bool used = false;
    for (int i = 0; i < rules->rule_count; i++) {
        const struct tb_condition *conditions = rules->rules[i].conditions;
        for (int measure = 0; measure < TB_MEASURE_COUNT; measure++)
            used |= conditions[TB_CURVATURE].given ||
                    conditions[measure].shifts[TB_BY_CURVATURE].value != 0;
    }
    return used;
}

bool tb_rules_use_flow(const struct tb_rules *rules)
{
    bool used = false;
    for (const struct tb_rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        used |= rule->conditions[TB_FLOW].given || rule->conditions[TB_WETNESS].given;
    return used;
}

static double painted_slope_radius(const struct tb_rules *rules)
{
    return TB_MAX(rules->slope_radius, rules->paint_slope_radius);
}

double tb_rules_radius(const struct tb_rules *rules)
{
    return fmax(painted_slope_radius(rules),
                tb_rules_use_curvature(rules) ? rules->curvature_radius : 0);
}

bool tb_rules_have_shares(const struct tb_rules *rules)
{
    bool shares = false;
    for (int i = 0; i < rules->rule_count; i++) {
        const struct tb_condition *height = &rules->rules[i].conditions[TB_HEIGHT];
        shares |= height->min.share || height->max.share || height->soft.share;
        for (int shift = 0; shift < TB_SHIFT_COUNT; shift++)
            shares |= height->shifts[shift].share;
    }
    return shares;
}

int tb_rules_halo(const struct tb_rules *rules, double spacing)
{
    return reach(tb_rules_radius(rules), spacing);
}

static ptrdiff_t stride(const struct tb_rules_window *window)
{
    return window->width + 2 * window->halo;
}

static const float *heights_row(const struct tb_rules_window *window, int row)
{
    return window->heights + (row + window->halo) * stride(window) + window->halo;
}

static float *plane(const struct strip *strip, int index)
{
    return strip->planes + index * strip->count;
}

static void fill(float *values, float value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

/* Octaves finer than the grid would be mere speckle, and are left out. */
static void make_noise(const struct strip *strip, uint64_t seed, double size, float *values)
{
    const struct tb_rules_window *window = strip->window;
    const float persistence = 0.7F;
    double wavelengths[OCTAVES] = {size / window->spacing};
    float amplitudes[OCTAVES] = {1}, power = 1;
    int count = 1;
    for (; count < OCTAVES && wavelengths[count - 1] > 4; count++) {
        wavelengths[count] = wavelengths[count - 1] / 2.17;
        amplitudes[count] = amplitudes[count - 1] * persistence;
        power += amplitudes[count] * amplitudes[count];
    }
    memset(values, 0, strip->count * sizeof *values);
    for (int i = 0; i < count; i++) {
        struct tb_noise noise = tb_noise(tb_noise_hash(i, 0, seed), wavelengths[i]);
        tb_noise_add(&noise, amplitudes[i] / (sqrtf(power) * TB_NOISE_DEVIATION), window->x,
                     window->y + strip->top, window->width, strip->rows, values);
    }
    TB_BEST(tb_paint_even_out, values, strip->count);
}

static void measure_row(const struct strip *strip, int index, int row)
{
    const struct tb_rules_window *window = strip->window;
    const float *heights = heights_row(window, strip->top + row);
    size_t width = window->width, at = row * width;
    float *out = plane(strip, index) + at, spacing = (float)window->spacing;
    if (index == TB_HEIGHT) {
        memcpy(out, heights, width * sizeof *out);
    } else if (index == EAST) {
        int samples = reach(painted_slope_radius(strip->rules), window->spacing);
        float *south = plane(strip, SOUTH) + at;
        TB_BEST(tb_paint_gradient, out, south, heights, stride(window), samples, spacing, width);
    } else {
        int samples = reach(strip->rules->curvature_radius, window->spacing);
        TB_BEST(tb_paint_curvature, out, heights, stride(window), samples, spacing, width);
    }
}

static void measure_wetness(const struct strip *strip, const float *flow, const float *east,
                            float *out)
{
    const float *south = plane(strip, SOUTH);
    for (size_t i = 0; i < strip->count; i++)
        out[i] = tb_wetness_at(flow[i], (float)strip->window->spacing, east[i], south[i]);
}

/* A plane is worked out when a rule first asks for it. */
static const float *measure(struct strip *strip, int index)
{
    float *out = plane(strip, index), *south = plane(strip, SOUTH);
    if (strip->measured[index])
        return out;
    if (index == NORTHNESS) {
        measure(strip, TB_SLOPE);
    } else if (index == TB_SLOPE) {
        float *northness = plane(strip, NORTHNESS);
        TB_BEST(tb_paint_slope, out, northness, measure(strip, EAST), south, strip->count);
    } else if (index == TB_ASPECT) {
        TB_BEST(tb_paint_aspect, out, measure(strip, EAST), south, strip->count);
    } else if (index == TB_FLOW) {
        const struct tb_rules_window *window = strip->window;
        const float *samples = window->flow + (size_t)strip->top * window->width;
        for (size_t i = 0; i < strip->count; i++)
            out[i] = samples[i] * (float)(window->spacing * window->spacing);
    } else if (index == TB_WETNESS) {
        measure_wetness(strip, measure(strip, TB_FLOW), measure(strip, EAST), out);
    } else if (index == GRAIN) {
        uint64_t seed = tb_noise_hash(SHIFT_STREAM, 0, strip->rules->seed);
        make_noise(strip, seed, strip->rules->noise_size, out);
    } else {
        for (int row = 0; row < strip->rows; row++)
            measure_row(strip, index, row);
    }
    strip->measured[index] = true;
    return out;
}

static float length_of(const struct strip *strip, struct tb_amount amount)
{
    double span = strip->window->height_max - strip->window->height_min;
    return (float)(amount.share ? amount.value * (span > 0 ? span : 1) : amount.value);
}

static float level_of(const struct strip *strip, struct tb_amount amount)
{
    return length_of(strip, amount) + (amount.share ? (float)strip->window->height_min : 0);
}

/* Moving the edges up is the same as moving the values down. */
static const float *shifted(struct strip *strip, const struct tb_condition *condition,
                            const float *values)
{
    static const struct {
        int plane;
        float middle, scale;
    } movers[TB_SHIFT_COUNT] = {{GRAIN, 0.5F, 2}, {NORTHNESS, 0, 1}, {TB_CURVATURE, 0, 1}};
    float *moved = plane(strip, VALUES);
    for (int i = 0; i < TB_SHIFT_COUNT; i++) {
        float factor = -movers[i].scale * length_of(strip, condition->shifts[i]);
        if (factor == 0)
            continue;
        if (values != moved)
            values = memcpy(moved, values, strip->count * sizeof *moved);
        const float *mover = measure(strip, movers[i].plane);
        TB_BEST(tb_paint_add, moved, mover, movers[i].middle, factor, strip->count);
    }
    return values;
}

static void narrow_cover(struct strip *strip, const struct tb_rule *rule, enum tb_measure kind)
{
    const struct tb_condition *condition = &rule->conditions[kind];
    float *cover = plane(strip, COVER), *turns = plane(strip, VALUES);
    size_t count = strip->count;
    if (kind == TB_NOISE) {
        uint64_t seed = tb_noise_hash(CONDITION_STREAM, rule->noise_seed, strip->rules->seed);
        double size = rule->noise_size > 0 ? rule->noise_size : strip->rules->noise_size;
        make_noise(strip, seed, size, plane(strip, TB_NOISE));
        strip->measured[TB_NOISE] = true;
    }
    const float *values = shifted(strip, condition, measure(strip, kind));
    float min = level_of(strip, condition->min), max = level_of(strip, condition->max);
    float soft = length_of(strip, condition->soft);
    soft = TB_MAX(soft, 1e-6F);
    if (kind == TB_ASPECT) {
        memmove(turns, values, count * sizeof *turns);
        TB_BEST(tb_paint_turn_from, turns, (min + max) / 2, count);
        if (max - min < 360)
            TB_BEST(tb_paint_edge, cover, turns, (max - min) / 2, -soft, count);
        /* Level ground faces nowhere. */
        TB_BEST(tb_paint_edge, cover, measure(strip, TB_SLOPE), 1, 2, count);
        return;
    }
    if (isfinite(min))
        TB_BEST(tb_paint_edge, cover, values, min, soft, count);
    if (isfinite(max))
        TB_BEST(tb_paint_edge, cover, values, max, -soft, count);
}

static void paint_strip(struct strip *strip, uint8_t *weights)
{
    const struct tb_rules *rules = strip->rules;
    const struct tb_rules_window *window = strip->window;
    size_t count = strip->count, area = (size_t)window->width * window->height;
    size_t first = (size_t)strip->top * window->width;
    float *cover = plane(strip, COVER), *bare = plane(strip, BARE);
    fill(bare, 1, count);
    memset(plane(strip, FIRST_LAYER), 0, rules->layer_count * count * sizeof(float));
    for (int i = rules->rule_count - 1; i >= 0; i--) {
        const struct tb_rule *rule = &rules->rules[i];
        fill(cover, 1, count);
        if (rule->mask != TB_NO_MASK)
            TB_BEST(tb_paint_mask, cover, window->masks + rule->mask * area + first, count);
        for (size_t at = 0; at < count && (rule->invert_mask || rule->opacity < 1); at++)
            cover[at] = (float)rule->opacity * (rule->invert_mask ? 1 - cover[at] : cover[at]);
        for (int kind = 0; kind < TB_MEASURE_COUNT; kind++)
            if (rule->conditions[kind].given)
                narrow_cover(strip, rule, kind);
        TB_BEST(tb_paint_under, plane(strip, FIRST_LAYER + rule->layer), bare, cover, count);
    }
    float *total = memset(cover, 0, count * sizeof *cover);
    for (int i = 0; i < rules->layer_count; i++) {
        float *layer = plane(strip, FIRST_LAYER + i);
        if (i < rules->given_count)
            TB_BEST(tb_paint_given, layer, bare, weights + i * area + first, count);
        TB_BEST(tb_paint_round, weights + i * area + first, total, layer, count);
    }
}

bool tb_rules_paint(const struct tb_rules *rules, const struct tb_rules_window *window,
                    uint8_t *planes, struct tb_buffer *scratch, struct tb_error *err)
{
    int rows = TB_MAX(STRIP_SAMPLES / window->width, 1);
    size_t floats = (size_t)(FIRST_LAYER + rules->layer_count) * rows * window->width;
    if (!tb_reserve(scratch, floats * sizeof(float), err))
        return false;
    for (int top = 0; top < window->height; top += rows) {
        struct strip strip = {.rules = rules, .window = window, .top = top};
        strip.rows = TB_MIN(rows, window->height - top);
        strip.count = (size_t)strip.rows * window->width;
        strip.planes = scratch->data;
        paint_strip(&strip, planes);
    }
    return true;
}

void tb_rules_navigable(const struct tb_rules *rules, const struct tb_rules_window *window,
                        uint8_t *navigable)
{
    float east[TB_TILE], south[TB_TILE], slope[TB_TILE], northness[TB_TILE];
    float spacing = (float)window->spacing;
    int samples = reach(rules->slope_radius, window->spacing);
    for (int y = 0; y < window->height; y++) {
        for (int x = 0; x < window->width; x += TB_TILE) {
            int count = TB_MIN(TB_TILE, window->width - x);
            const float *row = heights_row(window, y) + x;
            TB_BEST(tb_paint_gradient, east, south, row, stride(window), samples, spacing, count);
            TB_BEST(tb_paint_slope, slope, northness, east, south, count);
            for (int i = 0; i < count; i++) /* a ramp right at the limit passes */
                *navigable++ &= slope[i] <= rules->navigable_slope + 0.002;
        }
    }
}

void tb_rules_vary(const struct tb_rules *rules, const struct tb_variation *variation,
                   const struct tb_rules_window *window, float *values)
{
    /* One lattice for both, so that patches of the same size turn and stretch together. */
    struct tb_noise patches =
        tb_noise(tb_noise_hash(ROTATION_STREAM, 0, rules->seed), variation->size / window->spacing);
    enum stream stream = variation == &rules->scale ? SCALE_STREAM : ROTATION_STREAM;
    double unit = stream == ROTATION_STREAM ? 360 : 1;
    uint64_t hashes[TB_TILE];
    for (int y = 0; y < window->height; y++) {
        for (int x = 0; x < window->width; x += TB_TILE) {
            int count = TB_MIN(TB_TILE, window->width - x);
            tb_noise_patches(&patches, window->x + x, window->y + y, count, hashes);
            for (int i = 0; i < count; i++) {
                float share = tb_noise_unit(tb_noise_mix(hashes[i] + stream));
                *values++ =
                    (float)((variation->min + (variation->max - variation->min) * share) / unit);
            }
        }
    }
}
