/* height.tif is written in the pass that finds the range and the voids. Only when there are voids
 * to fill does that file become scratch, for a second pass to read instead of the sources. */
#include "stage/import/surroundings.h"

#include "graph/work.h"
#include "store/cache/shard.h"

#include <math.h>
#include <stdlib.h>

bool tb_check_extremes(struct tb_extremes found, const char *name, struct tb_error *err)
{
    if (found.lowest > found.highest)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: every sample is void (nodata); check the crop, --band and --nodata",
                       name);
    return fmax(-found.lowest, found.highest) < 1e30 ||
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

void tb_terrain_from_extremes(struct tb_terrain *terrain, struct tb_extremes found,
                              float void_height, struct tb_range height_range)
{
    float level = found.voids > 0 ? void_height : NAN;
    terrain->lowest = fmin(found.lowest, level);
    terrain->highest = fmax(found.highest, level);
    terrain->height_min = height_range.given ? height_range.min : terrain->lowest;
    terrain->height_max = height_range.given ? height_range.max : terrain->highest;
}

struct first_pass {
    bool *has_voids; /* for each tile that is made, and not found in a cache */
    struct tb_node *map;
};

/* The second pass will replace a tile with voids, so the next build cannot take it for this one. */
static bool note_voids(struct tb_work *work)
{
    const struct first_pass *pass = work->node->state;
    struct tb_survey survey;
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    TB_BEST(tb_survey_floats, &survey, work->out, work->count);
    pass->has_voids[tb_tile_at(&work->node->shape, work->area.x, work->area.y)] = survey.voids > 0;
    if (survey.voids > 0 && work->reports)
        work->reports->provisional = true;
    return true;
}

static bool write_first_pass(struct tb_importer *importer, struct tb_node *heights,
                             struct first_pass *pass, struct tb_extremes *found,
                             struct tb_error *err)
{
    static const struct tb_op op = {"the filling of voids", .fill = note_voids};
    struct tb_node *survey = tb_survey(heights, -INFINITY, INFINITY, err);
    struct tb_node *map =
        isnan(importer->voids.height)
            ? tb_with_state(tb_node_new(&op, tb_shape_of(survey), TB_INPUTS(tb_share(survey)),
                                        TB_NO_PARAMS, err),
                            pass)
            : tb_rescale(tb_share(survey), 1, 0, importer->voids.height, err);
    bool ok = tb_folder_write_map(importer->folder, "height.tif", map, err) &&
              tb_end_round(importer->run, err);
    if (ok)
        *found = tb_extremes_of(survey);
    tb_node_close(survey);
    return ok && tb_check_extremes(*found, importer->name, err);
}

static bool recall_whole(void *context, size_t tile, struct tb_stored_tile *stored,
                         struct tb_error *err)
{
    const struct first_pass *pass = context;
    return pass->has_voids[tile] || tb_map_is_provisional(pass->map, tile) ||
           tb_map_read_stored(pass->map, tile, stored, err);
}

static bool fill_voids(struct tb_importer *importer, struct first_pass *pass,
                       struct tb_extremes *found, struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    pass->map = found->voids > 0 ? tb_folder_adopt_map(folder, "height.tif", err)
                                 : tb_folder_open_map(folder, "height.tif", err);
    if (!pass->map)
        return false;
    struct tb_node *filled =
        tb_is_surrounded(importer)
            ? tb_fill_voids_widely(importer, tb_share(pass->map), err)
            : tb_fill_voids(importer->run, folder->files.staging.text, tb_share(pass->map), err);
    filled = tb_survey(filled, -INFINITY, INFINITY, err);
    struct tb_map_content content = {filled, pass, .recall = recall_whole};
    bool ok = filled &&
              (found->voids == 0 || tb_folder_write_content(folder, "height.tif", content, err)) &&
              (!tb_is_surrounded(importer) || tb_end_round(importer->run, err));
    if (ok && tb_is_surrounded(importer)) { /* heights from past the edge may widen the range */
        found->lowest = fmin(found->lowest, tb_extremes_of(filled).lowest);
        found->highest = fmax(found->highest, tb_extremes_of(filled).highest);
    }
    if (found->voids > 0 && importer->voids.holes)
        importer->unfilled = tb_share(pass->map);
    tb_node_close(filled);
    tb_node_close(pass->map);
    return ok;
}

bool tb_import_height_map(struct tb_importer *importer, struct tb_dem *dem, struct tb_node *heights,
                          struct tb_error *err)
{
    struct tb_terrain *terrain = &importer->folder->terrain;
    struct tb_range range = importer->options->dem.height_range;
    float level = importer->voids.height;
    struct first_pass pass = {tb_alloc(tb_tile_count(&heights->shape), sizeof(bool), err), NULL};
    struct tb_extremes found = {0};
    bool ok = pass.has_voids && write_first_pass(importer, tb_share(heights), &pass, &found, err);
    if (ok && dem)
        tb_dem_report(dem); /* now, since what lies past the crop is nothing to warn of */
    importer->void_count = found.voids;
    tb_terrain_from_extremes(terrain, found, level, range);
    bool voids_around = false;
    ok = ok && tb_read_surroundings(importer, &voids_around, err);
    if (ok && isnan(level) && (found.voids > 0 || voids_around)) {
        ok = fill_voids(importer, &pass, &found, err);
        tb_terrain_from_extremes(terrain, found, level, range);
    }
    free(pass.has_voids);
    return ok;
}
