/* png_rows.h: the rows of a PNG that has whole bytes to a sample and is not interlaced. libpng
 * inflates and unfilters by turns, a byte at a time; here a second thread inflates. */
#ifndef TB_PNG_ROWS_H
#define TB_PNG_ROWS_H

#include "source/raster.h"

struct tb_png_rows;

/* `first_chunk` is where the first IDAT chunk starts. The file must stay open. */
struct tb_png_rows *tb_png_rows_open(const struct tb_raster *raster, const struct tb_file *file,
                                     uint64_t first_chunk, struct tb_error *err);
void tb_png_rows_close(struct tb_png_rows *rows); /* takes NULL */

/* The next row, which lasts until the next call, or NULL with err set. */
const uint8_t *tb_png_next_row(struct tb_png_rows *rows, struct tb_error *err);

bool tb_png_is_damaged(const struct tb_file *file, const char *cause, struct tb_error *err);

#endif
