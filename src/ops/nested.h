/* nested.h: the operations behind levels that nest. Sample i of a coarser level lies on sample 2i
 * of the finer, or on its last, so an axis of n samples becomes n / 2 + 1. The input's edges must
 * repeat. */
#ifndef TB_NESTED_H
#define TB_NESTED_H

#include "graph/read.h"

/* Those very samples, of one band of floats or words. */
struct tb_node *tb_thin(struct tb_node *input, struct tb_error *err);

/* Bytes: the mean of the three by three round each, weighted 1 2 1. */
struct tb_node *tb_tent(struct tb_node *bytes, struct tb_device *device, struct tb_error *err);

/* The nearest multiples of `step`. */
struct tb_node *tb_round_heights(struct tb_node *heights, double step, struct tb_error *err);

static inline struct tb_shape tb_coarser_shape(struct tb_shape shape)
{
    return (struct tb_shape){shape.width / 2 + 1, shape.height / 2 + 1, shape.bands, shape.cell};
}

#endif
