/* readers.h: the formats. */
#ifndef TB_READERS_H
#define TB_READERS_H

#include "source/raster.h"

extern const struct tb_reader tb_png_reader, tb_exr_reader, tb_dds_reader, tb_tga_reader;
extern const struct tb_reader tb_tiff_reader, tb_xyz_reader, tb_ascii_grid_reader;
extern const struct tb_reader tb_raw_reader, tb_gdal_reader;

/* Whether a file is a table of points or an ASCII grid, whatever its name. */
bool tb_is_text_source(const uint8_t *head, size_t size);

/* Has a raster's bytes read from what GDAL knows as `name`. */
bool tb_raster_set_packed(struct tb_raster *raster, const char *name, uint64_t length,
                          struct tb_error *err);

/* Whether its name or the options say so, and no header lies beside it. */
bool tb_may_be_headerless(const struct tb_raster *raster);

/* Opens any file as headerless. */
bool tb_raw_open(struct tb_raster *raster, struct tb_error *err);

/* These fail: with the layouts that a file's length would fit, and as truncated. */
bool tb_refuse_raw_layout(struct tb_raster *raster, const char *cause, struct tb_error *err);
bool tb_refuse_short_file(const struct tb_raster *raster, struct tb_error *err);

/* Takes a raster of palette indices and gives one of its colours. Closes `indices` on failure. */
struct tb_raster *tb_palette_expand(struct tb_raster *indices, struct tb_error *err);

#endif
