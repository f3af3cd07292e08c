/* cache.h: the one cache of decoded blocks, behind every leaf that is read from a file. It holds at
 * most half of --memory. */
#ifndef TB_CACHE_H
#define TB_CACHE_H

#include "base/os/files.h"
#include "base/run.h"
#include "graph/node.h"

/* A scratch file for strips that did not stay in the cache and are dear to decode again. Start from
 * {0} and a folder, and close `file` after all that use it. */
struct tb_cache_spool {
    struct tb_path folder;
    struct tb_file file;
    uint64_t size;
};

/* Blocks tile a file from its first sample, and are cut at its far edges. */
struct tb_block_source {
    const struct tb_run *run;
    const char *name; /* for messages */
    struct tb_shape shape;
    int block_width, block_height;
    bool separate_bands; /* a block holds one band, not all */
    bool sequential;     /* blocks span the width and are decoded one at a time, from the first */
    size_t quota;        /* the most bytes that this file may keep in the cache */
    struct tb_cache_spool *spool; /* or NULL */

    /* Fills a block's planes, with no padding. Called from many threads unless `sequential`. */
    bool (*decode)(void *context, struct tb_rect block, int band, void *planes,
                   struct tb_error *err);
    void *context;
    /* Blocks are cheap to decode, so only a few rows are kept until some are wanted again. */
    bool cheap;
};

struct tb_blocks;

struct tb_blocks *tb_blocks_open(const struct tb_block_source *source, struct tb_error *err);
void tb_blocks_close(struct tb_blocks *blocks); /* takes NULL */

/* Says that each cell will be read once, in this many bands, so that a block can be freed as soon
 * as it has been; 0 takes that back. Takes NULL. */
void tb_blocks_stream(struct tb_blocks *blocks, int bands);

/* A rectangle inside the file, to rows that are `stride` cells apart. Safe from many threads. */
bool tb_blocks_read(struct tb_blocks *blocks, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err);

#endif
