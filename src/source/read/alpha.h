/* alpha.h: an alpha band that says where a raster has values. */
#ifndef TB_ALPHA_H
#define TB_ALPHA_H

#include "source/raster.h"

/* Whether the raster has such an alpha for `band`. Some programs leave a picture's alpha at zero,
 * and a sculpting brush's is its height again; neither is one. */
bool tb_alpha_is_cover(struct tb_raster *raster, int band, bool *is_cover, struct tb_error *err);

#endif
