#include "export/voxels/chunk.h"

#include <stdlib.h>

enum { DIRT_DEPTH = 3 };

static int height_of(const struct tb_column *column)
{
    return column->count ? column->runs[column->count - 1].top : 0;
}

/* Raises the column to `top`, unless it is that high already. */
static void pile(struct tb_column *column, int kind, int top)
{
    if (top <= height_of(column))
        return;
    if (column->count == 0 || column->runs[column->count - 1].kind != kind)
        column->count++;
    column->runs[column->count - 1] = (struct tb_block_run){top, kind};
}

struct span {
    int bottom, top;
};

/* A crown is two wide layers without their corners round the top of the trunk, a 3 x 3 layer
 * above them and a cross above that. This gives how many of the four a column passes through. */
static int crown_layers(int east, int south)
{
    static const int layers[TB_CROWN_RADIUS + 1][TB_CROWN_RADIUS + 1] = {
        {4, 4, 2}, {4, 3, 2}, {2, 2, 0}};
    return layers[abs(east)][abs(south)];
}

/* Leaves take only air, so crowns may meet each other, trunks and hillsides in any order. */
static void pile_leaves(struct tb_column *column, const struct tb_ground *ground, ptrdiff_t pitch)
{
    struct span crowns[TB_CROWN_SIDE * TB_CROWN_SIDE];
    int count = 0;
    for (int south = -TB_CROWN_RADIUS; south <= TB_CROWN_RADIUS; south++)
        for (int east = -TB_CROWN_RADIUS; east <= TB_CROWN_RADIUS; east++) {
            const struct tb_ground *root = &ground[south * pitch + east];
            if (!root->trunk || !crown_layers(east, south))
                continue;
            int bottom = root->blocks + root->trunk - 2, at = count++;
            for (; at > 0 && crowns[at - 1].bottom > bottom; at--)
                crowns[at] = crowns[at - 1];
            crowns[at] = (struct span){bottom, bottom + crown_layers(east, south)};
        }
    for (int i = 0; i < count; i++) {
        pile(column, TB_AIR, crowns[i].bottom);
        pile(column, TB_LEAVES, crowns[i].top);
    }
}

void tb_chunk_build(struct tb_chunk *chunk, const struct tb_voxel_world *world,
                    const struct tb_ground *ground, ptrdiff_t pitch)
{
    for (int z = -1; z <= TB_CHUNK; z++)
        for (int x = -1; x <= TB_CHUNK; x++) {
            const struct tb_ground *here = &ground[z * pitch + x];
            struct tb_column *column = &chunk->columns[z + 1][x + 1];
            column->count = 0;
            if (here->top != TB_AIR) {
                pile(column, TB_STONE, here->blocks - 1 - DIRT_DEPTH);
                pile(column, TB_DIRT, here->blocks - 1);
                pile(column, here->top, here->blocks);
                pile(column, TB_TRUNK, here->blocks + here->trunk);
                pile(column, TB_WATER, world->sea);
                if (world->tree_density > 0)
                    pile_leaves(column, here, pitch);
            }
            pile(column, TB_AIR, TB_SKY);
        }
}

void tb_chunk_count(const struct tb_chunk *chunk, uint64_t *blocks)
{
    for (int i = 0; i < TB_CHUNK * TB_CHUNK; i++) {
        const struct tb_column *column = tb_chunk_column(chunk, i % TB_CHUNK, i / TB_CHUNK);
        for (int run = 0, bottom = 0; run < column->count; bottom = column->runs[run++].top)
            if (column->runs[run].kind != TB_AIR)
                blocks[column->runs[run].kind] += column->runs[run].top - bottom;
    }
}
