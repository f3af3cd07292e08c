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
                                   struct tb_rect window, enum tb_region to)
{
    struct tb_planes choice = survey, turns[2];
    for (int i = 0; i < 2; i++)
        turns[i] = tb_program_planes(program, i == (TB_SMOOTH_SWEEPS - 1) % 2 ? to : TB_SCRATCH,
                                     TB_CHOICE_PLANES, survey.texels, 1);
    for (uint32_t sweep = 0; sweep < TB_SMOOTH_SWEEPS; sweep++) {
        struct tb_step step = {.kernel = TB_KERNEL_smooth,
                               .pitch = window.width,
                               .sweep = sweep,
                               .parity = (window.x + window.y + sweep) % 2};
        tb_program_add(program, step, choice, turns[sweep % 2], survey);
        choice = turns[sweep % 2];
    }
    return choice;
}

struct tb_choice tb_add_choice(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, struct tb_rect window,
                               bool smooth, enum tb_region to)
{
    size_t pitch = window.width;
    struct tb_planes survey =
        tb_program_planes(program, TB_SCRATCH, TB_SURVEY_PLANES, weights.texels - pitch, 1);
    struct tb_step step = {.kernel = TB_KERNEL_survey, .pitch = pitch, .layers = layer_count};
    tb_program_add(program, step, weights, survey, layers);

    struct tb_choice choice = {
        .pairs = smooth ? add_sweeps(program, survey, window, to) : survey,
        .verdict =
            tb_program_planes(program, TB_OUTPUT, TB_VERDICT_PLANES, survey.texels - pitch, 1),
    };
    step = (struct tb_step){.kernel = TB_KERNEL_judge, .pitch = pitch};
    tb_program_add(program, step, choice.pairs, choice.verdict, survey);
    choice.pairs.count = TB_AT_SHARE;
    return choice;
}
