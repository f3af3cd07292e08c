/* band.h: one row of a page's blocks, baked strip by strip into the rows that its files hold. */
#ifndef TB_BAND_H
#define TB_BAND_H

#include "stage/atlas/block_file.h"
#include "stage/atlas/strip.h"
#include "store/collector.h"

/* Start from {0}; its buffers are reused. */
struct tb_band {
    struct tb_rect blocks;
    unsigned kinds;                             /* a bit for each tb_atlas_kind to bake */
    struct tb_buffer texels[TB_MAX_ATLAS_MAPS]; /* each map's levels, end to end */
    struct tb_buffer hashes, heights, scratch;
};

void tb_band_free(struct tb_band *band);

/* Set `blocks` and `kinds` first. The blocks' records go to `records`, and the finest control
 * words also to `collector`, unless that is NULL. */
bool tb_band_bake(struct tb_band *band, const struct tb_atlas_sources *sources,
                  const struct tb_block_file *records, struct tb_collector *collector, int worker,
                  struct tb_error *err);

/* Where a level starts in a map's texels; atlas->levels gives their size. */
size_t tb_band_level_offset(const struct tb_band *band, const struct tb_atlas *atlas, int map,
                            int level);

#endif
