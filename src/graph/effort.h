/* effort.h: a guess at how dear an area is to make, without reading it. Sea and voids are cheap,
 * and show in how few bytes they are stored in. Every process makes the same guess. */
#ifndef TB_GRAPH_EFFORT_H
#define TB_GRAPH_EFFORT_H

#include "graph/node.h"

/* In samples of plain ground. */
double tb_effort(const struct tb_node *node, struct tb_rect area);

/* For ops: from 0 where a small area is featureless, to 1. */
double tb_detail(const struct tb_node *node, struct tb_rect area);
double tb_detail_of_bytes(double bytes_a_sample);

#endif
