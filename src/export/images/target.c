/* The images target: any map, or any level of the atlas, as PNG, EXR, raw or GeoTIFF. */
#include "base/os/search.h"
#include "export/common/starters.h"
#include "export/images/images.h"
#include "kernels/heights.h"
#include "stage/atlas/geometry.h"

#include <stdlib.h>
#include <string.h>

struct encoding {
    const struct tb_image_source *source;
    const struct tb_terrain *terrain;
    enum tb_image_format format;
};

bool tb_stores_steps(enum tb_image_format format)
{
    return format == TB_IMAGE_PNG || format == TB_IMAGE_RAW;
}

static struct tb_picture picture_of(const struct tb_image_source *source,
                                    enum tb_image_format format, const char *stem)
{
    enum tb_depth depth = TB_DEPTH_F32;
    if (source->meaning == TB_MEANS_WORDS && format == TB_IMAGE_PNG)
        return tb_picture(stem, format, TB_DEPTH_U8, 4);
    if (source->meaning <= TB_MEANS_STEPS && tb_stores_steps(format))
        depth = TB_DEPTH_U16;
    else if (source->meaning == TB_MEANS_SHARES && format != TB_IMAGE_EXR)
        depth = TB_DEPTH_U8;
    else if (source->meaning == TB_MEANS_WORDS && format != TB_IMAGE_EXR)
        depth = TB_DEPTH_U32;
    return tb_picture(stem, format, depth, source->channels);
}

static bool fill_steps(const struct encoding *encoding, struct tb_rect rect, uint16_t *steps,
                       int worker, struct tb_error *err)
{
    const struct tb_terrain *terrain = encoding->terrain;
    void *metres = tb_alloc(tb_area(rect), sizeof(float), err);
    bool ok =
        metres && encoding->source->fill(encoding->source->context, rect, &metres, worker, err);
    if (ok) {
        TB_BEST(tb_quantise_heights, steps, metres, tb_area(rect), terrain->height_min,
                terrain->height_max);
    }
    free(metres);
    return ok;
}

static bool fill_encoded(void *context, struct tb_rect rect, void *const *pictures, int worker,
                         struct tb_error *err)
{
    const struct encoding *encoding = context;
    const struct tb_image_source *source = encoding->source;
    if (source->meaning == TB_MEANS_METRES && tb_stores_steps(encoding->format))
        return fill_steps(encoding, rect, pictures[0], worker, err);
    if (!source->fill(source->context, rect, pictures, worker, err))
        return false;
    bool widen = source->meaning == TB_MEANS_SHARES && encoding->format == TB_IMAGE_EXR;
    for (int picture = 0; widen && picture < source->count; picture++)
        for (size_t i = tb_area(rect) * source->channels; i-- > 0;)
            ((float *)pictures[picture])[i] = ((const uint8_t *)pictures[picture])[i] / 255.0F;
    return true;
}

static void report(struct tb_export_job *job, const struct tb_pictures *pictures)
{
    static const char *const types[] = {"u8", "u16", "u32", "f32"};
    struct tb_size tiles = tb_pictures_tiles(pictures);
    bool tiled = pictures->numbering != TB_UNNUMBERED;
    for (const struct tb_picture *picture = pictures->items;
         picture < pictures->items + pictures->count; picture++) {
        struct tb_phrase name =
            tb_phrase("%s%s.%s", picture->stem, tb_tile_pattern(pictures->numbering),
                      tb_picture_extension(picture));
        json_object_set_new(json_object_get(job->settings, "images"), picture->stem,
                            json_pack("{ss ss si s[ii] s[ii] sb}", "file", name.text, //
                                      "type", types[picture->depth],                  //
                                      "channels", picture->channels,                  //
                                      "size", pictures->size.width, pictures->size.height, "tiles",
                                      tiles.width, tiles.height, //
                                      "shared_edges", tiled && pictures->shared));
        tb_say(job->run, "  %-28s %d x %d, %d x %s%s", name.text, pictures->size.width,
               pictures->size.height, picture->channels, types[picture->depth],
               tiled ? tb_phrase(", in %d x %d tiles", tiles.width, tiles.height).text : "");
    }
}

static struct tb_pictures cutting(const struct tb_export_options *options, struct tb_size size,
                                  bool abut)
{
    return (struct tb_pictures){.size = size,
                                .numbering =
                                    options->tile == TB_UNSET ? TB_UNNUMBERED : TB_FROM_NORTH,
                                .tile = {options->tile, options->tile},
                                .shared = !abut && !options->abut};
}

bool tb_write_images(struct tb_export_job *job, const struct tb_image_source *source,
                     struct tb_error *err)
{
    struct encoding encoding = {source, &job->folder->terrain, job->options->image_format};
    struct tb_picture items[TB_MAX_LAYERS];
    for (int i = 0; i < source->count; i++) {
        struct tb_phrase stem =
            source->stem ? source->stem(source->context, i) : tb_phrase("%s", source->name);
        items[i] = picture_of(source, encoding.format, stem.text);
    }
    if (json_object_get(json_object_get(job->settings, "images"), items[0].stem))
        return true; /* it was asked for twice */
    struct tb_pictures pictures = cutting(job->options, source->size, source->abut);
    pictures.items = items;
    pictures.count = source->count;
    pictures.georef = source->georef;
    pictures.fill = fill_encoded;
    pictures.context = &encoding;
    report(job, &pictures);
    return tb_check_tile_count(tb_pictures_tiles(&pictures), err) &&
           tb_pictures_write(job, &pictures, err);
}

/* The names in --images, or those of the imported maps. A new reference. */
static json_t *wanted_names(const struct tb_folder *folder, const struct tb_export_options *options)
{
    static const char *const not_images[] = {"pairs.tif", "control.tif", "regions.tif", NULL};
    if (options->images)
        return tb_split_names(options->images);
    json_t *names = json_array(), *hash;
    const char *file;
    json_object_foreach (folder->files.outputs, file, hash)
        if (options->level == TB_UNSET && tb_ends_with(file, ".tif") &&
            tb_name_index(not_images, file) < 0)
            json_array_append_new(names, json_stringn(file, strlen(file) - strlen(".tif")));
    return names;
}

static enum tb_stage needs_for(const struct tb_export_options *options)
{
    if (options->level != TB_UNSET)
        return options->level > 0 ? TB_MIPS : TB_ATLAS;
    return options->images && tb_find_in_any_case(options->images, "control") ? TB_PACK : TB_IMPORT;
}

static bool check_level_name(const char *name, struct tb_error *err)
{
    return strncasecmp(name, "weights", 7) == 0 || tb_name_index(tb_atlas_kind_names, name) >= 0 ||
           tb_fail(err, TB_USAGE, "--images: with --level, \"%s\" is not %s", name,
                   tb_names_phrase(tb_atlas_kind_names).text);
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_size size = {folder->terrain.width, folder->terrain.height};
    struct tb_pictures pictures = cutting(options, size, false);
    bool level = options->level != TB_UNSET;
    if (options->abut && options->tile == TB_UNSET)
        return tb_fail(err, TB_USAGE, "--abut needs --tile N");
    if (!level && !tb_check_tile_count(tb_pictures_tiles(&pictures), err))
        return false;
    if (!options->images)
        return true;
    json_t *names = tb_split_names(options->images), *name;
    size_t i;
    bool ok = json_array_size(names) > 0 || tb_fail(err, TB_USAGE, "--images: name a map");
    json_array_foreach (names, i, name)
        ok = ok && (level ? check_level_name(json_string_value(name), err)
                          : tb_check_map_image(folder, json_string_value(name),
                                               options->image_format, err));
    json_decref(names);
    return ok;
}

static bool write_images(struct tb_export_job *job, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    const struct tb_export_options *options = job->options;
    bool level = options->level != TB_UNSET, ok = true;
    json_object_update_new(job->settings,
                           json_pack("{s[ff] s[ff] s{}}", "spacing", terrain->spacing,
                                     terrain->spacing, "height_range", terrain->height_min,
                                     terrain->height_max, "images"));
    tb_export_layer_names(job);
    json_t *names = wanted_names(job->folder, options), *name;
    size_t i;
    json_array_foreach (names, i, name)
        ok = ok && (level ? tb_write_level_images
                          : tb_write_map_image)(job, json_string_value(name), err);
    json_decref(names);
    if (level && !options->images)
        ok = tb_write_level_images(job, NULL, err);
    tb_say(job->run, "  The terrain's samples are %.10g m apart, and the first row is north.",
           terrain->spacing);
    if (level)
        tb_say(job->run,
               "  These are the atlas's blocks side by side, borders repeated, with texels about "
               "%.6g m apart.",
               terrain->spacing * (1 << options->level));
    if (tb_stores_steps(options->image_format))
        tb_say(job->run, "  Heights 0 and 65535 are %.10g and %.10g m%s.", terrain->height_min,
               terrain->height_max, options->image_format == TB_IMAGE_RAW ? ", little-endian" : "");
    return ok;
}

const struct tb_target tb_target_images = {
    .name = "images",
    .options = (const char *const[]){"images", "image-format", "level", "tile", "abut", NULL},
    .needs_for = needs_for,
    .has_parts = true,
    .check = check,
    .write = write_images,
};
