/* prj.h: a .prj file, in WKT or in Arc/Info's older lines of keywords. */
#ifndef TB_PRJ_H
#define TB_PRJ_H

#include "source/raster.h"

/* Sets raster->crs if there is such a file beside `name`, which may be in an archive; and the unit
 * of height, if the file has one and the raster has none. Set the transform first. */
bool tb_read_prj(struct tb_raster *raster, const char *name, struct tb_error *err);

/* The unit of height alone, from a .prj or from a line of a header that GDAL passes over. */
void tb_read_sidecar_unit(struct tb_raster *raster, const char *name);

#endif
