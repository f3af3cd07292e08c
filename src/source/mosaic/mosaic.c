#include "source/mosaic/mosaic.h"

#include "source/geo/coordinates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POINTS_A_SIDE = 33, FARTHEST = 1 << 26 };

static struct tb_node *patch_of(const struct tb_piece *piece, struct tb_error *err)
{
    if (piece->mended)
        return tb_raster_node(piece->mended, err);
    struct tb_node *level = tb_constant(piece->metres->shape, piece->void_height, err);
    return tb_limit(level, piece->metres->reach, TB_VOID_BEYOND);
}

struct tb_node *tb_sheet_heights(const struct tb_sheet *sheet, bool patches, struct tb_error *err)
{
    struct tb_size size = {sheet->grid.width, sheet->grid.height};
    struct tb_node **members = tb_alloc(sheet->member_count, sizeof(struct tb_node *), err);
    int count = 0;
    for (int i = sheet->member_count - 1; members && i >= 0; i--) { /* later ones lie on top */
        const struct tb_member *member = &sheet->members[i];
        const struct tb_piece *piece = member->piece;
        if (!patches || piece->mended || !isnan(piece->void_height))
            members[count++] =
                tb_crop(patches ? patch_of(piece, err) : tb_share(piece->metres),
                        (struct tb_rect){-member->x, -member->y, size.width, size.height}, err);
    }
    struct tb_node *joined =
        members ? tb_cover((struct tb_inputs){members, count}, size, false, err) : NULL;
    free(members);
    return sheet->step > 0 && !patches ? tb_smooth_steps(joined, sheet->step, err) : joined;
}

/* Whether both corners of a piece fall on a sheet's samples, and the first one's place there. */
static bool lies_on(const struct tb_sheet *sheet, const struct tb_grid *grid, int at[2])
{
    double x[] = {0, grid->width}, y[] = {0, grid->height};
    for (int i = 0; i < 2; i++) {
        tb_grid_to_world(grid, &x[i], &y[i]);
        tb_grid_from_world(&sheet->grid, &x[i], &y[i]);
    }
    if (sheet->crs.geographic) { /* 180 W is beside 179 E */
        double turn = fabs(360 * TB_DEGREE / sheet->crs.unit / sheet->grid.transform[1]);
        double turns = turn * rint((x[0] + x[1] - sheet->grid.width) / 2 / turn);
        x[0] -= turns;
        x[1] -= turns;
    }
    double left = rint(x[0]), top = rint(y[0]);
    double error = fabs(x[0] - left) + fabs(y[0] - top) + fabs(x[1] - left - grid->width) +
                   fabs(y[1] - top - grid->height);
    if (!(error < 0.02 && fabs(left) < FARTHEST && fabs(top) < FARTHEST))
        return false;
    at[0] = (int)left;
    at[1] = (int)top;
    return tb_crs_same(sheet->grid.crs, grid->crs);
}

static bool add_member(struct tb_sheet *sheet, struct tb_piece *piece, const int at[2],
                       struct tb_error *err)
{
    struct tb_buffer members = {sheet->members, sheet->member_count * sizeof *sheet->members};
    if (!tb_reserve(&members, members.capacity + sizeof *sheet->members, err))
        return false;
    sheet->members = members.data;
    sheet->members[sheet->member_count++] = (struct tb_member){piece, at[0], at[1]};
    sheet->grid.crs = sheet->grid.crs ? sheet->grid.crs : piece->grid.crs;
    return true;
}

static void enclose_members(struct tb_sheet *sheet)
{
    int left = 0, top = 0, right = 0, bottom = 0;
    for (const struct tb_member *m = sheet->members; m < sheet->members + sheet->member_count;
         m++) {
        left = TB_MIN(left, m->x);
        top = TB_MIN(top, m->y);
        right = TB_MAX(right, m->x + m->piece->grid.width);
        bottom = TB_MAX(bottom, m->y + m->piece->grid.height);
    }
    for (int i = 0; i < sheet->member_count; i++) {
        sheet->members[i].x -= left;
        sheet->members[i].y -= top;
    }
    double x = left - 0.5, y = top - 0.5;
    tb_grid_to_world(&sheet->grid, &x, &y);
    sheet->grid.transform[0] = x;
    sheet->grid.transform[3] = y;
    sheet->grid.width = right - left;
    sheet->grid.height = bottom - top;
}

static bool measure_spacing(struct tb_sheet *sheet, struct tb_error *err)
{
    if (!tb_crs_describe(sheet->grid.crs, &sheet->crs, err))
        return false;
    const double *t = sheet->grid.transform;
    double x = (sheet->grid.width - 1) / 2.0, y = (sheet->grid.height - 1) / 2.0;
    tb_grid_to_world(&sheet->grid, &x, &y);
    double east = sheet->crs.unit, north = sheet->crs.unit;
    if (sheet->crs.geographic) {
        tb_metres_a_radian(&sheet->crs, y * sheet->crs.unit, &east, &north);
        east *= sheet->crs.unit;
        north *= sheet->crs.unit;
    } else if (sheet->crs.mercator) {
        east = north /= cosh(y * sheet->crs.unit / sheet->crs.radius);
    }
    sheet->spacing[0] = hypot(t[1] * east, t[4] * north);
    sheet->spacing[1] = hypot(t[2] * east, t[5] * north);
    return true;
}

static bool face_north(struct tb_sheet *sheet, bool quiet, struct tb_error *err)
{
    const struct tb_raster *first = sheet->members[0].piece->raster;
    struct tb_turn turn = {0};
    if (!tb_find_turn(&turn, &sheet->grid, err))
        return tb_fail(err, err->status, "%s: %s", first->path.text, err->message);
    if (!turn.crs)
        return true;
    if (!(sheet->turn = tb_alloc(1, sizeof turn, err))) {
        free(turn.crs);
        return false;
    }
    *sheet->turn = turn;
    tb_turn_grid(&sheet->grid, sheet->turn);
    /* One that counted east and north after all is back as it came. */
    if (!quiet && (sheet->grid.transform[1] != first->transform[1] ||
                   sheet->grid.transform[2] != first->transform[2] ||
                   sheet->grid.transform[5] != first->transform[5]))
        tb_note(first->run, "turned-north",
                "%s: north is not up here in %s, so it was turned, and its samples kept; "
                "--ground-units leaves it as it is",
                first->path.text, sheet->crs.name.text);
    return true;
}

static void warn_if_misplaced(const struct tb_piece *piece)
{
    struct tb_phrase cause = tb_misplacement(&piece->grid);
    if (cause.text[0])
        tb_warn(piece->raster->run, "suspect-coordinates",
                "%s: %s; give the right --source-crs, or --ground-units to set its CRS aside",
                piece->raster->path.text, cause.text);
}

static bool finish_sheets(struct tb_dem *dem, struct tb_error *err)
{
    const char *checked = "";
    for (struct tb_sheet *sheet = dem->sheets; sheet < dem->sheets + dem->sheet_count; sheet++) {
        bool same = !sheet->grid.crs || strcmp(sheet->grid.crs, checked) == 0;
        if (!same) {
            checked = sheet->grid.crs;
            warn_if_misplaced(sheet->members[0].piece);
        }
        enclose_members(sheet);
        if (!measure_spacing(sheet, err) || !face_north(sheet, same, err))
            return false;
    }
    return true;
}

static void order_sheets(struct tb_dem *dem)
{
    for (int i = 1; i < dem->sheet_count; i++)
        for (struct tb_sheet *s = &dem->sheets[i]; s > dem->sheets; s--) {
            if (s->spacing[0] * s->spacing[1] < 1.02 * s[-1].spacing[0] * s[-1].spacing[1])
                break;
            struct tb_sheet coarser = *s;
            *s = s[-1];
            s[-1] = coarser;
        }
}

bool tb_make_sheets(struct tb_dem *dem, struct tb_error *err)
{
    if (!(dem->sheets = tb_alloc(dem->piece_count, sizeof *dem->sheets, err)))
        return false;
    for (struct tb_piece *piece = dem->pieces; piece < dem->pieces + dem->piece_count; piece++) {
        struct tb_sheet *sheet = dem->sheets, *end = dem->sheets + dem->sheet_count;
        int at[2] = {0, 0};
        while (sheet < end && !lies_on(sheet, &piece->grid, at))
            sheet++;
        if (sheet == end) {
            dem->sheet_count++;
            sheet->grid = piece->grid;
            at[0] = at[1] = 0;
        }
        double step = 0;
        if ((sheet == end && !tb_crs_describe(piece->grid.crs, &sheet->crs, err)) ||
            !add_member(sheet, piece, at, err) ||
            (dem->options.smooth_steps && !tb_piece_step(piece, &step, err)))
            return false;
        sheet->step = sheet->member_count == 1 ? step : TB_MIN(sheet->step, step);
    }
    if (!finish_sheets(dem, err))
        return false;
    order_sheets(dem);
    return true;
}

bool tb_trace_outline(const struct tb_grid *grid, const double corners[4],
                      struct tb_transform *transform, double outer[4], double inner[4])
{
    /* Sides 0 and 2 are columns and 1 and 3 rows. Each faces whichever way its middle lies. */
    double x[4][POINTS_A_SIDE], y[4][POINTS_A_SIDE];
    for (int side = 0; side < 4; side++) {
        for (int i = 0; i < POINTS_A_SIDE; i++) {
            double t = i / (POINTS_A_SIDE - 1.0);
            x[side][i] = side % 2 ? corners[0] + (corners[2] - corners[0]) * t : corners[side];
            y[side][i] = side % 2 ? corners[side] : corners[1] + (corners[3] - corners[1]) * t;
            tb_grid_to_world(grid, &x[side][i], &y[side][i]);
        }
        tb_transform_points(transform, POINTS_A_SIDE, x[side], y[side]);
    }
    bool whole = true;
    outer[0] = outer[1] = inner[2] = inner[3] = INFINITY;
    outer[2] = outer[3] = inner[0] = inner[1] = -INFINITY;
    for (int side = 0; side < 4; side++) {
        int axis = side % 2, middle = POINTS_A_SIDE / 2;
        const double *along = axis ? y[side] : x[side], *facing = axis ? y[side ^ 2] : x[side ^ 2];
        for (int i = 0; i < POINTS_A_SIDE; i++) {
            whole &= !isnan(x[side][i]);
            outer[0] = fmin(outer[0], x[side][i]);
            outer[1] = fmin(outer[1], y[side][i]);
            outer[2] = fmax(outer[2], x[side][i]);
            outer[3] = fmax(outer[3], y[side][i]);
            if (along[middle] <= facing[middle])
                inner[axis] = fmax(inner[axis], along[i]);
            if (along[middle] >= facing[middle])
                inner[axis + 2] = fmin(inner[axis + 2], along[i]);
        }
    }
    return whole;
}
