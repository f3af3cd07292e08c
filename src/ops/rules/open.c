/* open.c: gathering rules from presets, documents and flags. */
#include "ops/rules/rules.h"

#include "base/json.h"
#include "base/os/files.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char temperate[] = {
#include "ops/rules/temperate.json.h"
    0};
static const unsigned char alpine[] = {
#include "ops/rules/alpine.json.h"
    0};
static const unsigned char desert[] = {
#include "ops/rules/desert.json.h"
    0};
static const unsigned char highland[] = {
#include "ops/rules/highland.json.h"
    0};

const char *const tb_rules_presets[] = {"temperate", "alpine", "desert", "highland", NULL};

bool tb_rules_given(const struct tb_rules_options *options)
{
    return options->source || options->paint.count + options->masks.count > 0 ||
           options->vary_scale.given || !isnan(options->navigable_slope) ||
           !isnan(options->vary_rotation);
}

static bool load_document(struct tb_run *run, const char *source, json_t **document,
                          struct tb_error *err)
{
    if (!source || tb_name_index(tb_rules_presets, source) >= 0) {
        *document = json_pack("{ss*}", "preset", source);
        return true;
    }
    bool in_place = source[0] == '{' || source[0] == '[';
    if (!in_place && !strpbrk(source, "./") && tb_path_stamp(source).kind == TB_PATH_ABSENT)
        return tb_fail(err, TB_USAGE, "--rules: \"%s\" is not %s, nor a file%s", source,
                       tb_names_phrase(tb_rules_presets).text,
                       tb_suggestion(tb_rules_presets, source, "").text);
    if (!in_place)
        tb_run_read(run, source);
    *document = tb_json_load_document(source, err);
    if (json_is_array(*document))
        *document = json_pack("{so}", "paint", *document);
    return *document != NULL;
}

static json_t *flag_value(const char *text, size_t length)
{
    struct tb_phrase word = tb_trimmed(text, length);
    double number;
    if (tb_parse_numbers(word.text, "", 1, &number))
        return json_real(number);
    return word.text[0] ? tb_json_string(word.text) : json_null();
}

/* "slope=30:60:4" is "slope": {"min": 30, "max": 60, "soft": 4}. False when it is malformed. */
static bool add_flag_item(json_t *rule, const char *item)
{
    static const char *const parts[] = {"min", "max", "soft"};
    const char *value = strchr(item, '=');
    if (!value)
        return false;
    struct tb_phrase key = tb_trimmed(item, value++ - item);
    for (char *letter = key.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (json_object_get(rule, key.text))
        return false;
    if (strcmp(key.text, "mask") == 0)
        return json_object_set_new(rule, key.text,
                                   tb_json_string(tb_trimmed(value, strlen(value)).text)) == 0;
    if (strcmp(key.text, "opacity") == 0)
        return json_object_set_new(rule, key.text, flag_value(value, strlen(value))) == 0;
    json_t *condition = json_object();
    size_t count = 0;
    for (; value && count < TB_COUNT(parts); count++) {
        size_t length = strcspn(value, ":");
        json_object_set_new(condition, parts[count], flag_value(value, length));
        value = value[length] ? value + length + 1 : NULL;
    }
    return json_object_set_new(rule, key.text, condition) == 0 && count >= 2 && !value;
}

static bool read_paint_flag(struct tb_rules *rules, const char *text, struct tb_error *err)
{
    struct tb_phrase where = tb_phrase("--paint %s", text),
                     layer = tb_trimmed(text, strcspn(text, ","));
    json_t *rule = json_pack("{so}", "layer", tb_json_string(layer.text));
    json_t *document = json_pack("{s[o]}", "paint", rule);
    bool ok = !strpbrk(layer.text, "=:<>");
    for (const char *comma = text; ok && (comma = strchr(comma, ',')); comma++)
        ok = add_flag_item(rule, tb_trimmed(comma + 1, strcspn(comma + 1, ",")).text);
    if (!ok)
        tb_error_set(err, TB_USAGE,
                     "%s: expected LAYER,MEASURE=MIN:MAX,... with each measure once, such as "
                     "snow,height=2500:,slope=:40",
                     where.text);
    ok = ok && tb_rules_parse(rules, document, where.text, err);
    if (!ok)
        err->status = TB_USAGE;
    json_decref(document);
    return ok;
}

static bool read_preset(struct tb_rules *rules, int preset, bool has_ground, struct tb_error *err)
{
    static const unsigned char *const texts[] = {temperate, alpine, desert, highland};
    json_t *document = tb_json_load_document((const char *)texts[preset], err);
    if (has_ground) /* given weights or a base layer take the place of its own */
        json_array_remove(json_object_get(document, "paint"), 0);
    bool ok = document && tb_rules_parse(rules, document, tb_rules_presets[preset], err);
    json_decref(document);
    return ok;
}

static const char *source_name(const struct tb_rules_options *options)
{
    return !options->source || strchr("{[", options->source[0]) ? "--rules" : options->source;
}

static bool gather(struct tb_rules *rules, int preset, const json_t *document,
                   const struct tb_rules_options *options, struct tb_error *err)
{
    rules->layer_count = rules->given_count;
    rules->rule_count = rules->mask_count = 0;
    rules->curvature_radius = 100;
    rules->noise_size = 200;
    rules->navigable_slope = NAN;
    rules->rotation = (struct tb_variation){.size = 16, .max = 360};
    rules->scale = (struct tb_variation){.min = 1, .max = 2};
    bool has_ground = rules->given_count > 0 || options->base_layer;
    bool ok = (preset < 0 || read_preset(rules, preset, has_ground, err)) &&
              tb_rules_parse(rules, document, source_name(options), err);
    for (int i = 0; ok && i < options->paint.count; i++)
        ok = read_paint_flag(rules, options->paint.items[i], err);
    if (!isnan(options->navigable_slope))
        rules->navigable_slope = options->navigable_slope;
    if (!isnan(options->vary_rotation))
        rules->rotation = (struct tb_variation){true, options->vary_rotation, rules->rotation.min,
                                                rules->rotation.max};
    if (options->vary_scale.given)
        rules->scale = (struct tb_variation){true, rules->scale.size, options->vary_scale.min,
                                             options->vary_scale.max};
    if (rules->scale.size == 0)
        rules->scale.size = rules->rotation.size;
    return ok && (rules->scale.min > 0 ||
                  tb_fail(err, TB_USAGE, "--vary-scale: multipliers must be above 0, as in 1:2"));
}

/* The highest rule that covers all the ground, or -1. */
static int find_coat(const struct tb_rules *rules)
{
    for (int i = rules->rule_count - 1; i >= 0; i--) {
        const struct tb_rule *rule = &rules->rules[i];
        bool everywhere = rule->mask == TB_NO_MASK && rule->opacity == 1;
        for (int measure = 0; measure < TB_MEASURE_COUNT; measure++)
            everywhere &= !rule->conditions[measure].given;
        if (everywhere)
            return i;
    }
    return -1;
}

static bool compose(struct tb_run *run, struct tb_rules *rules, const json_t *document,
                    const struct tb_rules_options *options, struct tb_error *err)
{
    const json_t *name = json_object_get(document, "preset");
    int preset =
        json_is_string(name) ? tb_name_index(tb_rules_presets, json_string_value(name)) : -1;
    if (name && preset < 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"preset\" must be %s", source_name(options),
                       tb_names_phrase(tb_rules_presets).text);
    if (!gather(rules, preset, document, options, err))
        return false;
    int coat = find_coat(rules);
    bool base_suffices = options->base_layer && rules->rule_count > 0;
    if (coat < 0 && rules->given_count == 0 && !base_suffices) {
        tb_note(
            run, "default-rules", "with no weights, the %s preset paints the ground%s",
            tb_rules_presets[0],
            rules->rule_count
                ? " under the rules; start them with a layer that has no condition to replace it"
                : "; --rules or --weights changes that");
        return gather(rules, 0, document, options, err);
    }
    if (coat > 0 || (coat == 0 && (rules->given_count > 0 || options->base_layer)))
        tb_warn(run, "rule-covers-all",
                "the rule for \"%s\" has no condition, so it hides the %s under it; give it one, "
                "or a mask",
                rules->layer_names[rules->rules[coat].layer],
                rules->given_count ? "given weights"
                : coat > 0         ? "rules"
                                   : "base layer");
    return true;
}

void tb_rules_sink_last(struct tb_rules *rules, int under)
{
    struct tb_rule *last = &rules->rules[rules->rule_count - 1], rule = *last;
    memmove(last - under + 1, last - under, under * sizeof rule);
    last[-under] = rule;
}

/* The base layer is a rule with no condition, under the others. */
static bool add_base_layer(struct tb_rules *rules, const char *name, struct tb_error *err)
{
    json_t *document = json_pack("{s[{so}]}", "paint", "layer", tb_json_string(name));
    bool ok = tb_rules_parse(rules, document, "--base-layer", err);
    json_decref(document);
    if (!ok)
        return tb_fail(err, TB_USAGE, "%s", err->message);
    tb_rules_sink_last(rules, rules->rule_count - 1);
    return true;
}

static void say_what_is_used(struct tb_run *run, const struct tb_rules *rules)
{
    bool has_noise = rules->rotation.given || rules->scale.given;
    for (const struct tb_rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        for (int measure = 0; measure < TB_MEASURE_COUNT; measure++)
            has_noise |= rule->conditions[TB_NOISE].given ||
                         rule->conditions[measure].shifts[TB_BY_NOISE].value != 0;
    if (has_noise)
        tb_run_used(run, "seed");
    if (tb_rules_have_shares(rules))
        tb_run_used(run, "paint-range");
}

struct tb_rules *tb_rules_open(struct tb_run *run, const struct tb_rules_options *options, int seed,
                               struct tb_list given, struct tb_error *err)
{
    json_t *document = NULL;
    struct tb_rules *rules = tb_alloc(1, sizeof *rules, err);
    if (!rules)
        return NULL;
    rules->given_count = given.count;
    for (int i = 0; i < given.count; i++)
        snprintf(rules->layer_names[i], TB_RULE_NAME_LENGTH, "%s", given.items[i]);
    bool ok = load_document(run, options->source, &document, err) &&
              compose(run, rules, document, options, err);
    json_decref(document);
    int beneath = rules->rule_count;
    ok = ok && (!options->topmost || tb_rules_parse(rules, options->topmost, "--shape", err));
    rules->topmost_count = rules->rule_count - beneath;
    int named = rules->layer_count;
    ok = ok && (!options->base_layer || add_base_layer(rules, options->base_layer, err)) &&
         tb_rules_order_layers(run, rules, named, options->layer_names, err);
    if (seed != TB_UNSET)
        rules->seed = seed;
    say_what_is_used(run, rules);
    if (ok)
        return rules;
    free(rules);
    return NULL;
}
