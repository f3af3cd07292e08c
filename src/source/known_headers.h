/* known_headers.h: what each file of a large mosaic said of itself in the last build. Opening a
 * file takes about as long as baking a small one, so one that has not changed is opened only if its
 * samples are needed. */
#ifndef TB_KNOWN_HEADERS_H
#define TB_KNOWN_HEADERS_H

#include "source/raster.h"

/* Until this is called, nothing is remembered. `earlier` is what tb_seal_known_headers gave, or
 * NULL. */
void tb_start_known_headers(struct tb_run *run, json_t *earlier);

/* From now on a file is known by its name and size, and is not read for that. It is for a shard,
 * whose mistakes cost only time. */
void tb_know_headers_by_size(struct tb_run *run);

/* As tb_raster_open, for heights. The raster's fingerprint is that of its whole file. */
struct tb_raster *tb_raster_open_known(struct tb_sources *sources, const char *path,
                                       const struct tb_raster_request *request,
                                       struct tb_error *err);

/* A new reference, or NULL when no header was noted. It leaves out files that are newer than
 * `latest_ns`, since they may not be what was opened. */
json_t *tb_seal_known_headers(struct tb_run *run, int64_t latest_ns);

#endif
