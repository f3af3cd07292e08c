/* prj.h: the CRS in a .prj file, for formats whose GDAL drivers do not look for one. */
#ifndef TB_PRJ_H
#define TB_PRJ_H

#include "source/raster.h"

/* Sets raster->crs if there is such a file beside `name`, which may be in an archive. */
bool tb_read_prj(struct tb_raster *raster, const char *name, struct tb_error *err);

#endif
