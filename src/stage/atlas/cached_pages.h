/* cached_pages.h: pages, to and from --cache. An entry is one map's file for one page, and its
 * notes are that page's part of the block file. */
#ifndef TB_CACHED_PAGES_H
#define TB_CACHED_PAGES_H

#include "stage/atlas/pages.h"

/* As tb_write_pages, but makes only what the cache lacks, and in a shard only its share of that. */
bool tb_write_cached_pages(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                           uint8_t *kinds, const struct tb_block_file *records,
                           struct tb_error *err);

#endif
