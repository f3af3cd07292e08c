/* key.h: what changed. An area's key hashes its node's signature and the keys of what `needs`
 * names, down to the content of the leaves. So equal keys mean equal samples, and equal reports. */
#ifndef TB_GRAPH_KEY_H
#define TB_GRAPH_KEY_H

#include "base/text.h"
#include "graph/read.h"

#include <jansson.h>

/* The nodes with facts that a key passed through, in order. Start from {0}, and free nodes.data. */
struct tb_witnesses {
    struct tb_buffer nodes;
    size_t size;
};

/* TB_NO_KEY where a leaf has none. `witnesses` may be NULL. Safe from many threads. */
uint64_t tb_key(struct tb_node *node, struct tb_rect area, struct tb_witnesses *witnesses);

/* Goes on from a key with that of an area, for work that reads several nodes. A NULL node adds
 * nothing, and TB_NO_KEY stays. */
uint64_t tb_key_with(uint64_t key, struct tb_node *node, struct tb_rect area);

/* {subject: hash} for a node and all beneath it: two of these tell why keys differ. */
json_t *tb_subjects(const struct tb_node *node);

/* "NAME changed" for the first entry in which two objects differ; empty when none does. */
struct tb_phrase tb_first_change(json_t *before, json_t *after);

/* The tiles whose keys differ between two nodes. Start from {0}, and free `marks` at the end. */
struct tb_stale {
    struct tb_shape shape;
    bool *marks; /* along rows */
    size_t count;
    struct tb_phrase reason;
};

/* With no `before`, every tile is stale for the reason given. */
bool tb_find_stale(struct tb_stale *stale, int jobs, struct tb_node *before, struct tb_node *after,
                   const char *reason, struct tb_error *err);

/* Whether any sample of a rectangle lies in a stale tile. */
bool tb_stale_meets(const struct tb_stale *stale, struct tb_rect rect);

#endif
