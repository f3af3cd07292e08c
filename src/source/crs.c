#include "source/crs.h"

#include "base/gdal_api.h"
#include "base/grid.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct tb_transform {
    pthread_mutex_t lock;
    OGRCoordinateTransformationH handle;
};

static OGRSpatialReferenceH parse(const char *text, struct tb_error *err)
{
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRSetFromUserInput(crs, text) == OGRERR_NONE)
        return crs;
    OSRRelease(crs);
    tb_error_set(err, TB_BAD_INPUT, "\"%.200s\" is not a CRS, such as EPSG:32611", text);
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
    OGRSpatialReferenceH crs = parse(text, err);
    if (crs && OSRGetAxesCount(crs) > 2)
        OSRDemoteTo2D(crs, NULL);
    return crs ? text_of(crs, err) : NULL;
}

bool tb_crs_describe(const char *text, struct tb_crs_facts *facts, struct tb_error *err)
{
    *facts = (struct tb_crs_facts){.unit = 1};
    if (!text)
        return true;
    OGRSpatialReferenceH crs = parse(text, err);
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
        facts->radius = OSRGetSemiMajor(crs, NULL);
        facts->flattening = 1 - OSRGetSemiMinor(crs, NULL) / facts->radius;
    }
    OSRRelease(crs);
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
    OGRSpatialReferenceH first = parse(a, &ignored), second = parse(b, &ignored);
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
    OGRSpatialReferenceH crs = parse(text, err);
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

double tb_unit_metres(const char *name)
{
    static const struct {
        double metres;
        const char *names[8];
    } units[] = {
        {1, {"m", "metre", "meter", "metres", "meters"}},
        {0.3048,
         {"ft", "foot", "feet", "international foot", "international feet", "foot_international"}},
        {1200.0 / 3937,
         {"us-ft", "ftUS", "US survey foot", "US survey feet", "foot_us", "us_survey_foot"}},
        {1.8288, {"fathom", "fathoms"}},
        {0.1, {"dm", "decimetre", "decimeter", "decimetres", "decimeters"}},
        {0.01, {"cm", "centimetre", "centimeter", "centimetres", "centimeters"}},
        {0.001, {"mm", "millimetre", "millimeter", "millimetres", "millimeters"}},
        {1000, {"km", "kilometre", "kilometer", "kilometres", "kilometers"}},
    };
    const char *datum = name ? strstr(name, " above ") : NULL; /* "meters above sea level" */
    for (size_t i = 0; name && i < TB_COUNT(units); i++)
        if (tb_name_index(units[i].names,
                          datum ? tb_phrase("%.*s", (int)(datum - name), name).text : name) >= 0)
            return units[i].metres;
    return 0;
}

struct tb_transform *tb_transform_open(const char *from, const char *to, struct tb_error *err)
{
    OGRSpatialReferenceH source = parse(from, err), target = source ? parse(to, err) : NULL;
    struct tb_transform *transform = target ? tb_alloc(1, sizeof *transform, err) : NULL;
    if (transform) {
        *transform = (struct tb_transform){PTHREAD_MUTEX_INITIALIZER,
                                           OCTNewCoordinateTransformation(source, target)};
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
    pthread_mutex_lock(&transform->lock);
    OCTTransformEx(transform->handle, count, x, y, NULL, NULL);
    pthread_mutex_unlock(&transform->lock);
    for (int i = 0; i < count; i++)
        if (!isfinite(x[i]) || !isfinite(y[i]))
            x[i] = y[i] = NAN;
}

double tb_crs_stretch(const char *crs, const struct tb_crs_facts *facts, double x, double y)
{
    const double step = 10;
    struct tb_error ignored;
    char *degrees = facts->on_globe ? tb_crs_geographic(crs, &ignored) : NULL;
    struct tb_transform *transform = degrees ? tb_transform_open(crs, degrees, &ignored) : NULL;
    double longitudes[] = {x, x + step, x}, latitudes[] = {y, y, y + step}, east, north, worst = 1;
    tb_transform_points(transform, 3, longitudes, latitudes);
    tb_metres_a_radian(facts, latitudes[0] * TB_DEGREE, &east, &north);
    /* Beside a pole, longitude turns too fast to measure with. */
    for (int i = 1; transform && fabs(latitudes[0]) < 89.9 && i < 3; i++) {
        double ground = TB_DEGREE * hypot(remainder(longitudes[i] - longitudes[0], 360) * east,
                                          (latitudes[i] - latitudes[0]) * north);
        double stretch = step * facts->unit / ground;
        worst = fabs(log(stretch)) > fabs(log(worst)) ? stretch : worst;
    }
    tb_transform_close(transform);
    free(degrees);
    return worst;
}
