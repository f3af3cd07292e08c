#include "kernels/kernels.h"
#include "kernels/relief_texel.h"

enum { SPAN = 256 };

static void add_octave(uint8_t *arena, const struct tb_step *given, int index, int left, int row,
                       int width)
{
    const struct tb_step step = *given;
    const struct tb_octave octave = tb_octave_of(TB_IN, index);
    uint32_t first[4], positions[4][SPAN]; /* filled apart, so that the long loops vectorise */
    tb_position_in(TB_IN, octave, left, row, first);
    uint64_t u = tb_wide(first[0], first[1]), v = tb_wide(first[2], first[3]);
    for (int x = 0; x < width; x++, u += octave.pace_cos, v -= octave.pace_sin) {
        positions[0][x] = (uint32_t)u;
        positions[1][x] = (uint32_t)(u >> 32);
        positions[2][x] = (uint32_t)v;
        positions[3][x] = (uint32_t)(v >> 32);
    }
    const int height = 1;
#define ADD(in, kind, x, y)  \
    tb_add_octave(           \
        TB_IN, kind, octave, \
        (uint32_t[]){positions[0][x], positions[1][x], positions[2][x], positions[3][x]}, x)
    switch (octave.kind) {
        TB_CASE_OF_PASS(ADD, TB_OCTAVE_PLAIN)
        TB_CASE_OF_PASS(ADD, TB_OCTAVE_TILTED)
        TB_CASE_OF_PASS(ADD, TB_OCTAVE_FOLDED)
        TB_CASE_OF_PASS(ADD, TB_OCTAVE_GULLIES)
    }
}

void TB_SIMD(tb_relief)(uint8_t *arena, const struct tb_step *given)
{
    const struct tb_step step = *given;
    float *heights = (float *)(arena + step.to);
    for (int row = 0; row < (int)(step.texels / step.side); row++)
        for (int left = 0; left < (int)step.side; left += SPAN) {
            int width = tb_least(SPAN, (int)step.side - left);
            for (int plane = 0, slot = 0; plane < TB_RELIEF_PLANES; plane++)
                memset(&TB_SUM(plane), 0, width * sizeof(float));
            for (int i = 0; i < step.relief.octaves; i++)
                add_octave(arena, given, i, left, row, width);
            for (int slot = 0; slot < width; slot++)
                heights[slot] = tb_relief_height(TB_IN, TB_SUM(TB_RELIEF_SUM));
            heights += width;
        }
}
