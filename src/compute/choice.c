#include "compute/choice.h"

#include "kernels/smooth_texel.h"

struct tb_rect tb_choice_window(struct tb_rect rect, bool smooth)
{
    /* Each sweep looks one texel further. Edges reach one more east and south, and a survey is a
     * row shorter than its weights. */
    struct tb_rect window = tb_rect_grow(rect, smooth ? TB_SMOOTH_SWEEPS : 0);
    window.width += 1;
    window.height += 2;
    window.width |= smooth; /* with an odd pitch, every other index is a chessboard's colour */
    return window;
}

static struct tb_planes add_sweeps(struct tb_program *program, struct tb_planes survey,
                                   struct tb_rect window)
{
    struct tb_planes chosen = survey, turns[2];
    for (int i = 0; i < 2; i++)
        turns[i] = tb_program_planes(program, TB_SCRATCH, TB_CHOICE_PLANES, survey.texels, 1);
    for (uint32_t sweep = 0; sweep < TB_SMOOTH_SWEEPS; sweep++) {
        struct tb_step step = {.kernel = TB_KERNEL_smooth,
                               .pitch = window.width,
                               .sweep = sweep,
                               .parity = (window.x + window.y + sweep) % 2};
        tb_program_add(program, step, chosen, turns[sweep % 2], survey);
        chosen = turns[sweep % 2];
    }
    return chosen;
}

struct tb_choice tb_add_choice(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, struct tb_rect window,
                               bool smooth)
{
    struct tb_planes survey =
        tb_program_planes(program, TB_SCRATCH, TB_SURVEY_PLANES, weights.texels - window.width, 1);
    struct tb_step step = {
        .kernel = TB_KERNEL_survey, .pitch = window.width, .layers = layer_count};
    tb_program_add(program, step, weights, survey, layers);
    struct tb_choice choice = {window, survey,
                               smooth ? add_sweeps(program, survey, window) : survey};
    choice.chosen.count = TB_AT_SHARE; /* the pairs; kernels find the other planes by the stride */
    return choice;
}

struct tb_planes tb_add_judge(struct tb_program *program, const struct tb_choice *choice)
{
    struct tb_step step = {.kernel = TB_KERNEL_judge, .pitch = choice->window.width};
    struct tb_planes verdict = tb_program_planes(program, TB_OUTPUT, TB_VERDICT_PLANES,
                                                 choice->survey.texels - step.pitch, 1);
    tb_program_add(program, step, choice->chosen, verdict, choice->survey);
    return verdict;
}

struct tb_planes tb_add_crop(struct tb_program *program, struct tb_planes planes,
                             struct tb_rect held, struct tb_rect rect, enum tb_region to)
{
    struct tb_planes cropped = tb_program_planes(program, to, planes.count, tb_area(rect), 1);
    struct tb_step step = {
        .kernel = TB_KERNEL_crop, .width = rect.width, .height = rect.height, .pitch = held.width};
    planes.offset += (size_t)(rect.y - held.y) * held.width + rect.x - held.x;
    tb_program_add(program, step, planes, cropped, (struct tb_planes){0});
    return cropped;
}
