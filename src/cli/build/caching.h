/* caching.h: --cache, --shard and --round, round a build. */
#ifndef TB_CACHING_H
#define TB_CACHING_H

#include "cli/command.h"
#include "store/cache/disk_cache.h"

extern const struct tb_option_group tb_caching_group;

/* Opens the cache, if the call has one. `force` has its entries made anew. */
bool tb_caching_start(struct tb_call *call, struct tb_disk_cache *cache, bool force,
                      struct tb_error *err);

/* A shard works in a terrain folder of its own, inside the cache, and never commits it. Empty when
 * the step has nothing to do, or nowhere to put it. */
struct tb_path tb_shard_workplace(struct tb_run *run);

/* Takes how the build ended, and gives how the command does. */
bool tb_caching_finish(struct tb_call *call, bool ok, struct tb_error *err);

#endif
