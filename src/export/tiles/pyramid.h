/* pyramid.h: making every tile. Heights are filtered as numbers and become colours last.
 *
 * Going up, the deepest zoom is read from the sources, and each other is the 2 x 2 mean of the one
 * below. Going down, pixels that no source reaches are filled from the zoom above, so the ground
 * runs on past the data with no cliff and no seam. Heights wait in a scratch file between zooms. */
#ifndef TB_PYRAMID_H
#define TB_PYRAMID_H

#include "export/tiles/pixels.h"
#include "export/tiles/quadtree.h"
#include "export/tiles/sink.h"

struct tb_pyramid {
    struct tb_run *run;
    struct tb_quadtree *tree;
    struct tb_dem *dem;
    struct tb_tile_sink *sink;
    struct tb_height_code code;
    double outside; /* the height where no source has one, or NAN to extend the ground */
    size_t clamped; /* a result: pixels beyond the encoding's range */
};

bool tb_pyramid_make(struct tb_pyramid *pyramid, struct tb_error *err);

#endif
