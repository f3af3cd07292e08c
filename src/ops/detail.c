#include "ops/landscape.h"

#include "graph/work.h"

#include <math.h>

struct detail {
    int64_t origin[2];
    double deviation, cell, seed;
};

static bool fill(struct tb_work *work)
{
    const struct detail *detail = work->params;
    struct tb_rect area = work->area;
    struct tb_relief relief;
    tb_relief_init(&relief, TB_RELIEF_VALUE, (int)detail->seed, fmax(detail->cell, 2));
    float *noise = tb_borrow(work, area.width, sizeof *noise), *row = work->out;
    if (!noise || !tb_read_input(work, 0, area, 0, row))
        return false;
    for (int y = area.y; y < area.y + area.height; y++, row += area.width) {
        TB_BEST(tb_relief_row, &relief, detail->origin[0] + area.x, detail->origin[1] + y,
                area.width, noise);
        for (int x = 0; x < area.width; x++)
            row[x] += (float)detail->deviation * noise[x];
    }
    return true;
}

static const struct tb_op op = {"--detail or its seed", .fill = fill};

struct tb_node *tb_add_detail(struct tb_node *heights, const struct tb_georef *place, double cell,
                              double deviation, int seed, struct tb_error *err)
{
    struct detail detail = {.deviation = deviation, .cell = cell, .seed = seed};
    tb_georef_origin(place, detail.origin);
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(detail), err);
}
