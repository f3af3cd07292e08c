/* cached_flow.h: drainage through --cache. */
#ifndef TB_CACHED_FLOW_H
#define TB_CACHED_FLOW_H

#include "base/run.h"
#include "graph/node.h"

/* As tb_flow. With a cache, the settled rims are one entry, which one shard makes for all. */
struct tb_node *tb_cached_flow(struct tb_run *run, struct tb_node *heights, struct tb_error *err);

#endif
