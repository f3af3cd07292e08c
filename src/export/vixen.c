/* The vixen target: one .vxterrain file, of heights, a plane for each layer, and a list of holes.
 */
#include "base/threads.h"
#include "export/common/fitted.h"
#include "export/common/side_maps.h"
#include "export/common/starters.h"
#include "export/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LAYERS = 16, USUAL_TILE = 128, LARGEST_TEXTURE = 16384, STRIP = 64 };
enum {
    LARGEST_FILE = 0x7FFFFFC7, /* it is read into one array, and .NET has none longer */
    HEADER_BYTES = 48,
    LAYER_HEADER_BYTES = 32,
    HOLE_BYTES = 8,
    USUAL_LEVELS = 5, /* of detail, from patches of 32 quads */
    FINEST_QUADS = 32 << (USUAL_LEVELS - 1),
};

struct vixen {
    struct tb_export_job *job;
    struct tb_fitted fitted;
    struct tb_file file;
    int tile;
    float low, high;
    bool compensate;
    uint64_t heights, planes[MOST_LAYERS]; /* where they start in the file */
    _Atomic size_t overlaps;               /* samples with three layers or more */
};

static bool fits_in_a_file(const struct tb_folder *folder, const struct tb_fit *fit, uint64_t holes,
                           struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    uint64_t size = HEADER_BYTES + HOLE_BYTES * holes +
                    (uint64_t)fit->x.size * fit->y.size * (2 + terrain->layer_count);
    for (int layer = 0; layer < terrain->layer_count; layer++)
        size += LAYER_HEADER_BYTES + strlen(terrain->layer_names[layer]);
    if (size <= LARGEST_FILE)
        return true;
    /* A tile short of what would just fit, since the shorter side is padded to whole tiles. */
    const struct tb_fit_axis *longer = fit->x.size >= fit->y.size ? &fit->x : &fit->y;
    int tiles = (int)(longer->pieces * sqrt((double)LARGEST_FILE / (double)size)) - 1;
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: %d x %d samples with %d layers make a file of %.2f GiB, and Vixen loads less "
        "than 2; give --fit resample --fit-size %d, or import fewer layers",
        folder->files.folder.text, fit->x.size, fit->y.size, terrain->layer_count,
        (double)size / (1 << 30), tiles * ((longer->size - 1) / longer->pieces) + 1);
}

static bool plan(struct tb_fit *fit, int *tile, const struct tb_folder *folder,
                 const struct tb_export_options *options, struct tb_error *err)
{
    *tile = options->tile == TB_UNSET ? USUAL_TILE : options->tile;
    if (*tile < 4 || *tile > 1024 || (*tile & (*tile - 1)))
        return tb_fail(err, TB_USAGE, "--tile: vixen takes a power of two from 4 to 1024, not %d",
                       *tile);
    if (folder->terrain.layer_count > MOST_LAYERS)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d layers, and Vixen takes %d; import it with fewer --weights",
                       folder->files.folder.text, folder->terrain.layer_count, MOST_LAYERS);
    /* Vixen draws all the tiles from one texture. */
    struct tb_fit_rule rule = {"vixen",
                               TB_FIT_PAD,
                               *tile - 1,
                               1,
                               .most_pieces = LARGEST_TEXTURE / *tile,
                               .square_cells = true};
    return tb_fit_plan(fit, folder, &rule, options, err) &&
           fits_in_a_file(
               folder, fit,
               (uint64_t)fit->x.size * fit->y.size - (uint64_t)fit->x.ground * fit->y.ground, err);
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_fit fit;
    int tile;
    return plan(&fit, &tile, folder, options, err);
}

static bool add_int(struct tb_file *file, int32_t value, struct tb_error *err)
{
    return tb_file_append(file, &value, sizeof value, err);
}

static bool add_layer_header(struct tb_file *file, const char *name, struct tb_error *err)
{
    static const struct {
        int32_t no_textures[3];
        float tiling_metres;
        int32_t weight_blended;
        float contrast;
        int32_t no_physics_material;
    } defaults = {.tiling_metres = 4, .contrast = 0.5F};
    return add_int(file, (int32_t)strlen(name), err) &&
           tb_file_append(file, name, strlen(name), err) &&
           tb_file_append(file, &defaults, sizeof defaults, err);
}

/* Writes all but the holes, leaving gaps for the samples. */
static bool lay_out(struct vixen *vixen, struct tb_error *err)
{
    const struct tb_fit *fit = &vixen->fitted.fit;
    const struct tb_terrain *terrain = vixen->fitted.terrain;
    struct tb_file *file = &vixen->file;
    uint64_t samples = (uint64_t)fit->x.size * fit->y.size;
    int32_t shape[] = {1, vixen->tile, fit->x.pieces, fit->y.pieces};
    float metres[] = {(float)fit->x.spacing, vixen->low, vixen->high};
    bool ok = tb_file_append(file, "VXTERRA1", 8, err) &&
              tb_file_append(file, shape, sizeof shape, err) &&
              tb_file_append(file, metres, sizeof metres, err);
    vixen->heights = file->size;
    file->size += 2 * samples;
    ok = ok && add_int(file, 0, err) /* edit layers */ && add_int(file, terrain->layer_count, err);
    for (int layer = 0; ok && layer < terrain->layer_count; layer++) {
        ok = add_layer_header(file, terrain->layer_names[layer], err);
        vixen->planes[layer] = file->size;
        file->size += samples;
    }
    return ok;
}

/* Vixen sets the layers in turn, and each rescales those before it. A layer's share of itself and
 * those before it comes out of that as its true weight. */
static void compensate(uint8_t *planes, size_t texels, int layers)
{
    for (size_t i = 0; i < texels; i++)
        for (int layer = 0, sum = 0; layer < layers; layer++) {
            uint8_t *weight = &planes[layer * texels + i];
            sum += *weight;
            *weight = layer == 0 ? 255 : sum ? (2 * 255 * *weight + sum) / (2 * sum) : 0;
        }
}

static size_t count_overlaps(const uint8_t *planes, size_t texels, int layers)
{
    size_t overlaps = 0;
    for (size_t i = 0; i < texels; i++) {
        int present = 0;
        for (int layer = 0; layer < layers; layer++)
            present += planes[layer * texels + i] != 0;
        overlaps += present >= 3;
    }
    return overlaps;
}

static struct tb_rect strip_area(const struct tb_fit *fit, size_t strip)
{
    int top = (int)strip * STRIP;
    return (struct tb_rect){0, top, fit->x.size, TB_MIN(STRIP, fit->y.size - top)};
}

static bool write_strip(void *context, size_t strip, int worker, struct tb_error *err)
{
    (void)worker;
    struct vixen *vixen = context;
    struct tb_rect rect = strip_area(&vixen->fitted.fit, strip);
    size_t texels = tb_area(rect), first = (size_t)rect.y * rect.width;
    int layers = vixen->fitted.terrain->layer_count;
    uint16_t *steps = tb_alloc(texels, sizeof *steps, err);
    uint8_t *planes = steps ? tb_fitted_weights(&vixen->fitted, rect, err) : NULL;
    bool ok = planes &&
              tb_fitted_steps(&vixen->fitted, vixen->low, vixen->high, rect, steps, err) &&
              tb_file_write(&vixen->file, vixen->heights + 2 * first, steps, 2 * texels, err);
    if (ok && vixen->compensate)
        compensate(planes, texels, layers);
    else if (ok)
        vixen->overlaps += count_overlaps(planes, texels, layers);
    for (int layer = 0; ok && layer < layers; layer++)
        ok = tb_file_write(&vixen->file, vixen->planes[layer] + first, planes + layer * texels,
                           texels, err);
    free(steps);
    free(planes);
    return ok;
}

static bool write_holes(struct vixen *vixen, const struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_fit *fit = &vixen->fitted.fit;
    uint64_t count_at = vixen->file.size;
    uint8_t *holes = tb_alloc(STRIP, fit->x.size, err);
    int32_t(*places)[2] = tb_alloc((size_t)STRIP * fit->x.size, sizeof *places, err), total = 0;
    bool ok = holes && places && add_int(&vixen->file, 0, err);
    int strips = tb_fitted_has_holes(&vixen->fitted) ? tb_ceil_div(fit->y.size, STRIP) : 0;
    for (int strip = 0; ok && strip < strips; strip++) {
        struct tb_rect rect = strip_area(fit, strip);
        int32_t count = 0;
        ok = tb_fitted_holes(&vixen->fitted, rect, holes, err);
        for (size_t i = 0; ok && i < tb_area(rect); i++)
            if (holes[i]) {
                places[count][0] = (int32_t)(i % rect.width);
                places[count++][1] = rect.y + (int32_t)(i / rect.width);
            }
        ok = ok && tb_file_append(&vixen->file, places, count * sizeof *places, err);
        total += count;
    }
    free(holes);
    free(places);
    return ok && fits_in_a_file(folder, fit, total, err) &&
           tb_file_write(&vixen->file, count_at, &total, sizeof total, err);
}

static void report(struct tb_export_job *job, const struct vixen *vixen)
{
    const struct tb_fit *fit = &vixen->fitted.fit;
    tb_fit_report(job, fit, "vixen");
    tb_export_layer_names(job);
    json_object_update_new(job->settings,
                           json_pack("{si s[ii] s[ff]}", "tile_samples", vixen->tile, "tiles",
                                     fit->x.pieces, fit->y.pieces, "height_range",
                                     (double)vixen->low, (double)vixen->high));
    tb_say(job->run,
           "  terrain.vxterrain holds its own settings: %d x %d tiles of %d samples, %.9g m apart, "
           "from %.9g to %.9g m. +X is east and +Z south.",
           fit->x.pieces, fit->y.pieces, vixen->tile, fit->x.spacing, vixen->low, vixen->high);
    int step = 1, levels = USUAL_LEVELS;
    for (; FINEST_QUADS * step < TB_MAX(fit->x.size, fit->y.size) - 1; step *= 2)
        levels++;
    json_object_set_new(job->settings, "lod_levels", json_integer(levels));
    if (step > 1)
        tb_note(
            job->run, "vixen-levels",
            "vixen: Vixen's %d levels of detail cover %d quads a side, so even close up it "
            "draws one sample in %d; raise TerrainLodRanges.LevelCount to %d, or give a smaller "
            "--fit-size",
            USUAL_LEVELS, FINEST_QUADS, step, levels);
    if (job->folder->terrain.layer_count >= 3)
        tb_run_used(job->run, "vixen-compensate");
    if (vixen->overlaps > 0)
        tb_note(job->run, "vixen-rescales",
                "vixen: three or more layers overlap at %zu samples, where Vixen's loader shifts "
                "weight between them; --vixen-compensate cancels that",
                (size_t)vixen->overlaps);
}

static struct tb_phrase name_file(void *context, size_t item, int index)
{
    (void)context, (void)item;
    return tb_phrase("%s", index == 0 ? "terrain.vxterrain" : "");
}

static bool write_file(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    struct vixen *vixen = context;
    struct tb_export_job *job = vixen->job;
    struct tb_path path;
    return tb_publisher_stage(&job->files, name_file(vixen, item, 0).text, &path, err) &&
           tb_file_create(&vixen->file, path.text, err) && lay_out(vixen, err) &&
           tb_parallel(job->run->jobs, tb_ceil_div(vixen->fitted.fit.y.size, STRIP), write_strip,
                       vixen, err) &&
           write_holes(vixen, job->folder, err) && tb_file_finish(&vixen->file, err);
}

static bool write_vixen(struct tb_export_job *job, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct vixen vixen = {job, .low = (float)terrain->height_min,
                          .high = (float)(terrain->height_min + tb_height_span(terrain)),
                          .compensate = job->options->vixen_compensate};
    vixen.high = TB_MAX(vixen.high, nextafterf(vixen.low, INFINITY));
    struct tb_fit fit;
    bool ok =
        plan(&fit, &vixen.tile, job->folder, job->options, err) &&
        tb_fitted_open(&vixen.fitted, job->folder, &fit, err) &&
        tb_warn_of_clamping(job->run, vixen.fitted.terrain, tb_share(vixen.fitted.height), err) &&
        tb_make_export_part(job,
                            (struct tb_file_items){.context = &vixen,
                                                   .make = write_file,
                                                   .notes = (void *)&vixen.overlaps,
                                                   .note_size = sizeof vixen.overlaps,
                                                   .name = name_file},
                            err) &&
        tb_write_side_maps(job, "vixen", &fit, (struct tb_pictures){0},
                           (const char *const[]){"holes", NULL}, err);
    if (ok)
        report(job, &vixen);
    tb_file_close(&vixen.file);
    tb_fitted_close(&vixen.fitted);
    return ok;
}

const struct tb_target tb_target_vixen = {
    .name = "vixen",
    .options = (const char *const[]){"fit", "fit-size", "tile", "vixen-compensate", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_vixen,
};
