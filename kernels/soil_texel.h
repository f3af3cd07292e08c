/* soil: erosion's passes over samples. See gullies.h. */
#ifndef TB_SOIL_TEXEL_H
#define TB_SOIL_TEXEL_H

#include "gullies.h"

#define TB_SILT_RISE 5 /* the slope at which silt rests */

/* The word of a plane that holds a texel of the step's box. */
TB_SHARED int tb_soil_word(TB_ARENA, int plane, int x, int y)
{
    return TB_WORD(step.aside) + plane * step.soil.plane_words + step.soil.corner +
           y * TB_AS(int, step.pitch) + x;
}

TB_SHARED int32_t tb_slumped(int32_t own, int32_t back, int32_t on, int32_t strength)
{
    bool whole = tb_least(own, tb_least(back, on)) != TB_GULLY_VOID;
    int32_t bend = ((whole ? back : own) - own) / 2 + ((whole ? on : own) - own) / 2;
    return own + tb_most(tb_least(bend, 1 << 22), -(1 << 22)) * strength / (2 * TB_GULLY_ONE);
}

TB_SHARED int32_t tb_mean_of(int32_t sum, int radius)
{
    return (sum * ((1 << 14) / (2 * radius + 1)) + (1 << 13)) >> 14;
}

/* A void is lower than all ground, so silt runs off into it. */
TB_SHARED int32_t tb_silt_spill(TB_ARENA, int at)
{
    int north = at - TB_AS(int, step.pitch), south = at + TB_AS(int, step.pitch);
    int32_t beside = tb_least(tb_least(TB_INT_AT(at - 1), TB_INT_AT(at + 1)),
                              tb_least(TB_INT_AT(north), TB_INT_AT(south)));
    int32_t slant = tb_least(tb_least(TB_INT_AT(north - 1), TB_INT_AT(north + 1)),
                             tb_least(TB_INT_AT(south - 1), TB_INT_AT(south + 1)));
    return tb_least(TB_INT_AT(at), tb_least(beside + TB_SILT_RISE, slant + TB_SILT_RISE * 7 / 5));
}

TB_SHARED int32_t tb_raised(int32_t height, int32_t rise)
{
    return height + (height == TB_GULLY_VOID ? 0 : rise);
}

TB_SHARED void tb_soil_pass(TB_ARENA, int pass, int x, int y)
{
    int source = tb_soil_word(TB_IN, step.soil.source, x, y), move = step.soil.move;
    int target = tb_soil_word(TB_IN, step.soil.target, x, y);
    int plain = tb_soil_word(TB_IN, TB_SOIL_PLAIN, x, y);
    int height = tb_soil_word(TB_IN, TB_SOIL_HEIGHTS, x, y);
    int metres = plain - TB_WORD(step.aside) + TB_WORD(step.from);
    if (pass == TB_SOIL_WHOLE) {
        TB_REAL units = TB_FLOAT_AT(metres) * step.soil.per_metre;
        bool fits = !isnan(units) && fabsf(units) < TB_GULLY_HIGHEST;
        int32_t whole = fits ? TB_AS(int32_t, units) : TB_GULLY_VOID;
        TB_SET_INT(plain, whole);
        TB_SET_INT(height, whole);
    } else if (pass == TB_SOIL_SLUMP) {
        TB_SET_INT(target, tb_slumped(TB_INT_AT(source), TB_INT_AT(source - move),
                                      TB_INT_AT(source + move), step.soil.amount));
    } else if (pass == TB_SOIL_AVERAGE) {
        int32_t sum = 0;
        for (int i = -step.soil.amount; i <= step.soil.amount; i++)
            sum += TB_INT_AT(source + i * move);
        TB_SET_INT(target, tb_mean_of(sum, step.soil.amount));
    } else if (pass == TB_SOIL_SETTLE) {
        int32_t cut = TB_INT_AT(tb_soil_word(TB_IN, TB_SOIL_CUTS, x, y));
        TB_SET_INT(height, tb_raised(TB_INT_AT(height), TB_INT_AT(source) - cut));
    } else if (pass == TB_SOIL_COVER) {
        TB_SET_INT(target, tb_raised(TB_INT_AT(height), step.soil.amount * TB_INT_AT(source) / 16));
    } else if (pass == TB_SOIL_DRAIN) {
        TB_SET_INT(target, tb_most(TB_INT_AT(height), tb_silt_spill(TB_IN, source)));
    } else {
        float change = TB_AS(float, TB_INT_AT(source) - TB_INT_AT(plain));
        TB_REAL eroded = TB_FLOAT_AT(metres) + change * step.soil.unit;
        float kept = isnan(eroded) ? eroded : tb_clamp(eroded, step.soil.lowest, step.soil.highest);
        TB_SET_FLOAT(TB_WORD(step.to) + y * TB_AS(int, step.side) + x, tb_canonical(kept));
    }
}

TB_SHARED void tb_soil_texel(TB_ARENA, int x, int y)
{
    tb_soil_pass(TB_IN, step.soil.pass, x, y);
}

#endif
