/* read.h: the evaluator, as those who want samples see it. All of it is safe from many threads. */
#ifndef TB_GRAPH_READ_H
#define TB_GRAPH_READ_H

#include "graph/node.h"

/* Any rectangle of one band, or a plane for each of TB_ALL_BANDS, with no padding. */
bool tb_read(struct tb_node *node, struct tb_rect area, int band, void *samples,
             struct tb_error *err);

/* True when a band is known to be zero all over an area, without making it. */
bool tb_is_zero(const struct tb_node *node, struct tb_rect area, int band);

/* Reads nodes of one size through, for their facts: each tile, or those that `marks` has set. */
bool tb_sweep(int jobs, struct tb_inputs nodes, const bool *marks, struct tb_error *err);

/* The parts of facts that a read reported: each a struct tb_part, and then its bytes. Start from
 * {0}, and free bytes.data at the end. */
struct tb_reports {
    struct tb_buffer bytes;
    size_t size;
    bool unfit;       /* some part could not be added */
    bool provisional; /* a later pass will replace the samples */
};

struct tb_part {
    struct tb_node *node;
    size_t size; /* the rest is zeros */
};

/* tb_read, adding to `reports` unless that is NULL. */
bool tb_read_reporting(struct tb_node *node, struct tb_rect area, int band, void *samples,
                       struct tb_reports *reports, struct tb_error *err);

/* Merges a part into a node's fact, and adds it to `reports` unless that is NULL. */
void tb_add_part(struct tb_node *node, const void *part, struct tb_reports *reports);

#endif
