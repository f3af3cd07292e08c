#include "ops/taps.h"

#include "compute/ground.h"
#include "graph/chain.h"
#include "kernels/enlarge_texel.h"

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    const struct tb_resampled *how = link->node->params;
    struct tb_rect area = link->area, window = tb_resampled_needs(link->node, 0, area);
    struct tb_planes source = tb_chain_add(chain, link->node->inputs[0], window, TB_SCRATCH);
    link->table = tb_program_planes(chain->program, TB_INPUT, 1, (size_t)area.width + area.height,
                                    sizeof(struct tb_enlarging_tap));
    return tb_add_enlarge(chain->program, source, window, link->table, tb_curve_of(how->method),
                          area, to);
}

static struct tb_enlarging_tap *list_taps(struct tb_enlarging_tap *taps, struct tb_tapping tapping,
                                          int first, int count, int first_held)
{
    for (int result = first; result < first + count; result++) {
        struct tb_tap tap = tb_find_tap(&tapping, result);
        int skipped = tap.nearest < 0 ? 0 : first_held;
        *taps++ = (struct tb_enlarging_tap){tap.before - skipped, tap.first - skipped,
                                            tap.last - skipped, (float)(tap.position - tap.before)};
    }
    return taps;
}

static void load(const struct tb_link *link, void *table)
{
    const struct tb_node *node = link->node;
    struct tb_shape source = node->inputs[0]->shape;
    struct tb_rect area = link->area, window = tb_resampled_needs(node, 0, area);
    table = list_taps(table, tb_tapping_of(node->params, source, 0), area.x, area.width, window.x);
    list_taps(table, tb_tapping_of(node->params, source, 1), area.y, area.height, window.y);
}

const struct tb_op tb_enlarge_op = {"the grid", tb_resampled_needs, .keeps_zero = true,
                                    .plan = plan, .load = load};
