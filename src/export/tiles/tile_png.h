/* tile_png.h: one RGB tile as a PNG in memory.
 *
 * Encoded heights repeat in threes of bytes, which the row above predicts best and libdeflate
 * matches well: tiles come out up to 40% smaller than by format/png.h, in less time. */
#ifndef TB_TILE_PNG_H
#define TB_TILE_PNG_H

#include "base/error.h"

#include <stdint.h>

/* Belongs to one thread at a time. */
struct tb_tile_encoder {
    int side;
    struct libdeflate_compressor *compressor;
    uint8_t *rgb; /* for the caller to fill, with no padding */
    uint8_t *filtered;
};

/* `compression` is an enum tb_compression, or TB_UNSET. Free it whether or not this succeeds. */
bool tb_tile_encoder_init(struct tb_tile_encoder *encoder, int side, int compression,
                          struct tb_error *err);
void tb_tile_encoder_free(struct tb_tile_encoder *encoder);

/* Writes encoder->rgb at the start of `png`. Gives the size, or 0 with err set. */
size_t tb_tile_png(struct tb_tile_encoder *encoder, struct tb_buffer *png, struct tb_error *err);

#endif
