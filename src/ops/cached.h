/* cached.h: for samples that are dear to make, and are read many times over. */
#ifndef TB_CACHED_H
#define TB_CACHED_H

#include "base/run.h"
#include "graph/read.h"

/* The same samples. Those within `margin` of its bounds are kept in the cache, enough of them for a
 * reader that goes down the rows and looks that far round. The input must report no fact. */
struct tb_node *tb_cached(const struct tb_run *run, struct tb_node *input, int margin,
                          struct tb_error *err);

#endif
