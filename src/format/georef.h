/* georef.h: where a grid lies on the map. */
#ifndef TB_GEOREF_H
#define TB_GEOREF_H

#include <stdbool.h>

enum { TB_CRS_LENGTH = 8192 };

struct tb_georef {
    bool known;
    /* As GDAL's geotransform: the outer corner of the north-west sample's cell, and a cell's side,
     * in the units of the CRS. Rows run south. */
    double west, north, step;
    char crs[TB_CRS_LENGTH]; /* WKT; empty when the source gave a position and no CRS */
};

#endif
