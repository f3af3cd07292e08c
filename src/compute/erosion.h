/* erosion.h: erosion as steps of a program. kernels/gullies.h says how it works. */
#ifndef TB_EROSION_H
#define TB_EROSION_H

#include "compute/program.h"

enum { TB_MOST_GULLY_SCALES = 5 };

/* Where a grid lies in the world, so that its windows agree. */
struct tb_erosion_site {
    int64_t origin[2]; /* its first sample, in the world's samples */
    double spacing;    /* metres */
    int64_t seed;
};

/* Shares are of TB_GULLY_ONE. It has no padding. */
struct tb_erosion {
    struct tb_erosion_site site;
    float lowest, highest;
    int32_t slump; /* a share */
    int32_t arm;   /* samples; twice that is at most TB_GULLY_UPSTREAM of the widest cells */
    int32_t silt;  /* sixteenths of the last scale's mean cut */
    int32_t scales, unused;
    struct tb_gully_scale {
        int32_t cell, per_relief, per_roughness;
    } scale[TB_MOST_GULLY_SCALES]; /* the widest first */
};

/* The heights that an area depends on. */
struct tb_rect tb_erosion_window(const struct tb_erosion *erosion, struct tb_rect area);

/* `metres` holds that window. */
struct tb_planes tb_add_erosion(struct tb_program *program, const struct tb_erosion *erosion,
                                struct tb_planes metres, struct tb_rect area, enum tb_region to);

#endif
