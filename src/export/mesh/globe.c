/* Whatever comes from trigonometry is rounded, since its last bits differ between processors. */
#include "export/mesh/globe.h"

#include "source/geo/crs.h"

#include <stdlib.h>

static const double RADIUS = 6378137, FLATTENING = 1 / 298.257223563, MEAN_RADIUS = 6371000;
static const double FINE_ANGLE = 0x1p-40, COARSE_ANGLE = 0x1p-20;

enum { EAST, UP, SOUTH, BATCH = 256 };

bool tb_is_on_earth(const struct tb_georef *georef)
{
    struct tb_crs_facts facts;
    return georef->known && georef->crs[0] &&
           tb_crs_describe(georef->crs, &facts, &(struct tb_error){0}) && facts.on_globe &&
           fabs(facts.radius / RADIUS - 1) < 0.01;
}

double tb_globe_bend(double spacing)
{
    return spacing * spacing / (2 * MEAN_RADIUS);
}

/* From samples to longitude and latitude. */
static bool locate(const struct tb_globe *globe, int count, double *x, double *y,
                   struct tb_error *err)
{
    const struct tb_georef *georef = globe->georef;
    for (int i = 0; i < count; i++) {
        x[i] = georef->west + (x[i] + 0.5) * georef->step;
        y[i] = georef->north - (y[i] + 0.5) * georef->step;
    }
    tb_transform_points(globe->to_degrees, count, x, y);
    for (int i = 0; i < count; i++)
        if (isnan(x[i]))
            return tb_fail(err, TB_BAD_INPUT,
                           "3d-tiles: part of the terrain, or its anchor, lies where its CRS has "
                           "no place on the globe; crop it, or check --crs and --anchor");
    return true;
}

static struct tb_vector up_at(double longitude, double latitude)
{
    double level = cos(latitude * TB_DEGREE);
    return (struct tb_vector){level * cos(longitude * TB_DEGREE),
                              level * sin(longitude * TB_DEGREE), sin(latitude * TB_DEGREE)};
}

static struct tb_vector from_centre(struct tb_vector up, double metres)
{
    double squared = FLATTENING * (2 - FLATTENING);
    double radius = RADIUS / sqrt(1 - squared * up.z * up.z);
    struct tb_vector point = tb_times(up, radius + metres);
    point.z -= squared * radius * up.z;
    return point;
}

static struct tb_vector in_frame(const struct tb_globe *globe, struct tb_vector direction)
{
    return (struct tb_vector){tb_dot(direction, globe->axes[EAST]),
                              tb_dot(direction, globe->axes[UP]),
                              tb_dot(direction, globe->axes[SOUTH])};
}

bool tb_globe_open(struct tb_globe *globe, const struct tb_terrain *terrain, const double origin[2],
                   struct tb_error *err)
{
    char *degrees = tb_crs_parse("EPSG:4326", err);
    globe->georef = &terrain->georef;
    globe->to_degrees = degrees ? tb_transform_open(terrain->georef.crs, degrees, err) : NULL;
    free(degrees);
    double middle = (terrain->height - 1) / 2.0;
    double x[] = {origin[0], terrain->width / 2.0 - 1, terrain->width / 2.0};
    double y[] = {origin[1], middle, middle};
    if (!globe->to_degrees || !locate(globe, 3, x, y, err))
        return false;
    globe->degrees[0] = rint(x[0] * 1e9) / 1e9;
    globe->degrees[1] = rint(y[0] * 1e9) / 1e9;
    struct tb_vector up = up_at(globe->degrees[0], globe->degrees[1]);
    struct tb_vector east = up_at(globe->degrees[0] + 90, 0);
    globe->grain = ldexp(1, TB_MIN(ilogb(terrain->spacing), 0) - 10);
    globe->origin = tb_snap(from_centre(up, 0), globe->grain);
    globe->axes[EAST] = tb_snap(east, FINE_ANGLE);
    globe->axes[UP] = tb_snap(up, FINE_ANGLE);
    globe->axes[SOUTH] = tb_snap(tb_cross(east, up), FINE_ANGLE);
    struct tb_vector row =
        tb_plus(from_centre(up_at(x[2], y[2]), 0), from_centre(up_at(x[1], y[1]), 0), -1);
    globe->grid_east = tb_snap(tb_unit(in_frame(globe, row)), 0x1p-12);
    return true;
}

void tb_globe_close(struct tb_globe *globe)
{
    tb_transform_close(globe->to_degrees);
}

static void turn(const struct tb_globe *globe, struct tb_vector up, struct tb_gltf_vertex *vertex)
{
    struct tb_vector axes[3];
    axes[UP] = tb_snap(in_frame(globe, up), COARSE_ANGLE);
    axes[SOUTH] = tb_unit(tb_cross(globe->grid_east, axes[UP]));
    axes[EAST] = tb_cross(axes[UP], axes[SOUTH]);
    tb_vector_store(tb_combine(axes, tb_vector_of(vertex->normal)), vertex->normal);
    tb_vector_store(tb_combine(axes, tb_vector_of(vertex->tangent)), vertex->tangent);
}

/* Positions count from whole metres near the model, so that floats hold them to the grain. */
bool tb_globe_wrap(const struct tb_globe *globe, const struct tb_spot *spots,
                   struct tb_gltf_model *model, struct tb_error *err)
{
    struct tb_vector base = {0};
    for (size_t first = 0; first < model->vertex_count; first += BATCH) {
        int count = (int)TB_MIN(model->vertex_count - first, BATCH);
        double x[BATCH], y[BATCH];
        for (int i = 0; i < count; i++) {
            x[i] = spots[first + i].x;
            y[i] = spots[first + i].y;
        }
        if (!locate(globe, count, x, y, err))
            return false;
        for (int i = 0; i < count; i++) {
            struct tb_gltf_vertex *vertex = &model->vertices[first + i];
            struct tb_vector up = up_at(x[i], y[i]);
            struct tb_vector point = from_centre(up, spots[first + i].metres);
            point = tb_snap(in_frame(globe, tb_plus(point, globe->origin, -1)), globe->grain);
            base = first + i == 0 ? tb_snap(point, 1) : base;
            tb_vector_store(tb_plus(point, base, -1), vertex->position);
            turn(globe, up, vertex);
        }
    }
    model->translation[0] = base.x;
    model->translation[1] = base.y;
    model->translation[2] = base.z;
    return true;
}
