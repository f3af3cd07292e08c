#include "export/mesh/plan.h"

#include "export/common/pictures.h"
#include "export/common/place.h"
#include "inspect/preview/color.h"

enum { NESTED_TILE = 257, LARGEST_TEXTURE = 4097, PIECE_QUADS = 1024 };

/* Meshes that are loaded all at once stay within a few million triangles. It is rounded down to 1,
 * 2 or 5 times a power of ten, so that an edit seldom moves it. */
static double usual_error(const struct tb_terrain *terrain, bool nested)
{
    double spacings = nested ? 0 : sqrt((terrain->width - 1.0) * (terrain->height - 1)) / 8192;
    double wanted =
        fmin(terrain->spacing * fmax(spacings, 0.25), (terrain->highest - terrain->lowest) / 200);
    double millimetres = 1;
    for (int i = 0; millimetres * (i % 3 == 1 ? 2.5 : 2) <= wanted * 1000; i++)
        millimetres *= i % 3 == 1 ? 2.5 : 2;
    return millimetres / 1000;
}

static bool check_options(const struct tb_folder *folder, const struct tb_export_options *options,
                          bool nested, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_palette palette;
    if (terrain->width < 2 || terrain->height < 2)
        return tb_fail(err, TB_BAD_INPUT, "a terrain of %d x %d samples has no area to mesh",
                       terrain->width, terrain->height);
    if (!isnan(options->max_error) && options->max_triangles != TB_UNSET)
        return tb_fail(err, TB_USAGE,
                       "--max-error and --max-triangles each decide the other; give one");
    if (nested && options->tile > LARGEST_TEXTURE)
        return tb_fail(err, TB_USAGE, "--tile %d: 3d-tiles takes at most %d; %d suits most clients",
                       options->tile, LARGEST_TEXTURE, NESTED_TILE);
    return tb_palette_choose(&palette, terrain, options->tints, err);
}

bool tb_mesh_plan(struct tb_mesh_plan *plan, const struct tb_folder *folder,
                  const struct tb_export_options *options, bool nested, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    int side = TB_MAX(terrain->width, terrain->height);
    *plan = (struct tb_mesh_plan){
        .nested = nested,
        .tiled = nested || options->tile != TB_UNSET,
        .collider = options->collider,
        .quads = (options->tile != TB_UNSET ? options->tile
                  : nested                  ? NESTED_TILE
                                            : side) -
                 1,
        .levels = TB_MAX(options->lods, 1),
        .error = isnan(options->max_error) ? usual_error(terrain, nested) : options->max_error,
        .frame = {{(terrain->width - 1) / 2.0, (terrain->height - 1) / 2.0},
                  .spacing = terrain->spacing,
                  .size = {terrain->width, terrain->height}},
    };
    struct tb_fit fit = tb_fit_none(terrain);
    if (!check_options(folder, options, nested, err) ||
        !tb_place_corner(&fit, folder, options, plan->corner, err))
        return false;
    for (int axis = 0; axis < 2; axis++)
        plan->frame.place[axis] = plan->corner[axis] + plan->frame.middle[axis] * terrain->spacing;
    while (nested && plan->quads << (plan->levels - 1) < side - 1)
        plan->levels++;
    return tb_check_tile_count(tb_mesh_tiles(plan, 0), err);
}

bool tb_mesh_plan_open(struct tb_mesh_plan *plan, struct tb_folder *folder,
                       const struct tb_export_options *options, bool nested, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    if (!tb_mesh_plan(plan, folder, options, nested, err))
        return false;
    plan->folder = folder;
    double origin[] = {-plan->corner[0] / terrain->spacing, -plan->corner[1] / terrain->spacing};
    return (!nested || !tb_is_on_earth(&terrain->georef) ||
            tb_globe_open(&plan->globe, terrain, origin, err)) &&
           tb_mesh_ground_open(&plan->ground, folder, options->tints, err) &&
           (options->max_triangles == TB_UNSET ||
            tb_mesh_fit_budget(plan, options->max_triangles, err));
}

void tb_mesh_plan_close(struct tb_mesh_plan *plan)
{
    tb_mesh_ground_close(&plan->ground);
    tb_globe_close(&plan->globe);
}

static int quads_at(const struct tb_mesh_plan *plan, int level)
{
    return plan->quads << (plan->nested ? level : 0);
}

struct tb_size tb_mesh_tiles(const struct tb_mesh_plan *plan, int level)
{
    return (struct tb_size){tb_ceil_div(plan->frame.size.width - 1, quads_at(plan, level)),
                            tb_ceil_div(plan->frame.size.height - 1, quads_at(plan, level))};
}

static size_t count_at(const struct tb_mesh_plan *plan, int level)
{
    struct tb_size tiles = tb_mesh_tiles(plan, level);
    return (size_t)tiles.width * tiles.height;
}

size_t tb_mesh_tile_number(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    size_t number = (size_t)tile.y * tb_mesh_tiles(plan, tile.level).width + tile.x;
    for (int level = 0; level < tile.level; level++)
        number += count_at(plan, level);
    return number;
}

size_t tb_mesh_tile_count(const struct tb_mesh_plan *plan)
{
    return tb_mesh_tile_number(plan, (struct tb_mesh_tile){.level = plan->levels});
}

struct tb_mesh_tile tb_mesh_tile_numbered(const struct tb_mesh_plan *plan, size_t number)
{
    int level = 0;
    while (number >= count_at(plan, level))
        number -= count_at(plan, level++);
    size_t across = tb_mesh_tiles(plan, level).width;
    return (struct tb_mesh_tile){level, (int)(number % across), (int)(number / across)};
}

struct tb_rect tb_mesh_tile_area(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    int quads = quads_at(plan, tile.level);
    return tb_rect_meet((struct tb_rect){tile.x * quads, tile.y * quads, quads + 1, quads + 1},
                        (struct tb_rect){0, 0, plan->frame.size.width, plan->frame.size.height});
}

struct tb_phrase tb_mesh_tile_stem(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    struct tb_phrase stem =
        plan->tiled ? tb_phrase("terrain_%d_%d", tile.x, tile.y) : tb_phrase("terrain");
    return tile.level > 0 ? tb_phrase("%s_lod%d", stem.text, tile.level) : stem;
}

int tb_mesh_piece_quads(const struct tb_mesh_plan *plan)
{
    int side = TB_MIN(plan->quads + 1, TB_MAX(plan->frame.size.width, plan->frame.size.height));
    return side > LARGEST_TEXTURE ? PIECE_QUADS : TB_MAX_SIDE;
}

/* The finest fraction of the spacing at which 16 bits span a model, if the error has room for it.
 */
static double height_step(const struct tb_mesh_plan *plan)
{
    struct tb_size size = plan->frame.size;
    int quads = TB_MIN(plan->quads, TB_MAX(size.width, size.height) - 1);
    quads = TB_MIN(quads, tb_mesh_piece_quads(plan));
    double step = ldexp(plan->frame.spacing, -ilogb(UINT16_MAX / TB_MAX(quads, 64)));
    return plan->folder->compression == TB_COMPRESS_BEST && !plan->nested && step <= plan->error / 2
               ? step
               : 0;
}

/* A mesh is made twice as fast in patches that fit the processor's cache. Only a very sparse one
 * feels the vertices that their seams cost. */
static int patch_for(double error_in_spacings)
{
    return error_in_spacings < 1 ? 256 : error_in_spacings < 4 ? 512 : 1024;
}

/* Levels of one tile keep the finest one's sides, so any two meet. A nested tile covers four times
 * the ground of its children, and must be coarse enough to be no heavier. */
struct tb_surface_limits tb_mesh_limits(const struct tb_mesh_plan *plan, int level)
{
    double spacing = plan->frame.spacing;
    double error =
        ldexp(plan->nested && level > 0 ? fmax(plan->error, spacing / 4) : plan->error, level);
    double edge_error = plan->nested ? error : plan->error;
    return (struct tb_surface_limits){error, edge_error, height_step(plan),
                                      plan->globe.georef ? tb_globe_bend(spacing) : 0,
                                      patch_for(edge_error / spacing)};
}

struct tb_surface_limits tb_collider_limits(const struct tb_mesh_plan *plan)
{
    struct tb_surface_limits limits = tb_mesh_limits(plan, 1);
    limits.edge_error = limits.error;
    return limits;
}
