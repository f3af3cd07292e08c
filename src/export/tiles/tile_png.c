#include "export/tiles/tile_png.h"

#include "base/run.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { BEFORE_DATA = 8, AROUND_DATA = 12, HEADER = 13, FILTER_SUB = 1, FILTER_UP = 2 };

static size_t row_size(const struct tb_tile_encoder *encoder)
{
    return 3 * (size_t)encoder->side;
}

static size_t filtered_size(const struct tb_tile_encoder *encoder)
{
    return (row_size(encoder) + 1) * encoder->side;
}

bool tb_tile_encoder_init(struct tb_tile_encoder *encoder, int side, int compression,
                          struct tb_error *err)
{
    int level = compression == TB_COMPRESS_NONE ? 0 : compression == TB_COMPRESS_BEST ? 10 : 5;
    *encoder = (struct tb_tile_encoder){side, libdeflate_alloc_compressor(level), NULL, NULL};
    encoder->rgb = tb_alloc(side, row_size(encoder), err);
    encoder->filtered = tb_alloc(filtered_size(encoder), 1, err);
    return encoder->rgb && encoder->filtered &&
           (encoder->compressor || tb_fail(err, TB_SYSTEM, "out of memory writing a tile"));
}

void tb_tile_encoder_free(struct tb_tile_encoder *encoder)
{
    libdeflate_free_compressor(encoder->compressor);
    free(encoder->rgb);
    free(encoder->filtered);
}

/* Sixteen bytes at a time, which compilers turn into one instruction. A row is a multiple. */
static void subtract_row(uint8_t *restrict out, const uint8_t *row, const uint8_t *above,
                         size_t size)
{
    for (size_t at = 0; at < size; at += 16)
        for (size_t i = 0; i < 16; i++)
            out[at + i] = (uint8_t)(row[at + i] - above[at + i]);
}

static void filter_rows(const struct tb_tile_encoder *encoder)
{
    size_t size = row_size(encoder);
    const uint8_t *row = encoder->rgb;
    uint8_t *out = encoder->filtered;
    *out++ = FILTER_SUB;
    for (size_t i = 0; i < size; i++)
        *out++ = (uint8_t)(row[i] - (i < 3 ? 0 : row[i - 3]));
    for (int y = 1; y < encoder->side; y++, row += size, out += size) {
        *out++ = FILTER_UP;
        subtract_row(out, row + size, row, size);
    }
}

static void put_number(uint8_t *at, uint32_t number)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(number >> (24 - 8 * i));
}

/* Frames data that is already in its place, and gives the start of the next chunk. */
static uint8_t *close_chunk(uint8_t *chunk, const char kind[4], size_t size)
{
    put_number(chunk, (uint32_t)size);
    memcpy(chunk + 4, kind, 4);
    put_number(chunk + BEFORE_DATA + size, libdeflate_crc32(0, chunk + 4, size + 4));
    return chunk + AROUND_DATA + size;
}

size_t tb_tile_png(struct tb_tile_encoder *encoder, struct tb_buffer *png, struct tb_error *err)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    uint8_t header[HEADER] = {[8] = 8 /* bits */, [9] = 2 /* RGB */};
    size_t room = libdeflate_zlib_compress_bound(encoder->compressor, filtered_size(encoder));
    uint8_t *start = tb_reserve(png, sizeof signature + HEADER + 3 * AROUND_DATA + room, err);
    if (!start)
        return 0;
    put_number(header, encoder->side);
    put_number(header + 4, encoder->side);
    memcpy(start, signature, sizeof signature);
    uint8_t *chunk = start + sizeof signature;
    memcpy(chunk + BEFORE_DATA, header, HEADER);
    chunk = close_chunk(chunk, "IHDR", HEADER);
    filter_rows(encoder);
    chunk =
        close_chunk(chunk, "IDAT",
                    libdeflate_zlib_compress(encoder->compressor, encoder->filtered,
                                             filtered_size(encoder), chunk + BEFORE_DATA, room));
    return close_chunk(chunk, "IEND", 0) - start;
}
