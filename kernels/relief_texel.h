/* relief: made-up heights, as octaves of noise of the world's sample coordinates. `from` lists the
 * octaves, and `aside` has planes of floats in which they are summed.
 *
 * Ridged and warped ground is made in two steps: a few broad octaves give the lie of the land, and
 * each finer one cuts gullies that run down the slope left by those before it, so they branch. */
#ifndef TB_RELIEF_TEXEL_H
#define TB_RELIEF_TEXEL_H

#include "noise_texel.h"

/* Distances are in features, and slopes in value a feature. */
#define TB_RELIEF_SUM 0
#define TB_RELIEF_SLOPE 1 /* east, and next south */
#define TB_RELIEF_WARP 3  /* the same */
#define TB_RELIEF_PLANES 5

#define TB_OCTAVE_PLAIN 0  /* value noise, added to the plane `target` */
#define TB_OCTAVE_TILTED 1 /* these three are warped, and add to the sum and its slope */
#define TB_OCTAVE_FOLDED 2
#define TB_OCTAVE_GULLIES 3

/* Each lattice is turned by an angle of its own, which hides the grid. */
struct tb_octave {
    uint64_t pace_cos, pace_sin; /* cells a sample, with 32 bits of fraction */
    uint64_t shift_u, shift_v;
    int32_t kind, target;
    uint32_t seed;
    float cosine, sine, amplitude;
    float frequency, unused; /* its cells to one feature */
};

TB_SHARED uint64_t tb_wide_at(TB_ARENA, int word)
{
    return tb_wide(TB_AS(uint32_t, TB_INT_AT(word)), TB_AS(uint32_t, TB_INT_AT(word + 1)));
}

TB_SHARED TB_STRUCT(tb_octave) tb_octave_of(TB_ARENA, int index)
{
    int at = TB_WORD(step.from) + 16 * index;
    TB_STRUCT(tb_octave)
    octave = {tb_wide_at(TB_IN, at),
              tb_wide_at(TB_IN, at + 2),
              tb_wide_at(TB_IN, at + 4),
              tb_wide_at(TB_IN, at + 6),
              TB_INT_AT(at + 8),
              TB_INT_AT(at + 9),
              TB_AS(uint32_t, TB_INT_AT(at + 10)),
              TB_FLOAT_AT(at + 11),
              TB_FLOAT_AT(at + 12),
              TB_FLOAT_AT(at + 13),
              TB_FLOAT_AT(at + 14),
              0};
    return octave;
}

TB_SHARED uint32_t tb_scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

TB_SHARED TB_REAL tb_signed_unit(uint32_t bits) /* of the top 16, from -1 to 1 */
{
    return TB_AS(float, TB_AS(int32_t, bits) >> 16) * 3.0517578125e-5F;
}

TB_SHARED int32_t tb_floor(float value)
{
    int32_t whole = TB_AS(int32_t, value);
    return whole - TB_AS(int32_t, TB_AS(float, whole) > value);
}

TB_SHARED TB_REAL tb_quintic(float t)
{
    return t * t * t * (10 + t * (6 * t - 15));
}

TB_SHARED TB_REAL tb_quintic_slope(float t)
{
    return 30 * t * t * (1 - t) * (1 - t);
}

/* Where a sample lies in its cell of a lattice, and the random bits of that cell's corners. */
struct tb_lattice_cell {
    float u, v;
    uint32_t corners[4];
};

TB_SHARED float tb_over_cell(const float corners[4], TB_STRUCT(tb_lattice_cell) cell)
{
    float s = tb_quintic(cell.u);
    return tb_noise_blend(tb_noise_blend(corners[0], corners[1], s),
                          tb_noise_blend(corners[2], corners[3], s), tb_quintic(cell.v));
}

/* A position is a cell's number and a fraction. Unsigned sums wrap, and so lose nothing far away.
 */
TB_SHARED TB_STRUCT(tb_lattice_cell)
    tb_locate_cell(TB_STRUCT(tb_octave) octave, const uint32_t position[4], float east, float south)
{
    TB_REAL cosine = octave.cosine * octave.frequency, sine = octave.sine * octave.frequency;
    TB_REAL u = tb_noise_fraction(position[0]) + (east * cosine + south * sine);
    TB_REAL v = tb_noise_fraction(position[2]) + (south * cosine - east * sine);
    uint32_t column = position[1] + TB_AS(uint32_t, tb_floor(u)),
             row = position[3] + TB_AS(uint32_t, tb_floor(v));
    uint32_t upper = tb_scramble(row ^ octave.seed), lower = tb_scramble((row + 1) ^ octave.seed);
    TB_REAL inner_u = u - TB_AS(float, tb_floor(u)), inner_v = v - TB_AS(float, tb_floor(v));
    TB_STRUCT(tb_lattice_cell)
    cell = {inner_u,
            inner_v,
            {tb_scramble(upper + column), tb_scramble(upper + column + 1),
             tb_scramble(lower + column), tb_scramble(lower + column + 1)}};
    return cell;
}

/* A layer is a value, and its slope along the lattice's own axes, in value a cell. Here each corner
 * has a random height and tilt, so that the ground is not level at all of them. */
TB_SHARED void tb_tilted_layer(TB_STRUCT(tb_lattice_cell) cell, TB_FILLED TB_REAL layer[3])
{
    TB_REAL at[4], tilt_u[4], tilt_v[4];
    TB_UNROLLED
    for (int corner = 0; corner < 4; corner++) {
        uint32_t bits = cell.corners[corner];
        tilt_u[corner] = 1.5F * tb_signed_unit(bits << 10);
        tilt_v[corner] = 1.5F * tb_signed_unit(bits << 20);
        at[corner] = 0.5F * tb_signed_unit(bits) +
                     tilt_u[corner] * (cell.u - TB_AS(float, corner & 1)) +
                     tilt_v[corner] * (cell.v - TB_AS(float, corner >> 1));
    }
    TB_REAL twist = at[0] - at[1] - at[2] + at[3];
    layer[0] = tb_over_cell(at, cell);
    layer[1] = tb_over_cell(tilt_u, cell) +
               tb_quintic_slope(cell.u) * (at[1] - at[0] + twist * tb_quintic(cell.v));
    layer[2] = tb_over_cell(tilt_v, cell) +
               tb_quintic_slope(cell.v) * (at[2] - at[0] + twist * tb_quintic(cell.u));
}

/* Turns the lines where the noise is zero into crests. The slope is rounded off more widely than
 * the crest is, or gullies would swing right round within a sample or two. */
TB_SHARED void tb_folded_layer(TB_STRUCT(tb_lattice_cell) cell, TB_FILLED TB_REAL layer[3])
{
    float tilted[3];
    tb_tilted_layer(cell, tilted);
    TB_REAL square = tilted[0] * tilted[0], rest = tb_divide(1, 1 + sqrtf(square + 0.001F));
    TB_REAL factor = tb_divide(-3.2F * rest * rest * tilted[0], sqrtf(square + 0.06F));
    layer[0] = 3.2F * rest - 2.53F;
    layer[1] = tilted[1] * factor;
    layer[2] = tilted[2] * factor;
}

/* Each corner lays waves whose crests run downhill. They fade out on level ground. */
TB_SHARED void tb_gullied_layer(TB_STRUCT(tb_lattice_cell) cell, float down_u, float down_v,
                                TB_FILLED TB_REAL layer[3])
{
    TB_REAL square = down_u * down_u + down_v * down_v, per_size = tb_divide(1, sqrtf(square + 1));
    TB_REAL across_u = -down_v * per_size, across_v = down_u * per_size, waves[4], slopes[4];
    TB_UNROLLED
    for (int corner = 0; corner < 4; corner++) {
        TB_REAL turns = tb_signed_unit(cell.corners[corner]) +
                        across_u * (cell.u - TB_AS(float, corner & 1)) +
                        across_v * (cell.v - TB_AS(float, corner >> 1));
        TB_REAL saw = 2 * (turns - TB_AS(float, tb_floor(turns))) - 1, size = fabsf(saw);
        waves[corner] = 1 - 2 * size * (0.6F + 0.4F * size * (3 - 2 * size));
        slopes[corner] = -24 * saw * (1 - size);
    }
    TB_REAL strength = tb_divide(square, square + 6), slope = strength * tb_over_cell(slopes, cell);
    layer[0] = strength * tb_over_cell(waves, cell);
    layer[1] = slope * across_u;
    layer[2] = slope * across_v;
}

#define TB_SUM_WORD(plane) (TB_WORD(step.aside) + (plane)*step.relief.plane_words + slot)
#define TB_SUM(plane) TB_FLOAT_AT(TB_SUM_WORD(plane))

TB_SHARED void tb_add_to_sum(TB_ARENA, int plane, int slot, float more)
{
    TB_REAL sum = TB_SUM(plane) + more;
    TB_SET_FLOAT(TB_SUM_WORD(plane), sum);
}

/* `slot` is the texel's place in the planes of sums. */
TB_SHARED void tb_add_octave(TB_ARENA, int kind, TB_STRUCT(tb_octave) octave,
                             const uint32_t position[4], int slot)
{
    bool warped = kind != TB_OCTAVE_PLAIN;
    TB_STRUCT(tb_lattice_cell)
    cell = tb_locate_cell(octave, position, warped ? TB_SUM(TB_RELIEF_WARP) : 0,
                          warped ? TB_SUM(TB_RELIEF_WARP + 1) : 0);
    float layer[3];
    if (kind == TB_OCTAVE_PLAIN) {
        float values[4] = {tb_signed_unit(cell.corners[0]), tb_signed_unit(cell.corners[1]),
                           tb_signed_unit(cell.corners[2]), tb_signed_unit(cell.corners[3])};
        layer[0] = tb_over_cell(values, cell);
    } else if (kind == TB_OCTAVE_TILTED) {
        tb_tilted_layer(cell, layer);
    } else if (kind == TB_OCTAVE_FOLDED) {
        tb_folded_layer(cell, layer);
    } else {
        float east = TB_SUM(TB_RELIEF_SLOPE), south = TB_SUM(TB_RELIEF_SLOPE + 1);
        TB_REAL down_u = east * octave.cosine + south * octave.sine,
                down_v = south * octave.cosine - east * octave.sine;
        tb_gullied_layer(cell, down_u, down_v, layer);
    }
    TB_REAL value = octave.amplitude * layer[0];
    tb_add_to_sum(TB_IN, octave.target, slot, value);
    if (!warped)
        return;
    TB_REAL steepness = octave.amplitude * octave.frequency, cosine = steepness * octave.cosine,
            sine = steepness * octave.sine;
    TB_REAL east = layer[1] * cosine - layer[2] * sine, south = layer[1] * sine + layer[2] * cosine;
    tb_add_to_sum(TB_IN, TB_RELIEF_SLOPE, slot, east);
    tb_add_to_sum(TB_IN, TB_RELIEF_SLOPE + 1, slot, south);
}

TB_SHARED void tb_position_in(TB_ARENA, TB_STRUCT(tb_octave) octave, int x, int y,
                              TB_FILLED uint32_t position[4])
{
    uint64_t east = tb_wide(step.relief.x[0], step.relief.x[1]) + TB_AS(uint64_t, x);
    uint64_t south = tb_wide(step.relief.y[0], step.relief.y[1]) + TB_AS(uint64_t, y);
    uint64_t u = east * octave.pace_cos + south * octave.pace_sin + octave.shift_u;
    uint64_t v = south * octave.pace_cos - east * octave.pace_sin + octave.shift_v;
    position[0] = TB_AS(uint32_t, u);
    position[1] = TB_AS(uint32_t, u >> 32);
    position[2] = TB_AS(uint32_t, v);
    position[3] = TB_AS(uint32_t, v >> 32);
}

/* Presses a sum into 0..relief with a curve that never clips, and leaves the low ground broad and
 * the high ground steep. Ground near the sea is drawn to its level, as shallows and plains. */
TB_SHARED TB_REAL tb_relief_height(TB_ARENA, float sum)
{
    float share = 0.5F + tb_divide(0.5F * sum, sqrtf(sum * sum + 3));
    float height = step.relief.relief * share * (0.5F + 0.5F * share);
    float above = height - step.relief.sea, far = tb_divide(above, step.relief.coast);
    float shore = height - tb_divide(0.7F * above, 1 + far * far);
    return step.relief.relief == 0 ? sum : step.relief.sea > 0 ? shore : height;
}

TB_SHARED void tb_relief_texel(TB_ARENA, int x, int y)
{
    int slot = y * TB_AS(int, step.side) + x;
    for (int plane = 0; plane < TB_RELIEF_PLANES; plane++)
        TB_SET_INT(TB_SUM_WORD(plane), 0);
    for (int i = 0; i < step.relief.octaves; i++) {
        TB_STRUCT(tb_octave) octave = tb_octave_of(TB_IN, i);
        uint32_t position[4];
        tb_position_in(TB_IN, octave, x, y, position);
        tb_add_octave(TB_IN, octave.kind, octave, position, slot);
    }
    TB_SET_FLOAT(TB_WORD(step.to) + slot, tb_relief_height(TB_IN, TB_SUM(TB_RELIEF_SUM)));
}

#endif
