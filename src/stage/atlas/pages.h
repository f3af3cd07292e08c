/* pages.h: writing an atlas's pages. Bands are baked on any thread, and each page's files take
 * them in order. `fast` compresses a band where it is baked. `best` is one stream for each level,
 * so a few pages are open at once, lest one compressor hold the rest up. */
#ifndef TB_PAGES_H
#define TB_PAGES_H

#include "stage/atlas/band.h"

/* `kinds` has an entry for each page, along rows: a bit for each tb_atlas_kind to write there. */
bool tb_write_pages(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                    const uint8_t *kinds, const struct tb_block_file *records,
                    struct tb_collector *collector, struct tb_error *err);

#endif
