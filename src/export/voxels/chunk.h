/* chunk.h: 16 x 16 columns of blocks, with a border of their neighbours.
 *
 * A column is a few runs, so a world's height costs nothing until its blocks are spelled out. */
#ifndef TB_VOXELS_CHUNK_H
#define TB_VOXELS_CHUNK_H

#include "export/voxels/world.h"

enum {
    TB_CROWN_SIDE = 2 * TB_CROWN_RADIUS + 1,
    /* Stone, dirt, the top block, water or a trunk; air and leaves for each crown; the sky. */
    TB_MAX_RUNS = 4 + 2 * TB_CROWN_SIDE * TB_CROWN_SIDE + 1,
    TB_SKY = UINT16_MAX,
};

/* Blocks of one kind, from the top of the run below, or from the floor, up to `top`. */
struct tb_block_run {
    uint16_t top;
    uint8_t kind;
};

/* No run is empty or of the same kind as the next. The last is air, up to TB_SKY. */
struct tb_column {
    int count;
    struct tb_block_run runs[TB_MAX_RUNS];
};

struct tb_chunk {
    struct tb_column columns[TB_CHUNK + 2][TB_CHUNK + 2];
};

/* x and z run from -1 to TB_CHUNK. */
static inline const struct tb_column *tb_chunk_column(const struct tb_chunk *chunk, int x, int z)
{
    return &chunk->columns[z + 1][x + 1];
}

/* `ground` is the chunk's north-west column, in rows that are `pitch` apart and that reach
 * TB_GROUND_MARGIN past the chunk on every side. */
void tb_chunk_build(struct tb_chunk *chunk, const struct tb_voxel_world *world,
                    const struct tb_ground *ground, ptrdiff_t pitch);

/* Adds the chunk's own blocks, air aside, to a count for each kind. */
void tb_chunk_count(const struct tb_chunk *chunk, uint64_t *blocks);

#endif
