/* named_tiles.h: the name_x0_y0 tiles that Gaea and World Machine write, as one raster. */
#ifndef TB_NAMED_TILES_H
#define TB_NAMED_TILES_H

#include "source/gather.h"

struct tb_tile_name {
    int x, y;
    struct tb_path pattern; /* the path with "x*_y*" for its numbers: the same for a whole set */
    struct tb_phrase stem;
};

/* Sets the stem for any path, and the rest for a tile's. */
bool tb_parse_tile_name(const char *path, struct tb_tile_name *name);

/* Takes the tiles, and closes them on failure. */
struct tb_raster *tb_join_tiles(struct tb_raster **tiles, int count,
                                struct tb_arrangement *arrangement, struct tb_error *err);

#endif
