/* geometry.h: what the files of this folder share. */
#ifndef TB_SHAPES_GEOMETRY_H
#define TB_SHAPES_GEOMETRY_H

#include "ops/shapes/drawing.h"

#include <math.h>

/* Positions are multiples of a small power of two. Sums and differences of them are then exact, so
 * a figure is drawn alike in every window of the same ground. */
static inline double tb_on_lattice(double position)
{
    return rint(position * 0x1p12) * 0x1p-12;
}

static inline struct tb_point tb_point_along(struct tb_point from, struct tb_point to, double share)
{
    return (struct tb_point){from.x + tb_on_lattice((to.x - from.x) * share),
                             from.y + tb_on_lattice((to.y - from.y) * share)};
}

static inline double tb_point_distance(struct tb_point a, struct tb_point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* From 0 at 0 to 1 at 1, and level at both. */
static inline double tb_ease(double share)
{
    share = TB_CLAMP(share, 0, 1);
    return share * share * (3 - 2 * share);
}

/* A side, made ready for measuring many points against. */
struct tb_ruler {
    struct tb_point from, span;
    double per_square; /* of its length; 0 for a dot */
};

static inline struct tb_ruler tb_ruler_of(struct tb_point from, struct tb_point to)
{
    struct tb_point span = {to.x - from.x, to.y - from.y};
    double square = span.x * span.x + span.y * span.y;
    return (struct tb_ruler){from, span, square > 0 ? 1 / square : 0};
}

/* The square of the distance. `share` is how far along the point lies; it may pass 0 and 1. */
static inline double tb_ruler_measure(const struct tb_ruler *ruler, double x, double y,
                                      double *share)
{
    x -= ruler->from.x;
    y -= ruler->from.y;
    *share = (x * ruler->span.x + y * ruler->span.y) * ruler->per_square;
    double within = TB_CLAMP(*share, 0, 1);
    x -= within * ruler->span.x;
    y -= within * ruler->span.y;
    return x * x + y * y;
}

/* The samples of `within` that may lie no farther than `reach` from a side: all, or in one row. */
struct tb_rect tb_box_near(struct tb_point from, struct tb_point to, double reach,
                           struct tb_rect within);
struct tb_rect tb_row_near(const struct tb_ruler *ruler, double reach, struct tb_rect box, int y);

/* How far past its middle, or a polygon's outline, a figure has any effect. */
static inline double tb_figure_reach(const struct tb_figure *figure)
{
    return figure->half_width + TB_MAX(figure->shoulder, 1);
}

/* The distances to a polygon's outline: negative inside, and at most its reach either way. */
void tb_polygon_distances(const struct tb_drawing *drawing, const struct tb_polygon *polygon,
                          struct tb_rect area, float *distances);

/* Makes drawing->index anew. */
bool tb_index_drawing(struct tb_drawing *drawing, int cell, struct tb_error *err);

/* Ends a stroke wherever another crosses it or runs into it. */
bool tb_split_at_junctions(struct tb_drawing *drawing, struct tb_error *err);

/* Lines, as the points along them that have heights. */
struct tb_station {
    struct tb_point at;
    double onward; /* the distance to the next; 0 at the end of a line */
    double rise;   /* how much higher than this the next may be */
    int stroke;
};

/* Two stations that are not next to each other on a line, and yet lie close together. */
struct tb_tie {
    int from, to;
    double rise; /* how much higher than `from` the other may be */
};

/* Start from {0}, and free it whatever happens. */
struct tb_network {
    TB_ARRAY(struct tb_station) stations;
    struct tb_tie *ties; /* both ways, in the order of `from` */
    int *first_tie;      /* for each station, and one more */
};

/* The widest gap between two roads across which their heights are tied. */
static inline double tb_tied_gap(const struct tb_figure *a, const struct tb_figure *b)
{
    return 2 * TB_MIN(a->half_width, b->half_width);
}

/* Gives each stroke its stations. */
bool tb_network_build(struct tb_network *network, struct tb_drawing *drawing, struct tb_error *err);
void tb_network_free(struct tb_network *network);

/* The ground at each station, to be freed: NaN where it is void or beyond the context. */
double *tb_probe_ground(const struct tb_drawing *drawing, const struct tb_network *network,
                        int jobs, struct tb_node *ground, struct tb_error *err);

/* The halves of settling: the heights of roads and rivers, and the levels of pads and lakes. */
bool tb_settle_lines(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                     struct tb_error *err);
bool tb_settle_polygons(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                        struct tb_error *err);

/* Two bands: how far the ground is moved, from 0 to 1, and the height that it is moved towards. */
struct tb_node *tb_drawn_surface(const struct tb_drawing *drawing, struct tb_shape shape,
                                 struct tb_error *err);

#endif
