/* weight_planes.h: a window of weights.tif as a job's input. Most layers are absent from most of a
 * terrain, so only those that are there get a plane. */
#ifndef TB_WEIGHT_PLANES_H
#define TB_WEIGHT_PLANES_H

#include "compute/device.h"
#include "stage/control/packing.h"

#include <stdatomic.h>

/* What the judged texels add up to. Start from {0}; many threads may add to it. */
struct tb_tally {
    _Atomic uint64_t texels, false_edges;
    _Atomic uint64_t dropped; /* in 255ths */
};

struct tb_weight_planes {
    struct tb_map *map;
    struct tb_rect window; /* whose pairs are wanted */
    struct tb_rect held;   /* the window, and the margin that choosing pairs looks at */
    bool smooth;
    struct tb_tally *tally;
    struct tb_planes weights, numbers, verdict;
    uint32_t layers[TB_MAX_LAYERS]; /* of each plane; the first is always layer 0 */
};

/* With a tally, the pairs are judged too. */
void tb_weight_planes_plan(struct tb_weight_planes *planes, struct tb_program *program,
                           struct tb_map *map, struct tb_rect window, enum tb_select select,
                           struct tb_tally *tally);

/* Adds the steps that give the window's pairs. */
struct tb_planes tb_weight_planes_derive(struct tb_weight_planes *planes,
                                         struct tb_program *program, enum tb_region to);

/* Fills the planes of an open job. */
bool tb_weight_planes_load(const struct tb_weight_planes *planes, struct tb_job *job,
                           struct tb_error *err);

/* Once the job has run, adds a part of the window to the tally, if there is one. */
void tb_weight_planes_tally(const struct tb_weight_planes *planes, const struct tb_job *job,
                            struct tb_rect part);

#endif
