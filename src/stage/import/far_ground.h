/* far_ground.h: for --surround, coarse heights that go far past the terrain. They are kept in the
 * folder, since an export has no sources. */
#ifndef TB_FAR_GROUND_H
#define TB_FAR_GROUND_H

#include "stage/import/parts.h"

/* Stages them as far as `metres`, unless that is NAN. `dem` is NULL for a generated terrain. */
bool tb_stage_far_ground(struct tb_importer *importer, struct tb_dem *dem, double metres,
                         struct tb_error *err);

/* Its sample (x, y) lies on the terrain's ((x - west) * step, (y - north) * step). */
struct tb_far_ground {
    struct tb_node *heights; /* void where the sources have none */
    int step;                /* a power of two */
    int west, north;
};

bool tb_has_far_ground(const struct tb_folder *folder);

/* It reaches at least two of its own samples past the terrain's last. */
bool tb_far_ground_open(struct tb_far_ground *far, struct tb_folder *folder, struct tb_error *err);

#endif
