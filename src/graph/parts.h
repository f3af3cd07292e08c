/* parts.h: what work added to the facts, as bytes that another process can add to its own. */
#ifndef TB_GRAPH_PARTS_H
#define TB_GRAPH_PARTS_H

#include "graph/key.h"

/* Appends the reports of a read, given the witnesses of that area's key. False if they cannot be
 * kept. */
bool tb_pack_parts(const struct tb_reports *reports, const struct tb_witnesses *witnesses,
                   struct tb_buffer *packed, size_t *size);

/* Adds to the facts what the read would have; or else nothing, and gives false. */
bool tb_replay_parts(const void *packed, size_t size, const struct tb_witnesses *witnesses);

/* The same two for the whole facts of a node and all beneath it. */
bool tb_pack_facts(struct tb_node *node, struct tb_buffer *packed, size_t *size,
                   struct tb_error *err);
bool tb_unpack_facts(struct tb_node *node, const void *packed, size_t size);

#endif
