#include "stage/import/far_ground.h"

#include "stage/import/surroundings.h"

#include <math.h>

static const char file_name[] = "height.surround";

enum { MOST_QUADS = 1024, LEAST_MARGIN = 3 };

/* The coarse samples, counted from the one on the terrain's first. */
static struct tb_rect plan_grid(const struct tb_importer *importer, double metres, int *step)
{
    const struct tb_terrain *terrain = &importer->folder->terrain;
    int margin = (int)fmin(metres / terrain->spacing, TB_MAX_REACH);
    struct tb_rect all = tb_is_surrounded(importer)
                             ? tb_terrain_and_margin(importer, margin)
                             : tb_rect_grow(tb_terrain_and_margin(importer, 0), margin);
    for (*step = 2; TB_MAX(all.width, all.height) / *step > MOST_QUADS;)
        *step *= 2;
    int west = TB_MAX(tb_ceil_div(-all.x, *step), LEAST_MARGIN);
    int north = TB_MAX(tb_ceil_div(-all.y, *step), LEAST_MARGIN);
    int east = TB_MAX(tb_ceil_div(all.x + all.width - 1, *step),
                      tb_ceil_div(terrain->width - 1, *step) + LEAST_MARGIN);
    int south = TB_MAX(tb_ceil_div(all.y + all.height - 1, *step),
                       tb_ceil_div(terrain->height - 1, *step) + LEAST_MARGIN);
    return (struct tb_rect){-west, -north, west + east + 1, north + south + 1};
}

static struct tb_node *source_heights(const struct tb_importer *importer, struct tb_dem *dem,
                                      struct tb_rect grid, int step, struct tb_error *err)
{
    struct tb_georef place = importer->folder->terrain.georef;
    place.west += (0.5 + (grid.x - 0.5) * step) * place.step;
    place.north -= (0.5 + (grid.y - 0.5) * step) * place.step;
    place.step *= step;
    return tb_plausible_heights(
        importer, tb_dem_on_grid(dem, &place, (struct tb_size){grid.width, grid.height}, err), err);
}

/* The same landscape at the coarser spacing, and so to within half of that. */
static void coarsen(struct tb_landscape *coarse, const struct tb_landscape *fine,
                    struct tb_rect grid, int step)
{
    struct tb_landscape_options options = {fine->noise,
                                           fine->seed,
                                           {rint((double)fine->origin[0] / step) + grid.x,
                                            rint((double)fine->origin[1] / step) + grid.y},
                                           fine->spacing * step,
                                           fine->feature_size,
                                           fine->relief,
                                           fine->sea};
    tb_landscape_init(coarse, &options);
}

bool tb_stage_far_ground(struct tb_importer *importer, struct tb_dem *dem, double metres,
                         struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    struct tb_landscape coarse;
    int step;
    if (!(metres > 0))
        return true;
    struct tb_rect grid = plan_grid(importer, metres, &step);
    if (!dem)
        coarsen(&coarse, importer->options->landscape, grid, step);
    struct tb_node *heights =
        dem ? source_heights(importer, dem, grid, step, err)
            : tb_landscape_heights(&coarse, (struct tb_size){grid.width, grid.height}, NULL, err);
    json_object_set_new(folder->stages[TB_IMPORT], "surround",
                        json_pack("{si si si}", "step", step, "west", -grid.x, "north", -grid.y));
    bool ok =
        heights && tb_folder_stage_map(
                       folder, file_name, (struct tb_map_style){.compression = TB_COMPRESS_FAST},
                       (struct tb_map_content){.node = heights, .is_for_last_step = true}, err);
    tb_node_close(heights);
    return ok;
}

bool tb_has_far_ground(const struct tb_folder *folder)
{
    return tb_folder_has(folder, file_name);
}

static bool spans(int coarse, int before, int fine, int step)
{
    return coarse <= 2 * MOST_QUADS && before >= LEAST_MARGIN &&
           before < coarse - tb_ceil_div(fine - 1, step) - LEAST_MARGIN;
}

bool tb_far_ground_open(struct tb_far_ground *far, struct tb_folder *folder, struct tb_error *err)
{
    struct tb_publisher *files = &folder->files;
    struct tb_path path = tb_publisher_path(files, file_name);
    bool sound = tb_publisher_is_sound(files, file_name) &&
                 json_unpack(json_object_get(folder->stages[TB_IMPORT], "surround"), "{si si si}",
                             "step", &far->step, "west", &far->west, "north", &far->north) == 0 &&
                 far->step > 0 && far->step <= TB_MAX_REACH;
    if (sound && !(far->heights = tb_map_open(files->run, path.text, files->run->memory / 6, err)))
        return false;
    struct tb_shape shape = tb_shape_of(far->heights);
    return (sound && shape.cell == TB_CELL_F32 && shape.bands == 1 &&
            spans(shape.width, far->west, folder->terrain.width, far->step) &&
            spans(shape.height, far->north, folder->terrain.height, far->step)) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: missing, or does not match terrain.json; import the terrain again",
                   path.text);
}
