#include "stage/import/surroundings.h"

#include "graph/work.h"
#include "store/cache/cached_map.h"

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

struct tb_node *tb_plausible_heights(const struct tb_importer *importer, struct tb_node *heights,
                                     struct tb_error *err)
{
    const struct tb_terrain *terrain = &importer->folder->terrain;
    double slack = fmax(IMPLAUSIBLE_METRES, terrain->highest - terrain->lowest);
    return tb_keep_within(heights, terrain->lowest - slack, terrain->highest + slack,
                          importer->voids.height, err);
}

static struct tb_node *plausible_surroundings(const struct tb_importer *importer,
                                              struct tb_error *err)
{
    struct tb_node *beyond = tb_share(importer->beyond);
    return importer->options->landscape ? beyond : tb_plausible_heights(importer, beyond, err);
}

/* A nameless map whose first sample is the corner of `rect`. */
static struct tb_node *spool(const struct tb_importer *importer, enum tb_compression compression,
                             struct tb_node *middle, struct tb_node *around, struct tb_rect rect,
                             struct tb_error *err)
{
    return tb_map_spool(importer->run, importer->folder->files.staging.text, compression,
                        tb_crop(tb_surround(middle, around, rect, err), rect, err), err);
}

/* The other way: such a map on the terrain's grid. */
static struct tb_node *put_back(const struct tb_importer *importer, struct tb_node *map,
                                struct tb_rect rect, struct tb_error *err)
{
    return tb_crop(map, tb_rect_move(tb_terrain_and_margin(importer, 0), -rect.x, -rect.y), err);
}

static bool keep_surroundings(struct tb_importer *importer, struct tb_node *around,
                              struct tb_error *err)
{
    struct tb_rect rect = tb_terrain_and_margin(importer, importer->margin_width);
    struct tb_node *zeros =
        tb_constant(tb_folder_map_shape(importer->folder, "height.tif"), 0, err);
    tb_node_close(importer->surroundings);
    importer->surroundings =
        put_back(importer, spool(importer, TB_COMPRESS_FAST, zeros, around, rect, err), rect, err);
    return importer->surroundings;
}

bool tb_read_surroundings(struct tb_importer *importer, bool *has_voids, struct tb_error *err)
{
    if (!tb_is_surrounded(importer) || importer->margin_width == 0)
        return true;
    struct tb_node *survey =
        tb_survey(plausible_surroundings(importer, err), -INFINITY, INFINITY, err);
    bool ok = keep_surroundings(importer, tb_share(survey), err);
    *has_voids = ok && tb_extremes_of(survey).voids > 0;
    tb_node_close(survey);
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

_Static_assert(TB_TILE % VOID_CELL == 0, "no cell lies in two tiles");

static bool count_void_cells(struct tb_work *work)
{
    const float *heights = work->out;
    uint64_t void_cells = 0;
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    for (int top = 0; top < work->area.height; top += VOID_CELL)
        for (int left = 0; left < work->area.width; left += VOID_CELL) {
            bool is_void = true;
            for (int y = top; is_void && y < TB_MIN(top + VOID_CELL, work->area.height); y++)
                for (int x = left; x < TB_MIN(left + VOID_CELL, work->area.width); x++)
                    is_void &= isnan(heights[y * work->area.width + x]) != 0;
            void_cells += is_void;
        }
    tb_report(work, &void_cells);
    return true;
}

/* About the width of the voids, were all the wide ones put together. */
static bool measure_voids(struct tb_run *run, struct tb_node *heights, double *width,
                          struct tb_error *err)
{
    static const struct tb_op op = {"the width of voids", .fill = count_void_cells,
                                    .fact_size = sizeof(uint64_t), .merge = tb_merge_counts};
    struct tb_node *counted =
        tb_node_new(&op, heights->shape, TB_INPUTS(tb_share(heights)), TB_NO_PARAMS, err);
    bool ok = tb_cached_sweep(run, counted, err) && tb_end_round(run, err);
    *width = ok ? VOID_CELL * sqrt((double)tb_fact_number(counted)) : 0;
    tb_node_close(counted);
    return ok;
}

/* A void's filling depends on the ground within a few times its width. */
static struct tb_node *spool_context(const struct tb_importer *importer, struct tb_node *heights,
                                     struct tb_rect *rect, struct tb_error *err)
{
    for (int width = NARROWEST_CONTEXT;;) {
        double widest;
        *rect = context_of(importer, width);
        struct tb_node *context = spool(importer, TB_COMPRESS_NONE, tb_share(heights),
                                        plausible_surroundings(importer, err), *rect, err);
        if (!context || !measure_voids(importer->run, context, &widest, err)) {
            tb_node_close(context);
            return NULL;
        }
        bool enough = 4 * widest < width || tb_rect_holds(*rect, importer->frame.reach);
        if (!enough && width == WIDEST_CONTEXT)
            tb_note(importer->run, "wide-voids",
                    "%s: has voids so wide that a neighbouring window may fill them differently; "
                    "--voids METRES sets them to one height",
                    importer->name);
        if (enough || width == WIDEST_CONTEXT)
            return context;
        tb_node_close(context);
        while (width < WIDEST_CONTEXT && 4 * widest >= width)
            width *= 2;
    }
}

struct tb_node *tb_fill_voids_widely(struct tb_importer *importer, struct tb_node *heights,
                                     struct tb_error *err)
{
    struct tb_rect rect;
    struct tb_node *context = spool_context(importer, heights, &rect, err);
    struct tb_node *filled = put_back(
        importer, tb_fill_voids(importer->run, importer->folder->files.staging.text, context, err),
        rect, err);
    tb_node_close(heights);
    if (!importer->surroundings || keep_surroundings(importer, tb_share(filled), err))
        return filled;
    tb_node_close(filled);
    return NULL;
}

struct tb_node *tb_surrounded_heights(struct tb_importer *importer, struct tb_error *err)
{
    if (!importer->heights) {
        struct tb_node *map = tb_folder_open_map(importer->folder, "height.tif", err);
        struct tb_node *around = tb_share(importer->surroundings);
        importer->heights = around ? tb_surround(map, around, around->reach, err) : map;
    }
    return tb_share(importer->heights);
}

bool tb_stage_margin(struct tb_importer *importer, const char *name, struct tb_node *node,
                     struct tb_rect outer, struct tb_error *err)
{
    const int64_t *origin = importer->frame.origin;
    if (!node || !tb_rect_holds(tb_terrain_and_margin(importer, 0), outer))
        return tb_folder_write_margin(importer->folder, name, node, outer,
                                      (origin[0] + origin[1]) % 2 != 0, err);
    tb_node_close(node);
    return true;
}
