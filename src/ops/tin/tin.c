/* Greedy insertion, after Garland and Heckbert, "Fast Polygonal Approximation of Terrains and
 * Height Fields", 1995: the worst sample becomes a vertex until none is too far. Sweeps with a
 * falling bar take the place of their queue, so a triangle that is soon replaced is seldom
 * measured. */
#include "ops/tin/net.h"

#include <math.h>
#include <stdlib.h>

static const float BAR_FALL = 0.7F;

/* An edge between neighbouring samples is in every Delaunay triangulation that has its ends. So
 * once the outline of a hole is all vertices, no triangle crosses it. */
static bool must_be_vertex(const struct tb_tin_patch *patch, int x, int y)
{
    const uint8_t *mark = patch->marks + y * patch->width + x;
    int borders = (x == 0 || x == patch->width - 1) + (y == 0 || y == patch->height - 1);
    if (borders > 0)
        return borders == 1 && *mark & TB_PINNED;
    const uint8_t *above = mark - patch->width;
    return *mark & TB_PINNED ||
           ((*mark ^ mark[-1]) | (*mark ^ above[0]) | (*mark ^ above[-1])) & TB_MISSING;
}

static bool insert_pins(struct tb_net *net, struct tb_error *err)
{
    struct tb_buffer list = {0};
    size_t size = 0;
    bool ok = true;
    for (int y = 0; y < net->patch->height; y++)
        for (int x = 0; ok && x < net->patch->width; x++)
            ok = !must_be_vertex(net->patch, x, y) ||
                 tb_append(&list, &size, &(struct tb_tin_point){x, y}, sizeof(struct tb_tin_point),
                           err);
    /* A few from all over go first: rows of points, taken in order, flip the same edges often. */
    const struct tb_tin_point *pins = list.data;
    size_t count = size / sizeof *pins;
    for (size_t stride = (size_t)1 << 24; stride > 0; stride /= 2)
        for (size_t i = stride - 1; ok && i < count; i += 2 * stride)
            ok = tb_net_insert(net, net->triangle_count - 1, pins[i].x, pins[i].y, err);
    free(list.data);
    return ok;
}

static bool is_missing(const struct tb_net *net, const int corners[3])
{
    const struct tb_net_vertex *a = &net->vertices[corners[0]], *b = &net->vertices[corners[1]],
                               *c = &net->vertices[corners[2]];
    int x = (a->x + b->x + c->x) / 3, y = (a->y + b->y + c->y) / 3;
    return net->patch->marks[y * net->patch->width + x] & TB_MISSING;
}

static void measure(const struct tb_net *net, struct tb_net_triangle *triangle)
{
    const int *corners = triangle->corners;
    struct tb_misfit worst = {0};
    if (!is_missing(net, corners))
        worst = tb_net_misfit(net, corners[0], corners[1], corners[2], INFINITY);
    triangle->error = (float)worst.error;
    if (worst.error > net->patch->limits.error) {
        triangle->worst_x = (int16_t)worst.x;
        triangle->worst_y = (int16_t)worst.y;
    }
}

static bool refine(struct tb_net *net, struct tb_error *err)
{
    float bar = INFINITY;
    for (bool unfinished = true; unfinished;) {
        float highest = 0;
        unfinished = false;
        for (int i = 0; i < net->triangle_count; i++) {
            struct tb_net_triangle *triangle = &net->triangles[i];
            if (triangle->error < 0)
                measure(net, triangle);
            if (triangle->worst_x == 0)
                continue;
            unfinished = true;
            highest = TB_MAX(highest, triangle->error);
            if (triangle->error >= bar &&
                !tb_net_insert(net, i, triangle->worst_x, triangle->worst_y, err))
                return false;
        }
        bar = BAR_FALL * TB_MIN(bar, highest);
    }
    return true;
}

static void cut_holes(struct tb_net *net)
{
    for (int i = 0; i < net->triangle_count; i++) {
        struct tb_net_triangle *triangle = &net->triangles[i];
        if (!is_missing(net, triangle->corners))
            continue;
        triangle->corners[0] = TB_GONE;
        for (int side = 0; side < 3; side++)
            if (triangle->twins[side] != TB_NO_EDGE)
                tb_join_edges(net, triangle->twins[side], TB_NO_EDGE);
    }
}

static bool copy_out(const struct tb_net *net, struct tb_tin *tin, struct tb_error *err)
{
    struct tb_tin_limits limits = net->patch->limits;
    *tin = (struct tb_tin){tb_alloc(net->vertex_count, sizeof *tin->points, err),
                           tb_alloc(net->triangle_count, 3 * sizeof *tin->corners, err),
                           net->vertex_count, .error = limits.step / 2};
    if (!tin->points || !tin->corners)
        return false;
    for (int i = 0; i < net->vertex_count; i++)
        tin->points[i] = (struct tb_tin_point){net->vertices[i].x, net->vertices[i].y};
    for (int i = 0; i < net->triangle_count; i++) {
        const struct tb_net_triangle *triangle = &net->triangles[i];
        if (triangle->corners[0] == TB_GONE)
            continue;
        for (int side = 0; side < 3; side++)
            tin->corners[3 * tin->triangle_count + side] = triangle->corners[side];
        tin->triangle_count++;
        tin->error = TB_MAX(tin->error, triangle->error);
    }
    tin->error = TB_MIN(tin->error, limits.error); /* a float may have rounded it up */
    return true;
}

bool tb_triangulate(const struct tb_tin_patch *patch, struct tb_tin *tin, struct tb_error *err)
{
    struct tb_net net;
    bool ok = tb_net_start(&net, patch, err) && insert_pins(&net, err) && refine(&net, err);
    if (ok)
        cut_holes(&net);
    ok = ok && tb_net_thin(&net, err) && copy_out(&net, tin, err);
    free(net.vertices);
    free(net.triangles);
    return ok;
}

void tb_tin_free(struct tb_tin *tin)
{
    free(tin->points);
    free(tin->corners);
    *tin = (struct tb_tin){0};
}
