/* noise_texel.h: hashes and noise at one place, for C and GLSL alike. See noise.h. */
#ifndef TB_NOISE_TEXEL_H
#define TB_NOISE_TEXEL_H

#include "both.h"

TB_SHARED uint64_t tb_noise_mix(uint64_t bits) /* SplitMix64's finaliser */
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    return bits ^ bits >> 31;
}

/* 64 random bits for a point. tb_noise_hash(n, 0, seed) also serves as the seed of a sub-stream. */
TB_SHARED uint64_t tb_noise_hash(int64_t x, int64_t y, uint64_t seed)
{
    uint64_t row = tb_noise_mix(tb_noise_mix(seed + 0x9e3779b97f4a7c15UL) + TB_AS(uint64_t, y));
    return tb_noise_mix(row + TB_AS(uint64_t, x) * 0x9e3779b97f4a7c15UL);
}

/* The low 32 bits of a position in a lattice, as a number in [0, 1). */
TB_SHARED TB_REAL tb_noise_fraction(uint32_t position)
{
    return TB_AS(float, TB_AS(int32_t, position >> 8)) * 5.9604644775390625e-8F; /* 2^-24 */
}

/* A hash's top 24 bits, as a number in [0, 1). */
TB_SHARED float tb_noise_unit(uint64_t hash)
{
    return tb_noise_fraction(TB_AS(uint32_t, hash >> 32));
}

TB_SHARED TB_REAL tb_noise_ease(uint64_t position)
{
    float t = tb_noise_fraction(TB_AS(uint32_t, position));
    return t * t * (3 - 2 * t);
}

TB_SHARED TB_REAL tb_noise_blend(float a, float b, float t)
{
    return a + (b - a) * t;
}

TB_SHARED TB_REAL tb_noise_corner(uint64_t seed, uint32_t column, uint32_t row)
{
    return 2 * tb_noise_unit(tb_noise_hash(TB_AS(int64_t, column), TB_AS(int64_t, row), seed)) - 1;
}

/* Smooth value noise from -1 to 1, at a position in its lattice. */
TB_SHARED float tb_noise_at(uint64_t seed, uint64_t x, uint64_t y)
{
    uint32_t column = TB_AS(uint32_t, x >> 32), row = TB_AS(uint32_t, y >> 32);
    float rows[2];
    for (uint32_t i = 0; i < 2; i++)
        rows[i] = tb_noise_blend(tb_noise_corner(seed, column, row + i),
                                 tb_noise_corner(seed, column + 1, row + i), tb_noise_ease(x));
    return tb_noise_blend(rows[0], rows[1], tb_noise_ease(y));
}

#endif
