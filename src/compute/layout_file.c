/* Layouts by name, and to and from JSON. */
#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "compute/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const char *const tb_layout_presets[] = {"compact", "terrain3d", NULL};

/* How large a texture looks: Terrain3D multiplies its coordinates by 0.5, 0.4 and so on. */
static const double terrain3d_scales[] = {1, 0.5 / 0.4, 0.5 / 0.3, 2.5,
                                          5, 0.625,     0.5 / 0.7, 0.5 / 0.6};

static const struct tb_layout presets[] = {
    {.name = "compact",
     .fields = {{"base", 0, 5},
                {"overlay", 5, 5},
                {"blend", 10, 6},
                {"rotation", 16, 5},
                {"scale", 21, 4},
                {"hole", 25, 1},
                {"navigable", 26, 1}},
     .field_count = TB_FIRST_CUSTOM,
     .scale_min = 1,
     .scale_step = 0.25},
    {.name = "terrain3d",
     .fields = {{"base", 27, 5},
                {"overlay", 22, 5},
                {"blend", 14, 8},
                {"rotation", 10, 4},
                {"scale", 7, 3},
                {"hole", 2, 1},
                {"navigable", 1, 1}},
     .field_count = TB_FIRST_CUSTOM,
     .scale_table = terrain3d_scales,
     .default_order = TB_ORDER_LAYER,
     .avoid_nan = true},
};

/* The key that gives each built-in field's width. The two layer numbers share one. */
static const char *const width_keys[TB_FIRST_CUSTOM] = {
    "texture_bits", "texture_bits", "blend_bits", "rotation_bits",
    "scale_bits",   "hole",         "navigable"};

static bool read_bits(const json_t *value, int most, int *bits, const char *where, const char *key,
                      struct tb_error *err)
{
    double number = json_is_true(value) ? 1 : json_number_value(value);
    bool typed = json_is_number(value) || (most == 1 && json_is_boolean(value));
    if (typed && number >= 0 && number <= most && number == floor(number)) {
        *bits = (int)number;
        return true;
    }
    if (most == 1)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" must be true or false", where, key);
    return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" must be a whole number from 0 to %d, unquoted",
                   where, key, most);
}

static bool read_number(const json_t *object, const char *key, double *number, const char *where,
                        struct tb_error *err)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_number(value))
        return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" must be a number, unquoted", where, key);
    *number = value ? json_number_value(value) : *number;
    return true;
}

static bool add_custom_field(struct tb_layout *layout, const json_t *entry, const char *where,
                             struct tb_error *err)
{
    static const char *const keys[] = {"name", "bits", NULL};
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (layout->field_count == TB_MAX_FIELDS)
        return tb_fail(err, TB_BAD_INPUT, "%s: more than %d custom fields", where,
                       TB_MAX_FIELDS - TB_FIRST_CUSTOM);
    if (json_is_object(entry) && !tb_json_check_keys(entry, keys, where, err))
        return false;
    struct tb_field *field = &layout->fields[layout->field_count];
    const char *name = json_string_value(json_object_get(entry, "name"));
    if (!name)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: write each custom field like {\"name\": \"wetness\", \"bits\": 3}",
                       where);
    if (!name[0] || name[strspn(name, allowed)] || strlen(name) >= sizeof field->name)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: the field name \"%s\" also names a file and a shader variable; use up "
                       "to 63 plain letters, digits, _ and -",
                       where, name);
    for (int i = 0; i < layout->field_count; i++)
        if (strcasecmp(layout->fields[i].name, name) == 0)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: there is already a field named \"%s\"; rename it", where, name);
    snprintf(field->name, sizeof field->name, "%s", name);
    layout->field_count++;
    return read_bits(json_object_get(entry, "bits"), 32, &field->bits, where, "bits", err);
}

static bool read_widths(struct tb_layout *layout, const json_t *object, const char *where,
                        struct tb_error *err)
{
    *layout = presets[0];
    layout->name = "custom";
    for (int i = 0; i < TB_FIRST_CUSTOM; i++) {
        const json_t *value = json_object_get(object, width_keys[i]);
        if (value && !read_bits(value, i >= TB_HOLE ? 1 : 16, &layout->fields[i].bits, where,
                                width_keys[i], err))
            return false;
    }
    const json_t *custom = json_object_get(object, "custom");
    if (custom && !json_is_array(custom))
        return tb_fail(err, TB_BAD_INPUT, "%s: \"custom\" must be a list, in [ ]", where);
    for (size_t i = 0; i < json_array_size(custom); i++)
        if (!add_custom_field(layout, json_array_get(custom, i), where, err))
            return false;
    for (int i = 1; i < layout->field_count; i++)
        layout->fields[i].offset = layout->fields[i - 1].offset + layout->fields[i - 1].bits;
    return read_number(object, "scale_min", &layout->scale_min, where, err) &&
           read_number(object, "scale_step", &layout->scale_step, where, err);
}

static bool check_fit(const struct tb_layout *layout, const char *where, struct tb_error *err)
{
    if (tb_layout_bits(layout) <= 32)
        return true;
    struct tb_phrase sum = {""};
    for (int i = 0; i < layout->field_count; i++)
        if (layout->fields[i].bits > 0)
            sum = tb_phrase("%s%s%s %d", sum.text, sum.text[0] ? " + " : "", layout->fields[i].name,
                            layout->fields[i].bits);
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: %s = %d bits, and a word has 32; narrow a field, or drop the high bits "
                   "with --allow-overflow",
                   where, sum.text, tb_layout_bits(layout));
}

static bool take_preset(struct tb_layout *layout, const char *name)
{
    int preset = name ? tb_name_index(tb_layout_presets, name) : -1;
    if (preset >= 0)
        *layout = presets[preset];
    return preset >= 0;
}

bool tb_layout_load(struct tb_layout *layout, const char *source, bool allow_overflow,
                    struct tb_error *err)
{
    static const char *const keys[] = {"texture_bits", "blend_bits", "rotation_bits", "scale_bits",
                                       "hole",         "navigable",  "scale_min",     "scale_step",
                                       "custom",       NULL};
    if (take_preset(layout, source))
        return true;
    if (!strpbrk(source, "./{") && tb_path_stamp(source).kind == TB_PATH_ABSENT)
        return tb_fail(err, TB_USAGE, "layout \"%s\" is not compact, terrain3d or a JSON file%s",
                       source, tb_suggestion(tb_layout_presets, source, "").text);
    json_t *document = tb_json_load_document(source, err);
    const char *where = source[0] == '{' ? "layout" : source;
    if (document && !json_is_object(document))
        tb_error_set(err, TB_BAD_INPUT, "%s: a layout is an object, like {\"blend_bits\": 8}",
                     where);
    bool ok = json_is_object(document) && tb_json_check_keys(document, keys, where, err) &&
              read_widths(layout, document, where, err) &&
              (allow_overflow || check_fit(layout, where, err));
    json_decref(document);
    return ok;
}

bool tb_layout_from_json(struct tb_layout *layout, json_t *record, const char *where,
                         struct tb_error *err)
{
    if (!json_is_object(record))
        return tb_fail(err, TB_BAD_INPUT, "%s: has no layout; run `terrabake pack` again", where);
    return take_preset(layout, json_string_value(json_object_get(record, "name"))) ||
           read_widths(layout, record, where, err);
}

json_t *tb_layout_json(const struct tb_layout *layout)
{
    json_t *record = json_pack("{ss}", "name", layout->name);
    json_t *custom = json_array(), *fields = json_object();
    for (int i = 0; i < layout->field_count; i++) {
        const struct tb_field *field = &layout->fields[i];
        if (i < TB_FIRST_CUSTOM)
            json_object_set_new(record, width_keys[i],
                                i >= TB_HOLE ? json_boolean(field->bits)
                                             : json_integer(field->bits));
        else
            json_array_append_new(custom,
                                  json_pack("{ss si}", "name", field->name, "bits", field->bits));
        if (field->bits > 0)
            json_object_set_new(fields, field->name,
                                json_pack("{si si}", "offset", field->offset, "bits", field->bits));
    }
    if (layout->scale_table) {
        json_t *table = json_array();
        for (uint32_t i = 0; i <= tb_field_max(&layout->fields[TB_SCALE]); i++)
            json_array_append_new(table, json_real(layout->scale_table[i]));
        json_object_set_new(record, "scale_table", table);
    } else {
        json_object_set_new(record, "scale_min", json_real(layout->scale_min));
        json_object_set_new(record, "scale_step", json_real(layout->scale_step));
    }
    json_object_set_new(record, "custom", custom);
    json_object_set_new(record, "fields", fields);
    return record;
}
