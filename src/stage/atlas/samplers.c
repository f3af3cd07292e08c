#include "stage/atlas/samplers.h"

#include "base/json.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *const keys[] = {"min",
                                   "mag",
                                   "mip",
                                   "u",
                                   "v",
                                   "w",
                                   "miplodbias",
                                   "max_anisotropic",
                                   "compare_function",
                                   "border",
                                   "min_lod",
                                   "max_lod",
                                   NULL};
enum { MIN, MAG, MIP, U, V, W, BIAS, ANISOTROPY, COMPARISON, BORDER };

static const char *const filters[] = {"none", "point", "linear", "anisotropic", NULL};
static const char *const addressing[] = {"wrap", "mirror", "clamp", "border", NULL};
static const char *const comparisons[] = {"disabled",   "never", "always",    "less",
                                          "less_equal", "equal", "not_equal", "greater_equal",
                                          "greater",    NULL};

static bool is_unfilterable(enum tb_atlas_kind kind)
{
    return kind == TB_ATLAS_CONTROL || kind == TB_ATLAS_HOLES;
}

json_t *tb_sampler_json(enum tb_atlas_kind kind, int last_safe_level)
{
    const char *filter = is_unfilterable(kind) ? "point" : "linear";
    return json_pack("{ss ss ss ss ss ss si si ss s[iiii] si si}",         //
                     "min", filter, "mag", filter, "mip", filter,          //
                     "u", "clamp", "v", "clamp", "w", "clamp",             //
                     "miplodbias", 0, "max_anisotropic", 1,                //
                     "compare_function", "disabled", "border", 0, 0, 0, 0, //
                     "min_lod", 0, "max_lod", last_safe_level);
}

static bool is_float(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX * (1 + 1e-6);
}

/* Ogre knows its words in lower case alone, so one in another case is put right. */
static bool check_word(json_t *value, const char *const *words, const char *where,
                       struct tb_error *err)
{
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    int index = tb_name_index(words, text);
    if (index >= 0)
        return json_string_set(value, words[index]) == 0;
    return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" is not %s%s", where, text,
                   tb_names_phrase(words).text, tb_suggestion(words, text, "").text);
}

static bool check_value(int key, json_t *value, const char *where, struct tb_error *err)
{
    if (key <= W || key == COMPARISON)
        return check_word(value,
                          key <= MIP ? filters
                          : key <= W ? addressing
                                     : comparisons,
                          where, err);
    if (key == BORDER) {
        bool ok = json_array_size(value) == 4;
        for (size_t i = 0; ok && i < 4; i++)
            ok = is_float(json_array_get(value, i));
        return ok ||
               tb_fail(err, TB_BAD_INPUT, "%s: must be four numbers, as in [0, 0, 0, 0]", where);
    }
    if (!is_float(value))
        return tb_fail(err, TB_BAD_INPUT, "%s: must be a number, with no quotes", where);
    return key != ANISOTROPY || json_number_value(value) >= 1 ||
           tb_fail(err, TB_BAD_INPUT, "%s: must be at least 1", where);
}

static bool is_map_name(const char *name)
{
    for (int group = 0; group <= TB_MAX_LAYERS / 4; group++)
        if (strcmp(name, tb_phrase("weights%d", group).text) == 0)
            return true;
    int kind = tb_name_index(tb_atlas_kind_names, name);
    return kind >= 0 && strcmp(tb_atlas_kind_names[kind], name) == 0;
}

static bool check_block(const char *path, const char *name, json_t *block, struct tb_error *err)
{
    struct tb_path where = tb_path("%s: the sampler \"%s\"", path, name);
    if (!is_map_name(name))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s is not named for a map: %s, or one such as weights0%s", where.text,
                       tb_names_phrase(tb_atlas_kind_names).text,
                       tb_suggestion(tb_atlas_kind_names, name, "").text);
    if (!json_is_object(block))
        return tb_fail(err, TB_BAD_INPUT, "%s must be an object, as in {\"mag\": \"point\"}",
                       where.text);
    if (!tb_json_check_keys(block, keys, where.text, err))
        return false;
    for (int key = 0; keys[key]; key++) {
        json_t *value = json_object_get(block, keys[key]);
        if (value && !check_value(key, value, tb_path("%s: %s", where.text, keys[key]).text, err))
            return false;
    }
    return true;
}

json_t *tb_samplers_load(const char *path, struct tb_error *err)
{
    json_t *file = tb_json_load(path, err), *block;
    if (!file)
        return NULL;
    json_t *blocks = json_object_get(file, "samplers") ? json_object_get(file, "samplers") : file;
    bool ok =
        json_is_object(blocks) ||
        tb_fail(err, TB_BAD_INPUT, "%s: must be like {\"samplers\": {\"height\": {...}}}", path);
    const char *name;
    json_object_foreach (blocks, name, block)
        ok = ok && check_block(path, name, block, err);
    blocks = ok ? json_incref(blocks) : NULL;
    json_decref(file);
    return blocks;
}

static bool is(const json_t *sampler, int key, const char *word)
{
    return strcmp(json_string_value(json_object_get(sampler, keys[key])), word) == 0;
}

static double number(const json_t *sampler, const char *key)
{
    return json_number_value(json_object_get(sampler, key));
}

static void warn_of_corruption(struct tb_run *run, const json_t *sampler,
                               const struct tb_atlas_map *map)
{
    for (int key = MIN; key <= MIP && map->kind == TB_ATLAS_CONTROL; key++)
        if (!is(sampler, key, "point") && !is(sampler, key, "none"))
            tb_warn(
                run, "sampler-corrupts",
                "the %s sampler's %s filter blends packed words, which gives layers that nobody "
                "painted; use point",
                map->name, keys[key]);
    if (!is(sampler, COMPARISON, "disabled"))
        tb_warn(run, "sampler-corrupts",
                "the %s sampler's compare_function gives a test's result, not the map's values; "
                "use disabled",
                map->name);
}

static void warn_of_crossing(struct tb_run *run, const json_t *sampler, const char *name,
                             int last_safe_level, bool array)
{
    for (int key = U; key <= V; key++)
        if (is(sampler, key, "wrap") || is(sampler, key, "border"))
            tb_warn(run, "sampler-crosses-blocks",
                    "the %s sampler's %s mixes %s into the texels at an edge; use clamp", name,
                    keys[key], is(sampler, key, "wrap") ? "the far side" : "the border colour");
    if (TB_MAX(number(sampler, "min_lod"), number(sampler, "max_lod")) > last_safe_level &&
        !is(sampler, MIP, "none"))
        tb_warn(run, "sampler-crosses-blocks",
                "the %s sampler's max_lod or min_lod reaches past level %d, the last at which "
                "neighbouring blocks agree",
                name, last_safe_level);
    bool anisotropic = false;
    for (int key = MIN; key <= MIP; key++)
        anisotropic |= is(sampler, key, "anisotropic");
    if (number(sampler, "max_anisotropic") > 1 && !anisotropic)
        tb_warn(run, "sampler-ignored",
                "the %s sampler's max_anisotropic has no effect with no anisotropic filter", name);
    else if (number(sampler, "max_anisotropic") > 1 && !array)
        tb_warn(run, "sampler-crosses-blocks",
                "the %s sampler's anisotropic filter reads several texels into the next block of a "
                "page; with --array it cannot",
                name);
}

json_t *tb_sampler_override(struct tb_run *run, const json_t *overrides,
                            const struct tb_atlas_map *map, int last_safe_level, bool array)
{
    json_t *sampler = tb_sampler_json(map->kind, last_safe_level);
    json_object_update(sampler, json_object_get(overrides, tb_atlas_kind_names[map->kind]));
    json_object_update(sampler, json_object_get(overrides, map->name));
    warn_of_corruption(run, sampler, map);
    warn_of_crossing(run, sampler, map->name, last_safe_level, array);
    return sampler;
}
