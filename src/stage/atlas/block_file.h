/* block_file.h: atlas/blocks.bin, with each block's hashes, height bounds and errors. Its layout
 * is in docs/terrain-folder.md. */
#ifndef TB_BLOCK_FILE_H
#define TB_BLOCK_FILE_H

#include "stage/atlas/geometry.h"

#define TB_BLOCK_FILE "atlas/blocks.bin"

struct tb_block_file {
    struct tb_file file;
    const struct tb_atlas *atlas;
};

/* A block's height record is this many u16: lowest, highest, then each coarser level's error. */
static inline int tb_height_record_length(const struct tb_atlas *atlas)
{
    return 2 + atlas->levels - 1;
}

/* Stages the file. With `keep`, it starts as a copy of the published one. */
bool tb_block_file_create(struct tb_block_file *blocks, struct tb_folder *folder,
                          const struct tb_atlas *atlas, bool keep, struct tb_error *err);

/* Refuses a file that does not fit the atlas. */
bool tb_block_file_open(struct tb_block_file *blocks, const struct tb_folder *folder,
                        const struct tb_atlas *atlas, struct tb_error *err);

/* Where the hash, or the height record, of block (x, y) lies. Those of a row are end to end. */
uint64_t tb_block_hash_offset(const struct tb_atlas *atlas, int map, int x, int y);
uint64_t tb_block_heights_offset(const struct tb_atlas *atlas, int x, int y);

/* Each level's worst error over all blocks, in 16-bit steps. */
bool tb_block_file_errors(const struct tb_block_file *blocks, uint16_t errors[TB_MAX_LEVELS],
                          struct tb_error *err);

#endif
