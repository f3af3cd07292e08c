/* readers.h: the formats. */
#ifndef TB_READERS_H
#define TB_READERS_H

#include "source/raster.h"

extern const struct tb_reader tb_png_reader, tb_exr_reader, tb_dds_reader, tb_tga_reader;
extern const struct tb_reader tb_tiff_reader, tb_xyz_reader, tb_raw_reader, tb_gdal_reader;

/* Takes a raster of palette indices and gives one of its colours. Closes `indices` on failure. */
struct tb_raster *tb_palette_expand(struct tb_raster *indices, struct tb_error *err);

#endif
