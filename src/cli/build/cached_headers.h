/* cached_headers.h: a large mosaic's headers (source/known_headers.h), kept in --cache so that
 * other checkouts and shards need not open every file. */
#ifndef TB_CACHED_HEADERS_H
#define TB_CACHED_HEADERS_H

#include "base/run.h"

/* A new reference; NULL if the run has no cache, or that has none for this build. */
json_t *tb_find_cached_headers(struct tb_run *run);
void tb_store_cached_headers(struct tb_run *run, const json_t *headers); /* takes NULL */

#endif
