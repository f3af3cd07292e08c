/* height.tif is written in the pass that finds the range and the voids. Only when there are voids
 * to fill does that file become scratch, for a second pass to read instead of the sources. */
#include "stage/import/changed.h"

#include "source/fingerprint.h"
#include "stage/import/surroundings.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>

struct pass {
    tb_tile_filler *heights;
    void *context;
    struct tb_height_tally tally;
    float void_height;
    struct tb_dem *dem;
    struct tb_map_shape shape;
    bool *has_voids; /* for each tile */
    struct tb_map *unfilled;
    struct tb_wide_filling wide;
};

struct tb_height_tally tb_height_tally(void)
{
    return (struct tb_height_tally){TB_MUTEX_INIT, INFINITY, -INFINITY, 0};
}

static void add_survey(struct tb_height_tally *tally, struct tb_survey survey)
{
    tb_lock(&tally->lock);
    /* Adding zero makes -0 into 0, which would otherwise depend on the order of the tiles. */
    tally->lowest = fmin(tally->lowest, survey.lowest + 0.0);
    tally->highest = fmax(tally->highest, survey.highest + 0.0);
    tally->voids += survey.voids;
    tb_unlock(&tally->lock);
}

struct tb_survey tb_tally_heights(struct tb_height_tally *tally, const float *heights, size_t count)
{
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, heights, count);
    add_survey(tally, survey);
    return survey;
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
    struct tb_survey survey = tb_tally_heights(&pass->tally, heights, tb_area(rect));
    tb_trace_range(TB_THE_TILE_ITSELF, rect, survey.lowest, survey.highest);
    if (survey.voids == 0)
        return true;
    tb_trace_spoil();
    pass->has_voids[tb_tile_at(&pass->shape, rect.x, rect.y)] = true;
    for (size_t i = 0; !isnan(pass->void_height) && i < tb_area(rect); i++)
        heights[i] = isnan(heights[i]) ? pass->void_height : heights[i];
    return true;
}

static bool replay(void *context, const struct tb_traced_read *read, struct tb_error *err)
{
    struct pass *pass = context;
    if (read->source != TB_THE_TILE_ITSELF)
        return tb_piece_replay(&pass->dem->pieces[read->source - 1], read, err);
    add_survey(&pass->tally, (struct tb_survey){.lowest = read->lowest, .highest = read->highest});
    return true;
}

static bool write_unfilled(struct tb_importer *importer, struct pass *pass, struct tb_error *err)
{
    const struct tb_dem *dem = pass->dem;
    struct tb_traced_map map = {
        .name = "height.tif",
        .fill = fill_and_tally,
        .context = pass,
        .raster_count = dem ? dem->piece_count : 0,
        .signature = dem ? tb_fingerprint_dem(dem, 0) : 0,
        .replay = replay,
    };
    map.rasters = tb_alloc(map.raster_count + 1, sizeof(struct tb_raster *), err);
    for (int i = 0; map.rasters && i < map.raster_count; i++)
        map.rasters[i] = dem->pieces[i].raster;
    bool ok = map.rasters && tb_import_changed_tiles(importer, &map, err);
    free(map.rasters);
    return ok;
}

static bool recall_whole(void *context, size_t tile, struct tb_stored_tile *stored,
                         struct tb_error *err)
{
    const struct pass *pass = context;
    return pass->has_voids[tile] || tb_map_read_stored(pass->unfilled, tile, stored, err);
}

/* Heights from past the edge can take a void outside the range of the terrain's own. */
static bool fill_widely_and_tally(void *context, struct tb_rect rect, void *planes, int worker,
                                  struct tb_error *err)
{
    struct pass *pass = context;
    if (!tb_fill_widely(&pass->wide, rect, planes, worker, err))
        return false;
    tb_tally_heights(&pass->tally, planes, tb_area(rect));
    return true;
}

static bool fill_voids(struct tb_importer *importer, struct pass *pass, struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    struct tb_path first = tb_publisher_path(&folder->files, "height.tif");
    bool own_voids = pass->tally.voids > 0, surrounded = tb_is_surrounded(importer);
    pass->unfilled =
        own_voids ? tb_adopt_scratch_map(importer->run, first.text, folder->terrain.width, err)
                  : tb_folder_open_map(folder, "height.tif", err);
    struct tb_filling *filling = &pass->wide.filling;
    bool ok = pass->unfilled &&
              (surrounded ? tb_wide_filling_open(&pass->wide, importer, pass->unfilled, err)
                          : tb_filling_open(filling, importer->run, folder->files.staging.text,
                                            pass->unfilled, err));
    if (ok && own_voids) {
        struct tb_surface filled = tb_filling_surface(filling);
        struct tb_map_content alone = {tb_fill_from_surface, &filled, recall_whole, pass};
        struct tb_map_content widely = {fill_widely_and_tally, pass, recall_whole, pass};
        ok = tb_folder_write_content(folder, "height.tif", surrounded ? widely : alone, err);
    }
    tb_filling_close(filling);
    tb_map_close(surrounded ? filling->heights : NULL);
    if (own_voids && importer->voids.holes)
        importer->unfilled = pass->unfilled;
    else
        tb_map_close(pass->unfilled);
    return ok;
}

bool tb_import_height_map(struct tb_importer *importer, struct tb_dem *dem, tb_tile_filler *heights,
                          void *context, struct tb_error *err)
{
    struct tb_terrain *terrain = &importer->folder->terrain;
    struct tb_range range = importer->options->dem.height_range;
    struct pass pass = {heights,
                        context,
                        tb_height_tally(),
                        importer->voids.height,
                        dem,
                        .shape = tb_folder_map_shape(importer->folder, "height.tif")};
    pass.has_voids = tb_alloc(tb_tile_count(&pass.shape), sizeof *pass.has_voids, err);
    bool ok = pass.has_voids && write_unfilled(importer, &pass, err) &&
              tb_check_tally(&pass.tally, importer->name, err);
    if (ok && dem)
        tb_dem_report(dem); /* now, since what lies past the crop is nothing to warn of */
    importer->void_count = pass.tally.voids;
    tb_terrain_from_tally(terrain, &pass.tally, pass.void_height, range);
    bool voids_around = false;
    ok = ok && tb_read_surroundings(importer, &voids_around, err);
    if (ok && isnan(pass.void_height) && (pass.tally.voids > 0 || voids_around)) {
        ok = fill_voids(importer, &pass, err);
        tb_terrain_from_tally(terrain, &pass.tally, pass.void_height, range);
    }
    free(pass.has_voids);
    return ok;
}
