/* work.h: the evaluator, as an op sees it. */
#ifndef TB_GRAPH_WORK_H
#define TB_GRAPH_WORK_H

#include "graph/read.h"

/* One call of an op's `fill`. */
struct tb_work {
    struct tb_node *node;
    const void *params;
    struct tb_rect area;
    size_t count; /* of samples in it */
    int band;     /* for an op that goes by band */
    void *out;    /* that band, or a plane for each */
    struct tb_error *err;

    struct tb_reports *reports;
    union tb_loan *loans;
};

/* Memory that is not cleared, and lasts until `fill` returns. NULL with the error set. */
void *tb_borrow(struct tb_work *work, size_t count, size_t size);

/* All that `needs` names of an input, in borrowed memory. */
void *tb_window(struct tb_work *work, int input, int band);

/* Any part of that, as the input has it, or one band of it as floats. */
bool tb_read_input(struct tb_work *work, int input, struct tb_rect part, int band, void *samples);
bool tb_read_floats(struct tb_work *work, int input, struct tb_rect part, int band, float *samples);

/* Adds to the node's fact. When a tile is kept from an earlier build, so is what it reported. */
void tb_report(struct tb_work *work, const void *part);

/* Merges for facts that are one uint64_t. */
void tb_merge_counts(void *fact, const void *part);
void tb_merge_flags(void *fact, const void *part);

static inline uint64_t tb_fact_number(const struct tb_node *node)
{
    return *(const uint64_t *)node->fact;
}

/* Copies `part` from samples that hold `from_rect` to samples that hold `to_rect`. */
void tb_copy_rect(void *to, struct tb_rect to_rect, const void *from, struct tb_rect from_rect,
                  struct tb_rect part, size_t cell_size);

#endif
