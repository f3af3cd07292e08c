/* srtm_name.h: an SRTM tile has its place in its name and nowhere else. */
#ifndef TB_SRTM_NAME_H
#define TB_SRTM_NAME_H

#include "source/raster.h"

/* Places a .hgt file whose name GDAL does not accept, such as a browser's "N45E006 (1).hgt".
 * Leaves any other raster as it is. */
bool tb_place_by_srtm_name(struct tb_raster *raster, struct tb_error *err);

#endif
