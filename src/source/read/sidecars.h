/* sidecars.h: the small files beside a raster that give its place, unit and nodata. */
#ifndef TB_SIDECARS_H
#define TB_SIDECARS_H

#include "source/raster.h"

/* Refuses one that is evidently cut short, which GDAL would pass over without a word. */
bool tb_check_sidecars(const struct tb_raster *raster, struct tb_error *err);

#endif
