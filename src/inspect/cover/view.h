/* view.h: a camera over the flat Web Mercator map, and the tiles that it sees. */
#ifndef TB_VIEW_H
#define TB_VIEW_H

#include "base/error.h"
#include "base/grid.h"
#include "format/web_tile.h"

enum { TB_MAX_PITCH = 85 };

/* At a whole zoom, that level's tiles are seen at their own size. Angles are in degrees. */
struct tb_view {
    double longitude, latitude, zoom, bearing, pitch;
    double time; /* seconds */
};

/* A tile on one copy of the world; copy 1 lies east of copy 0. */
struct tb_place {
    struct tb_web_tile tile;
    int copy;
};

/* The ground in view, in the unit square of web_tile.h. */
struct tb_sight {
    struct tb_ground_point {
        double x, y;
    } center, forward, corners[4];
    double depth_slope; /* how distance from the camera grows along `forward`; 1 at the centre */
};

struct tb_sight tb_view_sight(const struct tb_view *view, struct tb_size viewport, int tile_side);

/* Whether any copy of the tile is in view. */
bool tb_sight_meets(const struct tb_sight *sight, struct tb_web_tile tile);

/* Puts the visible tiles in `places`, those nearest the centre first. They are of `level`, and a
 * level coarser with each doubling of distance from a pitched camera. */
bool tb_visible_tiles(const struct tb_sight *sight, int level, struct tb_buffer *places,
                      size_t *count, struct tb_error *err);

#endif
