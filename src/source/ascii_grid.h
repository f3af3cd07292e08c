/* ascii_grid.h: what GDAL does not ask of an Esri or GRASS ASCII grid. */
#ifndef TB_ASCII_GRID_H
#define TB_ASCII_GRID_H

#include "source/raster.h"

/* Refuses a grid whose values are too few, too many or not numbers. GDAL would take a word or a
 * missing last value for 0, and shear the rows when ncols is wrong.
 * A raster of another format passes, as does one in an archive. */
bool tb_ascii_grid_check(const struct tb_raster *raster, struct tb_error *err);

#endif
