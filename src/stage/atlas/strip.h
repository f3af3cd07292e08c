/* strip.h: one device job: a few blocks side by side, at every level of every map that is wanted.
 * The samples go to the device once, and derive, pack, cut and all the reductions run there. */
#ifndef TB_STRIP_H
#define TB_STRIP_H

#include "graph/chain.h"
#include "stage/atlas/sources.h"

struct tb_strip {
    const struct tb_atlas_sources *sources;
    struct tb_rect blocks;
    struct tb_rect window; /* the samples that they hold, inside the terrain */
    unsigned kinds;        /* a bit for each tb_atlas_kind that is wanted */
    struct tb_chain *chain;
    const struct tb_link *weights;
    /* The results. Weights have a plane for each of weights->bands, and are not yet normalised. */
    struct tb_planes levels[TB_ATLAS_KINDS][TB_MAX_LEVELS];
};

/* `chain` is open and empty, and holds the results. */
bool tb_strip_bake(struct tb_strip *strip, struct tb_chain *chain,
                   const struct tb_atlas_sources *sources, struct tb_rect blocks, unsigned kinds,
                   struct tb_error *err);

#endif
