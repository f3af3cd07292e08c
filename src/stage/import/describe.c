/* What import would make of a source, found by reading it through and writing nothing. */
#include "stage/import/parts.h"

#include "base/threads.h"
#include "source/blocks.h"
#include "source/mosaic/mosaic.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CHANNELS = 16 };

struct source_scan {
    struct tb_map_shape shape;
    struct tb_dem_view *view;
    struct tb_raster *raster; /* when there is no view */
    struct tb_height_tally tallies[MOST_CHANNELS];
};

static bool scan_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker;
    struct source_scan *scan = context;
    struct tb_rect rect = tb_tile_rect(&scan->shape, tile);
    float *values = tb_alloc_floats(tb_area(rect), err);
    bool ok = values != NULL;
    for (int band = 0; ok && band < scan->shape.bands; band++) {
        ok = scan->view ? tb_dem_read(scan->view, rect, values, err)
                        : tb_raster_read_floats(scan->raster, rect, band, values, err);
        if (ok && !scan->view)
            TB_BEST(tb_mark_voids, values, tb_area(rect),
                    scan->raster->has_nodata ? (float)scan->raster->nodata : NAN);
        if (ok)
            tb_tally_heights(&scan->tallies[band], values, tb_area(rect));
    }
    free(values);
    return ok;
}

static bool run_scan(struct tb_run *run, struct source_scan *scan, struct tb_error *err)
{
    for (int band = 0; band < scan->shape.bands; band++)
        scan->tallies[band] = tb_height_tally();
    return tb_parallel(run->jobs, tb_tile_count(&scan->shape), scan_tile, scan, err);
}

static bool describe_channels(struct tb_raster *raster, struct tb_error *err)
{
    struct source_scan scan = {
        {raster->width, raster->height, .bands = TB_MIN(raster->bands, MOST_CHANNELS)},
        .raster = raster};
    if (!run_scan(raster->run, &scan, err))
        return false;
    json_t *ranges = json_array();
    for (int band = 0; band < scan.shape.bands; band++) {
        const struct tb_height_tally *tally = &scan.tallies[band];
        bool any = tally->lowest <= tally->highest;
        tb_say(raster->run, "Band %-3d %s", band + 1,
               any ? tb_phrase("stores %.9g to %.9g", tally->lowest, tally->highest).text
                   : "is all nodata");
        json_array_append_new(ranges,
                              any ? json_pack("[ff]", tally->lowest, tally->highest) : json_null());
    }
    tb_result(raster->run, "stored_ranges", ranges);
    return true;
}

static bool describe_heights(struct tb_dem *dem, const struct tb_import_options *options,
                             struct tb_error *err)
{
    struct tb_plan plan;
    struct tb_void_policy voids;
    if (!tb_void_policy(options->dem.voids, &voids, err) ||
        !tb_plan_grid(dem, &options->plan, &plan, err))
        return false;
    struct source_scan scan = {{plan.size.width, plan.size.height, .bands = 1},
                               .view = tb_dem_view(dem, &plan.place, plan.size, err)};
    struct tb_terrain *terrain = tb_alloc(1, sizeof *terrain, err);
    bool ok = terrain && scan.view && run_scan(dem->run, &scan, err) &&
              tb_check_tally(scan.tallies, dem->pieces[0].raster->path.text, err);
    if (ok) {
        tb_terrain_from_plan(terrain, &plan);
        tb_terrain_from_tally(terrain, scan.tallies, voids.height, options->dem.height_range);
        tb_report_ground(dem->run, terrain, scan.tallies[0].voids,
                         tb_phrase("to be %s", tb_void_fate(voids).text).text);
        tb_dem_report(dem);
    }
    tb_dem_view_close(scan.view);
    free(terrain);
    return ok;
}

bool tb_describe_source(struct tb_run *run, const char *path,
                        const struct tb_import_options *options, struct tb_error *err)
{
    const char *scratch = getenv("TMPDIR");
    struct tb_dem *dem = tb_dem_open(run, (struct tb_list){&path, 1}, &options->dem,
                                     scratch && *scratch ? scratch : "/tmp", err);
    if (!dem)
        return false;
    tb_report_sources(run, dem);
    bool ok = dem->piece_count > 1 || describe_channels(dem->pieces[0].raster, err);
    run->partly_done = ok;
    /* Every sample has just been read, so what fails for a picture in colour is that it is one. */
    if (ok && !describe_heights(dem, options, err)) {
        ok = dem->piece_count == 1 && dem->pieces[0].must_be_grey && err->status == TB_BAD_INPUT;
        if (ok) {
            json_array_clear(run->warnings);
            json_array_clear(run->notes);
            tb_note(run, "not-heights", "%s; as it is, it can be a mask for --weights",
                    err->message);
            err->status = TB_OK;
        }
    }
    tb_dem_close(dem);
    return ok;
}
