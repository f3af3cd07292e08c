/* web_tiles.h: which tiles a folder or a PMTiles archive holds. No image is decoded. */
#ifndef TB_COVER_WEB_TILES_H
#define TB_COVER_WEB_TILES_H

#include "base/run.h"
#include "format/pmtiles.h"

struct tb_web_tiles {
    struct tb_pmtiles *archive; /* NULL for a folder */
    struct tb_path folder;
    struct tb_phrase suffix; /* of a folder's tiles: ".png" */
    bool rows_from_south;    /* TMS */
    int tile_side;           /* in pixels; 0 when the set does not say */
    bool has_bounds;
    struct tb_web_bounds bounds;
};

/* Takes a folder of Z/X/Y files, its TileJSON, or an archive. Close it even after a failure. */
bool tb_web_tiles_open(struct tb_web_tiles *set, struct tb_run *run, const char *path,
                       struct tb_error *err);
void tb_web_tiles_close(struct tb_web_tiles *set);

/* A tile's stored bytes; 0 when it is missing or empty. */
bool tb_web_tiles_size(struct tb_web_tiles *set, struct tb_web_tile tile, uint64_t *size,
                       struct tb_error *err);

/* Whether a tile overlaps the set's bounds. */
bool tb_web_tiles_reaches(const struct tb_web_tiles *set, struct tb_web_tile tile);

#endif
