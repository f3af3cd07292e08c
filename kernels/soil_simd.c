#include "kernels/kernels.h"
#include "kernels/soil_texel.h"

enum { SPAN = 512 };

/* Each row's sums are the last one's, with a sample added and one dropped. */
static void average_down(TB_ARENA, int left, int width, int height)
{
    int32_t sums[SPAN] = {0};
    int radius = step.soil.amount;
    for (int y = -2 * radius; y < height; y++) {
        const int32_t *added = &TB_INT_AT(tb_soil_word(TB_IN, step.soil.source, left, y + radius));
        if (y < 0) {
            for (int x = 0; x < width; x++)
                sums[x] += added[x];
            continue;
        }
        const int32_t *dropped = added - (size_t)2 * radius * step.pitch;
        int32_t *restrict means = &TB_INT_AT(tb_soil_word(TB_IN, step.soil.target, left, y));
        for (int x = 0; x < width; x++) {
            means[x] = tb_mean_of(sums[x] + added[x], radius);
            sums[x] += added[x] - dropped[x];
        }
    }
}

static void average_across(TB_ARENA, int left, int width, int height)
{
    int32_t sums[SPAN];
    int radius = step.soil.amount;
    for (int y = 0; y < height; y++) {
        const int32_t *row = &TB_INT_AT(tb_soil_word(TB_IN, step.soil.source, left, y));
        int32_t *restrict means = &TB_INT_AT(tb_soil_word(TB_IN, step.soil.target, left, y));
        for (int x = 0; x < width; x++)
            sums[x] = row[x - 1] + row[x] + row[x + 1];
        for (int i = 2; i <= radius; i++)
            for (int x = 0; x < width; x++)
                sums[x] += row[x - i] + row[x + i];
        for (int x = 0; x < width; x++)
            means[x] = tb_mean_of(sums[x], radius);
    }
}

void TB_SIMD(tb_soil)(uint8_t *arena, const struct tb_step *given)
{
    const struct tb_step step = *given;
    int width = (int)step.side, height = (int)step.texels / width;
    switch (step.soil.pass) {
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_WHOLE)
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_SLUMP)
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_SETTLE)
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_COVER)
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_DRAIN)
        TB_CASE_OF_PASS(tb_soil_pass, TB_SOIL_METRES)
    default:
        for (int left = 0; left < width; left += SPAN)
            (step.soil.move == 1 ? average_across
                                 : average_down)(TB_IN, left, tb_least(SPAN, width - left), height);
    }
}
