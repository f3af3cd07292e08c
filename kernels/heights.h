/* heights.h: the steps on heights that need floating point, and so stay on the CPU. */
#ifndef TB_HEIGHTS_H
#define TB_HEIGHTS_H

#include "base/grid.h"
#include "kernels/isa.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* round((h - low) * 65535 / (high - low)) in doubles, half to even, clamped; 0 where high = low. */
TB_DECLARE_SIMD(tb_quantise_heights, uint16_t *steps, const float *metres, size_t count, double low,
                double high);

/* The east and north parts of the unit normal, by central differences, with -1 to 1 as 0 to 255.
 * `metres` has one more sample on every side than the width x height that are written. */
TB_DECLARE_SIMD(tb_height_normals, uint8_t *east, uint8_t *north, const float *metres, int width,
                int height, float spacing);

/* Where a window reaches one sample past the terrain, continues the slope there, so that the
 * normals along the edge are not flattened. */
void tb_extend_slopes(float *metres, struct tb_rect window, int terrain_width, int terrain_height);

/* The lowest and the highest of count samples. */
TB_DECLARE_SIMD(tb_height_bounds, uint16_t bounds[2], const uint16_t *steps, size_t count);

/* The largest distance, rounded up, between a block's samples and the bilinear surface through a
 * coarser level of it. A texel lies amid the samples that it covers, but under `pinned` the first
 * and last lie on the boundary. `scratch` holds 4 * side floats. */
TB_DECLARE_SIMD(tb_height_error, uint16_t *error, const uint16_t *block, int side,
                const uint16_t *coarse, int coarse_side, bool pinned, float *scratch);

#endif
