#include "compute/ground.h"

#include "kernels/relief_texel.h"

struct tb_planes tb_add_enlarge(struct tb_program *program, struct tb_planes floats,
                                struct tb_rect window, struct tb_planes taps, int curve,
                                struct tb_rect area, enum tb_region to)
{
    struct tb_rect rows = {0, 0, area.width, window.height};
    struct tb_planes widened =
        tb_program_planes(program, TB_SCRATCH, 1, tb_area(rows), sizeof(float));
    struct tb_planes enlarged = tb_program_planes(program, to, 1, tb_area(area), sizeof(float));
    struct tb_step across = {TB_KERNEL_enlarge, .pitch = window.width, .enlarge = {curve, false}};
    struct tb_step down = {TB_KERNEL_enlarge, .pitch = area.width, .enlarge = {curve, true}};
    tb_program_add_box(program, across, rows, floats, widened, taps);
    taps.offset += (size_t)area.width * taps.texel_size;
    tb_program_add_box(program, down, area, widened, enlarged, taps);
    return enlarged;
}

static int32_t words_in(struct tb_planes planes)
{
    return (int32_t)(planes.stride / sizeof(float));
}

struct tb_planes tb_add_paint(struct tb_program *program, struct tb_planes heights,
                              const struct tb_paint_rule *rule, struct tb_rect area,
                              enum tb_region to)
{
    struct tb_planes registers =
        tb_program_planes(program, TB_SCRATCH, rule->registers, tb_area(area), sizeof(float));
    struct tb_planes weights = tb_program_planes(program, to, rule->layers, tb_area(area), 1);
    /* The inputs come first in the arena, so their offsets are their places. */
    struct tb_step step = {TB_KERNEL_paint, .pitch = area.width + 2 * rule->halo,
                           .paint = {rule->strokes.offset, rule->weights.offset, rule->masks.offset,
                                     rule->fields.offset, (int32_t)rule->strokes.texels,
                                     words_in(rule->fields), words_in(registers), rule->halo,
                                     TB_HALVES(rule->origin[0] + area.x),
                                     TB_HALVES(rule->origin[1] + area.y)}};
    tb_program_add_box(program, step, area, heights, weights, registers);
    return weights;
}

struct tb_planes tb_add_relief(struct tb_program *program, struct tb_planes octaves,
                               const struct tb_relief_rule *rule, struct tb_rect area,
                               enum tb_region to)
{
    struct tb_planes sums =
        tb_program_planes(program, TB_SCRATCH, TB_RELIEF_PLANES, tb_area(area), sizeof(float));
    struct tb_planes heights = tb_program_planes(program, to, 1, tb_area(area), sizeof(float));
    struct tb_step step = {TB_KERNEL_relief,
                           .relief = {(int32_t)octaves.texels, words_in(sums),
                                      TB_HALVES(rule->origin[0] + area.x),
                                      TB_HALVES(rule->origin[1] + area.y), (float)rule->relief,
                                      (float)rule->sea, (float)rule->coast}};
    tb_program_add_box(program, step, area, octaves, heights, sums);
    return heights;
}
