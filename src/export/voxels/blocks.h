/* blocks.h: a .blocks file: each chunk's block numbers and solid mask. See docs/voxels.md. */
#ifndef TB_VOXELS_BLOCKS_H
#define TB_VOXELS_BLOCKS_H

#include "export/voxels/chunk.h"

/* Start from {0}. One writer serves file after file. */
struct tb_blocks_writer {
    struct tb_file file;
    struct libdeflate_compressor *compressor;
    struct tb_buffer table, plain, packed;
    size_t added;
};

/* `chunks` is in chunks from the terrain's north-west corner. Add each of them, row by row. */
bool tb_blocks_start(struct tb_blocks_writer *writer, const char *path, struct tb_rect chunks,
                     struct tb_error *err);
bool tb_blocks_add(struct tb_blocks_writer *writer, const struct tb_chunk *chunk,
                   struct tb_error *err);
bool tb_blocks_finish(struct tb_blocks_writer *writer, struct tb_error *err);
void tb_blocks_free(struct tb_blocks_writer *writer);

#endif
