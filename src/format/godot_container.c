#include "format/godot_container.h"

#include "base/grid.h"
#include "base/os/files.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>

/* Godot writes blocks of 4 KiB and reads any size; larger ones are smaller and quicker. */
enum { ZLIB = 1, ZSTD = 2, BLOCK = 1 << 16 };

/* Neither method can shrink anything more than this; a header that says so is lying. */
enum { BEST_RATIO = 1 << 16 };

static bool unpack_blocks(struct tb_godot_reader *sizes, struct tb_godot_reader *blocks,
                          uint32_t method, size_t block, uint8_t *body, size_t length)
{
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    struct libdeflate_decompressor *zlib = libdeflate_alloc_decompressor();
    bool ok = zstd && zlib;
    for (size_t at = 0; ok && at < length; at += block) {
        struct tb_span packed = tb_godot_take(blocks, tb_godot_u32(sizes));
        size_t size = TB_MIN(block, length - at);
        if (!packed.data)
            ok = false;
        else if (method == ZSTD)
            ok = ZSTD_decompressDCtx(zstd, body + at, size, packed.data, packed.size) == size;
        else
            ok = libdeflate_zlib_decompress(zlib, packed.data, packed.size, body + at, size,
                                            NULL) == LIBDEFLATE_SUCCESS;
    }
    ZSTD_freeDCtx(zstd);
    libdeflate_free_decompressor(zlib);
    return ok;
}

uint8_t *tb_godot_unpack(struct tb_span file, const char *path, size_t *size, bool *unsupported,
                         struct tb_error *err)
{
    struct tb_godot_reader reader = {.rest = file};
    tb_godot_take(&reader, 4);
    uint32_t method = tb_godot_u32(&reader), block = tb_godot_u32(&reader);
    *size = tb_godot_u32(&reader);
    uint64_t count = block ? *size / block + 1 : UINT32_MAX, packed = 0;
    struct tb_godot_reader sizes = {.rest = tb_godot_take(&reader, 4 * count)};
    for (struct tb_godot_reader each = sizes; each.rest.size > 0;)
        packed += tb_godot_u32(&each);
    if (reader.failed || packed + 4 > reader.rest.size || *size / BEST_RATIO > packed) {
        tb_error_set(err, TB_BAD_INPUT, "%s: truncated: it holds less than its header says", path);
        return NULL;
    }
    *unsupported = (method != ZLIB && method != ZSTD) || *size > TB_GODOT_LARGEST;
    if (*unsupported) {
        tb_error_set(err, TB_BAD_INPUT,
                     "%s: is over 512 MiB, or compressed with neither zstd nor zlib", path);
        return NULL;
    }
    uint8_t *body = tb_alloc(*size + 1, 1, err);
    if (!body || unpack_blocks(&sizes, &reader, method, block, body, *size))
        return body;
    free(body);
    tb_error_set(err, TB_BAD_INPUT, "%s: damaged: a block does not decompress", path);
    return NULL;
}

bool tb_godot_save_packed(const char *path, struct tb_span body, int zstd_level,
                          struct tb_error *err)
{
    /* A body that fills its last block is followed by an empty one. */
    size_t count = body.size / BLOCK + 1, capacity = ZSTD_compressBound(BLOCK);
    uint32_t header[] = {ZSTD, BLOCK, (uint32_t)body.size};
    uint32_t *sizes = tb_alloc(count, sizeof *sizes, err);
    void *packed = tb_alloc(capacity, 1, err);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    struct tb_file file = {0};
    bool ok = sizes && packed && (zstd || tb_fail(err, TB_SYSTEM, "%s: out of memory", path)) &&
              tb_file_create(&file, path, err) && tb_file_append(&file, "RSCC", 4, err) &&
              tb_file_append(&file, header, sizeof header, err) &&
              tb_file_append(&file, sizes, count * sizeof *sizes, err);
    for (size_t i = 0; ok && i < count; i++) {
        size_t size = ZSTD_compressCCtx(zstd, packed, capacity, body.data + i * BLOCK,
                                        TB_MIN(BLOCK, body.size - i * BLOCK), zstd_level);
        sizes[i] = (uint32_t)size;
        ok = ZSTD_isError(size) ? tb_fail(err, TB_SYSTEM, "%s: %s", path, ZSTD_getErrorName(size))
                                : tb_file_append(&file, packed, size, err);
    }
    ok = ok && tb_file_append(&file, "RSCC", 4, err) &&
         tb_file_write(&file, 4 + sizeof header, sizes, count * sizeof *sizes, err) &&
         tb_file_finish(&file, err);
    tb_file_close(&file);
    ZSTD_freeCCtx(zstd);
    free(packed);
    free(sizes);
    return ok;
}
