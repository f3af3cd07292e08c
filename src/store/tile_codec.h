/* tile_codec.h: one band of one tile, to and from its stored bytes. */
#ifndef TB_TILE_CODEC_H
#define TB_TILE_CODEC_H

#include "store/map.h"

#include <zstd.h>

/* Start from {0}. It belongs to one thread at a time. */
struct tb_tile_codec {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    struct tb_buffer padded, coded, scratch;
};

void tb_tile_codec_free(struct tb_tile_codec *codec);

/* The most that one band of a tile can take. */
size_t tb_tile_bound(enum tb_cell cell);

/* Stores rect.width x rect.height samples as a whole tile. Returns the size, or 0 with err set. */
size_t tb_tile_encode(struct tb_tile_codec *codec, enum tb_cell cell,
                      enum tb_compression compression, struct tb_rect rect, const void *samples,
                      uint8_t *stored, struct tb_error *err);

/* Gives TB_TILE_SAMPLES samples from a compressed tile. False when it is damaged. */
bool tb_tile_decode(struct tb_tile_codec *codec, enum tb_cell cell, const uint8_t *stored,
                    size_t size, void *samples);

/* Most layers are absent from most tiles, so a tile of zeros is always stored the same way, in
 * this many bytes. No other tile is that short, and its size alone gives it away. */
size_t tb_zero_tile_size(enum tb_cell cell);

#endif
