/* geotiff.h: a georeference as GeoTIFF tags. */
#ifndef TB_GEOTIFF_H
#define TB_GEOTIFF_H

#include "base/error.h"
#include "format/georef.h"

#include <tiffio.h>

/* Silences libtiff. Call it before opening any TIFF. */
void tb_tiff_prepare(void);

/* Sets the tags on a TIFF that is being written. Does nothing for an unknown place. */
bool tb_geotiff_tag(TIFF *tiff, const struct tb_georef *georef, struct tb_error *err);

#endif
