/* flag_levels.h: a map of flags, such as holes, at the smaller levels of a block.
 *
 * A texel is set when three quarters of the samples that it covers are. Reducing level from level
 * will not do: a pinned corner is one sample, and a hole there would last until it took the block.
 * So texels that must agree across a seam are set only when all of them would be, which makes
 * these the only texels that depend on samples outside their block. */
#ifndef TB_FLAG_LEVELS_H
#define TB_FLAG_LEVELS_H

#include "stage/atlas/geometry.h"

/* One block's texels at each level from 1, and the bits in them that hold the flag. */
struct tb_flag_texels {
    void *levels[TB_MAX_LEVELS];
    int texel_size; /* 1 or 4 */
    uint32_t bits;
};

/* Sets or clears those bits. Safe from many threads. */
bool tb_flag_levels(const struct tb_atlas *atlas, struct tb_node *map, int block_x, int block_y,
                    const struct tb_flag_texels *texels, struct tb_buffer *scratch,
                    struct tb_error *err);

/* The samples that the flags of some blocks depend on. It may reach past the terrain. */
struct tb_rect tb_flag_samples(const struct tb_atlas *atlas, struct tb_rect blocks);

#endif
