/* coordinates.h: coordinates that cannot be what their CRS says, and the likely cause. */
#ifndef TB_COORDINATES_H
#define TB_COORDINATES_H

#include "source/geo/regrid.h"
#include "source/raster.h"

/* No survey has cells of a centimetre within a stone's throw of its origin. */
bool tb_looks_like_degrees(const struct tb_grid *grid);

/* Undoes two habits of surveys that leave no doubt: the UTM zone written before the easting, and
 * eastings and northings under a CRS that counts west and south. */
bool tb_mend_coordinates(struct tb_grid *grid, const struct tb_raster *raster, bool quiet,
                         struct tb_error *err);

/* Refuses degrees that are off the globe, and warns of cells that are too small to be meant. */
bool tb_check_cells(const struct tb_grid *grid, const struct tb_raster *raster, bool quiet,
                    struct tb_error *err);

/* Why a projected grid lies where its CRS is not used, as a clause; or nothing when it does not. */
struct tb_phrase tb_misplacement(const struct tb_grid *grid);

#endif
