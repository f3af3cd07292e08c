/* tile_join.h: how two neighbouring tiles fit together, judged by their samples. */
#ifndef TB_TILE_JOIN_H
#define TB_TILE_JOIN_H

#include "graph/read.h"

struct tb_join {
    bool tells;    /* flat or mirrored ground fits more ways than one */
    bool fits;     /* they repeat each other, or one goes smoothly on from the other */
    bool is_cliff; /* they step far more than the ground on either side */
    int overlap;   /* the lines that both have */
    double misfit; /* the difference across the join, over the usual one between two lines */
};

/* `after` is east of `before` or, if `down`, south of it, and their common side has one length.
 * Only the lines at the join are read unless `searches`, and then all of both. */
bool tb_study_join(struct tb_join *join, struct tb_node *before, struct tb_node *after, bool down,
                   bool searches, struct tb_error *err);

#endif
