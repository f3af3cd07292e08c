#include "export/tiles/quadtree.h"

#include <math.h>
#include <stdlib.h>

/* A source is sampled at least this many pixels wide, so that none slips between samples. */
enum { LEAST_PIXELS = 16 };

/* Part of web_tile.h's unit square. `east` passes 1 where it crosses the antimeridian. */
struct box {
    double west, east, north, south;
};

/* A zoom's pixels are counted in an int. */
static int deepest_zoom(int side)
{
    return TB_MAX_ZOOM - __builtin_ctz(side);
}

bool tb_parse_zooms(const char *text, int side, struct tb_range *zooms, struct tb_error *err)
{
    double ends[2] = {0, 0};
    bool ok = !text || tb_parse_numbers(text, ":-", 2, ends);
    if (!ok && tb_parse_numbers(text, "", 1, ends)) {
        ends[1] = ends[0];
        ok = true;
    }
    *zooms = (struct tb_range){text != NULL, ends[0], ends[1]};
    return (ok && ends[0] >= 0 && ends[0] <= ends[1] && ends[1] <= deepest_zoom(side) &&
            ends[0] == floor(ends[0]) && ends[1] == floor(ends[1])) ||
           tb_fail(err, TB_USAGE,
                   "--zoom: \"%s\" is not MIN:MAX or one zoom, in whole numbers from 0 to %d with "
                   "the lower first",
                   text, deepest_zoom(side));
}

static struct box box_of(const struct tb_footprint *footprint)
{
    double west = tb_web_x(footprint->west), width = (footprint->east - footprint->west) / 360;
    west = width >= 1 - 1e-9 ? 0 : west - floor(west + 1e-12);
    return (struct box){west, west + fmin(width, 1), tb_web_y(footprint->north),
                        tb_web_y(footprint->south)};
}

static int by_west(const void *a, const void *b)
{
    const struct box *first = a, *second = b;
    return (first->west > second->west) - (first->west < second->west);
}

/* The narrowest box round them all: it leaves out the widest gap in longitude. */
static struct box box_around(struct box *boxes, int count)
{
    qsort(boxes, count, sizeof *boxes, by_west);
    struct box all = {0, 1, 1, 0};
    double reached = -1, widest = 1e-9;
    for (int i = 0; i < count; i++)
        reached = fmax(reached, boxes[i].east - 1);
    for (int i = 0; i < count; i++) {
        if (boxes[i].west - reached > widest) {
            widest = boxes[i].west - reached;
            all.west = boxes[i].west;
            all.east = reached + 1;
        }
        reached = fmax(reached, boxes[i].east);
        all.north = fmin(all.north, boxes[i].north);
        all.south = fmax(all.south, boxes[i].south);
    }
    return all;
}

static double longer_side(struct box box)
{
    return fmax(box.east - box.west, box.south - box.north);
}

/* The first zoom whose pixels are no wider than `step`, give or take a rounding of the source. */
static int zoom_for(double step, int side)
{
    double zoom = ceil(-log2(step * side) - 0.02);
    return zoom > 0 ? (int)fmin(zoom, deepest_zoom(side)) : 0;
}

static void choose_zooms(struct tb_quadtree *tree, struct tb_run *run, struct tb_range zooms,
                         double step, struct box all, double smallest)
{
    int native = zoom_for(step, tree->side);
    int in_one_tile = (int)TB_CLAMP(floor(0.02 - log2(longer_side(all))), 0, native);
    tree->min_zoom = zooms.given ? (int)zooms.min : in_one_tile;
    tree->max_zoom = zooms.given ? (int)zooms.max : native;
    tree->sampled_zoom = TB_MAX(tree->max_zoom, zoom_for(smallest / LEAST_PIXELS, tree->side));
    if (!zooms.given)
        tb_note(run, "zoom-chosen",
                "zooms %d to %d go from the whole source in a tile's width to its full detail; "
                "--zoom MIN:MAX sets others",
                tree->min_zoom, tree->max_zoom);
    else if (tree->max_zoom > native + 1)
        tb_note(run, "zoom-past-detail", "zoom %d already holds all of the source's detail",
                native);
}

static struct tb_rect tiles_under(struct box box, int zoom)
{
    const double touch = 1e-6; /* an edge on a tile's border does not reach into the next */
    double count = ldexp(1, zoom);
    int x = (int)floor(box.west * count + touch), y = (int)floor(box.north * count + touch);
    return (struct tb_rect){x, y, TB_CLAMP((int)ceil(box.east * count - touch) - x, 1, 1 << zoom),
                            TB_MAX((int)ceil(box.south * count - touch) - y, 0)};
}

static int by_id(const void *a, const void *b)
{
    const struct tb_quad *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

static void add_quad(struct tb_quad_level *level, struct tb_web_tile tile)
{
    level->quads[level->count++] = (struct tb_quad){.id = tb_web_tile_id(tile), .tile = tile};
}

static void sort_without_repeats(struct tb_quad_level *level)
{
    size_t kept = 0;
    qsort(level->quads, level->count, sizeof *level->quads, by_id);
    for (size_t i = 0; i < level->count; i++)
        if (kept == 0 || level->quads[kept - 1].id != level->quads[i].id)
            level->quads[kept++] = level->quads[i];
    level->count = kept;
}

static bool list_sampled_tiles(struct tb_quadtree *tree, const struct box *boxes, int count,
                               size_t most_tiles, struct tb_error *err)
{
    int zoom = tree->sampled_zoom;
    size_t tiles = 0;
    for (int i = 0; i < count; i++)
        tiles += tb_area(tiles_under(boxes[i], zoom));
    if (tiles + tiles / 3 > most_tiles)
        return tb_fail(err, TB_BAD_INPUT,
                       "zooms up to %d take about %zu tiles, past the limit of %zu for this kind "
                       "of output; lower --zoom, or use --tile 512 and a .pmtiles file",
                       zoom, tiles + tiles / 3, most_tiles);
    struct tb_quad_level *level = &tree->levels[zoom];
    level->quads = tb_alloc(tiles + 1, sizeof *level->quads, err);
    if (!level->quads)
        return false;
    for (int i = 0; i < count; i++) {
        struct tb_rect rect = tiles_under(boxes[i], zoom);
        for (int y = rect.y; y < rect.y + rect.height; y++)
            for (int x = rect.x; x < rect.x + rect.width; x++)
                add_quad(level, (struct tb_web_tile){zoom, x & ((1 << zoom) - 1), y});
    }
    sort_without_repeats(level);
    return true;
}

static bool list_ancestors(struct tb_quadtree *tree, struct tb_error *err)
{
    for (int zoom = tree->sampled_zoom - 1; zoom >= 0; zoom--) {
        struct tb_quad_level *level = &tree->levels[zoom], *below = level + 1;
        level->quads = tb_alloc(below->count + 1, sizeof *level->quads, err);
        if (!level->quads)
            return false;
        for (size_t i = 0; i < below->count; i++) {
            struct tb_web_tile parent = tb_web_ancestor(below->quads[i].tile, 1);
            /* The curve passes through a tile's children together. */
            if (i == 0 || level->quads[level->count - 1].id != tb_web_tile_id(parent))
                add_quad(level, parent);
        }
    }
    return true;
}

bool tb_quadtree_plan(struct tb_quadtree *tree, struct tb_run *run, const struct tb_dem *dem,
                      int side, struct tb_range zooms, size_t most_tiles, struct tb_error *err)
{
    *tree = (struct tb_quadtree){.side = side};
    struct box *boxes = tb_alloc(tb_dem_source_count(dem), sizeof *boxes, err);
    double step = INFINITY, smallest = INFINITY;
    int count = 0;
    bool ok = boxes;
    for (int i = 0; ok && i < tb_dem_source_count(dem); i++) {
        struct tb_footprint footprint = {0};
        ok = tb_dem_footprint(dem, i, &footprint, err);
        boxes[count] = box_of(&footprint);
        if (!ok || !(boxes[count].north < boxes[count].south))
            continue;
        tree->overhangs |= footprint.overhangs;
        step = fmin(step, footprint.step / TB_MERCATOR_WIDTH);
        smallest = fmin(smallest, longer_side(boxes[count++]));
    }
    ok = ok && (count > 0 || tb_fail(err, TB_BAD_INPUT,
                                     "every source lies beyond 85.05 degrees of latitude, where "
                                     "web maps end; check --source-crs"));
    if (ok) {
        struct box all = box_around(boxes, count);
        tree->bounds = (struct tb_web_bounds){
            tb_web_longitude(fmax(all.west, 0)), tb_web_latitude(all.south),
            tb_web_longitude(all.east > 1 + 1e-12 ? all.east - 1 : fmin(all.east, 1)),
            tb_web_latitude(all.north)};
        choose_zooms(tree, run, zooms, step, all, smallest);
        ok = list_sampled_tiles(tree, boxes, count, most_tiles, err) && list_ancestors(tree, err);
    }
    free(boxes);
    return ok;
}

void tb_quadtree_free(struct tb_quadtree *tree)
{
    for (size_t zoom = 0; zoom < TB_COUNT(tree->levels); zoom++)
        free(tree->levels[zoom].quads);
}

struct tb_quad *tb_quadtree_find(const struct tb_quadtree *tree, struct tb_web_tile tile)
{
    if (tile.y < 0 || tile.y >> tile.z)
        return NULL;
    tile.x &= (1 << tile.z) - 1;
    struct tb_quad key = {.id = tb_web_tile_id(tile)};
    const struct tb_quad_level *level = &tree->levels[tile.z];
    return bsearch(&key, level->quads, level->count, sizeof key, by_id);
}
