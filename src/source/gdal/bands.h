/* bands.h: what a GDAL dataset says its bands are, and which value is their full scale. */
#ifndef TB_BANDS_H
#define TB_BANDS_H

#include "source/raster.h"

#include <gdal.h>

void tb_gdal_describe_bands(struct tb_raster *raster, GDALDatasetH dataset);

/* Last, since it depends on the rest. `name` is what was opened. */
void tb_gdal_describe_full_scale(struct tb_raster *raster, GDALDatasetH dataset,
                                 GDALRasterBandH band, const char *name);

#endif
