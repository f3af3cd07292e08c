/* A mosaic's sheets, each brought onto one grid and laid over the coarser ones. */
#include "source/mosaic/mosaic.h"

#include "ops/erode.h"
#include "ops/landscape.h"

#include <math.h>
#include <stdlib.h>

struct dem_view {
    struct dem_view *earlier;
    struct tb_georef place;
    struct view_sheet {
        struct tb_regrid regrid;
        struct tb_rect reach; /* the part of the view that it may cover; none if that is unknown */
    } sheets[];
};

/* Spares a mosaic of many sheets from locating every tile in each of them. */
static bool find_reach(struct view_sheet *sheet, struct tb_error *err)
{
    const struct tb_grid *from = &sheet->regrid.from, *to = &sheet->regrid.to;
    struct tb_transform *forward = NULL;
    if (sheet->regrid.transform && !(forward = tb_transform_open(from->crs, to->crs, err)))
        return false;
    double box[4], inner[4];
    bool traced = tb_trace_outline(
        from, (double[]){-0.5, -0.5, from->width - 0.5, from->height - 0.5}, forward, box, inner);
    tb_transform_close(forward);
    tb_grid_from_world(to, &box[0], &box[3]);
    tb_grid_from_world(to, &box[2], &box[1]);
    double margin = 2 + (box[2] - box[0] + box[1] - box[3]) / 100;
    if (traced && isfinite(margin)) {
        const int past = 2 * TB_EROSION_REACH; /* --enlarge eroded, and then --erode */
        int left = (int)TB_CLAMP(box[0] - margin, -past, to->width + past);
        int top = (int)TB_CLAMP(box[3] - margin, -past, to->height + past);
        int right = (int)TB_CLAMP(box[2] + margin, -past, to->width + past);
        int bottom = (int)TB_CLAMP(box[1] + margin, -past, to->height + past);
        sheet->reach = (struct tb_rect){left, top, right - left, bottom - top};
    }
    return true;
}

/* How many samples one of a sheet's cells spans. */
static double enlargement(const struct tb_sheet *sheet, struct tb_enlarging how)
{
    return fmax(sheet->spacing[0], sheet->spacing[1]) / how.spacing;
}

static bool has_detail(const struct tb_dem *dem, int sheet, struct tb_enlarging how)
{
    return how.detail > 0 && (enlargement(&dem->sheets[sheet], how) >= TB_LEAST_ENLARGEMENT ||
                              enlargement(&dem->sheets[0], how) < TB_LEAST_ENLARGEMENT);
}

static bool open_sheets(struct tb_dem *dem, struct tb_size size, struct tb_enlarging how,
                        struct tb_error *err)
{
    struct dem_view *view = dem->views;
    struct tb_grid grid = tb_grid_of(&view->place, size);
    for (int i = 0; i < dem->sheet_count; i++) {
        const struct tb_sheet *sheet = &dem->sheets[i];
        enum tb_resampling method = how.smooth && enlargement(sheet, how) > 1 + 1e-6 ? TB_SMOOTH
                                    : dem->sheet_count > 1 ? TB_CUBIC_ONWARD
                                                           : TB_CUBIC;
        bool is_local = TB_MAX(sheet->spacing[0] * sheet->grid.width,
                               sheet->spacing[1] * sheet->grid.height) < 1e6;
        if (!tb_regrid_open(&view->sheets[i].regrid, &sheet->grid, &grid, method, err) ||
            (dem->sheet_count > 2 && is_local && !find_reach(&view->sheets[i], err)))
            return tb_fail(err, err->status, "%s: %s", sheet->members[0].piece->raster->path.text,
                           err->message);
    }
    return true;
}

struct tb_node *tb_dem_on_grid(struct tb_dem *dem, const struct tb_georef *place,
                               struct tb_size size, struct tb_error *err)
{
    return tb_dem_enlarged(dem, place, size, (struct tb_enlarging){0}, err);
}

/* The sheets from `first` to `last` on the latest view. */
static struct tb_node *laid_sheets(struct tb_dem *dem, int first, int last, struct tb_size size,
                                   struct tb_enlarging how, struct tb_error *err)
{
    const struct dem_view *view = dem->views;
    struct tb_node **layers = tb_alloc(2 * (size_t)dem->sheet_count, sizeof(struct tb_node *), err);
    int count = 0;
    /* From the finest down; what was mended yields to all of them. */
    for (int patches = 0; layers && patches < 2; patches++)
        for (int i = last; i >= first; i--) {
            const struct view_sheet *sheet = &view->sheets[i];
            if (patches && !dem->sheets[i].has_patches)
                continue;
            layers[count] =
                tb_regridded(tb_sheet_heights(&dem->sheets[i], patches, err), &sheet->regrid, err);
            if (has_detail(dem, i, how))
                layers[count] =
                    tb_add_detail(layers[count], &view->place, enlargement(&dem->sheets[i], how),
                                  how.detail, how.seed, err);
            if (tb_area(sheet->reach) > 0)
                tb_limit(layers[count], sheet->reach, TB_VOID_BEYOND);
            count++;
        }
    struct tb_node *heights =
        layers ? tb_cover((struct tb_inputs){layers, count}, size, true, err) : NULL;
    free(layers);
    return heights;
}

/* Sheets of about one spacing are eroded as one, so that gullies cross their joins. */
static struct tb_node *eroded_sheets(struct tb_dem *dem, struct tb_size size,
                                     struct tb_enlarging how, struct tb_error *err)
{
    struct tb_erosion_site site = {.spacing = how.spacing, .seed = how.seed};
    tb_georef_origin(&dem->views->place, site.origin);
    struct tb_node *heights = NULL;
    for (int first = 0, last = 0; first < dem->sheet_count; first = ++last) {
        double cell = enlargement(&dem->sheets[first], how);
        while (last + 1 < dem->sheet_count &&
               enlargement(&dem->sheets[last + 1], how) * TB_LEAST_ENLARGEMENT > cell)
            last++;
        struct tb_node *finer = laid_sheets(dem, first, last, size, how, err);
        if (cell >= TB_LEAST_ENLARGEMENT)
            finer = tb_add_gullies(finer, site, cell, how.device, err);
        heights = first == 0 ? finer : tb_cover(TB_INPUTS(finer, heights), size, true, err);
    }
    return heights;
}

struct tb_node *tb_dem_enlarged(struct tb_dem *dem, const struct tb_georef *place,
                                struct tb_size size, struct tb_enlarging how, struct tb_error *err)
{
    struct dem_view *view =
        tb_alloc(1, sizeof *view + dem->sheet_count * sizeof *view->sheets, err);
    if (!view)
        return NULL;
    view->earlier = dem->views;
    view->place = *place;
    dem->views = view;
    if (!open_sheets(dem, size, how, err))
        return NULL;
    return how.eroded ? eroded_sheets(dem, size, how, err)
                      : laid_sheets(dem, 0, dem->sheet_count - 1, size, how, err);
}

void tb_dem_close_views(struct tb_dem *dem)
{
    for (struct dem_view *view; (view = dem->views); free(view)) {
        dem->views = view->earlier;
        for (int i = 0; i < dem->sheet_count; i++)
            tb_regrid_close(&view->sheets[i].regrid);
    }
}

void tb_dem_stream(struct tb_dem *dem)
{
    int dx, dy;
    for (int i = 0; i < dem->sheet_count; i++) {
        const struct tb_sheet *sheet = &dem->sheets[i];
        if (sheet->step > 0 || !tb_regrid_is_shift(&dem->views->sheets[i].regrid, &dx, &dy))
            continue;
        for (int m = 0; m < sheet->member_count; m++) {
            const struct tb_piece *piece = sheet->members[m].piece;
            tb_blocks_stream(piece->raster->blocks,
                             piece->encoding != TB_UNSET
                                 ? 3 + piece->raster->has_alpha
                                 : (piece->must_be_grey ? 3 : 1) + piece->alpha_marks_voids);
        }
    }
}
