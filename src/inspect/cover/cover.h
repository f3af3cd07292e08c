/* cover.h: what a streaming renderer needs, and would draw, along a path. */
#ifndef TB_COVER_H
#define TB_COVER_H

#include "base/grid.h"
#include "base/run.h"

struct tb_cover_options {
    const char *path_file;
    /* For tile sets. */
    struct tb_list views;
    struct tb_size viewport;
    int steps, tile, capacity;
    const char *resident;
    double time, fade;
    bool partition, within_bounds;
    /* For terrain folders. */
    struct tb_list positions;
    double radius, detail_radius;
    /* For streams, with `positions`, `viewport` and `steps`, which is 0 unless it was given. */
    double screen_error;
};

/* Fails with TB_FOUND, its results complete, when a tile is uncovered or dropped. */
bool tb_cover_tile_set(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                       struct tb_error *err);

bool tb_cover_terrain(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                      struct tb_error *err);

#endif
