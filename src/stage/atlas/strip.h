/* strip.h: one device job: a few blocks side by side, at every level of every map that is wanted.
 * The samples go to the device once, and derive, pack, cut and all the reductions run there. */
#ifndef TB_STRIP_H
#define TB_STRIP_H

#include "stage/atlas/geometry.h"
#include "stage/control/control.h"
#include "stage/control/weight_planes.h"

/* What an atlas is cut from. A map is NULL where the folder has none or the atlas needs none. */
struct tb_atlas_sources {
    const struct tb_terrain *terrain;
    const struct tb_atlas *atlas;
    struct tb_control *control;
    struct tb_map *words; /* control.tif; without it, the finest words are made from the weights */
    struct tb_map *heights, *holes, *color;
};

struct tb_strip {
    const struct tb_atlas_sources *sources;
    struct tb_job *job;
    struct tb_rect blocks;
    struct tb_rect window; /* the samples that they hold, inside the terrain */
    unsigned kinds;        /* a bit for each tb_atlas_kind that is wanted */
    struct tb_weight_planes weights;
    struct tb_planes extras, inputs[TB_ATLAS_KINDS];
    /* The results. Weights have a plane for each of weights.layers, and are not yet normalised. */
    struct tb_planes levels[TB_ATLAS_KINDS][TB_MAX_LEVELS];
};

bool tb_strip_bake(struct tb_strip *strip, const struct tb_atlas_sources *sources,
                   struct tb_rect blocks, unsigned kinds, int worker, struct tb_error *err);

#endif
