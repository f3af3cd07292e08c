/* paint.h: the arithmetic of painting by rule, on runs of samples.
 *
 * Only sums, products, quotients and square roots of floats are used, which every processor
 * rounds alike. Outputs must not overlap inputs. */
#ifndef TB_PAINT_H
#define TB_PAINT_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

/* Rise over run towards the east and the south, between the samples `reach` away on each side. */
TB_DECLARE_SIMD(tb_paint_gradient, float *east, float *south, const float *heights,
                ptrdiff_t stride, int reach, float spacing, size_t count);

/* Degrees from level; and northness, from -1 on ground that faces south to 1 on ground that faces
 * north, fading to 0 as it levels. */
TB_DECLARE_SIMD(tb_paint_slope, float *degrees, float *northness, const float *east,
                const float *south, size_t count);

/* The compass bearing of the way down, from 0 to 360. */
TB_DECLARE_SIMD(tb_paint_aspect, float *degrees, const float *east, const float *south,
                size_t count);

/* The mean angle in degrees at which the ground falls to eight points about `reach` away. */
TB_DECLARE_SIMD(tb_paint_curvature, float *degrees, const float *heights, ptrdiff_t stride,
                int reach, float spacing, size_t count);

/* Spreads noise whose standard deviation is 1 nearly evenly from 0 to 1, in place. */
TB_DECLARE_SIMD(tb_paint_even_out, float *noise, size_t count);

/* sums += factor * (values - offset) */
TB_DECLARE_SIMD(tb_paint_add, float *sums, const float *values, float offset, float factor,
                size_t count);

/* Replaces bearings by their distance from `centre`, from 0 to 180. */
TB_DECLARE_SIMD(tb_paint_turn_from, float *bearings, float centre, size_t count);

/* Multiplies `cover` by a smooth step that is half way at `edge` and rises over `width`, or falls
 * when that is negative. */
TB_DECLARE_SIMD(tb_paint_edge, float *cover, const float *values, float edge, float width,
                size_t count);

/* cover *= mask / 255 */
TB_DECLARE_SIMD(tb_paint_mask, float *cover, const uint8_t *mask, size_t count);

/* Paints from the top down: `layer` takes its cover of what is still `bare`. */
TB_DECLARE_SIMD(tb_paint_under, float *layer, float *bare, const float *cover, size_t count);

/* layer += bare * weights / 255 */
TB_DECLARE_SIMD(tb_paint_given, float *layer, const float *bare, const uint8_t *weights,
                size_t count);

/* Adds a layer to the running total, and gives it the whole 255ths that the total has gained. */
TB_DECLARE_SIMD(tb_paint_round, uint8_t *weights, float *total, const float *layer, size_t count);

#endif
