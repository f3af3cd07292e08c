/* weight_planes.h: a window of weights.tif as a job's input. Most layers are absent from most of a
 * terrain, so only those that are there get a plane. */
#ifndef TB_WEIGHT_PLANES_H
#define TB_WEIGHT_PLANES_H

#include "compute/device.h"
#include "stage/packing.h"

struct tb_weight_planes {
    struct tb_map *map;
    struct tb_rect window; /* whose pairs are wanted */
    struct tb_rect held;   /* the window, and the margin that choosing pairs looks at */
    struct tb_planes weights, numbers;
    uint32_t layers[TB_MAX_LAYERS]; /* of each plane; the first is always layer 0 */
};

/* How many samples beyond a texel a selection looks. At most TB_TILE. */
int tb_select_margin(enum tb_select select);

void tb_weight_planes_plan(struct tb_weight_planes *planes, struct tb_program *program,
                           struct tb_map *map, struct tb_rect window, enum tb_select select);

/* Adds the steps that give the window's pairs. */
struct tb_planes tb_weight_planes_derive(const struct tb_weight_planes *planes,
                                         struct tb_program *program, enum tb_select select,
                                         enum tb_region to);

/* Fills the planes of an open job. */
bool tb_weight_planes_load(const struct tb_weight_planes *planes, struct tb_job *job,
                           struct tb_error *err);

#endif
