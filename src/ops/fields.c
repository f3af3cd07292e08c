/* Rotation, scale, flags and custom fields are quantised on the processor, and the pack kernel ORs
 * them in. */
#include "ops/control.h"

#include "graph/work.h"

static void add_field(const struct tb_layout *layout, int id, const void *samples, size_t count,
                      uint32_t *words)
{
    const struct tb_field field = layout->fields[id];
    const float *numbers = samples;
    const uint8_t *flags = samples;
    const uint32_t *values = samples;
    for (size_t i = 0; i < count; i++)
        words[i] |=
            tb_field_put(&field, id == TB_ROTATION      ? tb_layout_rotation(layout, numbers[i])
                                 : id == TB_SCALE       ? tb_layout_scale(layout, numbers[i])
                                 : id < TB_FIRST_CUSTOM ? flags[i] != 0
                                                        : TB_MIN(values[i], tb_field_max(&field)));
}

struct field_list {
    uint32_t fill;
    int ids[TB_MAX_FIELDS];
};

static bool fill(struct tb_work *work)
{
    const struct field_list *list = work->params;
    uint32_t *words = work->out;
    void *samples = tb_borrow(work, work->count, sizeof *words);
    for (size_t i = 0; i < work->count; i++)
        words[i] = list->fill;
    for (int i = 0; i < work->node->input_count; i++) {
        if (!samples || !tb_read_input(work, i, work->area, 0, samples))
            return false;
        add_field(work->node->state, list->ids[i], samples, work->count, words);
    }
    return true;
}

static const struct tb_op op = {"the layout's fields", .fill = fill};

struct tb_node *tb_quantise_fields(struct tb_inputs maps, const int *ids,
                                   const struct tb_layout *layout, uint32_t fill_word,
                                   struct tb_error *err)
{
    struct field_list list = {.fill = fill_word};
    for (int i = 0; i < maps.count; i++)
        list.ids[i] = ids[i];
    struct tb_node *node =
        tb_node_new(&op, tb_shape_like(maps.nodes[0], 1, TB_CELL_U32), maps, TB_PARAMS(list), err);
    return tb_depend_on_layout(tb_with_state(node, layout), layout);
}
