/* From GDAL's geometries to figures on the terrain's grid. */
#include "source/vector/features.h"

#include "base/gdal_api.h"

#include <math.h>

static bool is_collection(OGRGeometryH geometry)
{
    return OGR_GT_IsSubClassOf(OGR_GT_Flatten(OGR_G_GetGeometryType(geometry)),
                               wkbGeometryCollection);
}

bool tb_geometry_suits(enum tb_figure_kind kind, void *geometry)
{
    if (!is_collection(geometry))
        return kind >= TB_PAINTED || OGR_G_GetDimension(geometry) == (kind <= TB_RIVER ? 1 : 2);
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
        if (tb_geometry_suits(kind, OGR_G_GetGeometryRef(geometry, i)))
            return true;
    return false;
}

static void widen(struct tb_point *least, struct tb_point *most, struct tb_point at)
{
    *least = (struct tb_point){TB_MIN(least->x, at.x), TB_MIN(least->y, at.y)};
    *most = (struct tb_point){TB_MAX(most->x, at.x), TB_MAX(most->y, at.y)};
}

static struct tb_point on_grid(const struct tb_tracer *tracer, double x, double y)
{
    const struct tb_frame *frame = tracer->frame;
    if (tracer->reckoning != TB_BY_METRES_FROM_CORNER) {
        tb_grid_from_world(&frame->terrain, &x, &y);
        return (struct tb_point){x, y};
    }
    return (struct tb_point){x / frame->spacing - (frame->placed ? 0 : (double)frame->origin[0]),
                             y / frame->spacing - (frame->placed ? 0 : (double)frame->origin[1])};
}

/* The points of a line or a ring, less those that lie nowhere. NULL on failure. */
static const struct tb_point *read_points(struct tb_tracer *tracer, OGRGeometryH line, int *count,
                                          struct tb_error *err)
{
    int given = OGR_G_GetPointCount(line);
    struct tb_point *points = tb_reserve(&tracer->points, sizeof *points * 2 * given, err);
    if (!points)
        return NULL;
    double *x = (double *)(points + given), *y = x + given;
    OGR_G_GetPoints(line, x, sizeof *x, y, sizeof *y, NULL, 0);
    for (int i = 0; i < given; i++, tracer->met_any = true) {
        if (!tracer->met_any)
            tracer->least = tracer->most = (struct tb_point){x[i], y[i]};
        widen(&tracer->least, &tracer->most, (struct tb_point){x[i], y[i]});
    }
    tb_transform_points(tracer->transform, given, x, y);
    struct tb_point least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY};
    for (int i = *count = 0; i < given; i++) {
        struct tb_point at = on_grid(tracer, x[i], y[i]);
        if (fabs(at.x) < TB_MAX_REACH && fabs(at.y) < TB_MAX_REACH)
            widen(&least, &most, points[(*count)++] = at);
    }
    struct tb_rect ground = tb_rect_join(tracer->drawing->terrain, tracer->frame->reach);
    tracer->met_ground |= most.x >= ground.x && least.x <= ground.x + ground.width &&
                          most.y >= ground.y && least.y <= ground.y + ground.height;
    return points;
}

static bool trace_polygon(struct tb_tracer *tracer, OGRGeometryH polygon, struct tb_error *err)
{
    for (int i = 0, count; i < OGR_G_GetGeometryCount(polygon); i++) {
        const struct tb_point *points =
            read_points(tracer, OGR_G_GetGeometryRef(polygon, i), &count, err);
        if (!points || !tb_draw_ring(tracer->drawing, points, count, err))
            return false;
    }
    return tb_draw_polygon(tracer->drawing, tracer->figure, tracer->group, err);
}

static bool trace_straight(struct tb_tracer *tracer, OGRGeometryH geometry, struct tb_error *err)
{
    OGRwkbGeometryType type = OGR_GT_Flatten(OGR_G_GetGeometryType(geometry));
    if (OGR_G_IsEmpty(geometry) || !tb_geometry_suits(tracer->drawing->kind, geometry))
        return true;
    if (type == wkbPolygon || type == wkbTriangle)
        return trace_polygon(tracer, geometry, err);
    if (type == wkbPoint || type == wkbLineString) {
        int count;
        const struct tb_point *points = read_points(tracer, geometry, &count, err);
        return points &&
               tb_draw_line(tracer->drawing, points, count, tracer->figure, tracer->group, err);
    }
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
        if (!trace_straight(tracer, OGR_G_GetGeometryRef(geometry, i), err))
            return false;
    return true;
}

bool tb_trace_geometry(struct tb_tracer *tracer, void *geometry, struct tb_error *err)
{
    OGRGeometryH straightened =
        OGR_G_HasCurveGeometry(geometry, false) ? OGR_G_GetLinearGeometry(geometry, 0, NULL) : NULL;
    bool ok = trace_straight(tracer, straightened ? straightened : geometry, err);
    if (straightened)
        OGR_G_DestroyGeometry(straightened);
    return ok;
}
