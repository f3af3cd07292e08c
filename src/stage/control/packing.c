#include "stage/control/packing.h"

#include "base/hash.h"
#include "ops/ops.h"
#include "store/cache/cached_map.h"
#include "store/known_hashes.h"

#include <math.h>
#include <string.h>

const char *const tb_select_names[] = {"top2", "smooth", NULL};

static bool read_choice(const struct tb_folder *folder, enum tb_stage stage, const char *key,
                        const char *const *names, int *choice, struct tb_error *err)
{
    const char *name = json_string_value(json_object_get(folder->stages[stage], key));
    *choice = !folder->stages[stage] ? 0 : name ? tb_name_index(names, name) : -1;
    return *choice >= 0 || tb_fail(err, TB_BAD_INPUT,
                                   "%s/terrain.json: \"%s\" is not valid; run `terrabake %s` again",
                                   folder->files.folder.text, key, tb_stage_names[stage]);
}

bool tb_packing_of(struct tb_packing *packing, const struct tb_folder *folder, struct tb_error *err)
{
    int select, order;
    if (!read_choice(folder, TB_DERIVE, "select", tb_select_names, &select, err) ||
        !read_choice(folder, TB_PACK, "order", tb_order_names, &order, err))
        return false;
    packing->select = select;
    packing->order = order;
    if (!folder->stages[TB_PACK])
        return tb_layout_load(&packing->layout, tb_layout_presets[0], false, err);
    return tb_layout_from_json(&packing->layout, json_object_get(folder->stages[TB_PACK], "layout"),
                               tb_path_join(folder->files.folder.text, "terrain.json").text, err);
}

void tb_packing_record(const struct tb_packing *packing, struct tb_folder *folder,
                       enum tb_stage stage)
{
    folder->stages[stage] = stage == TB_DERIVE
                                ? json_pack("{ss}", "select", tb_select_names[packing->select])
                                : json_pack("{so ss}", "layout", tb_layout_json(&packing->layout),
                                            "order", tb_order_names[packing->order]);
}

struct tb_phrase tb_field_map_name(const struct tb_layout *layout, int field)
{
    return tb_phrase("%s%s%s.tif", field >= TB_FIRST_CUSTOM ? "custom_" : "",
                     layout->fields[field].name, field == TB_HOLE ? "s" : "");
}

struct value_range {
    double lowest, highest;
    double too_large; /* how many are above the limit */
};

/* Remembered by the map's hash, so that a build with nothing to do decodes nothing. */
static bool find_range(struct tb_folder *folder, const char *name, double limit,
                       struct value_range *range, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    uint64_t hash = 0; /* a shard has no files */
    if (!tb_is_shard(run) &&
        !tb_known_hash(run, tb_publisher_path(&folder->files, name).text, &hash, err))
        return false;
    struct tb_phrase key = tb_phrase("range of %s against %.17g", tb_hash_text(hash).text, limit);
    double known[3];
    if (hash && tb_parse_numbers(tb_known_fact(run, key.text).text, ",", TB_COUNT(known), known)) {
        *range = (struct value_range){known[0], known[1], known[2]};
        return true;
    }
    struct tb_extremes found;
    if (!tb_cached_extremes(run, tb_folder_open_map(folder, name, err), -INFINITY, limit, &found,
                            err))
        return false;
    *range = (struct value_range){found.lowest, found.highest, (double)found.outside};
    tb_remember_fact(
        run, key.text,
        tb_phrase("%.17g,%.17g,%.17g", range->lowest, range->highest, range->too_large).text);
    return true;
}

static bool check_custom_values(struct tb_folder *folder, const char *name,
                                const struct tb_field *field, struct tb_error *err)
{
    struct value_range range;
    if (!find_range(folder, name, tb_field_max(field), &range, err))
        return false;
    if (range.too_large > 0)
        tb_warn(
            folder->files.run, "field-clamped",
            "%s: %.0f values, up to %.0f, do not fit the field's %d bits and were clamped to %u; "
            "widen the field in --layout",
            name, range.too_large, range.highest, field->bits, tb_field_max(field));
    return true;
}

static double packed_scale(const struct tb_layout *layout, double multiplier)
{
    return tb_layout_unpack(
               layout, tb_field_put(&layout->fields[TB_SCALE], tb_layout_scale(layout, multiplier)))
        .scale;
}

static bool check_scales(struct tb_folder *folder, const struct tb_layout *layout,
                         struct tb_error *err)
{
    struct value_range range;
    if (!find_range(folder, "scale.tif", INFINITY, &range, err))
        return false;
    const double far = 1e6, slack = 1.05;
    double least = packed_scale(layout, -far), most = packed_scale(layout, far);
    if (range.lowest * slack < least || range.highest > most * slack)
        tb_warn(folder->files.run, "field-clamped",
                "scale.tif: runs from %.3g to %.3g, and the layout holds only %.3g to %.3g; narrow "
                "it, or set scale_min and scale_step in --layout",
                range.lowest, range.highest, least, most);
    return true;
}

static void warn_of_unpacked_maps(const struct tb_layout *layout, const struct tb_folder *folder)
{
    const char *name;
    json_t *hash;
    json_object_foreach (folder->files.outputs, name, hash) {
        bool fills_a_field = strncmp(name, "custom_", strlen("custom_")) == 0, has_room = false;
        for (int field = TB_ROTATION; field < layout->field_count; field++)
            if (strcmp(name, tb_field_map_name(layout, field).text) == 0) {
                fills_a_field = true;
                has_room = layout->fields[field].bits > 0;
            }
        if (fills_a_field && !has_room)
            tb_warn(
                folder->files.run, "map-not-packed",
                "%s: the layout has no field for it, so the control words leave it out; add one "
                "with --layout FILE.json",
                name);
    }
}

bool tb_packing_check_values(const struct tb_packing *packing, struct tb_folder *folder,
                             struct tb_error *err)
{
    const struct tb_layout *layout = &packing->layout;
    struct tb_run *run = folder->files.run;
    int layers = folder->terrain.layer_count, numbered = 1 << layout->fields[TB_BASE].bits;
    if (layers > numbered)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d layers, and the %s layout's %d texture bits number only %d; use "
                       "fewer, or --layout '{\"texture_bits\": %d}'",
                       folder->files.folder.text, layers, layout->name,
                       layout->fields[TB_BASE].bits, numbered, 32 - __builtin_clz(layers - 1));
    if (tb_layout_bits(layout) > 32)
        tb_warn(run, "layout-overflow", "the layout asks for %d bits; the highest %d are dropped",
                tb_layout_bits(layout), tb_layout_bits(layout) - 32);
    if (layout->fields[TB_SCALE].bits > 0 && tb_folder_has(folder, "scale.tif") &&
        !check_scales(folder, layout, err))
        return false;
    for (int i = TB_FIRST_CUSTOM; i < layout->field_count; i++) {
        const struct tb_field *field = &layout->fields[i];
        struct tb_phrase name = tb_field_map_name(layout, i);
        if (field->bits == 0)
            continue;
        if (!tb_folder_has(folder, name.text))
            tb_warn(run, "field-empty",
                    "the field \"%s\" has no map, so it is 0; import one with --custom %s=FILE",
                    field->name, field->name);
        else if (!check_custom_values(folder, name.text, field, err))
            return false;
    }
    return true;
}

bool tb_packing_check(const struct tb_packing *packing, struct tb_folder *folder,
                      struct tb_error *err)
{
    warn_of_unpacked_maps(&packing->layout, folder);
    return tb_packing_check_values(packing, folder, err);
}
