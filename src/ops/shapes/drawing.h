/* drawing.h: roads, pads, lakes, rivers and painted areas, as geometry on a terrain's grid.
 *
 * Add the figures, settle their heights on the ground, and then make nodes. Positions and
 * horizontal lengths are in samples, and heights in metres. */
#ifndef TB_DRAWING_H
#define TB_DRAWING_H

#include "graph/read.h"
#include "ops/shapes/box_index.h"

enum tb_figure_kind { TB_ROAD, TB_RIVER, TB_PAD, TB_LAKE, TB_PAINTED, TB_CUT_AWAY };

struct tb_point {
    double x, y;
};

/* What the strokes and polygons of one feature share. */
struct tb_figure {
    double half_width, shoulder;
    double grade; /* the most metres that a road rises in a sample */
    double depth;
    double level; /* of a pad or a shore; NAN takes it from the ground */
};

/* A short straight part of a line, or a point. */
struct tb_stroke {
    struct tb_point from, to;
    struct tb_figure figure;
    int group;
    bool starts_line, ends_line;
    int first_station, intervals; /* its heights lie evenly along it, and at both ends */
};

struct tb_side {
    struct tb_point from, to;
};

struct tb_polygon {
    struct tb_figure figure;
    int group;
    int first_side, side_count; /* of all its rings */
    struct tb_rect box;         /* with its shoulder */
    uint64_t outline_hash;
};

#define TB_ARRAY(type)           \
    struct {                     \
        struct tb_buffer memory; \
        __typeof__(type) *items; \
        int count;               \
    }

/* Adds a copy of what `item` points to. */
#define TB_PUSH(array, item, err) \
    (((array).items =             \
          tb_push(&(array).memory, &(array).count, (item), sizeof *(array).items, (err))) != NULL)

void *tb_push(struct tb_buffer *memory, int *count, const void *item, size_t size,
              struct tb_error *err);

/* Start from the first four, and free it whatever happens. */
struct tb_drawing {
    enum tb_figure_kind kind;
    double spacing; /* metres between samples */
    struct tb_rect terrain;
    struct tb_rect context; /* what lies beyond this is left out */

    TB_ARRAY(struct tb_stroke) strokes; /* those of a line follow one another */
    TB_ARRAY(struct tb_polygon) polygons;
    TB_ARRAY(struct tb_side) sides;
    int ringed_sides;          /* those that are in polygons already */
    int hits;                  /* how many strokes and polygons reach the terrain */
    int reversed;              /* how many rivers were drawn uphill */
    double *heights;           /* of the stations */
    struct tb_box_index index; /* of the strokes, and then the polygons */
};

void tb_drawing_free(struct tb_drawing *drawing);

/* `group` tells apart the figures that are painted differently. One point is a dot. */
bool tb_draw_line(struct tb_drawing *drawing, const struct tb_point *points, int count,
                  struct tb_figure figure, int group, struct tb_error *err);

/* Give each ring, outer or inner, and then end the polygon. */
bool tb_draw_ring(struct tb_drawing *drawing, const struct tb_point *points, int count,
                  struct tb_error *err);
bool tb_draw_polygon(struct tb_drawing *drawing, struct tb_figure figure, int group,
                     struct tb_error *err);

/* Finds the heights of what was drawn, reading `ground` under it and within the context. */
bool tb_drawing_settle(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                       struct tb_error *err);

/* A settled drawing must outlast these nodes. */

struct tb_earthwork {
    float metres;
    int x, y;
};

struct tb_earthworks {
    struct tb_earthwork cut, fill; /* the largest within the node's bounds */
};

/* The ground, cut and filled; its fact is a struct tb_earthworks. A shoulder takes a void for
 * `void_height`, and leaves it void if that is NaN. */
struct tb_node *tb_cut_and_fill(struct tb_node *ground, const struct tb_drawing *drawing,
                                float void_height, struct tb_error *err);

struct tb_drawn_group {
    const struct tb_drawing *drawing;
    int group;
};

/* Bytes: how much of a sample any of the groups covers, up to 255; or, `as_flags`, 1 inside. */
struct tb_node *tb_coverage(const struct tb_drawn_group *groups, int count, struct tb_size size,
                            bool as_flags, struct tb_error *err);

#endif
