#include "export/voxels/blocks.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, LEVEL_BLOCKS = TB_CHUNK * TB_CHUNK, LEVEL_BYTES = LEVEL_BLOCKS * 9 / 8 };

struct chunks_header {
    char magic[8];
    uint32_t version, side, x, z, across, down;
};

struct chunk_entry {
    uint64_t offset;
    uint32_t size;
    uint16_t base, levels; /* all is stone below the stored levels, and air above them */
};

bool tb_blocks_start(struct tb_blocks_writer *writer, const char *path, struct tb_rect chunks,
                     struct tb_error *err)
{
    if (!writer->compressor && !(writer->compressor = libdeflate_alloc_compressor(1)))
        return tb_fail(err, TB_SYSTEM, "%s: out of memory", path);
    struct chunks_header header = {"TBVOXELS", VERSION,      TB_CHUNK,     chunks.x,
                                   chunks.y,   chunks.width, chunks.height};
    size_t size = tb_area(chunks) * sizeof(struct chunk_entry);
    void *table = tb_reserve(&writer->table, size, err);
    writer->added = 0;
    return table && tb_file_create(&writer->file, path, err) &&
           tb_file_append(&writer->file, &header, sizeof header, err) &&
           tb_file_append(&writer->file, memset(table, 0, size), size, err);
}

static struct chunk_entry levels_to_store(const struct tb_chunk *chunk)
{
    int base = TB_SKY, top = 0;
    for (int i = 0; i < LEVEL_BLOCKS; i++) {
        const struct tb_column *column = tb_chunk_column(chunk, i % TB_CHUNK, i / TB_CHUNK);
        int stone = column->runs[0].kind == TB_STONE ? column->runs[0].top : 0;
        base = TB_MIN(base, stone);
        if (column->count > 1)
            top = TB_MAX(top, column->runs[column->count - 2].top);
    }
    return (struct chunk_entry){.base = base, .levels = top - base};
}

static void spell_out(const struct tb_chunk *chunk, struct chunk_entry entry, uint8_t *blocks)
{
    size_t count = (size_t)entry.levels * LEVEL_BLOCKS;
    memset(blocks, TB_AIR, count);
    for (int i = 0; i < LEVEL_BLOCKS; i++) {
        const struct tb_column *column = tb_chunk_column(chunk, i % TB_CHUNK, i / TB_CHUNK);
        for (int run = 0, y = entry.base; run + 1 < column->count; run++)
            for (struct tb_block_run own = column->runs[run]; y < own.top; y++)
                blocks[(size_t)(y - entry.base) * LEVEL_BLOCKS + i] = own.kind;
    }
    uint8_t *mask = blocks + count;
    for (size_t byte = 0; byte < count / 8; byte++) {
        uint64_t solid;
        uint8_t flags[8];
        for (int bit = 0; bit < 8; bit++)
            flags[bit] = tb_block_is_solid(blocks[8 * byte + bit]);
        memcpy(&solid, flags, sizeof solid);
        mask[byte] = solid * 0x0102040810204080U >> 56; /* gathers each byte's lowest bit */
    }
}

bool tb_blocks_add(struct tb_blocks_writer *writer, const struct tb_chunk *chunk,
                   struct tb_error *err)
{
    struct chunk_entry *entry = (struct chunk_entry *)writer->table.data + writer->added++;
    *entry = levels_to_store(chunk);
    entry->offset = writer->file.size;
    if (entry->levels == 0)
        return true;
    size_t size = (size_t)entry->levels * LEVEL_BYTES;
    size_t bound = libdeflate_zlib_compress_bound(writer->compressor, size);
    if (!tb_reserve(&writer->plain, size, err) || !tb_reserve(&writer->packed, bound, err))
        return false;
    spell_out(chunk, *entry, writer->plain.data);
    entry->size = libdeflate_zlib_compress(writer->compressor, writer->plain.data, size,
                                           writer->packed.data, bound);
    return tb_file_append(&writer->file, writer->packed.data, entry->size, err);
}

bool tb_blocks_finish(struct tb_blocks_writer *writer, struct tb_error *err)
{
    return tb_file_write(&writer->file, sizeof(struct chunks_header), writer->table.data,
                         writer->added * sizeof(struct chunk_entry), err) &&
           tb_file_finish(&writer->file, err);
}

void tb_blocks_free(struct tb_blocks_writer *writer)
{
    tb_file_close(&writer->file);
    libdeflate_free_compressor(writer->compressor);
    free(writer->table.data);
    free(writer->plain.data);
    free(writer->packed.data);
}
