/* xyz.h: what the parts of the reader of gridded points share. */
#ifndef TB_XYZ_H
#define TB_XYZ_H

#include "source/table/coordinate_steps.h"
#include "source/table/numbers.h"
#include "source/table/points.h"

enum { TB_SURVEYED = 6 };

/* What a pass over the rows finds. The first three columns are x, y and z; any others are those
 * that might have been meant instead. */
struct tb_point_survey {
    int count, at[TB_SURVEYED];
    struct tb_coordinate_lattice lattices[TB_SURVEYED];
    bool repeats[TB_SURVEYED][TB_SURVEYED]; /* two rows running agree in both columns */
    size_t rows_past_z;                     /* that have a cell after z */
    size_t rows_split; /* in which the two could be one number, as 1 and 900.5 could */
    size_t points;
    struct tb_notation notations[3];
};

/* Refuses points that are on no grid, or that other columns explain better. Where the coordinates
 * show latitude to come first, it exchanges x and y, in `columns` and in `survey`. */
bool tb_judge_points(struct tb_raster *raster, const struct tb_point_table *table,
                     struct tb_point_columns *columns, struct tb_point_survey *survey,
                     struct tb_error *err);

#endif
