/* Rules as strokes for the paint kernel. They paint from the top down, each taking its cover of the
 * ground that is still bare, and a measure is worked out when a rule first asks for it. */
#include "ops/rules/strokes.h"

#include "kernels/noise.h"

enum { OCTAVES = 8 };

/* The first registers are those of enum tb_measure, and the layers that rules paint follow. */
enum { EAST = TB_MEASURE_COUNT, SOUTH, NORTHNESS, GRAIN, VALUES, COVER, BARE, FIRST_LAYER };

struct compiler {
    const struct tb_rules *rules;
    const struct tb_rules_place *place;
    struct tb_strokes *strokes;
    bool measured[FIRST_LAYER];
    int registers[TB_MAX_LAYERS]; /* 0 for a layer that has none */
    bool failed;
    struct tb_error *err;
};

static void add(struct compiler *compiler, struct tb_paint_stroke stroke)
{
    struct tb_strokes *strokes = compiler->strokes;
    compiler->failed |=
        !tb_append(&strokes->list, &strokes->size, &stroke, sizeof stroke, compiler->err);
}

static void fill(struct compiler *compiler, int target, float value)
{
    add(compiler, (struct tb_paint_stroke){TB_STROKE_FILL, target, .a = value});
}

/* Octaves finer than the grid would be mere speckle, and are left out. */
static void make_noise(struct compiler *compiler, uint64_t seed, double size, int target)
{
    const float persistence = 0.7F;
    double wavelengths[OCTAVES] = {size / compiler->place->spacing};
    float amplitudes[OCTAVES] = {1}, power = 1;
    int count = 1;
    for (; count < OCTAVES && wavelengths[count - 1] > 4; count++) {
        wavelengths[count] = wavelengths[count - 1] / 2.17;
        amplitudes[count] = amplitudes[count - 1] * persistence;
        power += amplitudes[count] * amplitudes[count];
    }
    fill(compiler, target, 0);
    for (int i = 0; i < count; i++) {
        struct tb_noise noise = tb_noise(tb_noise_hash(i, 0, seed), wavelengths[i]);
        add(compiler, (struct tb_paint_stroke){TB_STROKE_OCTAVE, target, (int32_t)noise.shift_x,
                                               (int32_t)noise.shift_y,
                                               amplitudes[i] / (sqrtf(power) * TB_NOISE_DEVIATION),
                                               0, TB_HALVES(noise.seed), TB_HALVES(noise.step)});
    }
    add(compiler, (struct tb_paint_stroke){TB_STROKE_EVEN_OUT, .target = target});
}

static struct tb_paint_stroke curvature(const struct compiler *compiler)
{
    float spacing = (float)compiler->place->spacing;
    int reach = tb_rules_reach(compiler->rules->curvature_radius, compiler->place->spacing);
    int slant = (reach * 181 + 128) / 256; /* reach / sqrt(2) */
    return (struct tb_paint_stroke){TB_STROKE_CURVATURE,
                                    TB_CURVATURE,
                                    slant,
                                    reach,
                                    .a = 1 / (8 * (float)reach * spacing),
                                    .b = 1 / (8 * 1.4142135F * (float)slant * spacing)};
}

static int measure(struct compiler *compiler, int what)
{
    const struct tb_rules *rules = compiler->rules;
    double spacing = compiler->place->spacing;
    if (compiler->measured[what])
        return what;
    compiler->measured[what] = true;
    if (what == TB_HEIGHT) {
        add(compiler, (struct tb_paint_stroke){TB_STROKE_HEIGHT, .target = what});
    } else if (what == EAST) {
        int reach = tb_rules_reach(fmax(rules->slope_radius, rules->paint_slope_radius), spacing);
        add(compiler, (struct tb_paint_stroke){TB_STROKE_GRADIENT, what, .other = reach,
                                               .a = 1 / (2 * (float)reach * (float)spacing)});
    } else if (what == NORTHNESS) {
        measure(compiler, TB_SLOPE);
    } else if (what == TB_SLOPE) {
        add(compiler, (struct tb_paint_stroke){TB_STROKE_SLOPE, what, measure(compiler, EAST),
                                               .other = NORTHNESS});
    } else if (what == TB_ASPECT) {
        add(compiler,
            (struct tb_paint_stroke){TB_STROKE_ASPECT, what, .source = measure(compiler, EAST)});
    } else if (what == TB_CURVATURE) {
        add(compiler, curvature(compiler));
    } else if (what == TB_FLOW) {
        add(compiler,
            (struct tb_paint_stroke){TB_STROKE_FIELD, what, .a = (float)(spacing * spacing)});
    } else if (what == TB_SEDIMENT) {
        add(compiler,
            (struct tb_paint_stroke){TB_STROKE_FIELD, what, tb_rules_use_flow(rules), .a = 1});
    } else if (what == TB_WETNESS) {
        int flow = measure(compiler, TB_FLOW), gradient = measure(compiler, EAST);
        add(compiler,
            (struct tb_paint_stroke){TB_STROKE_WETNESS, what, flow, gradient, .a = (float)spacing});
    } else if (what == GRAIN) {
        make_noise(compiler, tb_noise_hash(TB_SHIFT_STREAM, 0, rules->seed), rules->noise_size,
                   what);
    }
    return what;
}

static float length_of(const struct compiler *compiler, struct tb_amount amount)
{
    double span = compiler->place->height_max - compiler->place->height_min;
    return (float)(amount.share ? amount.value * (span > 0 ? span : 1) : amount.value);
}

static float level_of(const struct compiler *compiler, struct tb_amount amount)
{
    return length_of(compiler, amount) + (amount.share ? (float)compiler->place->height_min : 0);
}

/* Moving the edges up is the same as moving the values down. */
static int shifted(struct compiler *compiler, const struct tb_condition *condition, int values)
{
    static const struct {
        int what;
        float middle, scale;
    } movers[TB_SHIFT_COUNT] = {{GRAIN, 0.5F, 2}, {NORTHNESS, 0, 1}, {TB_CURVATURE, 0, 1}};
    for (int i = 0; i < TB_SHIFT_COUNT; i++) {
        float factor = -movers[i].scale * length_of(compiler, condition->shifts[i]);
        if (factor == 0)
            continue;
        add(compiler, (struct tb_paint_stroke){TB_STROKE_SHIFT, VALUES, values,
                                               measure(compiler, movers[i].what), .a = factor,
                                               .b = movers[i].middle});
        values = VALUES;
    }
    return values;
}

/* The cover falls with the values where the width is negative. */
static void add_edge(struct compiler *compiler, int values, float edge, float width)
{
    add(compiler,
        (struct tb_paint_stroke){TB_STROKE_EDGE, COVER, values, .a = edge, .b = 1 / width});
}

static void narrow_cover(struct compiler *compiler, const struct tb_rule *rule,
                         enum tb_measure kind)
{
    const struct tb_rules *rules = compiler->rules;
    const struct tb_condition *condition = &rule->conditions[kind];
    if (kind == TB_NOISE)
        make_noise(compiler, tb_noise_hash(TB_CONDITION_STREAM, rule->noise_seed, rules->seed),
                   rule->noise_size > 0 ? rule->noise_size : rules->noise_size, TB_NOISE);
    int values = shifted(compiler, condition, measure(compiler, kind));
    float min = level_of(compiler, condition->min), max = level_of(compiler, condition->max);
    float soft = fmaxf(length_of(compiler, condition->soft), 1e-6F);
    if (kind == TB_ASPECT) {
        if (max - min < 360) {
            add(compiler,
                (struct tb_paint_stroke){TB_STROKE_TURN, VALUES, values, .a = (min + max) / 2});
            add_edge(compiler, VALUES, (max - min) / 2, -soft);
        }
        add_edge(compiler, measure(compiler, TB_SLOPE), 1, 2); /* level ground faces nowhere */
        return;
    }
    if (isfinite(min))
        add_edge(compiler, values, min, soft);
    if (isfinite(max))
        add_edge(compiler, values, max, -soft);
}

static void add_mask(struct compiler *compiler, int mask)
{
    const int *layers = compiler->rules->mask_layers;
    int file = 0;
    for (int i = 0; i < mask; i++)
        file += layers[i] < 0;
    bool is_layer = layers[mask] >= 0;
    add(compiler, (struct tb_paint_stroke){TB_STROKE_MASK, COVER, is_layer ? layers[mask] : file,
                                           .other = is_layer});
}

static void add_rule(struct compiler *compiler, const struct tb_rule *rule)
{
    int *layer = &compiler->registers[rule->layer];
    if (!*layer)
        fill(compiler, *layer = compiler->strokes->registers++, 0);
    fill(compiler, COVER, 1);
    if (rule->mask != TB_NO_MASK)
        add_mask(compiler, rule->mask);
    if (rule->invert_mask || rule->opacity < 1)
        add(compiler, (struct tb_paint_stroke){TB_STROKE_FADE, COVER, .other = rule->invert_mask,
                                               .a = (float)rule->opacity});
    for (int kind = 0; kind < TB_MEASURE_COUNT; kind++)
        if (rule->conditions[kind].given)
            narrow_cover(compiler, rule, kind);
    add(compiler, (struct tb_paint_stroke){TB_STROKE_LAY, *layer, COVER, .other = BARE});
}

bool tb_rules_compile(const struct tb_rules *rules, const struct tb_rules_place *place,
                      struct tb_strokes *strokes, struct tb_error *err)
{
    struct compiler compiler = {rules, place, strokes, .err = err};
    *strokes = (struct tb_strokes){.registers = FIRST_LAYER};
    fill(&compiler, BARE, 1);
    for (int i = rules->rule_count - 1; i >= 0; i--)
        add_rule(&compiler, &rules->rules[i]);
    const int total = COVER;
    fill(&compiler, total, 0);
    for (int i = 0; i < rules->layer_count; i++) {
        int layer = compiler.registers[i];
        if (!layer)
            fill(&compiler, layer = VALUES, 0);
        if (i < rules->given_count)
            add(&compiler, (struct tb_paint_stroke){TB_STROKE_GIVEN, layer, i, .other = BARE});
        add(&compiler, (struct tb_paint_stroke){TB_STROKE_FINISH, total, layer, .other = i});
    }
    return !compiler.failed;
}
