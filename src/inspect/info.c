#include "inspect/info.h"

#include "base/json.h"
#include "stage/atlas/geometry.h"
#include "stage/control/packing.h"

#include <string.h>

static void describe_layout(struct tb_run *run, const struct tb_packing *packing)
{
    const struct tb_layout *layout = &packing->layout;
    struct tb_text fields = {0};
    for (int i = 0; i < layout->field_count; i++) {
        const struct tb_field *field = &layout->fields[i];
        if (field->bits > 0)
            tb_text_add(&fields, "%s%s %d", fields.data ? ", " : "", field->name, field->offset);
        if (field->bits > 1)
            tb_text_add(&fields, "-%d", field->offset + field->bits - 1);
    }
    tb_say(run, "Control  %s layout, %s order; bits: %s", layout->name,
           tb_order_names[packing->order], fields.data ? fields.data : "none");
    tb_text_free(&fields);
    tb_result(run, "layout", tb_layout_json(layout));
}

static void describe_atlas(struct tb_folder *folder, const struct tb_atlas *atlas)
{
    struct tb_run *run = folder->files.run;
    struct tb_texture page = tb_atlas_page_texture(atlas, &atlas->maps[0], 0, 0);
    struct tb_phrase gutter =
        atlas->gutter ? tb_phrase(" with a gutter of %d", atlas->gutter) : (struct tb_phrase){""};
    tb_say(run, "Atlas    %s: %d x %d blocks of %d%s, in %d x %d pages of up to %d x %d",
           json_string_value(json_object_get(folder->stages[TB_ATLAS], "maps")),
           atlas->blocks.width, atlas->blocks.height, atlas->block, gutter.text, atlas->pages.width,
           atlas->pages.height, page.width, page.height);
    if (atlas->levels > 1)
        tb_say(run, "Mips     %d levels, %s; heights agree across blocks up to level %d",
               atlas->levels, tb_filter_names[atlas->filter],
               tb_atlas_last_safe_level(atlas, TB_ATLAS_HEIGHT));
    tb_result(run, "atlas", json_incref(folder->atlas));
}

bool tb_describe_stages(struct tb_folder *folder, enum tb_stage first, enum tb_stage last,
                        struct tb_error *err)
{
    bool told[TB_STAGE_COUNT] = {false};
    for (enum tb_stage stage = first; stage <= last; stage++)
        told[stage] = folder->stages[stage];
    struct tb_packing packing;
    struct tb_atlas atlas;
    if (!tb_packing_of(&packing, folder, err))
        return false;
    const json_t *derived = folder->stages[TB_DERIVE];
    if (told[TB_DERIVE])
        tb_say(folder->files.run,
               "Pairs    chosen by %s: %.2f%% of the weight dropped, %.2f%% false edges",
               tb_select_names[packing.select],
               100 * json_number_value(json_object_get(derived, "dropped_weight")),
               100 * json_number_value(json_object_get(derived, "false_edges")));
    if (told[TB_PACK])
        describe_layout(folder->files.run, &packing);
    if (!told[TB_ATLAS] && !told[TB_MIPS])
        return true;
    if (!tb_atlas_of(&atlas, folder, err))
        return false;
    describe_atlas(folder, &atlas);
    return true;
}

uint64_t tb_folder_size(const struct tb_folder *folder)
{
    uint64_t size = 0;
    const char *name;
    json_t *hash;
    json_object_foreach (folder->files.outputs, name, hash)
        size += tb_path_stamp(tb_publisher_path(&folder->files, name).text).size;
    return size;
}

static void describe_terrain(struct tb_run *run, const struct tb_terrain *terrain)
{
    tb_say(run, "Size     %d x %d samples, %.6g m apart: %.6g x %.6g m of ground", terrain->width,
           terrain->height, terrain->spacing, (terrain->width - 1) * terrain->spacing,
           (terrain->height - 1) * terrain->spacing);
    tb_say(run, "Heights  %.7g to %.7g m; 16-bit outputs span %.7g to %.7g m", terrain->lowest,
           terrain->highest, terrain->height_min, terrain->height_max);
    const struct tb_georef *georef = &terrain->georef;
    const char *quoted = strchr(georef->crs, '"'), *crs = quoted ? quoted + 1 : "no stated CRS";
    if (georef->known)
        tb_say(run, "Place    north-west corner at %.10g, %.10g in %.*s", georef->west,
               georef->north, (int)strcspn(crs, "\""), crs);
    for (int i = 0; i < terrain->layer_count; i++)
        tb_say(run, "%-8s %d %s", i == 0 ? "Layers" : "", i, terrain->layer_names[i]);
}

bool tb_describe_folder(struct tb_folder *folder, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    describe_terrain(run, &folder->terrain);
    if (!tb_describe_stages(folder, TB_DERIVE, TB_MIPS, err))
        return false;
    uint64_t size = tb_folder_size(folder);
    tb_say(run, "Files    %zu, of %.1f MB in all", json_object_size(folder->files.outputs),
           size / 1e6);
    for (int stage = TB_DERIVE; stage < TB_STAGE_COUNT; stage++)
        if (!folder->stages[stage]) {
            tb_say(run, "Next     terrabake %s %s", tb_stage_names[stage],
                   folder->files.folder.text);
            break;
        }
    json_t *manifest = tb_folder_manifest(folder);
    json_object_update(run->results, manifest);
    json_decref(manifest);
    tb_result(run, "files", json_deep_copy(folder->files.outputs));
    tb_result(run, "bytes", json_integer((json_int_t)size));
    return true;
}
