/* surface.h: the triangles over a rectangle of samples. It is meshed in patches, on many threads.
 * The vertices along a line depend on that line's samples alone, so whatever shares it meets. */
#ifndef TB_MESH_SURFACE_H
#define TB_MESH_SURFACE_H

#include "export/mesh/ground.h"

struct tb_surface_limits {
    double error;
    double edge_error; /* along the rectangle's sides; at most `error` */
    double step;       /* 0, or what heights are rounded to: at most `edge_error` */
    double bend;       /* on a globe, the metres by which the ground falls away over one sample */
    int patch;         /* the most quads along a patch's side */
};

/* x and y count samples. */
struct tb_spot {
    float x, y, metres;
};

/* Start from {0}, and free it at the end. */
struct tb_surface {
    struct tb_buffer spots, corners; /* three uint32_t a triangle, anticlockwise from above */
    size_t spot_count, triangle_count;
    double error; /* that was reached */
};

/* The triangles are in an order that suits a vertex cache, and the spots in order of first use. */
bool tb_surface_make(struct tb_surface *surface, const struct tb_mesh_ground *ground,
                     struct tb_rect area, struct tb_surface_limits limits, int jobs,
                     struct tb_error *err);

/* Adds the spots that such a surface has along one side, a line of samples, from west or north. */
bool tb_surface_add_side(struct tb_surface *spots, const struct tb_mesh_ground *ground,
                         struct tb_rect line, struct tb_surface_limits limits,
                         struct tb_error *err);

/* Hangs a wall from each side of `area` that is not a side of `whole`. */
bool tb_surface_add_skirts(struct tb_surface *surface, struct tb_rect area, struct tb_rect whole,
                           double depth, struct tb_error *err);

/* Makes one of spots that are the same, and drops those that no triangle has. */
bool tb_surface_weld(struct tb_surface *surface, struct tb_error *err);

bool tb_surface_add_spot(struct tb_surface *surface, struct tb_spot spot, struct tb_error *err);
bool tb_surface_add_triangle(struct tb_surface *surface, uint32_t a, uint32_t b, uint32_t c,
                             struct tb_error *err);
void tb_surface_free(struct tb_surface *surface);

/* A rectangle as about equal parts of at most `quads` a side, which share their edges. They count
 * along rows. */
size_t tb_part_count(struct tb_rect area, int quads);
struct tb_rect tb_part_of(struct tb_rect area, int quads, size_t part);

enum tb_side { TB_NORTH_SIDE, TB_SOUTH_SIDE, TB_WEST_SIDE, TB_EAST_SIDE, TB_SIDES };

struct tb_rect tb_side_of(struct tb_rect area, enum tb_side side);

#endif
