#include "stage/weight_planes.h"

#include <string.h>

int tb_select_margin(enum tb_select select)
{
    static const int margins[] = {[TB_SELECT_TOP2] = 0};
    return margins[select];
}

void tb_weight_planes_plan(struct tb_weight_planes *planes, struct tb_program *program,
                           struct tb_map *map, struct tb_rect window, enum tb_select select)
{
    planes->map = map;
    planes->window = window;
    planes->held = tb_rect_grow(window, tb_select_margin(select));
    int count = 0;
    for (int layer = 0; layer < tb_map_shape(map)->bands; layer++)
        if (layer == 0 || !tb_map_is_zero(map, planes->held, layer))
            planes->layers[count++] = layer;
    planes->weights = tb_program_planes(program, TB_INPUT, count, tb_area(planes->held), 1);
    planes->numbers = tb_program_planes(program, TB_INPUT, 1, count, sizeof planes->layers[0]);
}

struct tb_planes tb_weight_planes_derive(const struct tb_weight_planes *planes,
                                         struct tb_program *program, enum tb_select select,
                                         enum tb_region to)
{
    (void)select;
    return tb_add_derive(program, planes->weights, planes->numbers,
                         tb_map_shape(planes->map)->bands, to);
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
