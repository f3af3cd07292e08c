/* exr.h: writing float32 OpenEXR a few rows at a time. Every bit of a sample is kept. */
#ifndef TB_EXR_H
#define TB_EXR_H

#include "base/error.h"

#include <openexr.h>

struct tb_exr_writer;

/* `channels` has a letter for each: "Y", "R", "RGB" or "RGBA". */
struct tb_exr_writer *tb_exr_create(const char *path, int width, int height, const char *channels,
                                    struct tb_error *err);

/* Rows run from the top with no padding, their channels interleaved in the order named. */
bool tb_exr_write_rows(struct tb_exr_writer *writer, const float *rows, int count,
                       struct tb_error *err);
bool tb_exr_finish(struct tb_exr_writer *writer, struct tb_error *err); /* after the last row */
void tb_exr_close(struct tb_exr_writer *writer);                        /* always; takes NULL */

/* For OpenEXRCore, which would otherwise print. */
void tb_exr_keep_quiet(exr_const_context_t exr, exr_result_t code, const char *message);

#endif
