/* regrid.h: samples that lie on one grid, read on another. Voids behave as in tb_resample. */
#ifndef TB_REGRID_H
#define TB_REGRID_H

#include "format/georef.h"
#include "ops/ops.h"
#include "source/geo/crs.h"

struct tb_grid {
    int width, height;
    double transform[6];        /* as GDAL's geotransform */
    const char *crs;            /* NULL: whichever the other grid has */
    const struct tb_turn *turn; /* how its file's coordinates became these, if they differ */
};

struct tb_grid tb_grid_of(const struct tb_georef *place, struct tb_size size);

/* Between positions in samples, where 0, 0 is the first sample, and coordinates. In place. */
void tb_grid_to_world(const struct tb_grid *grid, double *x, double *y);
void tb_grid_from_world(const struct tb_grid *grid, double *x, double *y);

void tb_grid_middle(const struct tb_grid *grid, double *x, double *y); /* as coordinates */

/* `lead` and then the grid's middle, as --center takes it; empty if that is not on the globe. */
struct tb_phrase tb_grid_middle_text(const struct tb_grid *grid, const char *lead);

/* Start from {0}. */
struct tb_regrid {
    struct tb_grid from, to;
    enum tb_resampling method;
    bool warps;                  /* the axes of the two grids do not run alike */
    struct tb_axis across, down; /* when it warps: the shrinking that comes first */
    struct tb_transform *transform;
    double turn; /* of the globe, in the source's units; 0 unless they are angles */
    int cell;    /* samples between the points that are transformed exactly */
    struct tb_size shrunk;
};

/* The grids' CRS text must outlast the regrid. Close it whether or not this succeeds. */
bool tb_regrid_open(struct tb_regrid *regrid, const struct tb_grid *from, const struct tb_grid *to,
                    enum tb_resampling method, struct tb_error *err);
void tb_regrid_close(struct tb_regrid *regrid);

/* Whether samples are copied as they are; result x, y is then source x + *dx, y + *dy. */
bool tb_regrid_is_shift(const struct tb_regrid *regrid, int *dx, int *dy);

/* Where results lie in the source, in samples. In place; NaN for nowhere. */
void tb_regrid_locate(const struct tb_regrid *regrid, int count, double *x, double *y);

/* Takes floats that lie on regrid->from and are void past its edges, and gives them on regrid->to
 * and beyond. The regrid must outlast the node. */
struct tb_node *tb_regridded(struct tb_node *source, const struct tb_regrid *regrid,
                             struct tb_error *err);

#endif
