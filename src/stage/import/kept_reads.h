/* kept_reads.h: ground that is read here and there, and is dear to make. */
#ifndef TB_KEPT_READS_H
#define TB_KEPT_READS_H

#include "base/run.h"
#include "graph/node.h"

/* Takes heights, and gives them with each area that is read as an entry of the run's cache. That
 * pays only where every build reads the same areas, as it does under its shapes. */
struct tb_node *tb_kept_reads(struct tb_run *run, struct tb_node *heights, struct tb_error *err);

#endif
