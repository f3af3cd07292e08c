/* relief.h: made-up ground, as octaves of noise of world sample coordinates.
 *
 * Lattice positions are 64-bit fixed point, and the rest is float arithmetic in a fixed order, so
 * a sample is the same in any window, at any distance and on any instruction set. */
#ifndef TB_RELIEF_H
#define TB_RELIEF_H

#include "kernels/isa.h"

#include <stdint.h>

enum { TB_MAX_OCTAVES = 24 };

enum tb_relief_kind { TB_RELIEF_VALUE, TB_RELIEF_RIDGED, TB_RELIEF_WARPED };

/* One octave's lattice. Each is turned by an angle of its own, which hides the grid. */
struct tb_octave {
    uint32_t seed;
    int64_t step_cos, step_sin; /* cells a sample, with 32 bits of fraction */
    uint64_t shift_u, shift_v;
    float cos, sin;
    float frequency; /* its cells to one feature */
};

struct tb_relief {
    enum tb_relief_kind kind;
    int octave_count;
    struct tb_octave octaves[TB_MAX_OCTAVES];
    struct tb_octave warps[4]; /* east and south, coarse and then fine */
};

/* Octaves run from `feature` samples a cell down to about two. */
void tb_relief_init(struct tb_relief *relief, enum tb_relief_kind kind, uint64_t seed,
                    double feature);

/* The row that starts at (x, y). Values have a mean near 0 and a deviation near 1. */
TB_DECLARE_SIMD(tb_relief_row, const struct tb_relief *relief, int64_t x, int64_t y, int width,
                float *values);

#endif
