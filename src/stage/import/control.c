/* Taking a packed control map apart, into the maps from which any layout can be packed. */
#include "stage/import/parts.h"

#include "base/threads.h"
#include "compute/layout.h"
#include "stage/import/regions.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct tb_unpacker {
    struct tb_importer *importer;
    struct tb_layout layout;
    struct tb_overlay overlay;
    uint32_t neutral;
    int field; /* the one being written */
    bool from_regions;
    struct tb_regions_place place;
    struct tb_godot_scene scene;

    struct tb_mutex lock;
    int layer_count;
    uint32_t varied; /* the bits that are anywhere not neutral */
};

static uint32_t *read_words(const struct tb_unpacker *unpacker, struct tb_rect rect,
                            struct tb_error *err)
{
    uint32_t *words = tb_alloc(tb_area(rect), sizeof *words, err);
    if (words && tb_overlay_read_words(&unpacker->overlay, rect, unpacker->neutral, words, err))
        return words;
    free(words);
    return NULL;
}

/* The overlay's weight, of 255. */
static int overlay_weight(struct tb_texel texel)
{
    return (int)lrint(texel.blend * UINT8_MAX);
}

static bool survey_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker;
    struct tb_unpacker *unpacker = context;
    struct tb_map_shape shape = tb_folder_map_shape(unpacker->importer->folder, "control.tif");
    struct tb_rect rect = tb_tile_rect(&shape, tile);
    uint32_t *words = read_words(unpacker, rect, err), varied = 0;
    int last = 0;
    for (size_t i = 0; words && i < tb_area(rect); i++) {
        struct tb_texel texel = tb_layout_unpack(&unpacker->layout, words[i]);
        last = TB_MAX(last,
                      overlay_weight(texel) > 0 ? TB_MAX(texel.base, texel.overlay) : texel.base);
        varied |= words[i] ^ unpacker->neutral;
    }
    tb_lock(&unpacker->lock);
    unpacker->layer_count = TB_MAX(unpacker->layer_count, last + 1);
    unpacker->varied |= varied;
    tb_unlock(&unpacker->lock);
    bool ok = words != NULL;
    free(words);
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
    struct tb_map_shape shape = tb_folder_map_shape(importer->folder, "control.tif");
    if (!tb_parallel(importer->run->jobs, tb_tile_count(&shape), survey_tile, unpacker, err))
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
    unpacker->lock = (struct tb_mutex)TB_MUTEX_INIT;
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
    if (unpacker)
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

bool tb_unpack_weights(void *context, struct tb_rect rect, void *planes, int worker,
                       struct tb_error *err)
{
    (void)worker;
    const struct tb_unpacker *unpacker = context;
    size_t count = tb_area(rect);
    uint8_t *weights = memset(planes, 0, count * unpacker->layer_count);
    uint32_t *words = read_words(unpacker, rect, err);
    if (!words)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct tb_texel texel = tb_layout_unpack(&unpacker->layout, words[i]);
        int share = overlay_weight(texel), last = unpacker->layer_count - 1;
        weights[TB_MIN(texel.base, last) * count + i] = UINT8_MAX - share;
        weights[TB_MIN(texel.overlay, last) * count + i] += share;
    }
    free(words);
    return true;
}

static bool is_used(const struct tb_unpacker *unpacker, int field)
{
    return unpacker->varied & tb_field_put(&unpacker->layout.fields[field], UINT32_MAX);
}

static bool unpack_field(const struct tb_unpacker *unpacker, int field, struct tb_rect rect,
                         void *samples, struct tb_error *err)
{
    uint32_t *words = read_words(unpacker, rect, err);
    if (!words)
        return false;
    for (size_t i = 0; i < tb_area(rect); i++) {
        struct tb_texel texel = tb_layout_unpack(&unpacker->layout, words[i]);
        if (field == TB_HOLE || field == TB_NAVIGABLE)
            ((uint8_t *)samples)[i] = field == TB_HOLE ? texel.hole : texel.navigable;
        else if (field == TB_ROTATION || field == TB_SCALE)
            ((float *)samples)[i] = (float)(field == TB_ROTATION ? texel.turns : texel.scale);
        else
            ((uint32_t *)samples)[i] = tb_field_get(&unpacker->layout.fields[field], words[i]);
    }
    free(words);
    return true;
}

bool tb_unpacker_has_holes(const struct tb_unpacker *unpacker)
{
    return is_used(unpacker, TB_HOLE);
}

bool tb_unpack_holes(struct tb_unpacker *unpacker, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err)
{
    return unpack_field(unpacker, TB_HOLE, rect, holes, err);
}

static bool fill_field(void *context, struct tb_rect rect, void *planes, int worker,
                       struct tb_error *err)
{
    (void)worker;
    const struct tb_unpacker *unpacker = context;
    return unpack_field(unpacker, unpacker->field, rect, planes, err);
}

static bool fill_words(void *context, struct tb_rect rect, void *words, int worker,
                       struct tb_error *err)
{
    (void)worker;
    const struct tb_unpacker *unpacker = context;
    return tb_overlay_read_words(&unpacker->overlay, rect, TB_NO_REGION_WORD, words, err);
}

bool tb_unpacker_write_fields(struct tb_unpacker *unpacker, struct tb_error *err)
{
    static const char *const maps[] = {[TB_ROTATION] = "rotation.tif",
                                       [TB_SCALE] = "scale.tif",
                                       [TB_HOLE] = "holes.tif",
                                       [TB_NAVIGABLE] = "navigable.tif"};
    struct tb_folder *folder = unpacker->importer->folder;
    for (int field = TB_ROTATION; field < unpacker->layout.field_count; field++) {
        struct tb_phrase name =
            field < TB_FIRST_CUSTOM
                ? tb_phrase("%s", maps[field])
                : tb_phrase("custom_%s.tif", unpacker->layout.fields[field].name);
        unpacker->field = field;
        /* With no scale map, pack writes the field's zero, which need not be a scale of 1. */
        bool needed =
            is_used(unpacker, field) ||
            (field == TB_SCALE && tb_field_get(&unpacker->layout.fields[field], unpacker->neutral));
        if (needed && !tb_folder_has(folder, name.text) &&
            !tb_folder_write_map(folder, name.text, fill_field, unpacker, err))
            return false;
    }
    return !unpacker->from_regions ||
           tb_folder_write_map(folder, TB_REGION_WORDS_MAP, fill_words, unpacker, err);
}
