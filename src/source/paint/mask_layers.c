/* The layer table: which channel goes to which layer, and what is done to each. */
#include "source/paint/masks.h"

#include "base/json.h"
#include "source/paint/classes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 1024, SKIP = -1 };

/* A list such as "grass, rock,-,snow". */
struct names {
    struct tb_path text;
    const char *items[MOST_NAMES];
    int count;
};

static void split_names(struct names *names, const char *text)
{
    names->text = tb_path("%s", text ? text : "");
    names->count = 0;
    for (char *rest = *names->text.text ? names->text.text : NULL;
         rest && names->count < MOST_NAMES;) {
        char *name = rest;
        if ((rest = strchr(rest, ',')))
            *rest++ = 0;
        name += strspn(name, " ");
        for (char *end = name + strlen(name); end > name && end[-1] == ' ';)
            *--end = 0;
        names->items[names->count++] = name;
    }
}

static bool is_skip(const char *name)
{
    return !name[0] || strcmp(name, "-") == 0 || strcmp(name, "_") == 0;
}

/* As UTF-8 that fits, with no control characters. */
static struct tb_mask_layer named_layer(const char *name)
{
    struct tb_mask_layer layer = {0};
    json_t *text = tb_json_string(name);
    const char *clean = text ? json_string_value(text) : "";
    size_t length = TB_MIN(strlen(clean), sizeof layer.name - 8);
    while ((clean[length] & 0xC0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++)
        layer.name[i] = iscntrl((unsigned char)clean[i]) ? '?' : clean[i];
    json_decref(text);
    return layer;
}

static int find_layer(const struct tb_masks *masks, const char *name)
{
    struct tb_mask_layer wanted = named_layer(name);
    for (int i = 0; i < masks->layer_count; i++)
        if (strcmp(masks->layers[i].name, wanted.name) == 0)
            return i;
    return -1;
}

static bool layer_for(struct tb_masks *masks, const char *name, int *layer, struct tb_error *err)
{
    *layer = is_skip(name) ? SKIP : find_layer(masks, name);
    if (*layer >= 0 || is_skip(name))
        return true;
    if (masks->layer_count == TB_MAX_LAYERS)
        return tb_fail(
            err, TB_BAD_INPUT,
            "the masks make more than %d layers; sum or skip channels by naming them, as "
            "in --weights a,a,-,b=FILE",
            TB_MAX_LAYERS);
    masks->layers[ *layer = masks->layer_count++] = named_layer(name);
    return true;
}

static struct tb_phrase band_name(const struct tb_mask *mask, int band)
{
    const struct tb_raster *raster = mask->overlay.raster;
    if (band == mask->alpha_band && raster->has_alpha)
        return tb_phrase("a");
    return raster->is_rgb && band < 3 ? tb_phrase("%c", "rgb"[band]) : tb_phrase("%d", band + 1);
}

static struct tb_phrase default_name(const struct tb_masks *masks, const struct tb_mask *mask,
                                     int band, int count)
{
    struct tb_mask_layer stem = named_layer(is_skip(mask->stem.text) ? "layer" : mask->stem.text);
    stem = named_layer(tb_phrase("%.100s", stem.name).text);
    struct tb_phrase name = count == 1 ? tb_phrase("%s", stem.name)
                                       : tb_phrase("%s_%s", stem.name, band_name(mask, band).text);
    struct tb_phrase unique = name;
    for (int copy = 2; find_layer(masks, unique.text) >= 0; copy++)
        unique = tb_phrase("%s_%d", name.text, copy);
    return unique;
}

/* Whether a name is given to a channel or a class outright, or is the base layer's. */
static bool is_claimed(const struct tb_masks *masks, const char *name)
{
    struct names own;
    for (int file = 0; file < masks->file_count; file++) {
        split_names(&own, masks->files[file].names.text);
        for (int i = 0; i < own.count; i++)
            if (strcmp(own.items[i], name) == 0)
                return !is_skip(name);
    }
    for (int i = 0; masks->classes && i < tb_classes_layer_count(masks->classes); i++)
        if (strcmp(tb_classes_layer_name(masks->classes, i), name) == 0)
            return true;
    return false;
}

/* The names of --layer-names that are left for channels which have none. */
static void spare_names(const struct tb_masks *masks, struct names *names, int unnamed)
{
    const char *base = masks->options->base_layer;
    int kept = 0;
    for (int i = 0; i < names->count; i++)
        if (!is_claimed(masks, names->items[i]))
            names->items[kept++] = names->items[i];
    names->count = kept;
    for (int i = 0; base && names->count > unnamed && i < names->count; i++)
        if (strcmp(names->items[i], base) == 0) {
            memmove(&names->items[i], &names->items[i + 1], (--names->count - i) * sizeof(char *));
            break;
        }
}

static bool assign_file(struct tb_masks *masks, int file, const struct names *spare,
                        int *next_spare, int *bands, struct tb_error *err)
{
    const struct tb_mask *mask = &masks->files[file];
    const struct tb_raster *raster = mask->overlay.raster;
    struct names own;
    split_names(&own, mask->names.text);
    int count = tb_mask_layer_bands(mask, masks->options->alpha, bands);
    bool is_empty_mask = own.count == 1 && mask->traits.opaque && mask->traits.black &&
                         masks->options->alpha == TB_ALPHA_AUTO;
    if (own.count == raster->bands || is_empty_mask ||
        (own.count == 3 && raster->bands == 4 && count <= 3)) {
        count = own.count;
        for (int i = 0; i < count; i++)
            bands[i] = i;
    } else if (own.count > 0 && own.count != count) {
        return tb_fail(
            err, TB_USAGE,
            "%s: has %d channel%s in use, but %d named; name each, with - for one to skip",
            raster->path.text, count, count == 1 ? "" : "s", own.count);
    }
    for (int i = 0; i < count; i++) {
        struct tb_phrase name = own.count > 0      ? tb_phrase("%s", own.items[i])
                                : spare->count > 0 ? tb_phrase("%s", spare->items[(*next_spare)++])
                                                   : default_name(masks, mask, bands[i], count);
        int layer;
        if (!layer_for(masks, name.text, &layer, err))
            return false;
        if (layer != SKIP)
            masks->channels[masks->channel_count++] =
                (struct tb_mask_channel){file, bands[i], layer};
    }
    return true;
}

static bool assign_channels(struct tb_masks *masks, int *bands, struct tb_error *err)
{
    const struct tb_mask_options *options = masks->options;
    struct names listed;
    split_names(&listed, options->layer_names);
    int layer, unnamed = 0, next_spare = 0;
    bool base_listed = false;
    for (int i = 0; options->base_layer && i < listed.count; i++)
        base_listed |= strcmp(listed.items[i], options->base_layer) == 0;
    if (options->base_layer && !base_listed && !is_claimed(masks, options->base_layer) &&
        !layer_for(masks, options->base_layer, &layer, err))
        return false;
    for (int i = 0; i < listed.count; i++)
        if (!layer_for(masks, listed.items[i], &layer, err))
            return false;
    for (int i = 0; masks->classes && i < tb_classes_layer_count(masks->classes); i++)
        if (!layer_for(masks, tb_classes_layer_name(masks->classes, i), &masks->class_layers[i],
                       err))
            return false;
    for (int i = 0; i < masks->file_count; i++)
        if (!masks->files[i].names.text[0])
            unnamed += tb_mask_layer_bands(&masks->files[i], options->alpha, bands);
    spare_names(masks, &listed, unnamed);
    if (options->layer_names && unnamed > 0 && listed.count != unnamed)
        return tb_fail(err, TB_USAGE,
                       "--layer-names: has %d names for %d channels in use; name each, with - for "
                       "one to skip (--alpha layer counts an opaque alpha too)",
                       listed.count, unnamed);
    for (int i = 0; i < masks->file_count; i++)
        if (!assign_file(masks, i, &listed, &next_spare, bands, err))
            return false;
    return masks->layer_count > 0 || tb_fail(err, TB_USAGE, "--weights: every channel is skipped");
}

/* By name, or by number from 0. */
static struct tb_mask_layer *chosen_layer(struct tb_masks *masks, const char *option,
                                          const char *name, struct tb_error *err)
{
    double number = find_layer(masks, name);
    if (number >= 0 || (tb_parse_numbers(name, "", 1, &number) && number >= 0 &&
                        number < masks->layer_count && number == (int)number))
        return &masks->layers[(int)number];
    const char *names[TB_MAX_LAYERS + 1] = {0};
    for (int i = 0; i < masks->layer_count; i++)
        names[i] = masks->layers[i].name;
    tb_error_set(err, TB_USAGE, "--%s: \"%s\" is not a layer: %s", option, name,
                 tb_names_phrase(names).text);
    return NULL;
}

static bool adjust_layers(struct tb_masks *masks, struct tb_error *err)
{
    const struct tb_mask_options *options = masks->options;
    for (int i = 0; i < options->invert.count; i++) {
        struct tb_mask_layer *layer = chosen_layer(masks, "invert", options->invert.items[i], err);
        if (!layer)
            return false;
        layer->inverted = true;
    }
    for (int i = 0; i < options->levels.count; i++) {
        const char *text = options->levels.items[i], *equals = strrchr(text, '=');
        double ends[2];
        if (!equals || !tb_parse_numbers(equals + 1, ":", 2, ends) || ends[0] > ends[1] ||
            ends[0] < 0 || ends[1] > 1e6)
            return tb_fail(err, TB_USAGE,
                           "--mask-levels: \"%s\" is not LAYER=LOW:HIGH, as in snow=0.2:0.8", text);
        struct tb_mask_layer *layer = chosen_layer(
            masks, "mask-levels", tb_phrase("%.*s", (int)(equals - text), text).text, err);
        if (!layer)
            return false;
        layer->levels = (struct tb_range){true, ends[0], ends[1]};
    }
    return true;
}

static bool is_bytewise(const struct tb_masks *masks)
{
    const struct tb_mask_options *options = masks->options;
    bool bytewise = masks->channel_count == masks->layer_count && !masks->classes &&
                    masks->base_layer < 0 && options->invert.count + options->levels.count == 0 &&
                    options->combine != TB_COMBINE_STACK;
    bool fed[TB_MAX_LAYERS] = {0};
    for (int i = 0; bytewise && i < masks->channel_count; i++) {
        const struct tb_overlay *overlay = &masks->files[masks->channels[i].mask].overlay;
        const struct tb_raster *raster = overlay->raster;
        bytewise = overlay->direct && !overlay->alpha_is_cover && raster->cell == TB_CELL_U8 &&
                   raster->full_scale == UINT8_MAX &&
                   (!raster->has_nodata || raster->nodata == 0 || raster->nodata == UINT8_MAX) &&
                   !fed[masks->channels[i].layer];
        fed[masks->channels[i].layer] = true;
    }
    return bytewise;
}

bool tb_masks_assign(struct tb_masks *masks, struct tb_error *err)
{
    size_t total = 1;
    for (int i = 0; i < masks->file_count; i++)
        total += masks->files[i].overlay.raster->bands;
    free(masks->channels);
    masks->layer_count = masks->channel_count = 0;
    masks->channels = tb_alloc(total, sizeof *masks->channels, err);
    int *bands = tb_alloc(total, sizeof *bands, err);
    bool ok =
        masks->channels && bands && assign_channels(masks, bands, err) && adjust_layers(masks, err);
    free(bands);
    masks->base_layer =
        masks->options->base_layer ? find_layer(masks, masks->options->base_layer) : -1;
    masks->bytewise = ok && is_bytewise(masks);
    return ok;
}

struct tb_phrase tb_masks_origin(const struct tb_masks *masks, int layer)
{
    struct tb_text text = {0};
    for (int i = 0; masks->classes && i < tb_classes_layer_count(masks->classes); i++)
        if (masks->class_layers[i] == layer)
            tb_text_add(&text, "%s", tb_classes_origin(masks->classes, i).text);
    for (int i = 0; i < masks->channel_count; i++) {
        const struct tb_mask *mask = &masks->files[masks->channels[i].mask];
        if (masks->channels[i].layer != layer)
            continue;
        tb_text_add(&text, "%s%s", text.length ? " + " : "",
                    tb_path_name(mask->overlay.raster->path.text));
        if (mask->overlay.raster->bands > 1)
            tb_text_add(&text, " channel %s", band_name(mask, masks->channels[i].band).text);
    }
    const struct tb_mask_layer *own = &masks->layers[layer];
    if (own->levels.given)
        tb_text_add(&text, ", levelled to %g:%g", own->levels.min, own->levels.max);
    if (own->inverted)
        tb_text_add(&text, ", inverted");
    if (layer == masks->base_layer)
        tb_text_add(&text, "%sthe remainder", text.length ? " + " : "");
    struct tb_phrase origin = tb_phrase("%s", text.length ? text.data : "nothing");
    tb_text_free(&text);
    return origin;
}
