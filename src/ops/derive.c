#include "ops/control.h"

#include "compute/choice.h"
#include "graph/chain.h"
#include "kernels/choice.h"
#include "kernels/verdict.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    const struct tb_derive_rule *rule = node->params;
    bool smooth = rule->select == TB_SELECT_SMOOTH;
    return smooth || rule->judged ? tb_choice_window(area, smooth) : area;
}

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    const struct tb_derive_rule *rule = link->node->params;
    struct tb_node *weights = link->node->inputs[0];
    struct tb_rect wider = needs(link->node, 0, link->area);
    int layers = weights->shape.bands, present = 0;
    for (int layer = 0; layer < layers && present <= 2; layer++)
        present += !tb_is_zero(weights, wider, layer);
    /* Two layers lose nothing, so there is nothing to smooth or to judge. */
    const struct tb_link *held =
        tb_chain_add_present(chain, weights, present > 2 ? wider : link->area);
    if (held->area.width == link->area.width)
        return tb_add_derive(chain->program, held->planes, held->numbers, layers, to);
    /* The sweeps' chessboard lies on all the ground, so that neighbouring terrains agree. */
    struct tb_choice choice =
        tb_add_choice(chain->program, held->planes, held->numbers, layers,
                      tb_rect_move(held->area, rule->odd, 0), rule->select == TB_SELECT_SMOOTH);
    if (rule->judged)
        link->aside = tb_add_judge(chain->program, &choice);
    link->aside_area = held->area;
    return tb_add_crop(chain->program, choice.chosen, held->area, link->area, to);
}

static void count(struct tb_chain *chain, const struct tb_link *link, struct tb_rect part)
{
    const struct tb_derive_rule *rule = link->node->params;
    struct tb_shape shape = link->node->shape;
    uint64_t sums[2] = {0};
    for (int y = part.y; link->aside.count && y < part.y + part.height; y++) {
        size_t start = tb_index_in(link->aside_area, part.x, y);
        const uint8_t *dropped = tb_job_plane(chain->job, link->aside, TB_AT_DROPPED);
        const uint8_t *edges = tb_job_plane(chain->job, link->aside, TB_AT_FALSE_EDGES);
        /* No edge leads out of the terrain. */
        uint8_t mask = TB_FALSE_EAST | (y + 1 < shape.height ? TB_FALSE_SOUTH : 0);
        TB_BEST(tb_sum_verdicts, dropped + start, edges + start, part.width, mask, sums);
        if (part.x + part.width == shape.width)
            sums[1] -= edges[start + part.width - 1] & TB_FALSE_EAST;
    }
    if (rule->judged)
        tb_add_part(link->node, &(struct tb_tally){tb_area(part), sums[1], sums[0]},
                    chain->reports);
}

static void merge(void *fact, const void *more)
{
    struct tb_tally *all = fact;
    const struct tb_tally *part = more;
    all->texels += part->texels;
    all->false_edges += part->false_edges;
    all->dropped += part->dropped;
}

static const struct tb_op op = {
    "--select",    needs, .plan = plan, .count = count, .fact_size = sizeof(struct tb_tally),
    .merge = merge};

struct tb_node *tb_derive_pairs(struct tb_node *weights, struct tb_derive_rule rule,
                                struct tb_device *device, struct tb_error *err)
{
    struct tb_node *node = tb_node_new(&op, tb_shape_like(weights, 4, TB_CELL_U8),
                                       TB_INPUTS(weights), TB_PARAMS(rule), err);
    return tb_on_device(node, device);
}
