/* noise.h: seeded hashes and noise of world sample coordinates. No I/O, allocation or state.
 *
 * Positions are fixed-point and the rest is float sums and products in a fixed order, so a value
 * is the same on any machine, in any window and however far from the origin, on either side. */
#ifndef TB_NOISE_H
#define TB_NOISE_H

#include "kernels/noise_texel.h"

/* A square lattice of random values. It repeats after 2^32 cells. */
struct tb_noise {
    uint64_t seed;
    uint64_t step;             /* cells a sample, with 32 bits of fraction */
    uint64_t shift_x, shift_y; /* so that the lattices of different seeds do not line up */
};

/* `wavelength` is a cell's side in samples. */
struct tb_noise tb_noise(uint64_t seed, double wavelength);

/* The standard deviation of value noise. */
#define TB_NOISE_DEVIATION 0.429F

/* Adds smooth value noise, from -amplitude to amplitude, to the window that starts at (x, y).
 * `sums` has no padding. */
void tb_noise_add(const struct tb_noise *noise, float amplitude, int64_t x, int64_t y, int width,
                  int height, float *sums);

/* Divides the world into irregular patches, one a cell, and gives each of a row's samples the
 * random bits of its patch. */
void tb_noise_patches(const struct tb_noise *noise, int64_t x, int64_t y, int width,
                      uint64_t *hashes);

#endif
