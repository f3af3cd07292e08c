/* voids.h: what becomes of samples that have no height. */
#ifndef TB_VOIDS_H
#define TB_VOIDS_H

#include "store/map.h"

struct tb_void_policy {
    bool holes;   /* they are filled, and marked as holes too */
    float height; /* NaN: filled from the ground around them */
};

/* `text` is --voids, or NULL. */
bool tb_void_policy(const char *text, struct tb_void_policy *policy, struct tb_error *err);

/* Takes a map of heights, of which some must be valid, and gives them with the voids filled:
 * smoothly, and within the range of the valid ones. It writes nameless files in `scratch`. */
struct tb_node *tb_fill_voids(struct tb_run *run, const char *scratch, struct tb_node *map,
                              struct tb_error *err);

#endif
