/* web_tile.h: the quadtree of web map tiles, on the Web Mercator square. */
#ifndef TB_WEB_TILE_H
#define TB_WEB_TILE_H

#include <stdbool.h>
#include <stdint.h>

enum { TB_MAX_ZOOM = 30 };

#define TB_MERCATOR_WIDTH 40075016.685578488 /* metres */
#define TB_MERCATOR_LATITUDE 85.0511287798066

/* Zoom z has 2^z tiles a side; 0, 0 is in the north-west. */
struct tb_web_tile {
    int z, x, y;
};

/* Degrees. A west beyond the east means that the box crosses the antimeridian. */
struct tb_web_bounds {
    double west, south, east, north;
};

/* Quadrants are in row order. */
static inline struct tb_web_tile tb_web_child(struct tb_web_tile tile, int quadrant)
{
    return (struct tb_web_tile){tile.z + 1, 2 * tile.x + quadrant % 2, 2 * tile.y + quadrant / 2};
}

static inline struct tb_web_tile tb_web_ancestor(struct tb_web_tile tile, int levels)
{
    return (struct tb_web_tile){tile.z - levels, tile.x >> levels, tile.y >> levels};
}

/* The tile's number as PMTiles has it: zoom by zoom, each along a Hilbert curve. */
uint64_t tb_web_tile_id(struct tb_web_tile tile);

/* Between degrees and the unit square, whose x runs east from 180 W and whose y runs south. */
double tb_web_x(double longitude);
double tb_web_y(double latitude);
double tb_web_longitude(double x);
double tb_web_latitude(double y);

#endif
