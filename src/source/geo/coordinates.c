#include "source/geo/coordinates.h"

#include "base/gdal_api.h"

#include <math.h>
#include <stdlib.h>

static const double zone_digits = 1e6, smallest_cell = 0.0011; /* metres */

bool tb_looks_like_degrees(const struct tb_grid *grid)
{
    const double *t = grid->transform;
    double east = t[0] + grid->width * t[1], south = t[3] + grid->height * t[5];
    return TB_MAX(fabs(t[1]), fabs(t[5])) < 0.02 && TB_MAX(fabs(t[0]), fabs(east)) <= 361 &&
           TB_MAX(fabs(t[3]), fabs(south)) <= 90.1 && t[0] != 0 && t[3] != 0;
}

static void count_west_and_south(double transform[6], int south_axis)
{
    for (int i = 0; i < 3; i++) {
        double west = 0 - transform[i], south = 0 - transform[3 + i];
        transform[i] = south_axis == 1 ? south : west;
        transform[3 + i] = south_axis == 1 ? west : south;
    }
}

bool tb_mend_coordinates(struct tb_grid *grid, const struct tb_raster *raster, bool quiet,
                         struct tb_error *err)
{
    struct tb_crs_facts crs;
    if (!tb_crs_describe(grid->crs, &crs, err))
        return false;
    if (crs.south_axis && grid->transform[3] < -8e5) /* none is used so far north of its origin */
        count_west_and_south(grid->transform, crs.south_axis);
    if (crs.utm_zone < 3 || floor(grid->transform[0] / zone_digits) != crs.utm_zone)
        return true;
    grid->transform[0] -= crs.utm_zone * zone_digits;
    if (!quiet)
        tb_note(raster->run, "zone-prefix",
                "%s: its eastings begin with the number of its UTM zone, %d, which was dropped",
                raster->path.text, crs.utm_zone);
    return true;
}

static bool check_degrees(const struct tb_grid *grid, const struct tb_crs_facts *crs,
                          const char *path, struct tb_error *err)
{
    double x, y, degrees = crs->unit / TB_DEGREE;
    tb_grid_middle(grid, &x, &y);
    double reach = fabs(y) + fabs(grid->transform[5]) * (grid->height - 1) / 2;
    if (fabs(y) * degrees <= 90 && reach * degrees < 100 && fabs(x) * degrees <= 720)
        return true;
    bool swapped = fabs(x) * degrees <= 90 && fabs(y) * degrees > 90 && reach * degrees <= 181 &&
                   fabs(grid->transform[5]) < 0.5;
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: its CRS is in degrees, but it lies about longitude %.9g, latitude %.9g, and "
        "so off the globe; %s",
        path, x, y,
        swapped ? "the two seem to be swapped in its position"
                : "these look like metres or feet, so give --source-crs or "
                  "--ground-units");
}

bool tb_check_cells(const struct tb_grid *grid, const struct tb_raster *raster, bool quiet,
                    struct tb_error *err)
{
    struct tb_crs_facts crs;
    if (!tb_crs_describe(grid->crs, &crs, err) ||
        (crs.geographic && !check_degrees(grid, &crs, raster->path.text, err)))
        return false;
    const double *t = grid->transform;
    double cell = fmax(hypot(t[1], t[4]), hypot(t[2], t[5])) * crs.unit;
    cell *= crs.geographic ? crs.radius : 1;
    /* A projection that was made for one site has its origin there. */
    double column = 0, row = 0;
    tb_grid_from_world(grid, &column, &row);
    bool at_origin = column > 0 && column < grid->width && row > 0 && row < grid->height;
    bool degrees = crs.on_globe && !crs.geographic && !at_origin && tb_looks_like_degrees(grid);
    bool kilometres = crs.utm_zone && cell < 0.1 && t[0] > 100 && t[0] < 900 && fabs(t[3]) < 1e4;
    if (quiet || (!degrees && !kilometres && cell > smallest_cell) || (grid->crs && !crs.on_globe))
        return true;
    tb_warn(raster->run, "suspect-coordinates", "%s: its cells are %.3g mm across%s%s; %s",
            raster->path.text, cell * 1000, grid->crs ? " in " : "", crs.name.text,
            degrees ? "its coordinates look like degrees, so give --source-crs EPSG:4326, or "
                      "--ground-units if they are not"
                    : "that size may be in degrees or kilometres, so give the true --spacing, or "
                      "--ground-units");
    return true;
}

/* Where a projection is meant to be used. */
struct domain {
    struct tb_crs_facts facts;
    struct tb_transform *to_degrees;
    double false_easting, meridian;
    bool has_area;
    double west, south, east, north;
};

/* Whole countries are mapped in one UTM zone, far past its six degrees, so it has no area here. */
static void describe_domain(struct domain *domain, OGRSpatialReferenceH crs)
{
    domain->false_easting = OSRGetProjParm(crs, SRS_PP_FALSE_EASTING, 0, NULL);
    domain->meridian = OSRGetNormProjParm(crs, SRS_PP_CENTRAL_MERIDIAN, 0, NULL);
    const char *authority = OSRGetAuthorityName(crs, NULL), *code = OSRGetAuthorityCode(crs, NULL);
    if (!authority || !code || domain->facts.utm_zone > 0)
        return;
    struct tb_error ignored;
    OGRSpatialReferenceH listed = tb_crs_open(tb_phrase("%s:%s", authority, code).text, &ignored);
    domain->has_area = listed && OSRGetAreaOfUse(listed, &domain->west, &domain->south,
                                                 &domain->east, &domain->north, NULL);
    if (listed)
        OSRRelease(listed);
}

/* In degrees; infinite where the projection has no meaning. */
static double distance_outside(const struct domain *domain, double x, double y)
{
    double longitude = x, latitude = y;
    tb_transform_points(domain->to_degrees, 1, &longitude, &latitude);
    bool wraps = fmax(fabs(x - domain->false_easting), fabs(y)) * domain->facts.unit >
                 360 * TB_DEGREE * domain->facts.radius;
    if (isnan(longitude) || wraps ||
        (domain->facts.transverse &&
         (fabs(remainder(longitude - domain->meridian, 360)) > 90 ||
          fabs(x - domain->false_easting) * domain->facts.unit > 0.45 * domain->facts.radius)))
        return INFINITY;
    if (!domain->has_area)
        return 0;
    double half = (domain->east - domain->west + (domain->east < domain->west ? 360 : 0)) / 2;
    double across = fabs(remainder(longitude - domain->west - half, 360)) - half;
    return fmax(across * cos(latitude * TB_DEGREE),
                fmax(domain->south - latitude, latitude - domain->north));
}

static struct tb_phrase explain(const struct domain *domain, double x, double y)
{
    double outside = distance_outside(domain, x, y), unit = domain->facts.unit;
    double other_unit = (tb_is_foot(unit) ? 1 : 0.3048) / unit;
    double zone = floor(domain->false_easting / zone_digits) * zone_digits;
    const struct {
        double x, y;
        const char *cause;
    } guesses[] = {
        {y, x, "its easting and northing seem to be swapped"},
        {-x, -y, "its coordinates seem to have the wrong sign"},
        {-y, -x, "its coordinates seem to be swapped, and to have the wrong sign"},
        {x * other_unit, y * other_unit,
         tb_is_foot(unit) ? "its coordinates seem to be metres"
                          : "its coordinates seem to be feet"},
        {zone + fmod(x, zone_digits), y,
         x < zone_digits ? "its eastings seem to lack the zone's number"
                         : "its eastings seem to begin with another zone's number"},
    };
    if (outside < 3)
        return (struct tb_phrase){""};
    const char *cause = isinf(outside) ? "its CRS seems to be the wrong one" : NULL;
    for (size_t i = TB_COUNT(guesses); i-- > 0;)
        if (distance_outside(domain, guesses[i].x, guesses[i].y) <= 0 &&
            (domain->has_area ||
             fabs(guesses[i].x - domain->false_easting) * unit < zone_digits / 2))
            cause = guesses[i].cause;
    return cause ? tb_phrase("it lies at %.0f, %.0f, far from where %s is used, and %s", x, y,
                             domain->facts.name.text, cause)
                 : (struct tb_phrase){""};
}

struct tb_phrase tb_misplacement(const struct tb_grid *grid)
{
    struct tb_error ignored;
    struct tb_phrase clause = {""};
    struct domain domain = {0};
    if (!tb_crs_describe(grid->crs, &domain.facts, &ignored) || !domain.facts.on_globe ||
        domain.facts.geographic)
        return clause;
    char *degrees = tb_crs_geographic(grid->crs, &ignored);
    domain.to_degrees = degrees ? tb_transform_open(grid->crs, degrees, &ignored) : NULL;
    OGRSpatialReferenceH crs = domain.to_degrees ? tb_crs_open(grid->crs, &ignored) : NULL;
    if (crs) {
        double x, y;
        tb_grid_middle(grid, &x, &y);
        describe_domain(&domain, crs);
        clause = explain(&domain, x, y);
        OSRRelease(crs);
    }
    tb_transform_close(domain.to_degrees);
    free(degrees);
    return clause;
}
