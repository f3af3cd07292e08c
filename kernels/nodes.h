/* nodes.h: the arithmetic of a stream's square nodes. Buffers must not overlap. */
#ifndef TB_NODES_H
#define TB_NODES_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum { TB_LONGEST_ROW = 1025 };

/* Each height becomes the nearest multiple of `step`. */
TB_DECLARE_SIMD(tb_round_to_steps, float *metres, size_t count, double step);

/* Four planes of bytes, the lowest first: how many steps each height is from the plane through its
 * neighbours to the north and west, with the sign in the lowest bit. Outside the node the ground is
 * taken to lie at `low`. *used gets every bit that is set in any of them. */
TB_DECLARE_SIMD(tb_predict_heights, uint8_t *planes, const float *metres, size_t side, double low,
                double step, uint32_t *used);

/* Each byte less the one above it. The first row of a plane stays as it is. */
TB_DECLARE_SIMD(tb_predict_bytes, uint8_t *differences, const uint8_t *planes, size_t side,
                size_t count);

/* A row of quads, spread out to the samples under it: for each column, the corners of its quad,
 * and how far east it lies in that, from 0 to 1. */
struct tb_quad_row {
    float north_west[TB_LONGEST_ROW], north_east[TB_LONGEST_ROW];
    float south_west[TB_LONGEST_ROW], south_east[TB_LONGEST_ROW];
    float east[TB_LONGEST_ROW];
};

/* Raises *worst to the largest distance from a row of samples to the quads' triangles. The row lies
 * `south` of the way down them. */
TB_DECLARE_SIMD(tb_stray_from_quads, float *worst, const float *metres, size_t count,
                const struct tb_quad_row *quads, float south);

#endif
