#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

static void merge(void *fact, const void *more)
{
    struct tb_extremes *all = fact;
    const struct tb_extremes *part = more;
    all->lowest = all->count ? fmin(all->lowest, part->lowest) : part->lowest;
    all->highest = all->count ? fmax(all->highest, part->highest) : part->highest;
    all->voids += part->voids;
    all->outside += part->outside;
    all->count += part->count;
}

static double value_at(const struct tb_work *work, size_t i)
{
    enum tb_cell cell = work->node->shape.cell;
    return cell == TB_CELL_F32  ? (double)((const float *)work->out)[i]
           : cell == TB_CELL_U8 ? ((const uint8_t *)work->out)[i]
                                : ((const uint32_t *)work->out)[i];
}

static bool fill(struct tb_work *work)
{
    const double *limits = work->params;
    struct tb_extremes part = {INFINITY, -INFINITY, .count = work->count};
    if (!tb_read_input(work, 0, work->area, work->band, work->out))
        return false;
    if (work->node->shape.cell == TB_CELL_F32) {
        struct tb_survey survey;
        TB_BEST(tb_survey_floats, &survey, work->out, work->count);
        /* Adding zero makes -0 into 0, which would otherwise depend on the order of the tiles. */
        part = (struct tb_extremes){survey.lowest + 0.0, survey.highest + 0.0, survey.voids, 0,
                                    work->count};
    } else {
        for (size_t i = 0; i < work->count; i++) {
            part.lowest = TB_MIN(part.lowest, value_at(work, i));
            part.highest = TB_MAX(part.highest, value_at(work, i));
        }
    }
    for (size_t i = 0; (part.lowest < limits[0] || part.highest > limits[1]) && i < work->count;
         i++)
        part.outside += value_at(work, i) < limits[0] || value_at(work, i) > limits[1];
    tb_report(work, &part);
    return true;
}

static const struct tb_op op = {"the range that is checked", .fill = fill, .by_band = true,
                                .fact_size = sizeof(struct tb_extremes), .merge = merge};

struct tb_node *tb_survey(struct tb_node *input, double low, double high, struct tb_error *err)
{
    const double limits[] = {low, high};
    return tb_node_new(&op, tb_shape_of(input), TB_INPUTS(input), TB_PARAMS(limits), err);
}

struct tb_extremes tb_extremes_of(const struct tb_node *survey)
{
    const struct tb_extremes *fact = survey->fact;
    return fact->count ? *fact : (struct tb_extremes){INFINITY, -INFINITY, 0, 0, 0};
}

bool tb_find_extremes(int jobs, struct tb_node *input, double low, double high,
                      struct tb_extremes *found, struct tb_error *err)
{
    struct tb_node *survey = tb_survey(input, low, high, err);
    bool ok = survey && tb_sweep(jobs, TB_INPUTS(survey), NULL, err);
    *found = ok ? tb_extremes_of(survey) : (struct tb_extremes){0};
    tb_node_close(survey);
    return ok;
}
