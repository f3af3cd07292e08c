#include "source/geo/crs.h"

#include "base/gdal_api.h"
#include "base/grid.h"
#include "base/hash.h"
#include "base/os/sync.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct tb_transform {
    struct tb_mutex lock;
    OGRCoordinateTransformationH handle;
};

void *tb_crs_open(const char *text, struct tb_error *err)
{
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRSetFromUserInput(crs, text) == OGRERR_NONE)
        return crs;
    if (OSRSetFromUserInput(crs, "EPSG:4326") == OGRERR_NONE)
        tb_error_set(err, TB_BAD_INPUT, "\"%.200s\" is not a CRS, such as EPSG:32611", text);
    else
        tb_error_set(err, TB_SYSTEM,
                     "\"%.200s\" cannot be looked up, since PROJ has no database (%s); set "
                     "PROJ_DATA to the folder with its proj.db",
                     text, CPLGetLastErrorMsg());
    OSRRelease(crs);
    return NULL;
}

/* Takes the reference. */
static char *text_of(OGRSpatialReferenceH crs, struct tb_error *err)
{
    char *wkt = NULL;
    if (OSRExportToWkt(crs, &wkt) != OGRERR_NONE) {
        CPLFree(wkt);
        OSRExportToWktEx(crs, &wkt, (const char *[]){"FORMAT=WKT2", NULL});
    }
    char *text = wkt && *wkt ? strdup(wkt) : NULL;
    if (!text)
        tb_error_set(err, TB_BAD_INPUT, "the CRS cannot be written as WKT; give --source-crs");
    CPLFree(wkt);
    OSRRelease(crs);
    return text;
}

char *tb_crs_horizontal(void *spatial_reference)
{
    struct tb_error ignored;
    OGRSpatialReferenceH crs = OSRClone(spatial_reference);
    if (OSRGetAxesCount(crs) > 2)
        OSRDemoteTo2D(crs, NULL);
    return text_of(crs, &ignored);
}

char *tb_crs_parse(const char *text, struct tb_error *err)
{
    OGRSpatialReferenceH crs = tb_crs_open(text, err);
    if (crs && OSRGetAxesCount(crs) > 2)
        OSRDemoteTo2D(crs, NULL);
    return crs ? text_of(crs, err) : NULL;
}

struct tb_vertical tb_crs_vertical_of(void *crs)
{
    struct tb_vertical vertical = {0};
    if (OSRGetAxesCount(crs) < 3)
        return vertical;
    OGRAxisOrientation orientation = OAO_Up;
    OSRGetAxis(crs, NULL, 2, &orientation);
    vertical.downward = orientation == OAO_Down;
    if (OSRIsCompound(crs)) {
        vertical.unit = OSRGetTargetLinearUnits(crs, "VERT_CS", NULL);
        return vertical;
    }
    /* GDAL has no call for the unit of a third axis. Metres are its default, and say nothing. */
    char *text = NULL;
    OSRExportToPROJJSON(crs, &text, NULL);
    json_t *root = text ? json_loads(text, 0, NULL) : NULL;
    json_t *unbound = json_object_get(root, "source_crs");
    json_t *axes =
        json_object_get(json_object_get(unbound ? unbound : root, "coordinate_system"), "axis");
    json_t *unit = json_object_get(json_array_get(axes, 2), "unit");
    vertical.unit = json_number_value(json_object_get(unit, "conversion_factor"));
    json_decref(root);
    CPLFree(text);
    return vertical;
}

struct tb_vertical tb_crs_vertical(const char *text)
{
    struct tb_error ignored;
    OGRSpatialReferenceH crs = tb_crs_open(text, &ignored);
    if (!crs)
        return (struct tb_vertical){0};
    struct tb_vertical vertical = tb_crs_vertical_of(crs);
    OSRRelease(crs);
    return vertical;
}

static bool find_facts(const char *text, struct tb_crs_facts *facts, struct tb_error *err)
{
    OGRSpatialReferenceH crs = tb_crs_open(text, err);
    if (!crs)
        return false;
    facts->geographic = OSRIsGeographic(crs);
    facts->on_globe = facts->geographic || OSRIsProjected(crs);
    facts->unit = facts->geographic ? OSRGetAngularUnits(crs, NULL) : OSRGetLinearUnits(crs, NULL);
    facts->unit = isnormal(facts->unit) && facts->unit > 0 ? facts->unit : 1;
    facts->name = tb_phrase("%s", OSRGetName(crs) ? OSRGetName(crs) : "unnamed");
    if (facts->on_globe) {
        const char *method = OSRGetAttrValue(crs, "PROJECTION", 0);
        facts->mercator =
            method && (strncmp(method, "Mercator", 8) == 0 || strstr(method, "Pseudo"));
        facts->transverse = method && strncmp(method, "Transverse_Mercator", 19) == 0;
        facts->utm_zone = OSRGetUTMZone(crs, NULL);
        OGRAxisOrientation ways[2] = {OAO_Other, OAO_Other};
        for (int axis = 0; axis < 2; axis++)
            OSRGetAxis(crs, NULL, axis, &ways[axis]);
        for (int axis = 0; axis < 2; axis++)
            facts->south_axis += (axis + 1) * (ways[axis] == OAO_South && ways[!axis] == OAO_West);
        facts->radius = OSRGetSemiMajor(crs, NULL);
        facts->flattening = 1 - OSRGetSemiMinor(crs, NULL) / facts->radius;
    }
    OSRRelease(crs);
    return true;
}

/* The tiles of a mosaic ask the same question thousands of times, so the last answer is kept. */
bool tb_crs_describe(const char *text, struct tb_crs_facts *facts, struct tb_error *err)
{
    static _Thread_local uint64_t last_asked;
    static _Thread_local struct tb_crs_facts last;
    *facts = (struct tb_crs_facts){.unit = 1};
    if (!text)
        return true;
    uint64_t asked = tb_hash(text, strlen(text), 0);
    if (asked != last_asked) {
        if (!find_facts(text, facts, err))
            return false;
        last = *facts;
        last_asked = asked;
    }
    *facts = last;
    return true;
}

void tb_metres_a_radian(const struct tb_crs_facts *facts, double latitude, double *east,
                        double *north)
{
    double eccentricity_squared = facts->flattening * (2 - facts->flattening);
    double w = sqrt(1 - eccentricity_squared * sin(latitude) * sin(latitude));
    *east = facts->radius * cos(latitude) / w;
    *north = facts->radius * (1 - eccentricity_squared) / (w * w * w);
}

bool tb_crs_same(const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return true;
    struct tb_error ignored;
    OGRSpatialReferenceH first = tb_crs_open(a, &ignored), second = tb_crs_open(b, &ignored);
    /* A system that is not on the globe cannot be transformed, so it can only be the same. */
    bool same =
        first && second && (OSRIsLocal(first) || OSRIsLocal(second) || OSRIsSame(first, second));
    if (first)
        OSRRelease(first);
    if (second)
        OSRRelease(second);
    return same;
}

static OGRSpatialReferenceH geographic_of(const char *text, struct tb_error *err)
{
    OGRSpatialReferenceH crs = tb_crs_open(text, err);
    if (!crs)
        return NULL;
    OGRSpatialReferenceH geographic = OSRCloneGeogCS(crs);
    OSRRelease(crs);
    if (!geographic)
        tb_error_set(err, TB_BAD_INPUT, "the CRS is not on the globe; give --source-crs");
    else if (fabs(OSRGetAngularUnits(geographic, NULL) - TB_DEGREE) > 1e-9)
        OSRSetAngularUnits(geographic, SRS_UA_DEGREE, TB_DEGREE);
    return geographic;
}

char *tb_crs_geographic(const char *crs, struct tb_error *err)
{
    OGRSpatialReferenceH geographic = geographic_of(crs, err);
    return geographic ? text_of(geographic, err) : NULL;
}

char *tb_crs_local(const char *crs, double longitude, double latitude, bool wide,
                   struct tb_error *err)
{
    OGRSpatialReferenceH local = geographic_of(crs, err);
    if (!local)
        return NULL;
    OSRSetProjCS(local, wide ? "Local equirectangular" : "Local transverse Mercator");
    if (wide)
        OSRSetEquirectangular2(local, 0, longitude, latitude, 0, 0);
    else
        OSRSetTM(local, latitude, longitude, 1, 0, 0);
    OSRSetLinearUnits(local, SRS_UL_METER, 1);
    return text_of(local, err);
}

struct tb_transform *tb_transform_open(const char *from, const char *to, struct tb_error *err)
{
    OGRSpatialReferenceH source = tb_crs_open(from, err),
                         target = source ? tb_crs_open(to, err) : NULL;
    struct tb_transform *transform = target ? tb_alloc(1, sizeof *transform, err) : NULL;
    if (transform) {
        *transform =
            (struct tb_transform){TB_MUTEX_INIT, OCTNewCoordinateTransformation(source, target)};
        if (!transform->handle) {
            tb_error_set(err, TB_BAD_INPUT, "no transformation is known from \"%s\" to \"%s\"",
                         OSRGetName(source), OSRGetName(target));
            free(transform);
            transform = NULL;
        }
    }
    if (source)
        OSRRelease(source);
    if (target)
        OSRRelease(target);
    return transform;
}

void tb_transform_close(struct tb_transform *transform)
{
    if (transform)
        OCTDestroyCoordinateTransformation(transform->handle);
    free(transform);
}

void tb_transform_points(struct tb_transform *transform, int count, double *x, double *y)
{
    if (!transform)
        return;
    tb_lock(&transform->lock);
    OCTTransformEx(transform->handle, count, x, y, NULL, NULL);
    tb_unlock(&transform->lock);
    for (int i = 0; i < count; i++)
        if (!isfinite(x[i]) || !isfinite(y[i]))
            x[i] = y[i] = NAN;
}

double tb_crs_stretch(const char *crs, const struct tb_crs_facts *facts, double x, double y)
{
    const double step = 10;
    double longitudes[] = {x, x + step, x}, latitudes[] = {y, y, y + step}, east, north, worst = 1;
    if (!facts->on_globe ||
        !tb_convert_degrees(crs, true, 3, longitudes, latitudes, &(struct tb_error){0}))
        return 1;
    tb_metres_a_radian(facts, latitudes[0] * TB_DEGREE, &east, &north);
    /* Beside a pole, longitude turns too fast to measure with. */
    for (int i = 1; fabs(latitudes[0]) < 89.9 && i < 3; i++) {
        double ground = TB_DEGREE * hypot(remainder(longitudes[i] - longitudes[0], 360) * east,
                                          (latitudes[i] - latitudes[0]) * north);
        double stretch = step * facts->unit / ground;
        worst = fabs(log(stretch)) > fabs(log(worst)) ? stretch : worst;
    }
    return worst;
}

bool tb_convert_degrees(const char *crs, bool to_degrees, int count, double *x, double *y,
                        struct tb_error *err)
{
    char *degrees = tb_crs_geographic(crs, err);
    struct tb_transform *transform =
        degrees ? tb_transform_open(to_degrees ? crs : degrees, to_degrees ? degrees : crs, err)
                : NULL;
    tb_transform_points(transform, count, x, y);
    tb_transform_close(transform);
    free(degrees);
    return transform != NULL;
}
