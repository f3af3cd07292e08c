/* What import would make of a source, found by reading it through and writing nothing. */
#include "stage/import/parts.h"

#include "source/mosaic/mosaic.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CHANNELS = 16 };

static bool describe_channels(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_node *values = tb_values(
        tb_raster_node(raster, err), raster->has_nodata ? (float)raster->nodata : NAN, false, err);
    struct tb_node *surveys[MOST_CHANNELS];
    int bands = TB_MIN(raster->bands, MOST_CHANNELS);
    for (int band = 0; band < bands; band++)
        surveys[band] = tb_survey(tb_band(tb_share(values), band, err), -INFINITY, INFINITY, err);
    bool ok = tb_sweep(raster->run->jobs, (struct tb_inputs){surveys, bands}, NULL, err);
    json_t *ranges = ok ? json_array() : NULL;
    for (int band = 0; ok && band < bands; band++) {
        struct tb_extremes found = tb_extremes_of(surveys[band]);
        bool any = found.lowest <= found.highest;
        tb_say(raster->run, "Band %-3d %s", band + 1,
               any ? tb_phrase("stores %.9g to %.9g", found.lowest, found.highest).text
                   : "is all nodata");
        json_array_append_new(ranges,
                              any ? json_pack("[ff]", found.lowest, found.highest) : json_null());
    }
    if (ok)
        tb_result(raster->run, "stored_ranges", ranges);
    for (int band = 0; band < bands; band++)
        tb_node_close(surveys[band]);
    tb_node_close(values);
    return ok;
}

static bool describe_heights(struct tb_dem *dem, const struct tb_import_options *options,
                             struct tb_error *err)
{
    struct tb_plan plan;
    struct tb_void_policy voids;
    if (!tb_void_policy(options->dem.voids, &voids, err) ||
        !tb_plan_grid(dem, &options->plan, &plan, err))
        return false;
    struct tb_extremes found;
    struct tb_terrain *terrain = tb_alloc(1, sizeof *terrain, err);
    bool ok = terrain &&
              tb_find_extremes(dem->run->jobs, tb_dem_on_grid(dem, &plan.place, plan.size, err),
                               -INFINITY, INFINITY, &found, err) &&
              tb_check_extremes(found, dem->pieces[0].raster->path.text, err);
    if (ok) {
        tb_terrain_from_plan(terrain, &plan);
        tb_terrain_from_extremes(terrain, found, voids.height, options->dem.height_range);
        tb_report_ground(dem->run, terrain, found.voids,
                         tb_phrase("to be %s", tb_void_fate(voids).text).text);
        struct tb_grid grid = tb_grid_of(&plan.place, plan.size);
        struct tb_phrase middle = tb_grid_middle_text(&grid, "Middle   ");
        if (middle.text[0])
            tb_say(dem->run, "%s", middle.text);
        tb_dem_report(dem);
    }
    free(terrain);
    return ok;
}

bool tb_describe_source(struct tb_run *run, const char *path,
                        const struct tb_import_options *options, struct tb_error *err)
{
    struct tb_dem *dem = tb_dem_open(run, (struct tb_list){&path, 1}, &options->dem,
                                     tb_temporary_folder().text, err);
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
