#include "stage/import/surroundings.h"

#include <math.h>

enum {
    NARROWEST_CONTEXT = TB_TILE, /* samples round the margin that the filling of voids sees */
    WIDEST_CONTEXT = 8 * TB_TILE,
    VOID_CELL = NARROWEST_CONTEXT / 4, /* the side of a square by which wide voids are measured */
};

_Static_assert(2 * WIDEST_CONTEXT + TB_RULES_MAX_HALO + TB_WEIGHT_MARGIN <=
                   TB_FARTHEST_SURROUNDINGS,
               "a context grows by its width, and again to line up with the source");

/* Ground this far above or below all the terrain is undeclared fill, which a crop often avoids. */
static const float IMPLAUSIBLE_METRES = 9000;

struct tb_rect tb_terrain_and_margin(const struct tb_importer *importer, int width)
{
    const struct tb_terrain *terrain = &importer->folder->terrain;
    struct tb_rect own = {0, 0, terrain->width, terrain->height};
    return tb_is_surrounded(importer)
               ? tb_rect_meet(tb_rect_grow(own, width), importer->frame.reach)
               : own;
}

struct reading {
    const struct tb_importer *importer;
    atomic_bool has_voids;
};

static bool read_beyond(void *context, struct tb_rect rect, void *planes, int worker,
                        struct tb_error *err)
{
    struct reading *reading = context;
    const struct tb_importer *importer = reading->importer;
    const struct tb_terrain *terrain = &importer->folder->terrain;
    if (!importer->beyond.fill(importer->beyond.context, rect, planes, worker, err))
        return false;
    double slack = fmax(IMPLAUSIBLE_METRES, terrain->highest - terrain->lowest);
    bool has_voids = false, is_generated = importer->options->landscape;
    for (float *height = planes, *end = height + tb_area(rect); height < end; height++) {
        if (!is_generated &&
            !(*height > terrain->lowest - slack && *height < terrain->highest + slack))
            *height = importer->voids.height;
        has_voids |= isnan(*height) != 0;
    }
    if (has_voids)
        reading->has_voids = true;
    return true;
}

/* A map with no name. `middle` may be NULL. */
static struct tb_map *spool(struct tb_importer *importer, struct tb_rect outer,
                            tb_tile_filler *fill, void *context, struct tb_map *middle,
                            struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    struct tb_path path = tb_path_join(folder->files.staging.text, "surroundings");
    struct tb_margin_content content = {tb_folder_map_shape(folder, "height.tif"), outer, fill,
                                        context, middle};
    return tb_margin_write(importer->run, path.text, content, err)
               ? tb_adopt_scratch_map(importer->run, path.text, outer.width, err)
               : NULL;
}

static bool spool_surroundings(struct tb_importer *importer, tb_tile_filler *fill, void *context,
                               struct tb_error *err)
{
    struct tb_rect outer = tb_terrain_and_margin(importer, importer->margin_width);
    tb_map_close(importer->surroundings.map);
    importer->surroundings = (struct tb_margin){spool(importer, outer, fill, context, NULL, err),
                                                .x = outer.x, .y = outer.y};
    return importer->surroundings.map;
}

bool tb_read_surroundings(struct tb_importer *importer, bool *has_voids, struct tb_error *err)
{
    struct reading reading = {.importer = importer};
    bool ok = !tb_is_surrounded(importer) || importer->margin_width == 0 ||
              spool_surroundings(importer, read_beyond, &reading, err);
    *has_voids = reading.has_voids;
    return ok;
}

/* Voids are filled by halving the map, so its squares must lie as they do on the whole source. */
static struct tb_rect context_of(const struct tb_importer *importer, int width)
{
    struct tb_rect rect = tb_terrain_and_margin(importer, importer->margin_width + width);
    int west = (rect.x - importer->frame.reach.x) % width;
    int north = (rect.y - importer->frame.reach.y) % width;
    return (struct tb_rect){rect.x - west, rect.y - north, rect.width + west, rect.height + north};
}

/* About the width of the voids, were all the wide ones put together. */
static bool measure_voids(struct tb_map *heights, double *width, struct tb_error *err)
{
    const struct tb_map_shape *shape = tb_map_shape(heights);
    float cell[VOID_CELL * VOID_CELL];
    size_t void_cells = 0;
    for (int y = 0; y < shape->height; y += VOID_CELL)
        for (int x = 0; x < shape->width; x += VOID_CELL) {
            if (!tb_map_read(heights, (struct tb_rect){x, y, VOID_CELL, VOID_CELL}, 0, cell, err))
                return false;
            size_t voids = 0;
            while (voids < TB_COUNT(cell) && isnan(cell[voids]))
                voids++;
            void_cells += voids == TB_COUNT(cell);
        }
    *width = VOID_CELL * sqrt((double)void_cells);
    return true;
}

/* A void's filling depends on the ground within a few times its width. */
static bool spool_context(struct tb_wide_filling *wide, struct tb_importer *importer,
                          struct tb_map *heights, struct tb_error *err)
{
    struct reading reading = {.importer = importer};
    for (int width = NARROWEST_CONTEXT;;) {
        double widest;
        wide->rect = context_of(importer, width);
        tb_map_close(wide->filling.heights);
        wide->filling.heights = spool(importer, wide->rect, read_beyond, &reading, heights, err);
        if (!wide->filling.heights || !measure_voids(wide->filling.heights, &widest, err))
            return false;
        if (4 * widest < width || tb_rect_holds(wide->rect, importer->frame.reach))
            return true;
        if (width == WIDEST_CONTEXT)
            break;
        while (width < WIDEST_CONTEXT && 4 * widest >= width)
            width *= 2;
    }
    tb_note(importer->run, "wide-voids",
            "%s: has voids so wide that a neighbouring window may fill them differently; --voids "
            "METRES sets them to one height",
            importer->name);
    return true;
}

bool tb_wide_filling_open(struct tb_wide_filling *wide, struct tb_importer *importer,
                          struct tb_map *heights, struct tb_error *err)
{
    return spool_context(wide, importer, heights, err) &&
           tb_filling_open(&wide->filling, importer->run, importer->folder->files.staging.text,
                           wide->filling.heights, err) &&
           (!importer->surroundings.map || spool_surroundings(importer, tb_fill_widely, wide, err));
}

bool tb_fill_widely(void *context, struct tb_rect rect, void *heights, int worker,
                    struct tb_error *err)
{
    struct tb_wide_filling *wide = context;
    struct tb_surface filled = tb_filling_surface(&wide->filling);
    return tb_fill_from_surface(&filled, tb_rect_move(rect, -wide->rect.x, -wide->rect.y), heights,
                                worker, err);
}

bool tb_open_surrounded_heights(struct tb_importer *importer, struct tb_error *err)
{
    if (importer->heights)
        return true;
    if (!(importer->heights = tb_folder_open_map(importer->folder, "height.tif", err)))
        return false;
    tb_map_surround(importer->heights, importer->surroundings);
    importer->surroundings = (struct tb_margin){0};
    return true;
}

bool tb_stage_margin(struct tb_importer *importer, const char *name, struct tb_rect outer,
                     tb_tile_filler *fill, void *context, struct tb_error *err)
{
    struct tb_margin_content content = {tb_folder_map_shape(importer->folder, name), outer, fill,
                                        context, NULL};
    const int64_t *origin = importer->frame.origin;
    return tb_rect_holds(tb_terrain_and_margin(importer, 0), outer) ||
           tb_folder_write_margin(importer->folder, name, content, (origin[0] + origin[1]) % 2 != 0,
                                  err);
}

static bool copy_heights(void *map, struct tb_rect rect, void *heights, int worker,
                         struct tb_error *err)
{
    (void)worker;
    return tb_map_read(map, rect, 0, heights, err);
}

bool tb_stage_height_margin(struct tb_importer *importer, struct tb_error *err)
{
    return !tb_is_surrounded(importer) ||
           (tb_open_surrounded_heights(importer, err) &&
            tb_stage_margin(importer, "height.tif",
                            tb_terrain_and_margin(importer, TB_HEIGHT_MARGIN), copy_heights,
                            importer->heights, err));
}
