/* Reading KTX2: each level is a stream of its own. */
#include "base/grid.h"
#include "base/os/files.h"
#include "format/ktx2.h"
#include "format/ktx2_header.h"

#include <stdlib.h>
#include <zstd.h>

enum { PIECE_SIZE = 1 << 17 };

struct level_stream {
    struct tb_ktx2_level left; /* what has not been read yet */
    ZSTD_DCtx *unpacker;
    struct tb_buffer piece;
    ZSTD_inBuffer in;
};

struct tb_ktx2_reader {
    struct tb_file file;
    struct tb_texture texture;
    bool compressed;
    struct level_stream levels[TB_MAX_LEVELS];
};

static bool read_start(struct tb_ktx2_reader *reader, struct tb_error *err)
{
    const struct tb_file *file = &reader->file;
    struct tb_ktx2_header header;
    if (!tb_file_read(file, 0, &header, sizeof header, err))
        return false;
    const char *fault = tb_ktx2_understand(&header, &reader->texture);
    reader->compressed = header.supercompression == TB_KTX2_ZSTD;
    for (int i = 0; !fault && i < reader->texture.levels; i++) {
        struct tb_ktx2_level *level = &reader->levels[i].left;
        if (!tb_file_read(file, sizeof header + i * sizeof *level, level, sizeof *level, err))
            return false;
        if (level->offset > file->size || level->stored_size > file->size - level->offset)
            fault = "truncated";
        else if (level->size != tb_level_size(&reader->texture, i) ||
                 (!reader->compressed && level->stored_size != level->size))
            fault = "a level's length does not match its size";
    }
    return !fault || tb_fail(err, TB_BAD_INPUT, "%s: %s", file->path.text, fault);
}

struct tb_ktx2_reader *tb_ktx2_open(const char *path, struct tb_error *err)
{
    struct tb_ktx2_reader *reader = tb_alloc(1, sizeof *reader, err);
    if (reader && tb_file_open(&reader->file, path, err) && read_start(reader, err))
        return reader;
    tb_ktx2_close(reader);
    return NULL;
}

void tb_ktx2_close(struct tb_ktx2_reader *reader)
{
    if (!reader)
        return;
    for (int level = 0; level < TB_MAX_LEVELS; level++) {
        ZSTD_freeDCtx(reader->levels[level].unpacker);
        free(reader->levels[level].piece.data);
    }
    tb_file_close(&reader->file);
    free(reader);
}

const struct tb_texture *tb_ktx2_texture(const struct tb_ktx2_reader *reader)
{
    return &reader->texture;
}

static bool take(const struct tb_file *file, struct level_stream *stream, void *data, size_t size,
                 struct tb_error *err)
{
    stream->left.offset += size;
    stream->left.stored_size -= size;
    return tb_file_read(file, stream->left.offset - size, data, size, err);
}

bool tb_ktx2_read(struct tb_ktx2_reader *reader, int level, void *data, size_t size,
                  struct tb_error *err)
{
    const struct tb_file *file = &reader->file;
    struct level_stream *stream = &reader->levels[level];
    if (size > stream->left.size)
        return tb_fail(err, TB_BAD_INPUT, "%s: level %d is too short", file->path.text, level);
    stream->left.size -= size;
    if (!reader->compressed)
        return take(file, stream, data, size, err);

    if (!stream->unpacker)
        stream->unpacker = ZSTD_createDCtx();
    if (!stream->unpacker || !tb_reserve(&stream->piece, PIECE_SIZE, err))
        return tb_fail(err, TB_SYSTEM, "%s: out of memory", file->path.text);
    for (ZSTD_outBuffer out = {data, size, 0}; out.pos < size;) {
        if (stream->in.pos == stream->in.size) {
            stream->in = (ZSTD_inBuffer){stream->piece.data,
                                         TB_MIN(stream->left.stored_size, PIECE_SIZE), 0};
            if (!take(file, stream, stream->piece.data, stream->in.size, err))
                return false;
        }
        size_t before = out.pos;
        if (ZSTD_isError(ZSTD_decompressStream(stream->unpacker, &out, &stream->in)) ||
            (out.pos == before && stream->in.size == 0))
            return tb_fail(err, TB_BAD_INPUT, "%s: level %d is damaged", file->path.text, level);
    }
    return true;
}
