/* Taking a packed control map apart, into the maps from which any layout can be packed. */
#include "stage/import/parts.h"

#include "ops/control.h"
#include "stage/control/packing.h"
#include "stage/import/regions.h"
#include "store/cache/cached_map.h"

#include <stdlib.h>
#include <string.h>

struct tb_unpacker {
    struct tb_importer *importer;
    struct tb_layout layout;
    struct tb_overlay overlay;
    uint32_t neutral;
    bool from_regions;
    struct tb_regions_place place;
    struct tb_godot_scene scene;

    struct tb_node *words;
    int layer_count;
    uint32_t varied; /* the bits that are anywhere not neutral */
};

static bool count_words(struct tb_unpacker *unpacker, struct tb_error *err)
{
    unpacker->words = tb_overlay_words(&unpacker->overlay, unpacker->neutral, err);
    struct tb_node *counted =
        tb_count_words(tb_share(unpacker->words), &unpacker->layout, unpacker->neutral, err);
    bool ok = tb_cached_sweep(unpacker->importer->run, counted, err) &&
              tb_end_round(unpacker->importer->run, err);
    if (ok) {
        const struct tb_word_census *census = counted->fact;
        unpacker->layer_count = (int)census->last_layer + 1;
        unpacker->varied = census->varied;
    }
    tb_node_close(counted);
    return ok;
}

static bool survey(struct tb_unpacker *unpacker, struct tb_error *err)
{
    struct tb_importer *importer = unpacker->importer;
    const struct tb_raster *raster = unpacker->overlay.raster;
    const char *path = raster->path.text, *names = importer->options->masks.layer_names;
    if (raster->cell == TB_CELL_U16 && raster->bands > 1)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has 16-bit channels; a control map has one band, or is RGBA8", path);
    if (!count_words(unpacker, err))
        return false;
    int named = names != NULL;
    for (; names && *names; names++)
        named += *names == ',';
    unpacker->layer_count =
        TB_MAX(unpacker->layer_count, TB_MAX(named, unpacker->scene.texture_count));
    if (unpacker->layer_count > TB_MAX_LAYERS)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d layers, past the limit of %d; is --from-layout right?", path,
                       unpacker->layer_count, TB_MAX_LAYERS);
    uint32_t stray = unpacker->from_regions ? 0 : unpacker->varied;
    for (int i = 0; i < unpacker->layout.field_count; i++)
        stray &= ~tb_field_put(&unpacker->layout.fields[i], UINT32_MAX);
    if (stray)
        tb_warn(importer->run, "unknown-control-bits",
                "%s: uses the bits 0x%08X, which the %s layout has no field for, and they were "
                "dropped; "
                "is --from-layout right?",
                path, stray, unpacker->layout.name);
    if (unpacker->layout.fields[TB_BLEND].bits > 8)
        tb_warn(importer->run, "blend-rounded",
                "%s: its %d-bit blends were rounded to 8-bit weights", path,
                unpacker->layout.fields[TB_BLEND].bits);
    return true;
}

static bool recognise_regions(struct tb_unpacker *unpacker, struct tb_error *err)
{
    const struct tb_raster *raster = unpacker->overlay.raster;
    unpacker->from_regions = strcmp(unpacker->layout.name, "terrain3d") == 0 &&
                             tb_regions_place(raster, &unpacker->place);
    return !unpacker->from_regions ||
           tb_regions_read_scene(raster->run, raster->path.text, &unpacker->scene, err);
}

struct tb_unpacker *tb_unpacker_open(struct tb_importer *importer, struct tb_error *err)
{
    const struct tb_extra_options *options = &importer->options->extras;
    struct tb_unpacker *unpacker = tb_alloc(1, sizeof *unpacker, err);
    if (!unpacker)
        return NULL;
    unpacker->importer = importer;
    if (tb_path_stamp(options->from_layout).kind == TB_PATH_FILE)
        tb_run_read(importer->run, options->from_layout);
    bool ok = tb_layout_load(&unpacker->layout, options->from_layout, true, err);
    if (ok) {
        const struct tb_field *fields = unpacker->layout.fields;
        unpacker->neutral = tb_field_put(&fields[TB_NAVIGABLE], 1) |
                            tb_field_put(&fields[TB_SCALE], tb_layout_scale(&unpacker->layout, 1));
    }
    if (ok &&
        tb_overlay_open(&unpacker->overlay, &importer->frame, options->control, TB_ROLE_CONTROL,
                        TB_NEAREST, err) &&
        recognise_regions(unpacker, err) && survey(unpacker, err))
        return unpacker;
    tb_unpacker_close(unpacker);
    return NULL;
}

void tb_unpacker_close(struct tb_unpacker *unpacker)
{
    if (!unpacker)
        return;
    tb_node_close(unpacker->words);
    tb_overlay_close(&unpacker->overlay);
    free(unpacker);
}

int tb_unpacker_layer_count(const struct tb_unpacker *unpacker)
{
    return unpacker->layer_count;
}

struct tb_phrase tb_unpacker_layer_name(const struct tb_unpacker *unpacker, int layer)
{
    const struct tb_godot_scene *scene = &unpacker->scene;
    return layer < scene->texture_count && scene->texture_names[layer].text[0]
               ? scene->texture_names[layer]
               : tb_phrase("layer_%d", layer);
}

json_t *tb_unpacker_regions(const struct tb_unpacker *unpacker)
{
    if (!unpacker || !unpacker->from_regions)
        return NULL;
    const struct tb_extra_options *options = &unpacker->importer->options->extras;
    double x[] = {0, 1}, y[] = {0, 0};
    tb_regrid_locate(&unpacker->overlay.regrid, 2, x, y);
    double step = x[1] - x[0];
    return json_pack("{si s[ff] sb}", "size", unpacker->place.size, "corner",
                     (unpacker->place.x + x[0]) / step, (unpacker->place.y + y[0]) / step, "color",
                     options->color && strcmp(options->color, options->control) == 0);
}

struct tb_node *tb_unpacker_weights(const struct tb_unpacker *unpacker, struct tb_error *err)
{
    return tb_unpack_weights(tb_share(unpacker->words), &unpacker->layout, unpacker->layer_count,
                             err);
}

static bool is_used(const struct tb_unpacker *unpacker, int field)
{
    return unpacker->varied & tb_field_put(&unpacker->layout.fields[field], UINT32_MAX);
}

struct tb_node *tb_unpacker_field(const struct tb_unpacker *unpacker, int field,
                                  struct tb_error *err)
{
    return tb_unpack_field(tb_share(unpacker->words), &unpacker->layout, field, err);
}

bool tb_unpacker_has_holes(const struct tb_unpacker *unpacker)
{
    return is_used(unpacker, TB_HOLE);
}

bool tb_unpacker_write_fields(struct tb_unpacker *unpacker, struct tb_error *err)
{
    struct tb_folder *folder = unpacker->importer->folder;
    for (int field = TB_ROTATION; field < unpacker->layout.field_count; field++) {
        struct tb_phrase name = tb_field_map_name(&unpacker->layout, field);
        /* With no scale map, pack writes the field's zero, which need not be a scale of 1. */
        bool needed =
            is_used(unpacker, field) ||
            (field == TB_SCALE && tb_field_get(&unpacker->layout.fields[field], unpacker->neutral));
        if (needed && !tb_folder_has(folder, name.text) &&
            !tb_stage_extra(unpacker->importer, name.text, tb_unpacker_field(unpacker, field, err),
                            err))
            return false;
    }
    return !unpacker->from_regions ||
           tb_folder_write_map(folder, TB_REGION_WORDS_MAP,
                               tb_overlay_words(&unpacker->overlay, TB_NO_REGION_WORD, err), err);
}
