/* voids.h: what becomes of samples that have no height. */
#ifndef TB_VOIDS_H
#define TB_VOIDS_H

#include "source/resample/surface.h"
#include "store/map.h"

struct tb_void_policy {
    bool holes;   /* they are filled, and marked as holes too */
    float height; /* NaN: filled from the ground around them */
};

/* `text` is --voids, or NULL. */
bool tb_void_policy(const char *text, struct tb_void_policy *policy, struct tb_error *err);

/* Writes a surface, voids and all, to a map with no name in the folder `scratch`, and opens it. */
struct tb_map *tb_spool_surface(struct tb_run *run, const char *scratch, struct tb_surface surface,
                                struct tb_error *err);

/* Opens a map of floats that will be read once, with margins, and removes its name. */
struct tb_map *tb_adopt_scratch_map(struct tb_run *run, const char *path, int width,
                                    struct tb_error *err);

/* A tb_tile_filler whose context is a struct tb_surface. */
bool tb_fill_from_surface(void *surface, struct tb_rect rect, void *planes, int worker,
                          struct tb_error *err);

/* Heights with their voids filled: smoothly, and within the range of the valid ones. */
struct tb_filling {
    struct tb_map *heights; /* the caller's */
    struct tb_map *coarser; /* half the size, with no voids */
    int rounds;
};

/* Some height must be valid. Close it whether or not this succeeds. */
bool tb_filling_open(struct tb_filling *filling, struct tb_run *run, const char *scratch,
                     struct tb_map *heights, struct tb_error *err);
void tb_filling_close(struct tb_filling *filling);
struct tb_surface tb_filling_surface(struct tb_filling *filling);

#endif
