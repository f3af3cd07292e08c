/* png.h: writing PNG a few rows at a time. No gamma or colour chunk is written: this is data. */
#ifndef TB_PNG_H
#define TB_PNG_H

#include "base/run.h"

struct tb_png_shape {
    int width, height;
    int channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    int bits;     /* 8 or 16 */
};

struct tb_png_writer;

/* TB_UNSET compresses as TB_COMPRESS_FAST does. */
struct tb_png_writer *tb_png_create(const char *path, struct tb_png_shape shape, int compression,
                                    struct tb_error *err);

/* Rows run from the top with no padding: interleaved uint8_t, or uint16_t in host order. */
bool tb_png_write_rows(struct tb_png_writer *writer, const void *rows, int count,
                       struct tb_error *err);
bool tb_png_finish(struct tb_png_writer *writer, struct tb_error *err); /* after the last row */
void tb_png_close(struct tb_png_writer *writer);                        /* always; takes NULL */

/* A whole image into the start of `bytes`, after `comment` unless that is NULL. Returns the size,
 * or 0 with err set. */
size_t tb_png_encode(struct tb_buffer *bytes, struct tb_png_shape shape, int compression,
                     const char *comment, const void *rows, struct tb_error *err);

/* For libpng, which would otherwise print. */
struct png_struct_def;
void tb_png_ignore_warning(struct png_struct_def *png, const char *message);

#endif
