#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

struct marking {
    float nodata;
    int alpha_band; /* or -1 */
};

static bool fill(struct tb_work *work)
{
    const struct marking *marking = work->params;
    float *values = work->out;
    if (!tb_read_floats(work, 0, work->area, work->band, values))
        return false;
    if (!isnan(marking->nodata) || work->node->inputs[0]->shape.cell == TB_CELL_F32)
        TB_BEST(tb_mark_voids, values, work->count, marking->nodata);
    if (work->band >= marking->alpha_band)
        return true;
    float *alpha = tb_borrow(work, work->count, sizeof *alpha);
    if (!alpha || !tb_read_floats(work, 0, work->area, marking->alpha_band, alpha))
        return false;
    for (size_t i = 0; i < work->count; i++)
        values[i] = alpha[i] > 0 ? values[i] : NAN;
    return true;
}

static const struct tb_op op = {"what marks a void", .fill = fill, .by_band = true};

struct tb_node *tb_values(struct tb_node *cells, float nodata, bool by_alpha, struct tb_error *err)
{
    struct tb_shape shape = tb_shape_like(cells, tb_shape_of(cells).bands, TB_CELL_F32);
    struct marking marking = {nodata, by_alpha ? shape.bands - 1 : -1};
    return tb_limit(tb_node_new(&op, shape, TB_INPUTS(cells), TB_PARAMS(marking), err),
                    tb_bounds(shape), TB_VOID_BEYOND);
}
