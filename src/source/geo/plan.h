/* plan.h: choosing the square, metric, north-up grid that a terrain is imported onto. */
#ifndef TB_PLAN_H
#define TB_PLAN_H

#include "source/mosaic/dem.h"

/* What was not given is NAN, NULL or 0 x 0. */
struct tb_plan_options {
    double window[4];   /* x, y, width and height, in the source's samples */
    double center[2];   /* latitude and longitude */
    const char *extent; /* metres: "W" or "WxH" */
    struct tb_size size;
    double resolution;
};

struct tb_plan {
    struct tb_size size;
    double spacing; /* metres */
    /* Where no source has a place, it is not `known`, yet still says where the grid lies on them.
     */
    struct tb_georef place;
    /* For a crop whose neighbours lie on the same grid: the whole source, in the crop's samples.
     * Otherwise it has no area. */
    struct tb_rect reach;
};

bool tb_plan_grid(struct tb_dem *dem, const struct tb_plan_options *options, struct tb_plan *plan,
                  struct tb_error *err);

#endif
