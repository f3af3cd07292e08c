#include "stage/stream/stream.h"

#include "base/json.h"
#include "stage/atlas/geometry.h"
#include "stage/stream/nodes.h"

#include <math.h>
#include <stdlib.h>

_Static_assert((int)TBS_MAPS == TB_ATLAS_KINDS && (int)TBS_HOLES == TB_ATLAS_HOLES,
               "--maps names the same maps for both");

static double furthest_height(const struct tb_terrain *terrain)
{
    return fmax(fabs(terrain->lowest), fabs(terrain->highest));
}

/* At most twice the error, and such that a float holds every multiple exactly: whole 1024ths of a
 * metre up to a height of 16384 m, and otherwise a power of two. */
static double step_for(const struct tb_terrain *terrain, double max_error)
{
    double step = floor(2 * max_error * 1024) / 1024;
    return step > 0 && furthest_height(terrain) + step <= 16384 ? step : ldexp(2, ilogb(max_error));
}

static struct tbs_terrain plan(const struct tb_folder *folder,
                               const struct tb_stream_options *options)
{
    const struct tb_terrain *whole = &folder->terrain;
    bool cut = tb_area(options->window) > 0;
    struct tbs_terrain terrain = {
        .width = cut ? options->window.width : whole->width,
        .height = cut ? options->window.height : whole->height,
        .side = options->side,
        .levels = 1,
        .layers = whole->layer_count,
        .maps = (options->maps & ~(1U << TBS_HOLES)) | 1U << TBS_HEIGHT |
                (unsigned)tb_folder_has(folder, "holes.tif") << TBS_HOLES,
        .spacing = whole->spacing,
        .step = (float)step_for(whole, options->max_error),
    };
    while ((terrain.side - 1) << (terrain.levels - 1) < TB_MAX(terrain.width, terrain.height) - 1)
        terrain.levels++;
    return terrain;
}

bool tb_stream_check(const struct tb_folder *folder, const struct tb_stream_options *options,
                     struct tb_error *err)
{
    int side = options->side;
    if (side < TBS_MIN_SIDE || side > TBS_MAX_SIDE || ((side - 1) & (side - 2)) != 0)
        return tb_fail(err, TB_USAGE, "--node %d is not 2^k+1 from %d to %d; try %d", side,
                       TBS_MIN_SIDE, TBS_MAX_SIDE,
                       (1 << ilogb(TB_CLAMP(side, TBS_MIN_SIDE, TBS_MAX_SIDE))) + 1);
    struct tbs_terrain terrain = plan(folder, options);
    struct tb_size nodes = tb_stream_nodes(&terrain, 0);
    if ((int64_t)nodes.width * nodes.height > TB_MOST_FINEST_NODES)
        return tb_fail(err, TB_USAGE,
                       "--node %d makes %d x %d nodes at level 0, and %d is the most; use larger "
                       "ones",
                       side, nodes.width, nodes.height, TB_MOST_FINEST_NODES);
    double furthest = furthest_height(&folder->terrain);
    if (furthest / terrain.step >= 0x1p30)
        return tb_fail(err, TB_USAGE,
                       "--max-error %g is too fine for heights that reach %g m; use at least %.3g",
                       options->max_error, furthest, furthest / 0x1p29);
    if (terrain.maps >> TBS_COLOR & 1 && !tb_folder_has(folder, "color.tif"))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has no colour map for --maps color; import one with --color FILE",
                       folder->files.folder.text);
    return true;
}

static json_t *metadata_of(const struct tb_folder *folder, const struct tb_stream_levels *levels,
                           const struct tb_stream_options *options)
{
    const struct tbs_terrain *terrain = &levels->terrain;
    json_t *manifest = tb_folder_manifest(folder), *maps = json_array();
    for (int map = 0; map < TBS_MAPS; map++)
        if (terrain->maps >> map & 1)
            json_array_append_new(maps, json_string(tb_atlas_kind_names[map]));
    json_t *metadata = json_pack(
        "{ss si s[ii] s[ii] sf si si sf sf sO so sO so? sO?}", "format", "terrabake-stream",    //
        "version", 1, "size", terrain->width, terrain->height,                                  //
        "origin", options->window.x, options->window.y, "spacing", terrain->spacing,            //
        "node", terrain->side, "levels", terrain->levels, "step", terrain->step,                //
        "max_error", options->max_error, "data_range", json_object_get(manifest, "data_range"), //
        "maps", maps, "layers", json_object_get(manifest, "layers"),                            //
        "layout", levels->control ? tb_layout_json(&levels->control->packing.layout) : NULL,    //
        "georeference", json_object_get(manifest, "georeference"));
    json_decref(manifest);
    return metadata;
}

static void fit_to_size(struct tb_stream_summary *summary, uint64_t most_bytes)
{
    uint64_t bytes = 0;
    for (int level = summary->levels - 1; most_bytes && level >= summary->finest; level--)
        if ((bytes += summary->level_bytes[level]) > most_bytes) {
            summary->finest = TB_MIN(level + 1, summary->levels - 1);
            return;
        }
}

bool tb_stream_write(struct tb_folder *folder, struct tb_device *device,
                     const struct tb_stream_options *options, const char *scratch,
                     struct tb_file *out, struct tb_stream_summary *summary, struct tb_error *err)
{
    if (!tb_stream_check(folder, options, err))
        return false;
    struct tb_stream_levels levels = {.terrain = plan(folder, options)};
    int count = levels.terrain.levels;
    *summary = (struct tb_stream_summary){count, TB_CLAMP(options->finest, 0, count - 1),
                                          levels.terrain.step, .maps = levels.terrain.maps};
    double started = tb_seconds();
    struct tb_pmtiles_writer *archive = NULL;
    bool ok = tb_stream_levels_open(&levels, folder, device, options, scratch, err);
    tb_run_timed(folder->files.run, "the stream's levels", started);
    ok = ok && (archive = tb_pmtiles_start(scratch, err)) &&
         tb_stream_add_nodes(&levels, folder, options, archive, summary, err);
    json_t *metadata = ok ? metadata_of(folder, &levels, options) : NULL;
    char *text = ok ? tb_json_text(metadata, err) : NULL;
    fit_to_size(summary, options->most_bytes);
    /* The nodes are on the terrain's own grid, so the bounds say nothing. */
    struct tb_pmtiles_facts facts = {
        .max_zoom = count - 1 - summary->finest,
        .bounds = {-180, -TB_MERCATOR_LATITUDE, 180, TB_MERCATOR_LATITUDE},
        .not_images = true};
    ok = text && tb_pmtiles_finish(archive, &facts, text, out, err);
    free(text);
    json_decref(metadata);
    tb_pmtiles_discard(archive);
    tb_stream_levels_close(&levels);
    return ok;
}
