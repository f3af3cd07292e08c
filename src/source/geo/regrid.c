#include "source/geo/regrid.h"

#include "base/degrees.h"

#include <math.h>

/* Of a sample: files round their positions, and grids this close are meant to be the same. */
static const double tolerance = 2e-3;

struct tb_grid tb_grid_of(const struct tb_georef *place, struct tb_size size)
{
    return (struct tb_grid){size.width,
                            size.height,
                            {place->west, place->step, 0, place->north, 0, -place->step},
                            .crs = place->crs[0] ? place->crs : NULL};
}

void tb_grid_to_world(const struct tb_grid *grid, double *x, double *y)
{
    const double *t = grid->transform;
    double column = *x + 0.5, row = *y + 0.5;
    *x = t[0] + column * t[1] + row * t[2];
    *y = t[3] + column * t[4] + row * t[5];
}

void tb_grid_middle(const struct tb_grid *grid, double *x, double *y)
{
    *x = (grid->width - 1) / 2.0;
    *y = (grid->height - 1) / 2.0;
    tb_grid_to_world(grid, x, y);
}

struct tb_phrase tb_grid_middle_text(const struct tb_grid *grid, const char *lead)
{
    double x, y;
    tb_grid_middle(grid, &x, &y);
    if (!grid->crs || !tb_convert_degrees(grid->crs, true, 1, &x, &y, &(struct tb_error){0}) ||
        isnan(x))
        return tb_phrase("%s", "");
    return tb_phrase("%s%s", lead,
                     tb_place_text(rint(y * 1e5) / 1e5, rint(remainder(x, 360) * 1e5) / 1e5).text);
}

void tb_grid_from_world(const struct tb_grid *grid, double *x, double *y)
{
    const double *t = grid->transform;
    double east = *x - t[0], north = *y - t[3], area = t[1] * t[5] - t[2] * t[4];
    *x = (east * t[5] - north * t[2]) / area - 0.5;
    *y = (north * t[1] - east * t[4]) / area - 0.5;
}

void tb_regrid_locate(const struct tb_regrid *regrid, int count, double *x, double *y)
{
    double middle_x = (regrid->from.width - 1) / 2.0, middle_y = (regrid->from.height - 1) / 2.0;
    tb_grid_to_world(&regrid->from, &middle_x, &middle_y);
    for (int i = 0; i < count; i++)
        tb_grid_to_world(&regrid->to, &x[i], &y[i]);
    tb_transform_points(regrid->transform, count, x, y);
    for (int i = 0; i < count; i++) {
        if (regrid->turn > 0)
            x[i] -= regrid->turn * rint((x[i] - middle_x) / regrid->turn);
        tb_grid_from_world(&regrid->from, &x[i], &y[i]);
    }
}

static struct tb_axis snapped(double origin, double step, int count)
{
    if (rint(step) != 0 && fabs(step - rint(step)) * count < tolerance)
        step = rint(step);
    bool whole = step == rint(step) && fabs(origin - rint(origin)) < tolerance;
    return (struct tb_axis){whole ? rint(origin) : origin, step};
}

/* How many source samples a result spans along each of the source's axes, where the source is. */
static bool measure(const struct tb_regrid *regrid, double spans[2], struct tb_error *err)
{
    struct tb_regrid back = {.from = regrid->to, .to = regrid->from};
    if (regrid->transform &&
        !(back.transform = tb_transform_open(regrid->from.crs, regrid->to.crs, err)))
        return false;
    /* The middle of the result if the source has it, as when a small area is cut from the globe. */
    double at_x = regrid->to.width / 2.0, at_y = regrid->to.height / 2.0;
    tb_regrid_locate(regrid, 1, &at_x, &at_y);
    if (!(at_x >= 0 && at_x <= regrid->from.width && at_y >= 0 && at_y <= regrid->from.height)) {
        at_x = regrid->from.width / 2.0;
        at_y = regrid->from.height / 2.0;
    }
    double x[] = {at_x, at_x - 0.25, at_x}, y[] = {at_y, at_y, at_y - 0.25};
    tb_regrid_locate(&back, 3, x, y);
    tb_transform_close(back.transform);
    for (int i = 0; i < 2; i++) {
        double span = 0.25 / hypot(x[i + 1] - x[0], y[i + 1] - y[0]);
        spans[i] = isfinite(span) ? span : 1;
    }
    return true;
}

static int shrunk_side(const struct tb_regrid *regrid, int side, double span)
{
    if (regrid->method == TB_NEAREST || span < 1.2 || side < 3)
        return side;
    return (int)ceil((side - 1) / span) + 1;
}

static bool plan_warp(struct tb_regrid *regrid, struct tb_error *err)
{
    struct tb_crs_facts from, to;
    double spans[2];
    if (!tb_crs_describe(regrid->from.crs, &from, err) ||
        !tb_crs_describe(regrid->to.crs, &to, err))
        return false;
    regrid->turn = from.geographic ? 360 * TB_DEGREE / from.unit : 0;
    if (!measure(regrid, spans, err))
        return false;
    regrid->shrunk = (struct tb_size){shrunk_side(regrid, regrid->from.width, spans[0]),
                                      shrunk_side(regrid, regrid->from.height, spans[1])};
    regrid->across = tb_axis_fit(regrid->from.width, regrid->shrunk.width);
    regrid->down = tb_axis_fit(regrid->from.height, regrid->shrunk.height);
    /* A straight line between exact points strays by about cell^2 * angle / 8 of a sample. */
    double angle = fabs(regrid->to.transform[1]) * to.unit;
    angle = !regrid->transform ? 0 : to.geographic ? angle : angle / to.radius;
    for (regrid->cell = 32; regrid->cell > 1 && regrid->cell * regrid->cell * angle > 0.01;)
        regrid->cell /= 2;
    return true;
}

bool tb_regrid_open(struct tb_regrid *regrid, const struct tb_grid *from, const struct tb_grid *to,
                    enum tb_resampling method, struct tb_error *err)
{
    *regrid = (struct tb_regrid){.from = *from, .to = *to, .method = method};
    if (!tb_crs_same(from->crs, to->crs) &&
        !(regrid->transform = tb_transform_open(to->crs, from->crs, err)))
        return false;
    const double *a = from->transform, *b = to->transform;
    regrid->warps = regrid->transform || a[2] != 0 || a[4] != 0 || b[2] != 0 || b[4] != 0;
    if (regrid->warps)
        return plan_warp(regrid, err);
    double x = 0, y = 0;
    tb_regrid_locate(regrid, 1, &x, &y);
    regrid->across = snapped(x, b[1] / a[1], to->width);
    regrid->down = snapped(y, b[5] / a[5], to->height);
    return true;
}

void tb_regrid_close(struct tb_regrid *regrid)
{
    tb_transform_close(regrid->transform);
    regrid->transform = NULL;
}

bool tb_regrid_is_shift(const struct tb_regrid *regrid, int *dx, int *dy)
{
    if (regrid->warps || !tb_axis_is_shift(regrid->across) || !tb_axis_is_shift(regrid->down))
        return false;
    *dx = (int)regrid->across.origin;
    *dy = (int)regrid->down.origin;
    return true;
}
