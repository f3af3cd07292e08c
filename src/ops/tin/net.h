/* net.h: a TIN while it is being made. */
#ifndef TB_TIN_NET_H
#define TB_TIN_NET_H

#include "ops/tin/tin.h"

enum { TB_NO_EDGE = -1, TB_GONE = -1 };

struct tb_net_vertex {
    int x, y;
    double z;
};

/* Its side i runs from corner i to the next, and is edge 4 * the triangle's number + i. */
struct tb_net_triangle {
    int corners[3];           /* the first may be TB_GONE */
    int twins[3];             /* the same edges the other way round, or TB_NO_EDGE */
    float error;              /* negative until it is measured */
    int16_t worst_x, worst_y; /* where that is; 0, 0 if the error is allowed */
};

struct tb_net {
    const struct tb_tin_patch *patch;
    struct tb_net_vertex *vertices;
    struct tb_net_triangle *triangles;
    int vertex_count, triangle_count, room; /* for vertices, and twice as many triangles */
};

static inline int tb_next_side(int side)
{
    return side == 2 ? 0 : side + 1;
}

/* Twice the area; positive if the corners run anticlockwise, seen from above. */
static inline int tb_turn(const struct tb_net_vertex *a, const struct tb_net_vertex *b,
                          const struct tb_net_vertex *c)
{
    return (b->y - a->y) * (c->x - a->x) - (b->x - a->x) * (c->y - a->y);
}

static inline void tb_join_edges(struct tb_net *net, int edge, int twin)
{
    net->triangles[edge >> 2].twins[edge & 3] = twin;
    if (twin != TB_NO_EDGE)
        net->triangles[twin >> 2].twins[twin & 3] = edge;
}

/* Two triangles over the whole patch. Free `vertices` and `triangles` whatever happens. */
bool tb_net_start(struct tb_net *net, const struct tb_tin_patch *patch, struct tb_error *err);

/* Makes a sample a vertex, and keeps the triangulation Delaunay. The search starts at `near`. */
bool tb_net_insert(struct tb_net *net, int near, int x, int y, struct tb_error *err);

struct tb_misfit {
    double error;
    int x, y;
};

/* The sample that is farthest from a triangle, or else any that is farther than `enough`. */
struct tb_misfit tb_net_misfit(const struct tb_net *net, int a, int b, int c, double enough);

/* Removes each vertex that the error does not need. */
bool tb_net_thin(struct tb_net *net, struct tb_error *err);

#endif
