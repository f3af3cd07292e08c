#include "source/geo/north.h"

#include "base/gdal_api.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* False for axes that run east and north, and for a polar projection's, which run along meridians.
 */
static bool find_compass_turn(OGRSpatialReferenceH crs, double affine[6])
{
    int count = 0;
    const int *order = OSRGetDataAxisToSRSAxisMapping(crs, &count);
    memset(affine, 0, 6 * sizeof *affine);
    for (int axis = 0; axis < 2 && count >= 2; axis++) {
        OGRAxisOrientation way = OAO_Other;
        OSRGetAxis(crs, NULL, abs(order[axis]) - 1, &way);
        affine[1 + axis] = (way == OAO_East) - (way == OAO_West);
        affine[4 + axis] = (way == OAO_North) - (way == OAO_South);
    }
    return affine[1] * affine[5] != affine[2] * affine[4] && (affine[1] != 1 || affine[5] != 1);
}

static double parameter(const char *definition, const char *key)
{
    const char *at = strstr(definition, key);
    return at ? strtod(at + strlen(key), NULL) : 0;
}

/* Turning about a pole is the same as choosing another central meridian. Near the pole, north
 * changes from place to place and maps go by the grid, so that ground stays as it is. */
static bool find_polar_turn(OGRSpatialReferenceH crs, const char *definition,
                            const struct tb_grid *grid, double affine[6], double *meridian)
{
    double pole = parameter(definition, "+lat_0=") / 90;
    if (fabs(pole) != 1 || !(strstr(definition, "=stere ") || strstr(definition, "=laea ") ||
                             strstr(definition, "=aeqd ")))
        return false;
    double unit = OSRGetLinearUnits(crs, NULL);
    double near = 5 * TB_DEGREE * OSRGetSemiMajor(crs, NULL) / unit;
    double pole_x = parameter(definition, "+x_0=") / unit;
    double pole_y = parameter(definition, "+y_0=") / unit;
    double x[] = {(grid->width - 1) / 2.0, 0}, y[] = {(grid->height - 1) / 2.0, 0};
    for (int i = 0; i < 2; i++)
        tb_grid_to_world(grid, &x[i], &y[i]);
    double east = x[0] - pole_x, up = y[0] - pole_y;
    /* A hair short of the diagonal, so that ground on it is left alone. */
    int quarters = (int)lrint(atan2(east, -pole * up) / (90 * TB_DEGREE) * 0.999);
    if (quarters == 0 || hypot(east, up) < fmax(near, 1.5 * hypot(x[1] - x[0], y[1] - y[0])))
        return false;
    double cosine = abs(quarters) == 2 ? -1 : 0, sine = pole * (quarters % 2);
    memcpy(affine,
           (double[]){pole_x - cosine * pole_x - sine * pole_y, cosine, sine,
                      pole_y + sine * pole_x - cosine * pole_y, -sine, cosine},
           6 * sizeof *affine);
    *meridian = remainder(parameter(definition, "+lon_0=") + 90 * quarters, 360);
    return true;
}

static struct tb_phrase without(const char *definition, const char *key)
{
    const char *at = strstr(definition, key);
    return at ? tb_phrase("%.*s%s", (int)(at - definition), definition, at + strcspn(at, " "))
              : tb_phrase("%s", definition);
}

/* Where PROJ cannot compute the projection, all that is left of it is its unit. */
static char *restate(OGRSpatialReferenceH stated, const char *definition)
{
    struct tb_phrase name = tb_phrase("%s, north up", OSRGetName(stated));
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    /* The datum is copied whole, which fails on a CRS that is bound to a shift. */
    struct tb_phrase unbound = without(without(definition, "+towgs84=").text, "+nadgrids=");
    if (*definition && OSRImportFromProj4(crs, unbound.text) == OGRERR_NONE) {
        OSRCopyGeogCSFrom(crs, stated);
        OSRSetProjCS(crs, name.text);
    } else {
        char *unit_name = NULL;
        double unit = OSRGetLinearUnits(stated, &unit_name);
        OSRSetLocalCS(crs, name.text);
        OSRSetLinearUnits(crs, unit_name, unit);
    }
    char *text = tb_crs_horizontal(crs);
    OSRRelease(crs);
    return text;
}

bool tb_find_turn(struct tb_turn *turn, const struct tb_grid *grid, struct tb_error *err)
{
    OGRSpatialReferenceH crs = grid->crs ? tb_crs_open(grid->crs, err) : NULL;
    if (!crs)
        return !grid->crs;
    char *exported = NULL;
    bool known = OSRIsProjected(crs) && OSRExportToProj4(crs, &exported) == OGRERR_NONE;
    struct tb_phrase definition = tb_phrase("%s", known ? exported : "");
    CPLFree(exported);
    double meridian;
    bool turns = !OSRIsGeographic(crs) && find_compass_turn(crs, turn->affine);
    if (turns) {
        definition = without(definition.text, "+axis=");
    } else if (find_polar_turn(crs, definition.text, grid, turn->affine, &meridian)) {
        turns = true;
        definition =
            tb_phrase("%s +lon_0=%.15g", without(definition.text, "+lon_0=").text, meridian);
    }
    turn->stated_crs = grid->crs;
    turn->crs = turns ? restate(crs, definition.text) : NULL;
    OSRRelease(crs);
    return !turns || turn->crs ||
           tb_fail(err, TB_BAD_INPUT, "its CRS cannot be turned north side up; give --source-crs");
}

void tb_turn_grid(struct tb_grid *grid, const struct tb_turn *turn)
{
    const double *a = turn->affine;
    for (int i = 0; i < 3; i++) {
        double x = grid->transform[i], y = grid->transform[3 + i];
        grid->transform[i] = (i ? 0 : a[0]) + a[1] * x + a[2] * y;
        grid->transform[3 + i] = (i ? 0 : a[3]) + a[4] * x + a[5] * y;
    }
    grid->crs = turn->crs;
    grid->turn = turn;
}
