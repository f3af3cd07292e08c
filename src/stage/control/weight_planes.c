#include "stage/control/weight_planes.h"

#include "compute/choice.h"
#include "kernels/choice.h"
#include "kernels/verdict.h"

#include <string.h>

void tb_weight_planes_plan(struct tb_weight_planes *planes, struct tb_program *program,
                           struct tb_map *map, struct tb_rect window, enum tb_select select,
                           struct tb_tally *tally)
{
    *planes = (struct tb_weight_planes){.map = map, .window = window, .tally = tally};
    bool smooth = select == TB_SELECT_SMOOTH;
    struct tb_rect wider = smooth || tally ? tb_choice_window(window, smooth) : window;
    int count = 0, present = 0;
    for (int layer = 0; layer < tb_map_shape(map)->bands; layer++) {
        bool there = !tb_map_is_zero(map, wider, layer);
        present += there;
        if (layer == 0 || there)
            planes->layers[count++] = layer;
    }
    /* Two layers lose nothing, so there is nothing to smooth or to judge. */
    planes->smooth = smooth && present > 2;
    planes->held = present > 2 ? wider : window;
    planes->weights = tb_program_planes(program, TB_INPUT, count, tb_area(planes->held), 1);
    planes->numbers = tb_program_planes(program, TB_INPUT, 1, count, sizeof planes->layers[0]);
}

struct tb_planes tb_weight_planes_derive(struct tb_weight_planes *planes,
                                         struct tb_program *program, enum tb_region to)
{
    int layer_count = tb_map_shape(planes->map)->bands;
    if (planes->held.width == planes->window.width)
        return tb_add_derive(program, planes->weights, planes->numbers, layer_count, to);
    /* The sweeps' chessboard lies on all the ground, so that neighbouring terrains agree. */
    struct tb_rect board = tb_rect_move(planes->held, tb_map_margin(planes->map)->odd, 0);
    struct tb_choice choice = tb_add_choice(program, planes->weights, planes->numbers, layer_count,
                                            board, planes->smooth);
    if (planes->tally)
        planes->verdict = tb_add_judge(program, &choice);
    return tb_add_crop(program, choice.chosen, planes->held, planes->window, to);
}

bool tb_weight_planes_load(const struct tb_weight_planes *planes, struct tb_job *job,
                           struct tb_error *err)
{
    memcpy(tb_job_plane(job, planes->numbers, 0), planes->layers,
           planes->weights.count * sizeof planes->layers[0]);
    for (int i = 0; i < planes->weights.count; i++)
        if (!tb_map_read(planes->map, planes->held, (int)planes->layers[i],
                         tb_job_plane(job, planes->weights, i), err))
            return false;
    return true;
}

void tb_weight_planes_tally(const struct tb_weight_planes *planes, const struct tb_job *job,
                            struct tb_rect part)
{
    if (!planes->tally)
        return;
    const struct tb_map_shape *shape = tb_map_shape(planes->map);
    const struct tb_rect held = planes->held;
    uint64_t sums[2] = {0};
    for (int y = part.y; planes->verdict.count && y < part.y + part.height; y++) {
        size_t start = (size_t)(y - held.y) * held.width + part.x - held.x;
        const uint8_t *dropped = tb_job_plane(job, planes->verdict, TB_AT_DROPPED);
        const uint8_t *edges = tb_job_plane(job, planes->verdict, TB_AT_FALSE_EDGES);
        /* No edge leads out of the terrain. */
        uint8_t mask = TB_FALSE_EAST | (y + 1 < shape->height ? TB_FALSE_SOUTH : 0);
        TB_BEST(tb_sum_verdicts, dropped + start, edges + start, part.width, mask, sums);
        if (part.x + part.width == shape->width)
            sums[1] -= edges[start + part.width - 1] & TB_FALSE_EAST;
    }
    planes->tally->texels += tb_area(part);
    planes->tally->dropped += sums[0];
    planes->tally->false_edges += sums[1];
}
