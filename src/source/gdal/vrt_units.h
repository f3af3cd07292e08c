/* vrt_units.h: the unit of height that a VRT's tiles state, which GDAL does not pass on. */
#ifndef TB_VRT_UNITS_H
#define TB_VRT_UNITS_H

#include "source/raster.h"

#include <cpl_minixml.h>

/* For a VRT that has passed tb_vrt_check. Where its tiles agree, sets their unit in the raster.
 * Where they do not, changes `name` to a copy in memory that converts each of them to metres. */
bool tb_vrt_unify_units(struct tb_raster *raster, struct tb_path *name, struct tb_error *err);

/* From vrt.c. */
bool tb_is_vrt(const char *path);
struct tb_path tb_vrt_source_path(const char *vrt, const CPLXMLNode *node);

#endif
