/* The terrain's own maps, as sources of images. */
#include "export/common/fitted.h"
#include "export/common/starters.h"
#include "export/images/images.h"
#include "ops/drainage/drainage.h"
#include "ops/ops.h"
#include "stage/import/cached_flow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct image_reading {
    const struct tb_terrain *terrain;
    struct tb_node *map;
};

static bool fill_band(void *context, struct tb_rect rect, void *const *pictures, int worker,
                      struct tb_error *err)
{
    (void)worker;
    return tb_read(((struct image_reading *)context)->map, rect, 0, pictures[0], err);
}

static bool fill_layers(void *context, struct tb_rect rect, void *const *pictures, int worker,
                        struct tb_error *err)
{
    (void)worker;
    struct tb_node *weights = ((struct image_reading *)context)->map;
    for (int layer = 0; layer < weights->shape.bands; layer++)
        if (!tb_read(weights, rect, layer, pictures[layer], err))
            return false;
    return true;
}

static bool fill_rgba(void *context, struct tb_rect rect, void *const *pictures, int worker,
                      struct tb_error *err)
{
    (void)worker;
    return tb_read_rgba(((struct image_reading *)context)->map, rect, pictures, err);
}

/* East, north and up. A tile's edge takes its slope from the ground beyond it. */
static bool fill_normals(void *context, struct tb_rect rect, void *const *pictures, int worker,
                         struct tb_error *err)
{
    (void)worker;
    size_t texels = tb_area(rect);
    uint8_t *parts = tb_alloc(2, texels, err), *rgb = pictures[0];
    bool ok =
        parts && tb_read(((struct image_reading *)context)->map, rect, TB_ALL_BANDS, parts, err);
    for (size_t i = 0; ok && i < texels; i++) {
        int east = 2 * parts[i] - 255, north = 2 * parts[texels + i] - 255;
        *rgb++ = parts[i];
        *rgb++ = parts[texels + i];
        *rgb++ = (uint8_t)(128 + sqrt(TB_MAX(255 * 255 - east * east - north * north, 0)) / 2);
    }
    free(parts);
    return ok;
}

static struct tb_phrase layer_stem(void *context, int layer)
{
    return tb_layer_stem(((struct image_reading *)context)->terrain, layer);
}

static struct tb_phrase weights_stem(void *context, int index)
{
    (void)context;
    return tb_phrase("weights%d", index);
}

static const struct image_kind {
    const char *name, *file; /* the file that it is made from, where that has another name */
    enum tb_meaning meaning;
    int channels;
    tb_strip_filler *fill;
    struct tb_phrase (*stem)(void *context, int index);
} kinds[] = {
    {"height", NULL, TB_MEANS_METRES, 1, fill_band, NULL},
    {"weights", NULL, TB_MEANS_SHARES, 4, fill_rgba, weights_stem},
    {"layers", "weights", TB_MEANS_SHARES, 1, fill_layers, layer_stem},
    {"normal", "height", TB_MEANS_SHARES, 3, fill_normals, NULL},
    {"flow", "height", TB_MEANS_NUMBERS, 1, fill_band, NULL},
    {"wetness", "height", TB_MEANS_NUMBERS, 1, fill_band, NULL},
    {"sediment", "height", TB_MEANS_NUMBERS, 1, fill_band, NULL},
    {"control", NULL, TB_MEANS_WORDS, 1, fill_band, NULL},
    {"holes", NULL, TB_MEANS_SHARES, 1, fill_band, NULL},
    {"navigable", NULL, TB_MEANS_SHARES, 1, fill_band, NULL},
    {"color", NULL, TB_MEANS_SHARES, 4, fill_rgba, NULL},
    {"rotation", NULL, TB_MEANS_NUMBERS, 1, fill_band, NULL},
    {"scale", NULL, TB_MEANS_NUMBERS, 1, fill_band, NULL},
};

static bool find_kind(struct image_kind *kind, const char *name, struct tb_error *err)
{
    const char *names[TB_COUNT(kinds) + 2] = {[TB_COUNT(kinds)] = "custom_NAME"};
    for (size_t i = 0; i < TB_COUNT(kinds); i++)
        names[i] = kinds[i].name;
    if (strncmp(name, "custom_", 7) == 0) {
        *kind = (struct image_kind){name, NULL, TB_MEANS_WORDS, 1, fill_band, NULL};
        return true;
    }
    int index = tb_name_index(names, name);
    if (index < 0 || index >= (int)TB_COUNT(kinds))
        return tb_fail(err, TB_USAGE, "--images: \"%s\" is not %s%s", name,
                       tb_names_phrase(names).text, tb_suggestion(names, name, "").text);
    *kind = kinds[index];
    return true;
}

static struct tb_phrase file_of(const struct image_kind *kind)
{
    return tb_phrase("%s.tif", kind->file ? kind->file : kind->name);
}

static bool fits(const struct image_kind *kind, enum tb_image_format format)
{
    return kind->meaning != TB_MEANS_NUMBERS || format != TB_IMAGE_PNG;
}

bool tb_check_map_image(const struct tb_folder *folder, const char *name,
                        enum tb_image_format format, struct tb_error *err)
{
    struct image_kind kind;
    if (!find_kind(&kind, name, err))
        return false;
    if (strcmp(kind.name, "control") != 0 && !tb_folder_has(folder, file_of(&kind).text))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has no %s map; import one, or leave it out of --images",
                       folder->files.folder.text, kind.name);
    return fits(&kind, format) ||
           tb_fail(err, TB_USAGE,
                   "--images: PNG cannot hold %s's floats; give --image-format exr, raw or geotiff",
                   kind.name);
}

bool tb_write_map_image(struct tb_export_job *job, const char *name, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    enum tb_image_format format = job->options->image_format;
    struct image_kind kind;
    if (!find_kind(&kind, name, err))
        return false;
    if (!fits(&kind, format)) {
        tb_note(job->run, "image-left-out",
                "images: PNG cannot hold %s's floats; --image-format exr, raw or geotiff can",
                name);
        return true;
    }
    struct image_reading reading = {terrain, NULL};
    struct tb_image_source source = {
        .meaning = kind.meaning,
        .count = kind.stem ? tb_ceil_div(terrain->layer_count, kind.channels) : 1,
        .channels = kind.channels,
        .name = kind.name,
        .stem = kind.stem,
        .size = {terrain->width, terrain->height},
        .georef = &terrain->georef,
        .fill = kind.fill,
        .context = &reading,
    };
    bool steps = kind.meaning == TB_MEANS_METRES && tb_stores_steps(format);
    reading.map = tb_folder_open_map(job->folder, file_of(&kind).text, err);
    if (kind.fill == fill_normals)
        reading.map = tb_normals(reading.map, terrain->spacing, err);
    else if (strcmp(kind.name, "flow") == 0)
        reading.map = tb_rescale(tb_cached_flow(job->run, reading.map, err),
                                 terrain->spacing * terrain->spacing, 0, NAN, err);
    else if (strcmp(kind.name, "wetness") == 0)
        reading.map = tb_wetness(reading.map, tb_cached_flow(job->run, tb_share(reading.map), err),
                                 terrain->spacing, err);
    else if (strcmp(kind.name, "sediment") == 0)
        reading.map = tb_sediment(reading.map, terrain->spacing, err);
    else if (kind.fill == fill_band && kind.meaning == TB_MEANS_SHARES)
        reading.map = tb_flags(reading.map, UINT8_MAX, 0, err);
    bool ok = reading.map &&
              (!steps || tb_warn_of_clamping(job->run, terrain, tb_share(reading.map), err)) &&
              tb_write_images(job, &source, err);
    tb_node_close(reading.map);
    return ok;
}
