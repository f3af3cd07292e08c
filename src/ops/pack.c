#include "ops/control.h"

#include "graph/chain.h"

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    struct tb_planes inputs[2] = {0};
    for (int i = 0; i < link->node->input_count; i++)
        inputs[i] = tb_chain_add(chain, link->node->inputs[i], link->area, TB_SCRATCH);
    return tb_add_pack(chain->program, inputs[0], inputs[1], link->node->state, to);
}

static const struct tb_op op = {"--layout or --order", .plan = plan};

struct tb_node *tb_pack_words(struct tb_inputs inputs, const struct tb_pack_rule *rule,
                              struct tb_device *device, struct tb_error *err)
{
    const uint32_t choices[] = {rule->order, rule->layer_count, rule->fill};
    struct tb_node *node = tb_node_new(&op, tb_shape_like(inputs.nodes[0], 1, TB_CELL_U32), inputs,
                                       TB_PARAMS(choices), err);
    return tb_depend_on_layout(tb_with_state(tb_on_device(node, device), rule), rule->layout);
}

struct tb_node *tb_depend_on_layout(struct tb_node *node, const struct tb_layout *layout)
{
    for (const struct tb_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++)
        tb_depend_on(node, (int[]){field->bits ? field->offset : 0, field->bits}, sizeof(int[2]));
    /* A table of scales is a preset's, so one entry tells it from the others. */
    const double facts[] = {layout->avoid_nan, layout->scale_table ? 0 : layout->scale_min,
                            layout->scale_table ? layout->scale_table[1] : layout->scale_step};
    return tb_depend_on(node, facts, sizeof facts);
}
