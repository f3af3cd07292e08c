/* The optional maps: holes, navigation, rotation, scale, colour and custom fields. */
#include "stage/import/rules.h"

#include "graph/work.h"
#include "stage/import/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum kind { HOLES, NAVIGABLE, ROTATION, SCALE, COLOR, CUSTOM, MOST_EXTRAS = CUSTOM + 32 };

struct extra {
    struct tb_importer *importer;
    enum kind kind;
    struct tb_phrase name;     /* of the map */
    struct tb_overlay overlay; /* holes may have no raster */
};

struct tb_extra_sources {
    struct extra items[MOST_EXTRAS];
    int count;
};

bool tb_stage_extra(struct tb_importer *importer, const char *name, struct tb_node *node,
                    struct tb_error *err)
{
    if (node && importer->ruling && strcmp(name, "navigable.tif") == 0)
        node = tb_ruling_narrow(importer->ruling, node, err);
    return tb_folder_write_map(importer->folder, name, node, err);
}

static struct tb_node *first_band(const struct extra *extra, struct tb_error *err)
{
    return tb_band(tb_overlay_values(&extra->overlay, err), 0, err);
}

static bool write_holes(const struct extra *extra, struct tb_error *err)
{
    struct tb_importer *importer = extra->importer;
    bool unpacks = importer->unpacker && tb_unpacker_has_holes(importer->unpacker);
    bool given = extra->overlay.raster || unpacks;
    struct tb_node *holes = extra->overlay.raster ? tb_flags(first_band(extra, err), 1, 0, err)
                            : unpacks ? tb_unpacker_field(importer->unpacker, TB_HOLE, err)
                                      : NULL;
    if (tb_shapes_make_holes(importer->shaping)) {
        struct tb_node *drawn = tb_shape_holes(importer->shaping, err);
        holes = given ? tb_either(holes, drawn, err) : drawn;
        given = true;
    }
    if (importer->unfilled) {
        struct tb_node *voids = tb_flags(tb_share(importer->unfilled), 0, 1, err);
        holes = given ? tb_either(holes, voids, err) : voids;
    }
    return (!given && !importer->unfilled) ||
           tb_stage_extra(importer, extra->name.text, holes, err);
}

static bool write_navigable(const struct extra *extra, struct tb_error *err)
{
    return tb_stage_extra(extra->importer, extra->name.text,
                          tb_flags(first_band(extra, err), 1, 1, err), err);
}

/* Floats stand as they are. Whole numbers go once round the circle, or are the multiplier. */
static bool write_floats(const struct extra *extra, struct tb_error *err)
{
    const struct tb_raster *raster = extra->overlay.raster;
    double scale = raster->scale;
    if (extra->kind == ROTATION && (raster->cell != TB_CELL_F32 || raster->full_scale > 1) &&
        scale == 1)
        scale = 1 / (raster->full_scale + 1);
    return tb_stage_extra(
        extra->importer, extra->name.text,
        tb_rescale(first_band(extra, err), scale, raster->offset, extra->kind == SCALE, err), err);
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

/* Light in a rendered picture may well pass 1, but a photograph saved as floats runs to 255. */
static void warn_of_color_range(const struct tb_raster *raster, double highest)
{
    double full = raster->full_scale;
    if (highest > 32 * full || (highest > 0 && highest <= full / 16))
        tb_warn(raster->run, "color-range",
                "%s: its brightest value is %.9g where white is %.9g, so it comes out nearly %s; "
                "stretch it, as `gdal_translate -ot Byte -scale 0 %.9g` does",
                raster->path.text, highest, full, highest > full ? "white" : "black", highest);
}

static bool write_color(const struct extra *extra, struct tb_error *err)
{
    const struct tb_raster *raster = extra->overlay.raster;
    float to_byte = (float)(UINT8_MAX / raster->full_scale);
    struct tb_node *values = tb_overlay_values(&extra->overlay, err);
    struct tb_node *survey = tb_survey(tb_share(values), -INFINITY, INFINITY, err);
    struct tb_node *color = tb_to_bytes(tb_share(survey), to_byte, UINT8_MAX, err);
    struct tb_node *alpha = color_has_alpha(raster)
                                ? tb_to_bytes(tb_share(values), to_byte, UINT8_MAX, err)
                                : tb_constant(tb_shape_like(values, 1, TB_CELL_U8), UINT8_MAX, err);
    const int bands[] = {color_band(raster, 0), color_band(raster, 1), color_band(raster, 2),
                         color_has_alpha(raster) ? color_band(raster, 3) : 0};
    bool ok = tb_stage_extra(
        extra->importer, extra->name.text,
        tb_stack(TB_INPUTS(color, tb_share(color), tb_share(color), alpha), bands, err), err);
    if (ok && raster->cell != TB_CELL_U8)
        warn_of_color_range(raster, tb_extremes_of(survey).highest);
    tb_node_close(survey);
    tb_node_close(values);
    return ok;
}

static bool write_custom(const struct extra *extra, struct tb_error *err)
{
    const struct tb_raster *raster = extra->overlay.raster;
    bool wide = raster->cell == TB_CELL_U32 || raster->cell == TB_CELL_I32;
    struct tb_node *numbers =
        tb_whole_numbers(wide ? tb_overlay_words(&extra->overlay, 0, err) : first_band(extra, err),
                         raster->cell, raster->has_nodata ? raster->nodata : NAN, err);
    bool ok = tb_stage_extra(extra->importer, extra->name.text, tb_share(numbers), err);
    if (ok && tb_fact_number(numbers))
        tb_warn(raster->run, "custom-rounded",
                "%s: has negative or fractional values, and a custom field holds whole numbers "
                "from 0; they were rounded and clamped, so scale or round the file",
                raster->path.text);
    tb_node_close(numbers);
    return ok;
}

static bool add_extra(struct tb_extra_sources *extras, struct tb_importer *importer, enum kind kind,
                      const char *name, const char *path, struct tb_error *err)
{
    if (!path && kind != HOLES)
        return true;
    struct extra *extra = &extras->items[extras->count++];
    *extra = (struct extra){importer, kind, .name = tb_phrase("%s.tif", name)};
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
    static bool (*const writers[])(const struct extra *, struct tb_error *) = {
        write_holes, write_navigable, write_floats, write_floats, write_color, write_custom};
    for (int i = 0; i < extras->count; i++)
        if (!writers[extras->items[i].kind](&extras->items[i], err))
            return false;
    return true;
}

void tb_extra_sources_close(struct tb_extra_sources *extras)
{
    for (int i = 0; extras && i < extras->count; i++)
        tb_overlay_close(&extras->items[i].overlay);
    free(extras);
}
