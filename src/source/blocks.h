/* blocks.h: the cache of decoded blocks behind tb_raster_read. */
#ifndef TB_BLOCKS_H
#define TB_BLOCKS_H

#include "source/raster.h"

struct tb_block;

struct tb_sources {
    struct tb_run *run;
    struct tb_path scratch;
    struct tb_mutex lock; /* guards the rest, and every raster's blocks */
    struct tb_signal changed;
    json_t *opened;                   /* {path: true} for every raster */
    json_t *packed_lengths;           /* {name: length} of the archives that have been checked */
    struct tb_block *oldest, *newest; /* of those that nobody is reading */
    size_t held, capacity;            /* bytes */
    int threads_ahead;
    struct tb_file spool; /* blocks that did not stay in the cache and are dear to decode again */
    uint64_t spool_size;
};

bool tb_blocks_open(struct tb_raster *raster, struct tb_error *err);
void tb_blocks_close(struct tb_raster *raster);
bool tb_blocks_read(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err);

#endif
