#include "source/paint/overlay.h"

#include "source/geo/coordinates.h"
#include "source/geo/north.h"
#include "source/read/alpha.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool gather(const struct tb_frame *frame, struct tb_gathering *gathering,
                   struct tb_list paths, enum tb_role role, int band, struct tb_error *err)
{
    struct tb_raster_request request = {
        .role = role,
        .band = band,
        .raw = frame->raw,
        .likely_size = {frame->heights.width, frame->heights.height}};
    struct tb_arrangement arrangement = frame->arrangement;
    return tb_gather(gathering, frame->sources, paths, &request, &arrangement, err);
}

bool tb_frame_gather(const struct tb_frame *frame, struct tb_gathering *gathering,
                     struct tb_list paths, enum tb_role role, struct tb_error *err)
{
    return gather(frame, gathering, paths, role, 0, err);
}

/* A picture is north side up, and its corner samples go on the grid's. */
static struct tb_grid fitted_to(const struct tb_grid *grid, const struct tb_raster *raster)
{
    struct tb_axis across = tb_axis_fit(grid->width, raster->width);
    struct tb_axis down = tb_axis_fit(grid->height, raster->height);
    const double *t = grid->transform;
    across.step = across.step > 0 ? across.step : 0.5 / raster->width;
    down.step = down.step > 0 ? down.step : 0.5 / raster->height;
    if (t[1] < 0 && t[2] == 0)
        across = (struct tb_axis){grid->width - 1 - across.origin, -across.step};
    if (t[5] > 0 && t[4] == 0)
        down = (struct tb_axis){grid->height - 1 - down.origin, -down.step};
    double x = across.origin - across.step / 2, y = down.origin - down.step / 2;
    tb_grid_to_world(grid, &x, &y);
    return (struct tb_grid){
        raster->width,
        raster->height,
        {x, t[1] * across.step, t[2] * down.step, y, t[4] * across.step, t[5] * down.step},
        .crs = grid->crs};
}

/* The same samples, with columns and rows exchanged if its rows run north and south. */
static struct tb_grid upright(struct tb_grid grid)
{
    const double *t = grid.transform;
    if (t[1] != 0 || t[5] != 0)
        return grid;
    return (struct tb_grid){
        grid.height, grid.width, {t[0], t[2], t[1], t[3], t[5], t[4]}, .crs = grid.crs};
}

static bool has_size(const struct tb_raster *raster, const struct tb_grid *grid)
{
    return raster->width == grid->width && raster->height == grid->height;
}

static struct tb_grid fit(const struct tb_frame *frame, const struct tb_raster *raster)
{
    struct tb_grid source = upright(frame->heights);
    const struct tb_grid *heights = &source;
    if (has_size(raster, heights))
        return fitted_to(heights, raster);
    if (has_size(raster, &frame->terrain)) {
        tb_note(raster->run, "mask-fitted",
                "%s: has the size of the result, and was laid on that rather than on the source",
                raster->path.text);
        return frame->terrain;
    }
    double stretch = (double)raster->width * heights->height / raster->height / heights->width;
    bool distorts = fabs(log(stretch)) > 0.1 && TB_MIN(raster->width, raster->height) > 16;
    (distorts ? tb_warn : tb_note)(
        raster->run, distorts ? "mask-stretched" : "mask-fitted",
        "%s: its %d x %d samples were fitted to the heights' %d x %d%s", raster->path.text,
        raster->width, raster->height, heights->width, heights->height,
        distorts ? ", which have another shape; crop it to theirs, or give it a place on the map"
                 : "");
    return fitted_to(heights, raster);
}

static bool check_cover(const struct tb_overlay *overlay, struct tb_error *err)
{
    enum { SIDE = 33 };
    const struct tb_raster *raster = overlay->raster;
    const struct tb_grid *terrain = &overlay->regrid.to;
    double x[SIDE * SIDE], y[SIDE * SIDE], box[] = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int row = 0, i = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++, i++) {
            x[i] = (terrain->width - 1.0) * column / (SIDE - 1);
            y[i] = (terrain->height - 1.0) * row / (SIDE - 1);
        }
    tb_regrid_locate(&overlay->regrid, SIDE * SIDE, x, y);
    int inside = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        inside += x[i] > -0.51 && x[i] < raster->width - 0.49 && y[i] > -0.51 &&
                  y[i] < raster->height - 0.49;
        box[0] = fmin(box[0], x[i]);
        box[1] = fmin(box[1], y[i]);
        box[2] = fmax(box[2], x[i]);
        box[3] = fmax(box[3], y[i]);
    }
    if (box[0] > raster->width || box[1] > raster->height || box[2] < -1 || box[3] < -1) {
        struct tb_phrase cause = tb_misplacement(&overlay->regrid.from);
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: lies elsewhere on the map than the heights%s%s; mend its position, or remove "
            "it to have the file fitted by size",
            raster->path.text, cause.text[0] ? ": " : "", cause.text);
    }
    if (inside < SIDE * SIDE)
        tb_warn(raster->run, "partial-cover",
                "%s: covers only about %d%% of the terrain; give a wider file, or crop the terrain "
                "with --window or --extent",
                raster->path.text, 100 * inside / (SIDE * SIDE));
    return true;
}

/* GIS tools declare 255 as nodata unasked, so it may mean either. */
static bool check_nodata(struct tb_raster *raster, struct tb_error *err)
{
    bool found = false;
    if (raster->request.role == TB_ROLE_MASK && raster->has_nodata &&
        raster->nodata == raster->full_scale &&
        !tb_raster_holds(raster, raster->bands - raster->has_alpha, raster->nodata, raster->nodata,
                         &found, err))
        return false;
    if (found)
        tb_warn(raster->run, "nodata-is-full",
                "%s: declares %g as nodata, which is also a full mask, and it was taken as full; "
                "confirm that with `gdal_edit.py -unsetnodata`, or empty it with `gdalwarp "
                "-dstnodata 0`",
                raster->path.text, raster->nodata);
    return true;
}

/* A raster with no CRS is in the one that the heights came in. */
static bool locate(const struct tb_frame *frame, const struct tb_raster *raster,
                   struct tb_grid *grid, struct tb_error *err)
{
    const struct tb_turn *turn = frame->heights.turn;
    const char *usual = turn ? turn->stated_crs : frame->heights.crs;
    *grid =
        (struct tb_grid){raster->width, raster->height, .crs = raster->crs ? raster->crs : usual};
    memcpy(grid->transform, raster->transform, sizeof grid->transform);
    if (!tb_mend_coordinates(grid, raster, false, err))
        return false;
    if (turn && tb_crs_same(grid->crs, usual))
        tb_turn_grid(grid, turn);
    return true;
}

bool tb_overlay_place(struct tb_overlay *overlay, const struct tb_frame *frame,
                      struct tb_raster *raster, enum tb_resampling method, struct tb_error *err)
{
    overlay->raster = raster;
    /* This is how gdalwarp and photogrammetry mark the edge of a survey. */
    overlay->alpha_is_cover = raster->placed && raster->has_alpha && raster->bands == 2 &&
                              raster->request.role != TB_ROLE_CONTROL;
    if (!check_nodata(raster, err))
        return false;
    bool by_position = raster->placed && frame->placed;
    struct tb_grid grid;
    if (!by_position)
        grid = fit(frame, raster);
    else if (!locate(frame, raster, &grid, err))
        return false;
    if (!tb_regrid_open(&overlay->regrid, &grid, &frame->terrain, method, err))
        return tb_fail(err, err->status, "%s: %s", raster->path.text, err->message);
    overlay->direct = tb_regrid_is_shift(&overlay->regrid, &overlay->dx, &overlay->dy) &&
                      overlay->dx >= 0 && overlay->dx + frame->terrain.width <= raster->width &&
                      overlay->dy >= 0 && overlay->dy + frame->terrain.height <= raster->height;
    return overlay->direct || !by_position || check_cover(overlay, err);
}

static bool open_band(struct tb_overlay *overlay, const struct tb_frame *frame, const char *path,
                      enum tb_role role, int band, enum tb_resampling method, struct tb_error *err)
{
    struct tb_gathering files = {0};
    bool ok = gather(frame, &files, (struct tb_list){&path, 1}, role, band, err);
    if (ok && files.count > 1)
        ok = tb_fail(err, TB_BAD_INPUT, "%s: holds %d sources; name one, or a VRT of them", path,
                     files.count);
    if (ok) {
        files.count = 0;
        ok = tb_overlay_place(overlay, frame, files.items[0].raster, method, err);
    }
    tb_gathering_close(&files);
    return ok;
}

bool tb_overlay_open(struct tb_overlay *overlay, const struct tb_frame *frame, const char *path,
                     enum tb_role role, enum tb_resampling method, struct tb_error *err)
{
    return open_band(overlay, frame, path, role, 0, method, err);
}

bool tb_overlay_open_numbers(struct tb_overlay *overlay, const struct tb_frame *frame,
                             const char *path, int band, struct tb_error *err)
{
    if (!open_band(overlay, frame, path, TB_ROLE_NUMBERS, band, TB_NEAREST, err))
        return false;
    return tb_alpha_is_cover(overlay->raster, band, &overlay->alpha_is_cover, err);
}

void tb_overlay_close(struct tb_overlay *overlay)
{
    tb_regrid_close(&overlay->regrid);
    tb_raster_close(overlay->raster);
    overlay->raster = NULL;
}

struct tb_node *tb_overlay_values(const struct tb_overlay *overlay, struct tb_error *err)
{
    struct tb_raster *raster = overlay->raster;
    /* A mask's zero is a weight, and its full value is one, whatever else a GIS calls them. */
    bool is_value = raster->request.role != TB_ROLE_NUMBERS &&
                    (raster->nodata == 0 || raster->nodata == raster->full_scale);
    float nodata = raster->has_nodata && !is_value ? (float)raster->nodata : NAN;
    return tb_regridded(
        tb_values(tb_raster_node(raster, err), nodata, overlay->alpha_is_cover, err),
        &overlay->regrid, err);
}

struct tb_node *tb_overlay_cells(const struct tb_overlay *overlay, struct tb_error *err)
{
    const struct tb_grid *terrain = &overlay->regrid.to;
    return tb_crop(tb_raster_node(overlay->raster, err),
                   (struct tb_rect){overlay->dx, overlay->dy, terrain->width, terrain->height},
                   err);
}

struct tb_node *tb_overlay_words(const struct tb_overlay *overlay, uint32_t absent,
                                 struct tb_error *err)
{
    enum tb_cell cell = overlay->raster->cell;
    struct tb_node *cells = tb_raster_node(overlay->raster, err);
    struct tb_node *parts =
        tb_cell_size(cell) == 4 ? tb_split_words(cells, err) : tb_values(cells, NAN, false, err);
    return tb_join_words(tb_regridded(parts, &overlay->regrid, err), cell == TB_CELL_U8 ? 8 : 16,
                         absent, err);
}
