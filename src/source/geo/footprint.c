/* Where a source lies on the globe, with the antimeridian and the poles allowed for. */
#include "source/mosaic/mosaic.h"

#include <math.h>

enum { POINTS_A_SIDE = 128, POINTS = 4 * POINTS_A_SIDE };

/* Once round the outer edges of the grid's cells. */
static void trace(const struct tb_grid *grid, double *x, double *y)
{
    for (int i = 0; i < POINTS; i++) {
        int side = i / POINTS_A_SIDE;
        double t = (double)(i % POINTS_A_SIDE) / POINTS_A_SIDE;
        const double across[] = {t, 1, 1 - t, 0};
        x[i] = across[side] * grid->width - 0.5;
        y[i] = across[(side + 3) % 4] * grid->height - 0.5;
        tb_grid_to_world(grid, &x[i], &y[i]);
    }
}

static void enclose(const double *longitudes, const double *latitudes, struct tb_footprint *box)
{
    double longitude = box->west = box->east = longitudes[0];
    box->south = box->north = latitudes[0];
    for (int i = 1; i <= POINTS; i++) {
        longitude += remainder(longitudes[i % POINTS] - longitude, 360);
        box->west = fmin(box->west, longitude);
        box->east = fmax(box->east, longitude);
        box->south = fmin(box->south, latitudes[i % POINTS]);
        box->north = fmax(box->north, latitudes[i % POINTS]);
    }
    if (isnan(longitude)) /* it reaches off the globe, as a whole world in an oval does */
        *box = (struct tb_footprint){.west = -180, .south = -90, .east = 180, .north = 90};
    else if (fabs(longitude - longitudes[0]) > 180) /* it went round a pole */
        *(box->south + box->north > 0 ? &box->north : &box->south) =
            copysign(90, box->south + box->north);
}

static double step_at_equator(const struct tb_grid *grid, const struct tb_crs_facts *crs,
                              const struct tb_footprint *box)
{
    const double *t = grid->transform;
    double across = hypot(t[1], t[4]) * crs->unit, down = hypot(t[2], t[5]) * crs->unit;
    double middle = (TB_CLAMP(box->south, -85, 85) + TB_CLAMP(box->north, -85, 85)) / 2;
    double stretch = crs->mercator ? 1 : 1 / cos(middle * TB_DEGREE);
    return crs->geographic ? fmin(across, down * stretch) * crs->radius
                           : fmin(across, down) * stretch;
}

bool tb_dem_footprint(const struct tb_dem *dem, int source, struct tb_footprint *footprint,
                      struct tb_error *err)
{
    const struct tb_grid *grid = &dem->pieces[source].grid;
    const char *path = dem->pieces[source].raster->path.text;
    struct tb_crs_facts crs;
    if (!tb_crs_describe(grid->crs, &crs, err))
        return false;
    if (!crs.on_globe || !dem->placed)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: is not georeferenced (it has %s), so it has no place on a web map; "
                       "give it %s",
                       path, dem->placed ? "no CRS" : "no position",
                       dem->placed ? "--source-crs" : "a world file and --source-crs");
    struct tb_transform *transform = tb_transform_open(grid->crs, "EPSG:4326", err);
    if (!transform)
        return tb_fail(err, TB_BAD_INPUT, "%s: %s", path, err->message);
    double x[POINTS], y[POINTS], furthest = 0;
    trace(grid, x, y);
    for (int i = 0; i < POINTS; i++)
        furthest = fmax(furthest, fabs(x[i]) * crs.unit);
    tb_transform_points(transform, POINTS, x, y);
    tb_transform_close(transform);
    enclose(x, y, footprint);
    footprint->step = step_at_equator(grid, &crs, footprint);
    footprint->overhangs = crs.mercator && furthest > M_PI * crs.radius + footprint->step / 2;
    return true;
}
