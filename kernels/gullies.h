/* gullies.h: networks of gullies, cut into heights. Integers only; no I/O, allocation or state.
 *
 * The world is divided into square cells, and each has a spring at a random place in it. A spring
 * drains to the steepest of its neighbours, and a gully is cut along that link, deeper where more
 * springs feed it. Links run in any direction, so they show nothing of the samples' grid.
 *
 * Planes of samples all have rows `stride` apart, and places count from their first sample. */
#ifndef TB_GULLIES_H
#define TB_GULLIES_H

#include "kernels/isa.h"

#include <stdint.h>

enum {
    TB_GULLY_RISE = 1024, /* the height that equals the distance between samples */
    TB_GULLY_HIGHEST = 1 << 29,
    TB_GULLY_VOID = INT32_MIN,
    TB_GULLY_ONE = 256,   /* the whole, where a number is a share */
    TB_WIDEST_GULLY = 24, /* samples across a cell */

    TB_GULLY_UPSTREAM = 3,  /* the links through which a spring's water is followed */
    TB_GULLY_CUT_REACH = 3, /* cells from a sample to the ends of any gully that cuts it */
    TB_GULLY_REACH = TB_GULLY_CUT_REACH + TB_GULLY_UPSTREAM + 1, /* and to all that decides those */

    TB_SLUMP_REACH = 1 + 2, /* samples */
    TB_SILT_REACH = 8,
};

struct tb_spring {
    int32_t x, y; /* sixteenths of a sample */
    int32_t height;
    int32_t to;       /* the spring that it drains to, or itself */
    int32_t water[2]; /* the springs that feed it, itself included, at even and odd steps */
    int32_t depth;
};

struct tb_gully_box {
    int left, top, right, bottom; /* the last two are just outside it */
};

struct tb_gullies {
    int stride;
    int cell;            /* samples across one */
    int left, top;       /* the first cell's first sample */
    int columns, rows;   /* of cells; the planes hold them all, and one more sample */
    int64_t column, row; /* the first cell's number in the world */
    uint64_t seed;

    /* Depth is a share of the mean step in height to a spring's neighbours. Unless `arm` is 0, it
     * is also held to a share of the change of slope over that many samples, times the cell. */
    int32_t per_relief, per_bend;
    int arm; /* at most TB_GULLY_UPSTREAM of the widest cells in use */

    struct tb_spring *springs; /* one for each cell */
};

/* Places the springs, and finds their links and depths. `plain` is the ground with no gullies. */
void tb_gullies_trace(const struct tb_gullies *gullies, const int32_t *heights,
                      const int32_t *plain);

/* How deep the gullies are at each sample of a box, which lies TB_GULLY_REACH cells inside them. */
TB_DECLARE_SIMD(tb_gullies_cut, const struct tb_gullies *gullies, struct tb_gully_box box,
                int32_t *cuts);

/* Lowers a box by the cuts, and raises it by their local means, so that no ground is lost. It reads
 * cuts as far as twice `radius` outside the box. */
TB_DECLARE_SIMD(tb_gullies_apply, int stride, struct tb_gully_box box, int radius,
                const int32_t *cuts, int32_t *spare, int32_t *means, int32_t *heights);

/* Wears down bumps a few samples wide. `strength` is a share. */
TB_DECLARE_SIMD(tb_gullies_slump, int stride, struct tb_gully_box box, int32_t strength,
                int32_t *spare, int32_t *heights);

/* Covers the ground with silt, twice as deep as `silted` holds, and lets that run off. What stays
 * fills small hollows until they drain. `silted` then holds the new heights. */
TB_DECLARE_SIMD(tb_gullies_silt, int stride, struct tb_gully_box box, const int32_t *heights,
                int32_t *spare, int32_t *silted);

static inline int32_t tb_least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t tb_most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

#endif
