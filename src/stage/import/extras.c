/* The optional maps: holes, navigation, rotation, scale, colour and custom fields. */
#include "stage/import/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum kind { HOLES, NAVIGABLE, ROTATION, SCALE, COLOR, CUSTOM, MOST_EXTRAS = CUSTOM + 32 };

struct extra {
    struct tb_importer *importer;
    enum kind kind;
    struct tb_phrase name;         /* of the map */
    struct tb_overlay overlay;     /* holes may have no raster */
    atomic_bool has_stray;         /* a value that the map cannot hold */
    struct tb_height_tally levels; /* of a colour map */
};

struct tb_extra_sources {
    struct extra items[MOST_EXTRAS];
    int count;
};

static bool read_flags(const struct extra *extra, struct tb_rect rect, bool absent, uint8_t *flags,
                       struct tb_error *err)
{
    float *values = tb_alloc_floats(tb_area(rect), err);
    bool ok = values && tb_overlay_read(&extra->overlay, rect, 0, values, err);
    for (size_t i = 0; ok && i < tb_area(rect); i++)
        flags[i] = isnan(values[i]) ? absent : values[i] != 0;
    free(values);
    return ok;
}

static bool fill_holes(void *context, struct tb_rect rect, void *planes, int worker,
                       struct tb_error *err)
{
    (void)worker;
    const struct extra *extra = context;
    const struct tb_importer *importer = extra->importer;
    uint8_t *holes = memset(planes, 0, tb_area(rect));
    if (extra->overlay.raster
            ? !read_flags(extra, rect, false, holes, err)
            : importer->unpacker && !tb_unpack_holes(importer->unpacker, rect, holes, err))
        return false;
    if (!importer->unfilled)
        return true;
    float *heights = tb_alloc_floats(tb_area(rect), err);
    bool ok = heights && tb_map_read(importer->unfilled, rect, 0, heights, err);
    for (size_t i = 0; ok && i < tb_area(rect); i++)
        holes[i] |= isnan(heights[i]) != 0;
    free(heights);
    return ok;
}

static bool fill_navigable(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    (void)worker;
    return read_flags(context, rect, true, planes, err);
}

/* Floats stand as they are. Whole numbers go once round the circle, or are the multiplier itself.
 */
static bool fill_floats(void *context, struct tb_rect rect, void *planes, int worker,
                        struct tb_error *err)
{
    (void)worker;
    const struct extra *extra = context;
    const struct tb_raster *raster = extra->overlay.raster;
    float *values = planes, neutral = extra->kind == SCALE;
    if (!tb_overlay_read(&extra->overlay, rect, 0, values, err))
        return false;
    double scale = raster->scale;
    if (extra->kind == ROTATION && (raster->cell != TB_CELL_F32 || raster->full_scale > 1) &&
        scale == 1)
        scale = 1 / (raster->full_scale + 1);
    TB_BEST(tb_scale_floats, values, tb_area(rect), scale, raster->offset);
    for (size_t i = 0; i < tb_area(rect); i++)
        values[i] = isfinite(values[i]) ? values[i] : neutral;
    return true;
}

/* A picture of two channels has no way to be anything but grey and alpha. */
static bool color_has_alpha(const struct tb_raster *raster)
{
    return raster->has_alpha || (raster->bands == 2 && !raster->placed);
}

static int color_band(const struct tb_raster *raster, int channel)
{
    if (channel == 3)
        return raster->bands - 1;
    return raster->color_bands[0] ? raster->color_bands[channel] - 1
           : raster->bands > 2    ? channel
                                  : 0;
}

static bool fill_color(void *context, struct tb_rect rect, void *planes, int worker,
                       struct tb_error *err)
{
    (void)worker;
    struct extra *extra = context;
    const struct tb_raster *raster = extra->overlay.raster;
    size_t count = tb_area(rect);
    float *values = tb_alloc_floats(count, err), to_byte = (float)(UINT8_MAX / raster->full_scale);
    bool ok = values != NULL;
    memset(planes, UINT8_MAX, 4 * count);
    for (int channel = 0; ok && channel < 3 + color_has_alpha(raster); channel++) {
        uint8_t *plane = (uint8_t *)planes + channel * count;
        ok = tb_overlay_read(&extra->overlay, rect, color_band(raster, channel), values, err);
        for (size_t i = 0; ok && i < count; i++)
            plane[i] = isnan(values[i])
                           ? UINT8_MAX
                           : (uint8_t)TB_CLAMP(values[i] * to_byte + 0.5F, 0, UINT8_MAX);
        if (ok && channel < 3 && raster->cell != TB_CELL_U8)
            tb_tally_heights(&extra->levels, values, count);
    }
    free(values);
    return ok;
}

/* Light in a rendered picture may well pass 1, but a photograph saved as floats runs to 255. */
static void warn_of_color_range(const struct extra *extra)
{
    const struct tb_raster *raster = extra->overlay.raster;
    double highest = extra->levels.highest, full = raster->full_scale;
    if (highest > 32 * full || (highest > 0 && highest <= full / 16))
        tb_warn(raster->run, "color-range",
                "%s: its brightest value is %.9g where white is %.9g, so it comes out nearly %s; "
                "stretch it, as `gdal_translate -ot Byte -scale 0 %.9g` does",
                raster->path.text, highest, full, highest > full ? "white" : "black", highest);
}

static bool fill_custom(void *context, struct tb_rect rect, void *planes, int worker,
                        struct tb_error *err)
{
    (void)worker;
    struct extra *extra = context;
    const struct tb_raster *raster = extra->overlay.raster;
    uint32_t *numbers = planes;
    bool wide = raster->cell == TB_CELL_U32 || raster->cell == TB_CELL_I32, has_stray = false;
    if (!(wide ? tb_overlay_read_words(&extra->overlay, rect, 0, numbers, err)
               : tb_overlay_read(&extra->overlay, rect, 0, planes, err)))
        return false;
    for (size_t i = 0; i < tb_area(rect); i++) {
        float narrow;
        memcpy(&narrow, &numbers[i], sizeof narrow);
        double value = !wide                         ? narrow
                       : raster->cell == TB_CELL_I32 ? (double)(int32_t)numbers[i]
                                                     : numbers[i];
        value = isnan(value) || (raster->has_nodata && value == raster->nodata) ? 0 : value;
        numbers[i] = (uint32_t)TB_CLAMP(rint(value), 0, UINT32_MAX);
        has_stray |= numbers[i] != value;
    }
    if (has_stray)
        extra->has_stray = true;
    return true;
}

static bool add_extra(struct tb_extra_sources *extras, struct tb_importer *importer, enum kind kind,
                      const char *name, const char *path, struct tb_error *err)
{
    if (!path && kind != HOLES)
        return true;
    struct extra *extra = &extras->items[extras->count++];
    *extra = (struct extra){importer, kind, .name = tb_phrase("%s.tif", name),
                            .levels = tb_height_tally()};
    enum tb_role role = kind == COLOR       ? TB_ROLE_COLOR
                        : kind <= NAVIGABLE ? TB_ROLE_MASK
                                            : TB_ROLE_NUMBERS;
    enum tb_resampling method = kind == COLOR || kind == SCALE ? TB_LINEAR : TB_NEAREST;
    if (!path || !tb_overlay_open(&extra->overlay, &importer->frame, path, role, method, err))
        return !path;
    const struct tb_raster *raster = extra->overlay.raster;
    int unused = raster->bands - color_has_alpha(raster) - (raster->bands > 2 ? 3 : 1);
    if (kind == COLOR && raster->bands > 4 && !raster->is_rgb && !raster->color_bands[0])
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d bands, and does not say which are red, green and blue; "
                       "`gdal_translate -b` takes them out",
                       path, raster->bands);
    if (kind == COLOR && unused > 0)
        tb_note(importer->run, "band-unused",
                "%s: left out %d of its %d bands, which it does not mark as colour or alpha", path,
                unused, raster->bands);
    if (kind != COLOR && raster->bands > 1)
        tb_note(importer->run, "first-band", "%s: took the first of its %d channels for %s", path,
                raster->bands, extra->name.text);
    return true;
}

static bool add_custom(struct tb_extra_sources *extras, struct tb_importer *importer,
                       const char *argument, struct tb_error *err)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    size_t length = strspn(argument, letters);
    if (length == 0 || length > 63 || argument[length] != '=' || !argument[length + 1])
        return tb_fail(err, TB_USAGE,
                       "--custom: \"%s\" is not NAME=FILE, with a name of letters, digits, _ and -",
                       argument);
    struct tb_phrase name = tb_phrase("custom_%.*s", (int)length, argument);
    for (int i = 0; i < extras->count; i++)
        if (strcmp(extras->items[i].name.text, tb_phrase("%s.tif", name.text).text) == 0)
            return tb_fail(err, TB_USAGE, "--custom: %.*s is given twice", (int)length, argument);
    if (extras->count == MOST_EXTRAS)
        return tb_fail(err, TB_USAGE, "--custom: a control word has no room for so many fields");
    return add_extra(extras, importer, CUSTOM, name.text, argument + length + 1, err);
}

struct tb_extra_sources *tb_extra_sources_open(struct tb_importer *importer, struct tb_error *err)
{
    static const char *const names[] = {"holes", "navigable", "rotation", "scale", "color"};
    const struct tb_extra_options *options = &importer->options->extras;
    const char *paths[] = {options->holes, options->navigable, options->rotation, options->scale,
                           options->color};
    struct tb_extra_sources *extras = tb_alloc(1, sizeof *extras, err);
    bool ok = extras != NULL;
    for (enum kind kind = HOLES; ok && kind < CUSTOM; kind++)
        ok = add_extra(extras, importer, kind, names[kind], paths[kind], err);
    for (int i = 0; ok && i < options->custom.count; i++)
        ok = add_custom(extras, importer, options->custom.items[i], err);
    if (ok)
        return extras;
    tb_extra_sources_close(extras);
    return NULL;
}

bool tb_extra_sources_write(struct tb_extra_sources *extras, struct tb_error *err)
{
    static tb_tile_filler *const fillers[] = {fill_holes,  fill_navigable, fill_floats,
                                              fill_floats, fill_color,     fill_custom};
    for (struct extra *extra = extras->items; extra < extras->items + extras->count; extra++) {
        struct tb_importer *importer = extra->importer;
        if (!extra->overlay.raster && !importer->unfilled &&
            !(importer->unpacker && tb_unpacker_has_holes(importer->unpacker)))
            continue;
        if (!tb_folder_write_map(importer->folder, extra->name.text, fillers[extra->kind], extra,
                                 err))
            return false;
        if (extra->kind == COLOR)
            warn_of_color_range(extra);
        if (extra->has_stray)
            tb_warn(importer->run, "custom-rounded",
                    "%s: has negative or fractional values, and a custom field holds whole numbers "
                    "from 0; they were rounded and clamped, so scale or round the file",
                    extra->overlay.raster->path.text);
    }
    return true;
}

void tb_extra_sources_close(struct tb_extra_sources *extras)
{
    for (int i = 0; extras && i < extras->count; i++)
        tb_overlay_close(&extras->items[i].overlay);
    free(extras);
}
