#include "source/paint/masks.h"

#include "base/hash.h"
#include "base/threads.h"
#include "kernels/shares.h"
#include "source/paint/classes.h"
#include "source/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AMOUNTS = 1 << 20 }; /* floats that one thread holds, over all layers */

/* A file may have '=' in its name. */
static const char *path_in(const char *argument)
{
    size_t names = strcspn(argument, "=/");
    bool named =
        names > 0 && argument[names] == '=' && tb_path_stamp(argument).kind == TB_PATH_ABSENT;
    return named ? argument + names + 1 : argument;
}

static bool names_every_band(const struct tb_mask *mask)
{
    int names = mask->names.text[0] != 0;
    for (const char *at = mask->names.text; *at; at++)
        names += *at == ',';
    return names == mask->overlay.raster->bands;
}

static bool place_files(struct tb_masks *masks, const struct tb_frame *frame,
                        struct tb_gathering *gathering, struct tb_error *err)
{
    if (!(masks->files = tb_alloc(gathering->count + 1, sizeof *masks->files, err)))
        return false;
    for (int i = 0; i < gathering->count; i++) {
        struct tb_gathered *item = &gathering->items[i];
        struct tb_mask *mask = &masks->files[masks->file_count++];
        struct tb_raster *raster = item->raster;
        const char *argument = masks->options->weights.items[item->argument];
        mask->stem = item->stem;
        mask->names = tb_path("%.*s", (int)TB_MAX(path_in(argument) - argument - 1, 0), argument);
        /* Photoshop saves an alpha channel as a fourth band of no stated kind. */
        mask->alpha_band =
            raster->has_alpha || (raster->is_rgb && raster->bands == 4) ? raster->bands - 1 : -1;
        item->raster = NULL;
        if (!tb_overlay_place(&mask->overlay, frame, raster, TB_LINEAR, err))
            return false;
        mask->overlay.alpha_is_cover &=
            masks->options->alpha == TB_ALPHA_AUTO && !names_every_band(mask);
    }
    return true;
}

static bool open_files(struct tb_masks *masks, const struct tb_frame *frame, struct tb_error *err)
{
    struct tb_list arguments = masks->options->weights;
    struct tb_list paths = {tb_alloc(arguments.count + 1, sizeof(char *), err), arguments.count};
    for (int i = 0; paths.items && i < paths.count; i++)
        paths.items[i] = path_in(arguments.items[i]);
    struct tb_gathering gathering = {0};
    bool ok = paths.items && tb_frame_gather(frame, &gathering, paths, TB_ROLE_MASK, err) &&
              place_files(masks, frame, &gathering, err);
    tb_gathering_close(&gathering);
    free(paths.items);
    return ok;
}

static bool guess_traits(void *context, size_t file, int worker, struct tb_error *err)
{
    (void)worker;
    struct tb_mask *mask = &((struct tb_masks *)context)->files[file];
    return names_every_band(mask) || mask->overlay.alpha_is_cover ||
           tb_mask_study(mask, !mask->overlay.direct, err);
}

static bool settle_traits(void *context, size_t file, int worker, struct tb_error *err)
{
    (void)worker;
    struct tb_mask *mask = &((struct tb_masks *)context)->files[file];
    mask->overlay.raster->bands_streamed = 0;
    return !mask->guessed || tb_mask_study(mask, true, err);
}

/* The bands that are read only to test a guess: alpha, and green and blue. */
static bool tests_band(const struct tb_mask *mask, int band)
{
    return mask->guessed && (band == mask->alpha_band ? mask->traits.opaque : mask->traits.grey);
}

static void announce_streams(struct tb_masks *masks)
{
    for (int i = 0; i < masks->file_count; i++) {
        const struct tb_mask *mask = &masks->files[i];
        struct tb_raster *raster = mask->overlay.raster;
        int reads = 0;
        for (int c = 0; c < masks->channel_count; c++)
            reads += masks->channels[c].mask == i;
        for (int band = 0; band < raster->bands; band++)
            reads += tests_band(mask, band);
        raster->bands_streamed = mask->overlay.direct && !mask->overlay.alpha_is_cover &&
                                         !(raster->separate_bands && mask->guessed)
                                     ? reads
                                     : 0;
    }
}

bool tb_masks_settle(struct tb_masks *masks, struct tb_error *err)
{
    masks->empty = 0;
    masks->guess_wrong = false;
    return tb_parallel(masks->run->jobs, masks->file_count, settle_traits, masks, err) &&
           tb_masks_assign(masks, err);
}

struct tb_masks *tb_masks_open(struct tb_run *run, const struct tb_frame *frame,
                               const struct tb_mask_options *options, struct tb_error *err)
{
    struct tb_masks *masks = tb_alloc(1, sizeof *masks, err);
    if (!masks)
        return NULL;
    masks->run = run;
    masks->options = options;
    bool ok = (!options->classes || (masks->classes = tb_classes_open(run, frame, options, err))) &&
              open_files(masks, frame, err) &&
              tb_parallel(run->jobs, masks->file_count, guess_traits, masks, err);
    if (ok && tb_masks_assign(masks, err))
        announce_streams(masks);
    else /* names that do not fit a guess may fit the truth */
        ok = ok && tb_masks_settle(masks, err);
    if (ok)
        return masks;
    tb_masks_close(masks);
    return NULL;
}

void tb_masks_close(struct tb_masks *masks)
{
    if (!masks)
        return;
    for (int i = 0; i < masks->file_count; i++)
        tb_overlay_close(&masks->files[i].overlay);
    tb_classes_close(masks->classes);
    free(masks->files);
    free(masks->channels);
    free(masks);
}

static bool is_full(const struct tb_raster *raster, const void *cells, size_t count, float *floats)
{
    struct tb_survey survey;
    TB_BEST(tb_cells_to_floats, floats, cells, raster->cell, count);
    TB_BEST(tb_survey_floats, &survey, floats, count);
    return survey.lowest >= raster->full_scale;
}

static bool test_guess(struct tb_masks *masks, const struct tb_mask *mask, struct tb_rect rect,
                       struct tb_error *err)
{
    struct tb_raster *raster = mask->overlay.raster;
    size_t count = tb_area(rect);
    rect.x += mask->overlay.dx;
    rect.y += mask->overlay.dy;
    float *red = tb_alloc_floats(2 * count, err);
    bool ok = red != NULL, holds = true;
    for (int band = 0; ok && holds && band < raster->bands; band++) {
        float *cells = band == 0 ? red : red + count;
        if (!tests_band(mask, band))
            continue;
        ok = tb_raster_read(raster, rect, band, cells, rect.width, err);
        if (ok && band > 0)
            holds = band == mask->alpha_band
                        ? is_full(raster, cells, count, red)
                        : memcmp(red, cells, count * tb_cell_size(raster->cell)) == 0;
    }
    free(red);
    if (holds)
        return ok;
    masks->guess_wrong = true;
    return tb_fail(err, TB_BAD_INPUT, "%s: changed while it was being read", raster->path.text);
}

static bool add_channel(const struct tb_masks *masks, struct tb_mask_channel channel,
                        struct tb_rect rect, float *restrict amounts, float *restrict values,
                        struct tb_error *err)
{
    const struct tb_overlay *overlay = &masks->files[channel.mask].overlay;
    if (!tb_overlay_read(overlay, rect, channel.band, values, err))
        return false;
    /* Masks that only share in proportion can have any range. */
    const struct tb_mask_layer *layer = &masks->layers[channel.layer];
    if (!layer->levels.given &&
        (layer->inverted || masks->base_layer >= 0 || masks->options->combine == TB_COMBINE_STACK))
        tb_mask_watch_range(&masks->files[channel.mask], values, tb_area(rect));
    TB_BEST(tb_add_amounts, amounts, values, tb_area(rect), (float)overlay->raster->full_scale);
    return true;
}

static void adjust(const struct tb_mask_layer *layer, float *amounts, size_t count)
{
    float low = (float)layer->levels.min, span = (float)(layer->levels.max - layer->levels.min);
    for (size_t i = 0; layer->levels.given && i < count; i++)
        amounts[i] = amounts[i] >= low + span ? 1
                     : amounts[i] <= low      ? 0
                                              : (amounts[i] - low) / span;
    for (size_t i = 0; layer->inverted && i < count; i++)
        amounts[i] = TB_MAX(1 - amounts[i], 0);
}

/* Leaves in `rest` what the layers do not cover. In a stack, each covers those before it. */
static void combine(const struct tb_masks *masks, float *amounts, float *restrict rest,
                    size_t count)
{
    bool stacks = masks->options->combine == TB_COMBINE_STACK;
    if (!stacks && masks->base_layer < 0)
        return;
    tb_fill_floats(rest, count, 1);
    for (int layer = masks->layer_count - 1; layer >= 0; layer--) {
        float *restrict own = amounts + layer * count;
        for (size_t i = 0; i < count; i++) {
            own[i] = stacks ? TB_MIN(own[i], 1) * rest[i] : own[i];
            rest[i] -= own[i];
        }
    }
    float *base = amounts + TB_MAX(masks->base_layer, 0) * count;
    for (size_t i = 0; i < count; i++)
        base[i] += rest[i] > 1e-6F ? rest[i] : 0; /* less is rounding, and zero must stay zero */
}

static void count_empty(struct tb_masks *masks, size_t texels)
{
    masks->empty += texels;
    if (texels > 0)
        tb_trace_spoil();
}

static bool fill_rows(struct tb_masks *masks, struct tb_rect rect, float *amounts, uint8_t *shares,
                      struct tb_error *err)
{
    size_t count = tb_area(rect);
    float *spare = amounts + masks->layer_count * count;
    memset(amounts, 0, masks->layer_count * count * sizeof *amounts);
    if (masks->classes && !tb_classes_add(masks->classes, rect, masks->class_layers, amounts, err))
        return false;
    for (int i = 0; i < masks->channel_count; i++)
        if (!add_channel(masks, masks->channels[i], rect,
                         amounts + masks->channels[i].layer * count, spare, err))
            return false;
    for (int layer = 0; layer < masks->layer_count; layer++)
        adjust(&masks->layers[layer], amounts + layer * count, count);
    combine(masks, amounts, spare, count);
    count_empty(masks, tb_share_amounts(shares, amounts, count, masks->layer_count));
    return true;
}

static bool fill_from_amounts(struct tb_masks *masks, struct tb_rect rect, uint8_t *planes,
                              struct tb_error *err)
{
    size_t layers = masks->layer_count;
    int rows = (int)TB_CLAMP(MOST_AMOUNTS / layers / rect.width, 1, (size_t)rect.height);
    size_t most = (size_t)rows * rect.width;
    float *amounts = tb_alloc_floats((layers + 1 + (layers + 3) / 4) * most, err);
    bool ok = amounts != NULL;
    for (int y = 0; ok && y < rect.height; y += rows) {
        struct tb_rect part = {rect.x, rect.y + y, rect.width, TB_MIN(rows, rect.height - y)};
        uint8_t *shares = (uint8_t *)(amounts + (layers + 1) * most);
        ok = fill_rows(masks, part, amounts, shares, err);
        for (size_t layer = 0; ok && layer < layers; layer++)
            memcpy(planes + layer * tb_area(rect) + (size_t)y * rect.width,
                   shares + layer * tb_area(part), tb_area(part));
    }
    free(amounts);
    return ok;
}

bool tb_masks_fill(void *context, struct tb_rect rect, void *planes, int worker,
                   struct tb_error *err)
{
    (void)worker;
    struct tb_masks *masks = context;
    for (int i = 0; i < masks->file_count; i++)
        if (masks->files[i].guessed && !test_guess(masks, &masks->files[i], rect, err))
            return false;
    if (!masks->bytewise)
        return fill_from_amounts(masks, rect, planes, err);
    for (int i = 0; i < masks->channel_count; i++) {
        struct tb_mask_channel channel = masks->channels[i];
        if (!tb_overlay_read_bytes(&masks->files[channel.mask].overlay, rect, channel.band,
                                   (uint8_t *)planes + channel.layer * tb_area(rect), err))
            return false;
    }
    count_empty(masks,
                tb_normalise_weights(planes, tb_area(rect), tb_area(rect), masks->layer_count));
    return true;
}

uint64_t tb_masks_fingerprint(const struct tb_masks *masks, uint64_t hash)
{
    for (const struct tb_mask *mask = masks->files; mask < masks->files + masks->file_count;
         mask++) {
        const bool facts[] = {mask->traits.opaque, mask->traits.grey, mask->guessed};
        hash = tb_hash(facts, sizeof facts, hash);
    }
    for (int i = 0; i < masks->layer_count; i++) /* options refer to layers by name */
        hash = tb_hash(masks->layers[i].name, strlen(masks->layers[i].name), hash);
    return tb_hash(masks->channels, masks->channel_count * sizeof *masks->channels, hash);
}

static void report_file(const struct tb_masks *masks, int file)
{
    const struct tb_mask *mask = &masks->files[file];
    const char *path = mask->overlay.raster->path.text;
    bool uses_alpha = false, uses_green = false;
    for (int i = 0; i < masks->channel_count; i++) {
        uses_alpha |=
            masks->channels[i].mask == file && masks->channels[i].band == mask->alpha_band;
        uses_green |= masks->channels[i].mask == file && masks->channels[i].band == 1;
    }
    if (mask->traits.opaque && masks->options->alpha == TB_ALPHA_AUTO && !uses_alpha)
        tb_note(
            masks->run, "opaque-alpha",
            "%s: its alpha is at full scale everywhere, so it is no layer; --alpha layer keeps it",
            path);
    else if (mask->traits.opaque && masks->options->alpha == TB_ALPHA_AUTO)
        /* Beside other layers, it is likelier to be an empty mask. */
        (masks->file_count > 1 || masks->base_layer >= 0 ? tb_warn : tb_note)(
            masks->run, "alpha-alone",
            "%s: has nothing but a full alpha, so that is a layer; --alpha ignore drops it", path);
    if (mask->overlay.alpha_is_cover)
        tb_note(masks->run, "alpha-is-cover",
                "%s: is a map with an alpha band, which was taken to mark where it has values; "
                "--alpha layer makes it a layer",
                path);
    if (mask->traits.grey && !uses_green)
        tb_note(masks->run, "grey-mask",
                "%s: its red, green and blue are equal everywhere, so they are one layer; naming "
                "each channel keeps all three",
                path);
}

bool tb_masks_report(struct tb_masks *masks, struct tb_error *err)
{
    for (int i = 0; i < masks->file_count; i++) {
        report_file(masks, i);
        if (!tb_mask_warn_of_range(&masks->files[i], err))
            return false;
    }
    if (masks->classes)
        tb_classes_report(masks->classes);
    if (masks->empty > 0)
        tb_warn(
            masks->run, "empty-weights",
            "%zu texel%s no weight in any mask, and went to layer 0 (%s); --base-layer NAME gives "
            "the remainder a layer of its own",
            (size_t)masks->empty, masks->empty == 1 ? " has" : "s have", masks->layers[0].name);
    return true;
}
