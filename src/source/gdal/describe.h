/* describe.h: what an open GDAL dataset says of itself, in a raster's terms. */
#ifndef TB_DESCRIBE_H
#define TB_DESCRIBE_H

#include "base/gdal_api.h"
#include "source/raster.h"

/* Fills in everything but the functions. `name` is what was opened. */
bool tb_gdal_describe(struct tb_raster *raster, GDALDatasetH dataset, const char *name,
                      struct tb_error *err);

/* Of all that, only the unit of height, whether it counts downward, and the scale and offset. A
 * unit that the raster has already stays, unless the dataset has one. */
void tb_gdal_describe_unit(struct tb_raster *raster, GDALDatasetH dataset, const char *name);

/* The files on disk that a dataset is read from, for CSLDestroy. */
char **tb_gdal_files(struct tb_run *run, GDALDatasetH dataset, const char *name);

/* Whether a mask or an alpha band, rather than a value, marks a DEM's voids. */
bool tb_gdal_masks_voids(const struct tb_raster *raster, GDALDatasetH dataset);

#endif
