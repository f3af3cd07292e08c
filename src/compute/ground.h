/* ground.h: steps that make and paint the ground. Each gives `area`, in region `to`. */
#ifndef TB_GROUND_H
#define TB_GROUND_H

#include "compute/program.h"

/* `floats` holds `window`. `taps` has those across `area`, and then those down it. */
struct tb_planes tb_add_enlarge(struct tb_program *program, struct tb_planes floats,
                                struct tb_rect window, struct tb_planes taps, int curve,
                                struct tb_rect area, enum tb_region to);

struct tb_paint_rule {
    struct tb_planes strokes, weights, masks, fields; /* inputs, or none */
    int64_t origin[2];                                /* of sample 0, 0 in the world */
    int halo, registers, layers;
};

struct tb_planes tb_add_paint(struct tb_program *program, struct tb_planes heights,
                              const struct tb_paint_rule *rule, struct tb_rect area,
                              enum tb_region to);

struct tb_relief_rule {
    int64_t origin[2];
    double relief, sea, coast; /* see kernels/step.h */
};

struct tb_planes tb_add_relief(struct tb_program *program, struct tb_planes octaves,
                               const struct tb_relief_rule *rule, struct tb_rect area,
                               enum tb_region to);

#endif
