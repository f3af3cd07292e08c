/* cached_map.h: a node, made through the cache. A pass's item is a run of tiles along a row. */
#ifndef TB_CACHED_MAP_H
#define TB_CACHED_MAP_H

#include "ops/ops.h"
#include "store/cache/shard.h"
#include "store/map.h"

/* Gives the content as a map whose tiles stay in run->cache, and keeps at most `quota` bytes of
 * them decoded. The content's node stays the caller's, with its facts as if it had been read. */
struct tb_node *tb_cached_map(struct tb_run *run, const char *name, enum tb_compression compression,
                              struct tb_map_content content, size_t quota, struct tb_error *err);

/* As tb_sweep and tb_find_extremes, but through the cache if the run has one. A shard has only its
 * own part of the facts until it has called tb_end_round. */
bool tb_cached_sweep(struct tb_run *run, struct tb_node *node, struct tb_error *err);
bool tb_cached_extremes(struct tb_run *run, struct tb_node *input, double low, double high,
                        struct tb_extremes *found, struct tb_error *err);

#endif
