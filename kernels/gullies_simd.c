/* The shader looks for the gullies round each sample. This draws each gully over its samples. */
#include "kernels/gullies_texel.h"
#include "kernels/kernels.h"

enum { LANES = 8 };

/* Gullies are often a few samples wide, so rows go in whole vectors, whose spare lanes cut nothing.
 * Those stay within the planes, which hold many cells round the box. */
static inline void cut_gully(int32_t *cuts, int pitch, struct tb_gully gully,
                             struct tb_gully_box box)
{
    for (int left = box.left; left < box.right; left += LANES)
        for (int y = box.top; y < box.bottom; y++) {
            int32_t *row = cuts + (size_t)y * pitch + left;
#pragma GCC unroll 1
            for (int lane = 0; lane < LANES; lane++) {
                int32_t cut = tb_cut_by(gully, left + lane, y) & -(left + lane < box.right);
                row[lane] = tb_most(row[lane], cut);
            }
        }
}

static void cut(uint8_t *arena, const struct tb_step *given, int width, int height)
{
    const struct tb_step step = *given;
    int32_t *cuts = &TB_INT_AT(tb_sample_word(TB_IN, TB_SOIL_CUTS, 0, 0));
    int left = step.gullies.left, top = step.gullies.top, pitch = (int)step.pitch;
    for (int y = top; y < top + height; y++)
        memset(cuts + (size_t)y * pitch + left, 0, (width + LANES) * sizeof *cuts);
    int rim = TB_GULLY_REACH - TB_GULLY_CUT_REACH, columns = step.gullies.columns;
    int last_row =
        (top + height - 1 - step.gullies.first_y) / step.gullies.cell + TB_GULLY_CUT_REACH;
    for (int row = rim; row <= last_row; row++)
        for (int column = rim; column < columns - rim; column++) {
            struct tb_gully_box box = tb_box_of_gully(TB_IN, column, row);
            box = (struct tb_gully_box){tb_most(box.left, left), tb_most(box.top, top),
                                        tb_least(box.right, left + width),
                                        tb_least(box.bottom, top + height)};
            if (box.left >= box.right)
                continue;
            struct tb_gully gully = tb_gully_of(TB_IN, row * columns + column);
            if (gully.depth > 0 || gully.change > 0)
                cut_gully(cuts, pitch, gully, box);
        }
}

void TB_SIMD(tb_gullies)(uint8_t *arena, const struct tb_step *given)
{
    const struct tb_step step = *given;
    int width = (int)step.side, height = (int)step.texels / width;
    switch (step.gullies.pass) {
        TB_CASE_OF_PASS(tb_gullies_pass, TB_GULLY_PLACE)
        TB_CASE_OF_PASS(tb_gullies_pass, TB_GULLY_LINK)
        TB_CASE_OF_PASS(tb_gullies_pass, TB_GULLY_FEED)
        TB_CASE_OF_PASS(tb_gullies_pass, TB_GULLY_FEED + 1)
        TB_CASE_OF_PASS(tb_gullies_pass, TB_GULLY_DEEPEN)
    default:
        cut(arena, given, width, height);
    }
}
