/* feather.h: each layer's share of a tent-shaped neighbourhood, a row at a time.
 *
 * The tent is two box blurs of `span` samples along each axis. Its second difference is only three
 * taps, so the cost hardly depends on the span. Sums are whole numbers, and so do not depend on
 * where the area starts. */
#ifndef TB_FEATHER_H
#define TB_FEATHER_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum { TB_FEATHER_LAYERS = 256 };

struct tb_feather {
    const uint8_t *layers; /* of each sample of the area, and span - 1 more on every side */
    int width, span;
    int row; /* the next; start from 0 */
    /* Each has a row of `width` for each layer, and starts as zeros. */
    int64_t *bends;
    double *slopes, *sums;
    uint8_t met[TB_FEATHER_LAYERS];
};

/* Adds the next row's shares, from 0 to 1, at rows[layer] + offset, unless rows[layer] is NULL. */
TB_DECLARE_SIMD(tb_feather_row, struct tb_feather *feather, float *const *rows, size_t offset);

#endif
