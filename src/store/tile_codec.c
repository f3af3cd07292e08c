#include "store/tile_codec.h"

#include "format/zstd_effort.h"
#include "format/zstd_grid.h"
#include "kernels/predictor.h"

#include <stdlib.h>
#include <string.h>

/* zstd frames (RFC 8878) made of run-length blocks: the magic number, a header with the content
 * size, then for each block three bytes (last, type 1, length) and the byte to repeat. */
static const uint8_t zero_bytes[] = {0x28, 0xB5, 0x2F, 0xFD, 0x60, 0x00, 0xFF, 0x03, 0, 0x08, 0};
static const uint8_t zero_words[] = {0x28, 0xB5, 0x2F, 0xFD, 0xA0, 0, 0,    0x04, 0,
                                     0x02, 0,    0x10, 0,    0x03, 0, 0x10, 0};

void tb_tile_codec_free(struct tb_tile_codec *codec)
{
    ZSTD_freeCCtx(codec->packer);
    ZSTD_freeDCtx(codec->unpacker);
    free(codec->padded.data);
    free(codec->coded.data);
    free(codec->scratch.data);
}

size_t tb_tile_bound(enum tb_cell cell)
{
    return ZSTD_compressBound(TB_TILE_SAMPLES * tb_cell_size(cell));
}

size_t tb_zero_tile_size(enum tb_cell cell)
{
    return cell == TB_CELL_U8 ? sizeof zero_bytes : sizeof zero_words;
}

static bool all_zero(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static const void *pad(struct tb_tile_codec *codec, size_t sample_size, struct tb_rect rect,
                       const uint8_t *samples, struct tb_error *err)
{
    if (tb_area(rect) == TB_TILE_SAMPLES)
        return samples;
    uint8_t *padded = tb_reserve(&codec->padded, TB_TILE_SAMPLES * sample_size, err);
    if (!padded)
        return NULL;
    memset(padded, 0, TB_TILE_SAMPLES * sample_size);
    for (size_t y = 0, row = rect.width * sample_size; y < (size_t)rect.height; y++)
        memcpy(padded + y * TB_TILE * sample_size, samples + y * row, row);
    return padded;
}

size_t tb_tile_encode(struct tb_tile_codec *codec, enum tb_cell cell,
                      enum tb_compression compression, struct tb_rect rect, const void *samples,
                      uint8_t *stored, struct tb_error *err)
{
    size_t sample_size = tb_cell_size(cell), size = TB_TILE_SAMPLES * sample_size;
    if (compression != TB_COMPRESS_NONE && all_zero(samples, tb_area(rect) * sample_size)) {
        memcpy(stored, cell == TB_CELL_U8 ? zero_bytes : zero_words, tb_zero_tile_size(cell));
        return tb_zero_tile_size(cell);
    }
    const void *tile = pad(codec, sample_size, rect, samples, err);
    if (!tile)
        return 0;
    if (compression == TB_COMPRESS_NONE) {
        memcpy(stored, tile, size);
        return size;
    }
    if (cell == TB_CELL_F32) {
        if (!tb_reserve(&codec->coded, size, err))
            return 0;
        TB_BEST(tb_predict_floats, codec->coded.data, tile, TB_TILE, TB_TILE);
        tile = codec->coded.data;
    }
    if (compression == TB_COMPRESS_FAST) {
        struct tb_zstd_part whole = {tile, size, size / TB_TILE, cell == TB_CELL_U32 ? 4 : 1,
                                     .frame_size = size};
        return tb_zstd_pack(stored, whole, &codec->scratch, err);
    }
    if (!codec->packer)
        codec->packer = ZSTD_createCCtx();
    size_t packed = 0;
    if (codec->packer) {
        tb_zstd_set_effort(codec->packer, TB_ZSTD_BEST);
        packed = ZSTD_compress2(codec->packer, stored, tb_tile_bound(cell), tile, size);
    }
    if (packed == 0 || ZSTD_isError(packed))
        return tb_fail(err, TB_SYSTEM, "out of memory compressing a tile; try fewer --jobs");
    return packed;
}

bool tb_tile_decode(struct tb_tile_codec *codec, enum tb_cell cell, const uint8_t *stored,
                    size_t size, void *samples)
{
    struct tb_error ignored;
    size_t expected = TB_TILE_SAMPLES * tb_cell_size(cell);
    void *coded = cell == TB_CELL_F32 ? tb_reserve(&codec->coded, expected, &ignored) : samples;
    if (!codec->unpacker)
        codec->unpacker = ZSTD_createDCtx();
    if (!coded || !codec->unpacker ||
        ZSTD_decompressDCtx(codec->unpacker, coded, expected, stored, size) != expected)
        return false;
    if (cell == TB_CELL_F32)
        TB_BEST(tb_unpredict_floats, samples, coded, TB_TILE, TB_TILE);
    return true;
}
