/* Any word may be a real one, so words are resampled in parts that leave room for a void. */
#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

static bool split(struct tb_work *work)
{
    const uint32_t *words = tb_window(work, 0, 0);
    for (size_t i = 0; words && i < work->count; i++)
        ((float *)work->out)[i] = (float)(words[i] >> 16 * work->band & UINT16_MAX);
    return words;
}

static const struct tb_op split_op = {"the type of a map of words", .fill = split, .by_band = true};

struct tb_node *tb_split_words(struct tb_node *cells, struct tb_error *err)
{
    struct tb_shape shape = tb_shape_like(cells, 2, TB_CELL_F32);
    return tb_limit(tb_node_new(&split_op, shape, TB_INPUTS(cells), TB_NO_PARAMS, err),
                    tb_bounds(shape), TB_VOID_BEYOND);
}

struct joining {
    int bits;
    uint32_t for_void;
};

static bool join(struct tb_work *work)
{
    const struct joining *rule = work->params;
    uint32_t *words = work->out;
    float *values = tb_borrow(work, work->count, sizeof *values);
    for (int part = 0; part < TB_MIN(work->node->inputs[0]->shape.bands, 32 / rule->bits); part++) {
        if (!values || !tb_read_input(work, 0, work->area, part, values))
            return false;
        for (size_t i = 0; i < work->count; i++)
            words[i] = isnan(values[i])
                           ? rule->for_void
                           : (part ? words[i] : 0) | (uint32_t)(uint16_t)(int32_t)values[i]
                                                         << part * rule->bits;
    }
    return true;
}

static const struct tb_op join_op = {"the word for no ground", .fill = join};

struct tb_node *tb_join_words(struct tb_node *parts, int bits, uint32_t for_void,
                              struct tb_error *err)
{
    struct joining rule = {bits, for_void};
    return tb_node_new(&join_op, tb_shape_like(parts, 1, TB_CELL_U32), TB_INPUTS(parts),
                       TB_PARAMS(rule), err);
}
