/* world.h: what a block world is made of: its grid, its kinds of block, and the ground of an area.
 *
 * Axes are glTF's: x runs east, y up and z south. */
#ifndef TB_VOXELS_WORLD_H
#define TB_VOXELS_WORLD_H

#include "export/target.h"

enum {
    TB_CHUNK = 16,
    TB_CROWN_RADIUS = 2,
    TB_GROUND_MARGIN = 1 + TB_CROWN_RADIUS, /* a chunk's border, and the trees that overhang it */
    TB_MAX_COLUMN = 65000,                  /* blocks; leaves room for a tree within 16 bits */
    TB_MAX_KINDS = 256,
};

/* The block numbers. Layers with other names follow these. */
enum tb_block { TB_AIR, TB_WATER, TB_STONE, TB_DIRT, TB_GRASS, TB_SAND, TB_TRUNK, TB_LEAVES };

static inline bool tb_block_is_solid(int kind)
{
    return kind > TB_WATER;
}

struct tb_block_kind {
    const char *name;
    uint32_t color; /* 0xRRGGBB */
};

struct tb_voxel_world {
    const struct tb_terrain *terrain;
    double floor, block_height; /* metres; a block is as wide as the spacing */
    int sea;                    /* in blocks above the floor; -1 for none */
    double tree_density;
    int64_t origin[2]; /* the world sample coordinates of the north-west column */
    bool by_layer;     /* whether the dominant layer picks the top block */
    uint8_t layer_kinds[TB_MAX_LAYERS];
    int kind_count;
    struct tb_block_kind kinds[TB_MAX_KINDS];
};

/* Refuses a world that is too tall or has too many kinds. It borrows from the folder. */
bool tb_voxel_world_plan(struct tb_voxel_world *world, const struct tb_folder *folder,
                         const struct tb_export_options *options, struct tb_error *err);

/* One sample's column, before trees and water are added. */
struct tb_ground {
    uint16_t blocks;
    uint8_t top;   /* its kind of top block; TB_AIR for a hole, and outside the world */
    uint8_t trunk; /* the height of the tree that stands on it, or 0 */
};

struct tb_ground_maps {
    struct tb_node *heights;
    struct tb_node *holes, *weights; /* NULL where they play no part */
};

/* Fills `ground` for any rectangle. Safe from many threads, each with its own scratch buffer. */
bool tb_ground_read(const struct tb_voxel_world *world, const struct tb_ground_maps *maps,
                    struct tb_rect rect, struct tb_ground *ground, struct tb_buffer *scratch,
                    struct tb_error *err);

#endif
