/* Writing KTX2: each level is compressed as it arrives, and waits in pieces in one spool file. */
#include "base/appender.h"
#include "base/grid.h"
#include "format/ktx2.h"
#include "format/ktx2_header.h"

#include <stdlib.h>
#include <zstd.h>

/* zstd's bytes differ between no workers and some, so --jobs never decides which a level gets. */
enum { LARGE_LEVEL = 64 << 20, LARGE_LEVEL_ALONE = 16 << 20, PIECE_SIZE = 1 << 19 };

struct piece {
    int level;
    uint64_t offset, size;
};

struct tb_ktx2_writer {
    struct tb_texture texture;
    struct tb_ktx2_packing packing;
    struct tb_file spool;
    struct tb_appender appender; /* to the spool, and at last to the file */
    struct tb_buffer pieces, packed;
    size_t piece_count;
    struct {
        ZSTD_CCtx *packer;
        uint64_t added, stored;
    } levels[TB_MAX_LEVELS];
};

struct tb_ktx2_writer *tb_ktx2_begin(const struct tb_texture *texture,
                                     struct tb_ktx2_packing packing, const char *scratch_folder,
                                     struct tb_error *err)
{
    struct tb_ktx2_writer *writer = tb_alloc(1, sizeof *writer, err);
    if (writer && tb_file_scratch(&writer->spool, scratch_folder, err)) {
        writer->appender.file = &writer->spool;
        writer->texture = *texture;
        writer->packing = packing;
        return writer;
    }
    tb_ktx2_end(writer);
    return NULL;
}

void tb_ktx2_end(struct tb_ktx2_writer *writer)
{
    if (!writer)
        return;
    for (int level = 0; level < TB_MAX_LEVELS; level++)
        ZSTD_freeCCtx(writer->levels[level].packer);
    tb_file_close(&writer->spool);
    free(writer->appender.bytes.data);
    free(writer->pieces.data);
    free(writer->packed.data);
    free(writer);
}

static bool spool(struct tb_ktx2_writer *writer, int level, const void *data, size_t size,
                  struct tb_error *err)
{
    if (size == 0)
        return true;
    struct piece *pieces =
        tb_reserve(&writer->pieces, (writer->piece_count + 1) * sizeof *pieces, err);
    if (!pieces)
        return false;
    struct piece *last = writer->piece_count ? &pieces[writer->piece_count - 1] : NULL;
    if (last && last->level == level)
        last->size += size;
    else
        pieces[writer->piece_count++] = (struct piece){level, writer->spool.size, size};
    writer->levels[level].stored += size;
    return tb_appender_add(&writer->appender, data, size, err);
}

static ZSTD_CCtx *make_packer(const struct tb_ktx2_packing *packing, uint64_t size)
{
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    if (!packer)
        return NULL;
    tb_zstd_set_effort(packer, packing->effort);
    if (size > (packing->alone ? LARGE_LEVEL_ALONE : LARGE_LEVEL)) {
        ZSTD_CCtx_setParameter(packer, ZSTD_c_nbWorkers, packing->workers);
        ZSTD_CCtx_setParameter(packer, ZSTD_c_jobSize, PIECE_SIZE); /* several wait in memory */
    }
    ZSTD_CCtx_setPledgedSrcSize(packer, size);
    return packer;
}

bool tb_ktx2_add(struct tb_ktx2_writer *writer, int level, const void *data, size_t size,
                 struct tb_error *err)
{
    uint64_t whole = tb_level_size(&writer->texture, level);
    bool last = (writer->levels[level].added += size) == whole;
    if (!writer->packing.compressed)
        return spool(writer, level, data, size, err);

    ZSTD_CCtx **packer = &writer->levels[level].packer;
    if (!*packer)
        *packer = make_packer(&writer->packing, whole);
    if (!tb_reserve(&writer->packed, PIECE_SIZE, err))
        return false;
    ZSTD_inBuffer in = {data, size, 0};
    for (size_t left = 1; in.pos < in.size || (last && left > 0);) {
        ZSTD_outBuffer out = {writer->packed.data, PIECE_SIZE, 0};
        if (*packer)
            left = ZSTD_compressStream2(*packer, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (!*packer || ZSTD_isError(left))
            return tb_fail(err, TB_SYSTEM, "compressing a texture: %s; try fewer --jobs",
                           *packer ? ZSTD_getErrorName(left) : "out of memory");
        if (!spool(writer, level, out.dst, out.pos, err))
            return false;
    }
    if (last) {
        ZSTD_freeCCtx(*packer);
        *packer = NULL;
    }
    return true;
}

bool tb_ktx2_add_packed(struct tb_ktx2_writer *writer, int level, const void *packed,
                        size_t packed_size, size_t size, struct tb_error *err)
{
    writer->levels[level].added += size;
    return spool(writer, level, packed, packed_size, err);
}

static bool copy_level(struct tb_ktx2_writer *writer, int level, uint64_t offset,
                       struct tb_error *err)
{
    static const uint8_t padding[16];
    const struct piece *pieces = writer->pieces.data;
    struct tb_appender *out = &writer->appender;
    bool ok = tb_appender_add(out, padding, offset - out->file->size, err);
    for (size_t i = 0; ok && i < writer->piece_count; i++)
        if (pieces[i].level == level)
            ok = tb_appender_add_from(out, &writer->spool, pieces[i].offset, pieces[i].size, err);
    return ok;
}

bool tb_ktx2_save(struct tb_ktx2_writer *writer, const char *path, struct tb_error *err)
{
    const struct tb_texture *texture = &writer->texture;
    struct tb_ktx2_start start;
    size_t start_size = tb_ktx2_describe(&start, texture, writer->packing.compressed);
    uint64_t alignment = writer->packing.compressed ? 1 : TB_MAX(tb_texel_size(texture->format), 4);
    uint64_t end = start_size;
    for (int level = texture->levels - 1; level >= 0; level--) {
        uint64_t offset = (end + alignment - 1) / alignment * alignment;
        start.index[level] = (struct tb_ktx2_level){offset, writer->levels[level].stored,
                                                    tb_level_size(texture, level)};
        if (writer->levels[level].added != start.index[level].size)
            return tb_fail(err, TB_SYSTEM, "%s: level %d is not whole; this is a bug", path, level);
        end = offset + writer->levels[level].stored;
    }

    struct tb_file file = {0};
    struct tb_appender *out = &writer->appender;
    bool ok = tb_appender_flush(out, err) && tb_file_create(&file, path, err);
    out->file = &file;
    ok = ok && tb_appender_add(out, &start, start_size, err);
    for (int level = texture->levels - 1; ok && level >= 0; level--)
        ok = copy_level(writer, level, start.index[level].offset, err);
    ok = ok && tb_appender_flush(out, err) && tb_file_finish(&file, err);
    out->file = NULL;
    tb_file_close(&file);
    return ok;
}
