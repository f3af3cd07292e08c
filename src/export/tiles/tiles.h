/* tiles.h: elevation sources in; web map tiles with heights in their colours out. */
#ifndef TB_TILES_H
#define TB_TILES_H

#include "source/mosaic/dem.h"

struct tb_tiles_options {
    const char *output;
    int encoding; /* an enum tb_encoding */
    int side;
    const char *zoom;    /* "Z" or "MIN:MAX"; NULL to choose */
    const char *outside; /* "extend" or metres; NULL to follow dem.voids */
    double height_step;  /* NAN for the encoding's own */
    const char *base_url, *attribution;
    struct tb_dem_options dem;
};

bool tb_write_tiles(struct tb_run *run, struct tb_list sources,
                    const struct tb_tiles_options *options, struct tb_error *err);

#endif
