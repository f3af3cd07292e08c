/* mosaic.h: the inside of a tb_dem, for the code that plans a grid on it. */
#ifndef TB_MOSAIC_H
#define TB_MOSAIC_H

#include "source/gather.h"
#include "source/geo/north.h"
#include "source/mosaic/piece.h"

/* Pieces whose samples lie on one lattice, joined by copying so that resampling sees no seam. */
struct tb_sheet {
    struct tb_grid grid;
    struct tb_turn *turn; /* of the grid, where north is not up in its members' CRS */
    struct tb_crs_facts crs;
    double spacing[2]; /* ground metres between columns and between rows, at its middle */
    struct tb_member {
        struct tb_piece *piece;
        int x, y; /* of its first sample */
    } * members;
    int member_count;
    double step;      /* the metres that --smooth-steps may move a height by, in all; or 0 */
    bool has_patches; /* tb_dem_mend_voids has mended a member */
};

struct tb_dem {
    struct tb_run *run;
    struct tb_sources *sources;
    struct tb_dem_options options;
    struct tb_arrangement arrangement;
    struct tb_gathering files;
    struct tb_piece *pieces;
    int piece_count;
    struct tb_sheet *sheets; /* the coarsest first: later ones cover earlier ones */
    int sheet_count;
    bool placed;
    struct dem_view *views; /* what the nodes of tb_dem_on_grid refer to, the latest first */
};

bool tb_make_sheets(struct tb_dem *dem, struct tb_error *err);

/* A sheet's members in metres or, with `patches`, only those that have been mended. */
struct tb_node *tb_sheet_heights(const struct tb_sheet *sheet, bool patches, struct tb_error *err);

static inline struct tb_sheet *tb_finest_sheet(const struct tb_dem *dem)
{
    return &dem->sheets[dem->sheet_count - 1];
}

/* For a terrain of all the sources: warns of one that is far from the rest, and refuses one that is
 * very far unless the terrain is `resampled`. */
bool tb_check_strays(const struct tb_dem *dem, bool resampled, struct tb_error *err);

/* The box around a rectangle of a grid, given by sample positions, in the coordinates that
 * `transform` leads to. `inner` is the largest box between its four sides. Both are west, south,
 * east, north. False when a part of it has no image. */
bool tb_trace_outline(const struct tb_grid *grid, const double corners[4],
                      struct tb_transform *transform, double outer[4], double inner[4]);

/* Tells the sources that the latest grid will be read once, tile by tile. */
void tb_dem_stream(struct tb_dem *dem);
void tb_dem_close_views(struct tb_dem *dem);

#endif
