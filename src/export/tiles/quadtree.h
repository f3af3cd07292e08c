/* quadtree.h: which zooms to make, and which of their tiles the sources may reach. */
#ifndef TB_QUADTREE_H
#define TB_QUADTREE_H

#include "export/tiles/tiles.h"
#include "format/web_tile.h"

enum tb_tile_state { TB_TILE_EMPTY, TB_TILE_PARTIAL, TB_TILE_FULL };

struct tb_quad {
    uint64_t id;
    struct tb_web_tile tile;
    enum tb_tile_state state; /* of the sources' heights in it, once it has been made */
    size_t slot;              /* where its heights are in the scratch file */
};

struct tb_quadtree {
    int side, min_zoom, max_zoom;
    int sampled_zoom; /* the one that is read from the sources: max_zoom, or deeper */
    struct tb_web_bounds bounds;
    bool overhangs; /* as in struct tb_footprint, of any source */
    struct tb_quad_level {
        struct tb_quad *quads; /* by id, which keeps neighbours close */
        size_t count;
    } levels[TB_MAX_ZOOM + 1]; /* from 0 to sampled_zoom */
};

/* Fills `zooms` from --zoom's text, so that a bad one is refused before any source is opened. */
bool tb_parse_zooms(const char *text, int side, struct tb_range *zooms, struct tb_error *err);

/* Free the tree whether or not this succeeds. */
bool tb_quadtree_plan(struct tb_quadtree *tree, struct tb_run *run, const struct tb_dem *dem,
                      int side, struct tb_range zooms, size_t most_tiles, struct tb_error *err);
void tb_quadtree_free(struct tb_quadtree *tree);

/* NULL for a tile that no source reaches. Columns wrap round the world. */
struct tb_quad *tb_quadtree_find(const struct tb_quadtree *tree, struct tb_web_tile tile);

#endif
