/* zstd_grid.h: a quick zstd compressor (RFC 8878) for rows of samples. Any decoder reads its
 * frames.
 *
 * Unlike libzstd, it looks only for the repeats that terrain has, and it makes the parts of one
 * frame apart from each other, so any thread can make any part. */
#ifndef TB_ZSTD_GRID_H
#define TB_ZSTD_GRID_H

#include "base/error.h"

#include <stdint.h>

/* Some rows of a frame: at least one, and less than 4 GB. */
struct tb_zstd_part {
    const void *bytes;
    size_t size, row_size;
    size_t cell_size; /* 4 is for words whose values recur, and not for floats */
    uint64_t offset, frame_size;
};

/* The most that a part of this size can take. */
size_t tb_zstd_bound(size_t size);

/* A frame is its parts end to end. Gives this one's size, or 0 with err set. `scratch` is reused.
 */
size_t tb_zstd_pack(uint8_t *to, struct tb_zstd_part part, struct tb_buffer *scratch,
                    struct tb_error *err);

#endif
