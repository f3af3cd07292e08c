/* residency.h: when each tile of a set is in memory, and what it weighs. */
#ifndef TB_RESIDENCY_H
#define TB_RESIDENCY_H

#include "inspect/cover/web_tiles.h"

struct tb_residency {
    struct tb_web_tiles *set;
    bool listed; /* otherwise every tile of the set always was resident */
    struct tb_arrival *arrivals;
    size_t count;
    struct tb_error failure; /* of the first look-up that failed; such a tile reads as absent */
};

/* Limits the resident tiles to those that a file lists, each from its time of arrival. */
bool tb_residency_load(struct tb_residency *residency, struct tb_run *run, const char *path,
                       struct tb_error *err);
void tb_residency_free(struct tb_residency *residency);

/* -INFINITY for a tile that always was resident, INFINITY for one that never is. */
double tb_residency_arrival(struct tb_residency *residency, struct tb_web_tile tile);
uint64_t tb_residency_bytes(struct tb_residency *residency, struct tb_web_tile tile);

#endif
