/* parse.c: from a rules document to a struct tb_rules, refusing whatever is not understood. */
#include "ops/rules/rules.h"

#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define FAR 1e7 /* metres: more than any planet needs */

static const struct measure {
    const char *name, *unit;
    double lowest, highest; /* an edge at either is open */
    double soft;
} measures[TB_MEASURE_COUNT] = {
    {"height", "metres, or a share such as \"70%\"", -FAR, FAR, 10},
    {"slope", "degrees from 0 to 90", 0, 90, 6},
    {"aspect", "compass degrees from -360 to 360", -360, 360, 40},
    {"curvature", "degrees from -90 to 90", -90, 90, 2},
    {"noise", "a number from 0 to 1", 0, 1, 0.2},
    {"flow", "square metres, from 0", 0, FAR *FAR, NAN},
    {"wetness", "a number from -50 to 50", -50, 50, 2},
    {"sediment", "a number from 0 to 1", 0, 1, 0.2},
};

/* An absent or null key leaves the value as it was. */
static bool read_number(const json_t *object, const char *key, double min, double max,
                        double *value, const char *where, struct tb_error *err)
{
    const json_t *item = json_object_get(object, key);
    if (!item || json_is_null(item))
        return true;
    if (!json_is_number(item) || json_number_value(item) < min || json_number_value(item) > max)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" must be a number from %.10g to %.10g", where,
                       key, min, max);
    *value = json_number_value(item);
    return true;
}

static bool read_seed(const json_t *object, int *seed, const char *where, struct tb_error *err)
{
    double value = *seed;
    if (!read_number(object, "seed", 0, INT_MAX, &value, where, err))
        return false;
    *seed = (int)value;
    return *seed == value || tb_fail(err, TB_BAD_INPUT, "%s: \"seed\" must be whole", where);
}

static bool check_object(const json_t *value, const char *const *keys, const char *where,
                         struct tb_error *err)
{
    if (!json_is_object(value))
        return tb_fail(err, TB_BAD_INPUT, "%s: expected an object with %s", where,
                       tb_names_phrase(keys).text);
    return tb_json_check_keys(value, keys, where, err);
}

static bool read_amount(const json_t *item, enum tb_measure kind, struct tb_amount *amount,
                        const char *where, struct tb_error *err)
{
    if (!item || json_is_null(item))
        return true;
    const char *text = json_string_value(item);
    *amount = (struct tb_amount){json_number_value(item), text && tb_ends_with(text, "%")};
    bool read = json_is_number(item);
    if (text && (kind == TB_HEIGHT || !amount->share)) {
        struct tb_phrase number = tb_phrase("%.*s", (int)strlen(text) - amount->share, text);
        read = tb_parse_numbers(number.text, "", 1, &amount->value);
    }
    if (!read || fabs(amount->value) > fmax(FAR, measures[kind].highest))
        return tb_fail(err, TB_BAD_INPUT, "%s: expected %s", where, measures[kind].unit);
    amount->value /= amount->share ? 100 : 1;
    return true;
}

static bool check_edges(struct tb_condition *condition, enum tb_measure kind, const char *where,
                        struct tb_error *err)
{
    const struct measure *measure = &measures[kind];
    struct tb_amount *min = &condition->min, *max = &condition->max;
    if (isinf(min->value) && isinf(max->value))
        return tb_fail(err, TB_BAD_INPUT, "%s: give a min, a max or both", where);
    for (int i = 0; i < 2; i++) {
        double edge = i ? max->value : min->value;
        if (isfinite(edge) && (edge < measure->lowest || edge > measure->highest))
            return tb_fail(err, TB_BAD_INPUT, "%s: expected %s, not %g", where, measure->unit,
                           edge);
    }
    if (isnan(condition->soft.value)) /* flow spans many powers of ten */
        condition->soft.value = min->value > 0 ? min->value : isfinite(max->value) ? max->value : 0;
    if (condition->soft.value < 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"soft\" is a width, and cannot be negative", where);
    if (kind == TB_ASPECT) {
        if (isinf(min->value) || isinf(max->value))
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: give both bearings, clockwise, as 315 to 45 for north", where);
        while (max->value < min->value)
            max->value += 360;
        return true;
    }
    if (min->share == max->share && min->value > max->value)
        return tb_fail(err, TB_BAD_INPUT, "%s: the min is above the max", where);
    /* A soft edge at the end of the scale would leave level ground, say, half painted. */
    if (min->value == (min->share ? 0 : measure->lowest))
        *min = (struct tb_amount){.value = -INFINITY};
    if (max->value == (max->share ? 1 : measure->highest))
        *max = (struct tb_amount){.value = INFINITY};
    return true;
}

static bool read_condition(const json_t *value, enum tb_measure kind, struct tb_rule *rule,
                           const char *where, struct tb_error *err)
{
    static const char *const noise_keys[] = {"size", "seed", "min", "max", "soft", "shift", NULL};
    static const char *const shift_keys[] = {"noise", "north", "curvature", NULL};
    struct tb_condition *condition = &rule->conditions[kind];
    *condition = (struct tb_condition){.given = true,
                                       .min.value = -INFINITY,
                                       .max.value = INFINITY,
                                       .soft.value = measures[kind].soft};
    bool pair = json_is_array(value) && json_array_size(value) == 2;
    if (!pair && !json_is_object(value))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: expected [MIN, MAX], or an object such as {\"min\": 30}", where);
    if (!pair && !tb_json_check_keys(value, noise_keys + (kind == TB_NOISE ? 0 : 2), where, err))
        return false;
    const json_t *min = pair ? json_array_get(value, 0) : json_object_get(value, "min");
    const json_t *max = pair ? json_array_get(value, 1) : json_object_get(value, "max");
    const json_t *shift = json_object_get(value, "shift");
    if (shift && !check_object(shift, shift_keys, tb_phrase("%s: shift", where).text, err))
        return false;
    for (int i = 0; i < TB_SHIFT_COUNT; i++)
        if (!read_amount(json_object_get(shift, shift_keys[i]), kind, &condition->shifts[i], where,
                         err))
            return false;
    return read_amount(min, kind, &condition->min, where, err) &&
           read_amount(max, kind, &condition->max, where, err) &&
           read_amount(json_object_get(value, "soft"), kind, &condition->soft, where, err) &&
           read_number(value, "size", 0.001, FAR, &rule->noise_size, where, err) &&
           read_seed(value, &rule->noise_seed, where, err) &&
           check_edges(condition, kind, where, err);
}

/* Finds a name, whatever its letter case, or adds it. */
static bool read_name(const json_t *object, const char *key, char (*names)[TB_RULE_NAME_LENGTH],
                      int *count, int *index, const char *where, struct tb_error *err)
{
    const char *given = json_string_value(json_object_get(object, key));
    struct tb_phrase trimmed = tb_trimmed(given ? given : "", given ? strlen(given) : 0);
    const char *name = trimmed.text;
    if (!*name || strlen(name) >= TB_RULE_NAME_LENGTH)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" must be a name of 1 to %d bytes", where, key,
                       TB_RULE_NAME_LENGTH - 1);
    for (*index = 0; *index < *count; ++*index)
        if (strcasecmp(names[*index], name) == 0)
            return true;
    if (*count == TB_MAX_LAYERS)
        return tb_fail(err, TB_BAD_INPUT, "%s: there can be at most %d %ss", where, TB_MAX_LAYERS,
                       key);
    snprintf(names[(*count)++], TB_RULE_NAME_LENGTH, "%.*s", TB_RULE_NAME_LENGTH - 1, name);
    return true;
}

static bool read_rule(const json_t *value, struct tb_rules *rules, const char *where,
                      struct tb_error *err)
{
    static const char *const keys[] = {"layer", "height",      "slope",   "aspect",   "curvature",
                                       "noise", "flow",        "wetness", "sediment", "opacity",
                                       "mask",  "invert_mask", NULL};
    struct tb_rule *rule = &rules->rules[rules->rule_count++];
    *rule = (struct tb_rule){.mask = TB_NO_MASK, .opacity = 1};
    if (!check_object(value, keys, where, err) ||
        !read_name(value, "layer", rules->layer_names, &rules->layer_count, &rule->layer, where,
                   err))
        return false;
    struct tb_phrase named = tb_phrase("%s (%s)", where, rules->layer_names[rule->layer]);
    rule->noise_seed = rule->layer;
    for (int kind = 0; kind < TB_MEASURE_COUNT; kind++) {
        const json_t *condition = json_object_get(value, measures[kind].name);
        struct tb_phrase inside = tb_phrase("%s: %s", named.text, measures[kind].name);
        if (condition && !read_condition(condition, kind, rule, inside.text, err))
            return false;
    }
    if (json_object_get(value, "mask") &&
        !read_name(value, "mask", rules->mask_names, &rules->mask_count, &rule->mask, named.text,
                   err))
        return false;
    const json_t *invert = json_object_get(value, "invert_mask");
    rule->invert_mask = json_is_true(invert);
    if (invert && (!json_is_boolean(invert) || rule->mask == TB_NO_MASK))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: \"invert_mask\" is true or false, and needs a \"mask\"", named.text);
    return read_number(value, "opacity", 0, 1, &rule->opacity, named.text, err);
}

static bool read_variation(const json_t *document, const char *key, double lowest,
                           struct tb_variation *variation, const char *source, struct tb_error *err)
{
    static const char *const keys[] = {"size", "min", "max", NULL};
    const json_t *value = json_object_get(document, key);
    if (!value || json_is_null(value))
        return true;
    struct tb_phrase where = tb_phrase("%s: %s", source, key);
    variation->given = true;
    if (!check_object(value, keys, where.text, err) ||
        !read_number(value, "size", 0.001, FAR, &variation->size, where.text, err) ||
        !read_number(value, "min", lowest, 360, &variation->min, where.text, err) ||
        !read_number(value, "max", lowest, 360, &variation->max, where.text, err))
        return false;
    return variation->min <= variation->max ||
           tb_fail(err, TB_BAD_INPUT, "%s: the min is above the max", where.text);
}

bool tb_rules_parse(struct tb_rules *rules, const json_t *document, const char *where,
                    struct tb_error *err)
{
    static const char *const keys[] = {
        "preset",           "paint",         "seed",       "slope_radius",
        "curvature_radius", "stream_radius", "noise_size", "navigable_slope",
        "rotation",         "scale",         NULL};
    if (!check_object(document, keys, where, err) ||
        !read_seed(document, &rules->seed, where, err) ||
        !read_number(document, "slope_radius", 0, FAR, &rules->slope_radius, where, err) ||
        !read_number(document, "curvature_radius", 0, FAR, &rules->curvature_radius, where, err) ||
        !read_number(document, "stream_radius", 0, FAR, &rules->stream_radius, where, err) ||
        !read_number(document, "noise_size", 0.001, FAR, &rules->noise_size, where, err) ||
        !read_number(document, "navigable_slope", 0, 90, &rules->navigable_slope, where, err) ||
        !read_variation(document, "rotation", -360, &rules->rotation, where, err) ||
        !read_variation(document, "scale", 0.001, &rules->scale, where, err))
        return false;
    const json_t *paint = json_object_get(document, "paint");
    if (paint && !json_is_array(paint))
        return tb_fail(err, TB_BAD_INPUT, "%s: \"paint\" must be a list of rules", where);
    if (rules->rule_count + json_array_size(paint) > TB_MAX_RULES)
        return tb_fail(err, TB_BAD_INPUT, "%s: there can be at most %d rules", where, TB_MAX_RULES);
    for (size_t i = 0; i < json_array_size(paint); i++) {
        struct tb_phrase rule =
            json_array_size(paint) > 1 ? tb_phrase(": rule %zu", i + 1) : tb_phrase("%s", "");
        if (!read_rule(json_array_get(paint, i), rules, tb_phrase("%s%s", where, rule.text).text,
                       err))
            return false;
    }
    return true;
}
