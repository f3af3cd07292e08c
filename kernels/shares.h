/* shares.h: making each texel's weights sum to exactly 255.
 *
 * With T the texel's total and C the sum of layers 0..k, layer k gets round(255 C / T), halves
 * up, less what the layers before it got. So weights that sum to 255 are unchanged, zero stays
 * zero, and each is within 1 of its exact share. An empty texel goes to layer 0. */
#ifndef TB_SHARES_H
#define TB_SHARES_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

/* In place; layer k starts at planes + k * stride. Returns how many texels were empty. */
size_t tb_normalise_weights(uint8_t *planes, size_t stride, size_t texels, int layers);

/* The same from finite amounts that are not negative, on any scale. Both have planes of `texels`.
 */
size_t tb_share_amounts(uint8_t *planes, const float *amounts, size_t texels, int layers);

/* Adds value / full_scale to each amount. NaN and what is below zero add nothing. */
TB_DECLARE_SIMD(tb_add_amounts, float *amounts, const float *values, size_t count,
                float full_scale);

TB_DECLARE_SIMD(tb_share_bytes, uint8_t *planes, size_t stride, size_t texels, int layers,
                size_t *empty);
TB_DECLARE_SIMD(tb_share_floats, uint8_t *planes, const float *amounts, size_t texels, int layers,
                size_t *empty);

#endif
