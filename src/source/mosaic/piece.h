/* piece.h: one elevation source: from its stored values to metres, on its own grid. */
#ifndef TB_PIECE_H
#define TB_PIECE_H

#include "source/geo/regrid.h"
#include "source/mosaic/dem.h"
#include "source/mosaic/findings.h"

struct tb_piece {
    struct tb_raster *raster;
    struct tb_grid grid; /* one with no place has its north-west corner at 0, 0, and is in metres */
    char *own_crs;       /* where the file's is overridden */
    struct tb_vertical vertical; /* what --source-crs says of the heights, or else the file */

    int band;
    int encoding;      /* or TB_UNSET */
    bool must_be_grey; /* a colour picture, of which no band was chosen */
    bool alpha_marks_voids;
    bool placed;
    bool unitless;                    /* a range gave it its metres */
    double scale, offset;             /* metres = stored * scale + offset */
    struct tb_range range;            /* that range */
    float nodata[1 + TB_MOST_NODATA]; /* the file's and the user's, or NaN */
    struct tb_findings findings;

    struct tb_node
        *stored; /* its values, with their voids; the fact is a struct tb_source_census */
    struct tb_node *metres;   /* void past its edges */
    struct tb_raster *mended; /* a scratch copy with the voids filled */
    float void_height;        /* or NaN */
};

/* Makes known each guess, unless `quiet`. Close it whether or not this succeeds. */
bool tb_piece_open(struct tb_piece *piece, struct tb_raster *raster,
                   const struct tb_dem_options *options, bool quiet, struct tb_error *err);
void tb_piece_close(struct tb_piece *piece); /* leaves the raster open */

/* Of what has been read. */
static inline const struct tb_source_census *tb_piece_census(const struct tb_piece *piece)
{
    return piece->stored->fact;
}

/* The two halves of opening. */
bool tb_piece_place(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                    struct tb_error *err);
bool tb_piece_scale(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                    struct tb_error *err);

/* Reads the source until `enough` is content with what it has seen, or to its end. */
bool tb_piece_scan(struct tb_piece *piece, bool (*enough)(const struct tb_source_census *census),
                   struct tb_error *err);

/* The metres between the source's levels, or 0 when it has no steps. */
bool tb_piece_step(struct tb_piece *piece, double *step, struct tb_error *err);

#endif
