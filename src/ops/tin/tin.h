/* tin.h: a triangulated irregular network: few triangles, with every sample of a patch of heights
 * near them. The result depends on the patch alone, and is the same on any processor. */
#ifndef TB_TIN_H
#define TB_TIN_H

#include "base/error.h"
#include "base/grid.h"

#include <stdint.h>

enum { TB_TIN_MAX_SIDE = 4097 };

/* The bits of a sample's mark. */
enum {
    TB_PINNED = 1,  /* it must be a vertex */
    TB_MISSING = 2, /* the quad to its south-east is cut out */
};

struct tb_tin_limits {
    double error; /* the most that a sample may lie above or below the triangles */
    double step;  /* 0, or what the heights of vertices are multiples of: at most `error` */
};

/* The border gets no vertex but its corners and pins, and is not measured: patches that are given
 * the same pins then meet exactly. It needs a pin wherever its quads turn from missing to there. */
struct tb_tin_patch {
    int width, height; /* at least 2 */
    const float *metres;
    const uint8_t *marks;
    struct tb_tin_limits limits;
};

struct tb_tin_point {
    int x, y;
};

/* Start from {0}, and free it at the end. */
struct tb_tin {
    struct tb_tin_point *points; /* some may be unused */
    uint32_t *corners;           /* three a triangle, anticlockwise from above */
    size_t point_count, triangle_count;
    double error; /* that was reached */
};

bool tb_triangulate(const struct tb_tin_patch *patch, struct tb_tin *tin, struct tb_error *err);
void tb_tin_free(struct tb_tin *tin);

/* Adds pins to a line of samples until straight pieces between them are within the limits, and
 * gives the error that is left. `bend` times the square of its index comes off each height. */
double tb_pin_line(const float *metres, uint8_t *marks, int count, struct tb_tin_limits limits,
                   double bend);

double tb_vertex_height(float metres, double step);

#endif
