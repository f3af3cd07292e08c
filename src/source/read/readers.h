/* readers.h: the formats. */
#ifndef TB_READERS_H
#define TB_READERS_H

#include "source/raster.h"

extern const struct tb_reader tb_png_reader, tb_exr_reader, tb_dds_reader, tb_tga_reader;
extern const struct tb_reader tb_tiff_reader, tb_xyz_reader, tb_raw_reader, tb_gdal_reader;

/* Opens any file as headerless. */
bool tb_raw_open(struct tb_raster *raster, struct tb_error *err);

/* These fail: with the layouts that a file's length would fit, and as truncated. */
bool tb_refuse_raw_layout(struct tb_raster *raster, const char *cause, struct tb_error *err);
bool tb_refuse_short_file(const struct tb_raster *raster, struct tb_error *err);

/* Takes a raster of palette indices and gives one of its colours. Closes `indices` on failure. */
struct tb_raster *tb_palette_expand(struct tb_raster *indices, struct tb_error *err);

#endif
