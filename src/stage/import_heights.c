/* height.tif is written in the pass that finds the range and the voids. Only when there are voids
 * to fill does that file become scratch, for a second pass to read instead of the sources. */
#include "stage/import_parts.h"

#include <math.h>

struct pass {
    tb_tile_filler *heights;
    void *context;
    struct tb_height_tally tally;
    float void_height;
};

struct tb_height_tally tb_height_tally(void)
{
    return (struct tb_height_tally){PTHREAD_MUTEX_INITIALIZER, INFINITY, -INFINITY, 0};
}

void tb_tally_heights(struct tb_height_tally *tally, const float *heights, size_t count)
{
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, heights, count);
    pthread_mutex_lock(&tally->lock);
    /* Adding zero makes -0 into 0, which would otherwise depend on the order of the tiles. */
    tally->lowest = fmin(tally->lowest, survey.lowest + 0.0);
    tally->highest = fmax(tally->highest, survey.highest + 0.0);
    tally->voids += survey.voids;
    pthread_mutex_unlock(&tally->lock);
}

bool tb_check_tally(const struct tb_height_tally *tally, const char *name, struct tb_error *err)
{
    if (tally->lowest > tally->highest)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: every sample is void (nodata); check the crop, --band and --nodata",
                       name);
    return fmax(-tally->lowest, tally->highest) < 1e30 ||
           tb_fail(err, TB_BAD_INPUT, "%s: its heights overflow; check --z-scale and the ranges",
                   name);
}

void tb_terrain_from_plan(struct tb_terrain *terrain, const struct tb_plan *plan)
{
    terrain->width = plan->size.width;
    terrain->height = plan->size.height;
    terrain->spacing = plan->spacing;
    terrain->georef = plan->place;
}

void tb_terrain_from_tally(struct tb_terrain *terrain, const struct tb_height_tally *tally,
                           float void_height, struct tb_range height_range)
{
    float level = tally->voids > 0 ? void_height : NAN;
    terrain->lowest = fmin(tally->lowest, level);
    terrain->highest = fmax(tally->highest, level);
    terrain->height_min = height_range.given ? height_range.min : terrain->lowest;
    terrain->height_max = height_range.given ? height_range.max : terrain->highest;
}

static bool fill_and_tally(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    struct pass *pass = context;
    float *heights = planes;
    if (!pass->heights(pass->context, rect, heights, worker, err))
        return false;
    tb_tally_heights(&pass->tally, heights, tb_area(rect));
    for (size_t i = 0; !isnan(pass->void_height) && i < tb_area(rect); i++)
        heights[i] = isnan(heights[i]) ? pass->void_height : heights[i];
    return true;
}

static bool fill_voids(struct tb_importer *importer, struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    struct tb_path first = tb_publisher_path(&folder->files, "height.tif");
    importer->unfilled =
        tb_adopt_scratch_map(importer->run, first.text, folder->terrain.width, err);
    struct tb_filling filling = {0};
    bool ok =
        importer->unfilled && tb_filling_open(&filling, importer->run, folder->files.staging.text,
                                              importer->unfilled, err);
    if (ok) {
        struct tb_surface filled = tb_filling_surface(&filling);
        ok = tb_folder_write_map(folder, "height.tif", tb_fill_from_surface, &filled, err);
    }
    tb_filling_close(&filling);
    if (!importer->voids.holes) {
        tb_map_close(importer->unfilled);
        importer->unfilled = NULL;
    }
    return ok;
}

bool tb_import_height_map(struct tb_importer *importer, tb_tile_filler *heights, void *context,
                          struct tb_error *err)
{
    struct tb_terrain *terrain = &importer->folder->terrain;
    struct pass pass = {heights, context, tb_height_tally(), importer->voids.height};
    if (!tb_folder_write_map(importer->folder, "height.tif", fill_and_tally, &pass, err) ||
        !tb_check_tally(&pass.tally, importer->name, err))
        return false;
    importer->void_count = pass.tally.voids;
    tb_terrain_from_tally(terrain, &pass.tally, pass.void_height,
                          importer->options->dem.height_range);
    return pass.tally.voids == 0 || !isnan(pass.void_height) || fill_voids(importer, err);
}
