#include "source/paint/masks.h"

#include "base/threads.h"
#include "graph/work.h"
#include "source/paint/classes.h"

#include <stdlib.h>
#include <string.h>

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
    tb_blocks_stream(mask->overlay.raster->blocks, 0);
    return !mask->guessed || tb_mask_study(mask, true, err);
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
            reads += tb_mask_tests_band(mask, band);
        bool streams = mask->overlay.direct && !mask->overlay.alpha_is_cover &&
                       !(raster->separate_bands && mask->guessed);
        tb_blocks_stream(raster->blocks, streams ? reads : 0);
    }
}

bool tb_masks_settle(struct tb_masks *masks, struct tb_error *err)
{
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
    masks->size = (struct tb_size){frame->terrain.width, frame->terrain.height};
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

bool tb_masks_report(struct tb_masks *masks, const struct tb_node *weights, struct tb_error *err)
{
    for (int i = 0; i < masks->file_count; i++) {
        report_file(masks, i);
        uint64_t doubts = 0;
        for (int c = 0; !masks->bytewise && c < masks->channel_count; c++)
            doubts |= masks->channels[c].mask == i ? tb_fact_number(weights->inputs[c]) : 0;
        const struct tb_mask *mask = &masks->files[i];
        int bands =
            mask->overlay.raster->bands - (mask->traits.opaque || mask->overlay.alpha_is_cover);
        if (!tb_mask_warn_of_range(mask->overlay.raster, bands, doubts, true, err))
            return false;
    }
    if (masks->classes)
        tb_classes_report(masks->classes);
    size_t empty = tb_fact_number(weights);
    if (empty > 0)
        tb_warn(
            masks->run, "empty-weights",
            "%zu texel%s no weight in any mask, and went to layer 0 (%s); --base-layer NAME gives "
            "the remainder a layer of its own",
            empty, empty == 1 ? " has" : "s have", masks->layers[0].name);
    return true;
}
