/* Control words, taken apart into the maps from which any layout can be packed. */
#include "ops/control.h"

#include "graph/work.h"

#include <math.h>
#include <string.h>

static struct tb_node *unpacking(const struct tb_op *op, struct tb_node *words,
                                 struct tb_shape shape, const struct tb_layout *layout,
                                 uint32_t choice, struct tb_error *err)
{
    struct tb_node *node = tb_node_new(op, shape, TB_INPUTS(words), TB_PARAMS(choice), err);
    return tb_depend_on_layout(tb_with_state(node, layout), layout);
}

/* The overlay's weight, of 255. */
static int overlay_weight(struct tb_texel texel)
{
    return (int)lrint(texel.blend * UINT8_MAX);
}

static void merge_censuses(void *fact, const void *more)
{
    struct tb_word_census *all = fact;
    const struct tb_word_census *part = more;
    all->last_layer = TB_MAX(all->last_layer, part->last_layer);
    all->varied |= part->varied;
}

static bool take_census(struct tb_work *work)
{
    const uint32_t *neutral = work->params, *words = work->out;
    struct tb_word_census census = {0};
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    for (size_t i = 0; i < work->count; i++) {
        struct tb_texel texel = tb_layout_unpack(work->node->state, words[i]);
        int last = overlay_weight(texel) > 0 ? TB_MAX(texel.base, texel.overlay) : texel.base;
        merge_censuses(&census, &(struct tb_word_census){last, words[i] ^ *neutral});
    }
    tb_report(work, &census);
    return true;
}

struct tb_node *tb_count_words(struct tb_node *words, const struct tb_layout *layout,
                               uint32_t neutral, struct tb_error *err)
{
    static const struct tb_op op = {"the layout that is counted", .fill = take_census,
                                    .fact_size = sizeof(struct tb_word_census),
                                    .merge = merge_censuses};
    return unpacking(&op, words, tb_shape_of(words), layout, neutral, err);
}

static bool fill_weights(struct tb_work *work)
{
    size_t count = work->count;
    int last = work->node->shape.bands - 1;
    uint8_t *weights = memset(work->out, 0, count * (last + 1));
    const uint32_t *words = tb_window(work, 0, 0);
    for (size_t i = 0; words && i < count; i++) {
        struct tb_texel texel = tb_layout_unpack(work->node->state, words[i]);
        int share = overlay_weight(texel);
        weights[TB_MIN(texel.base, last) * count + i] = UINT8_MAX - share;
        weights[TB_MIN(texel.overlay, last) * count + i] += share;
    }
    return words;
}

struct tb_node *tb_unpack_weights(struct tb_node *words, const struct tb_layout *layout,
                                  int layer_count, struct tb_error *err)
{
    static const struct tb_op op = {"--from-layout, or the number of layers", .fill = fill_weights};
    return unpacking(&op, words, tb_shape_like(words, layer_count, TB_CELL_U8), layout, 0, err);
}

static bool fill_field(struct tb_work *work)
{
    const struct tb_layout *layout = work->node->state;
    const uint32_t field = *(const uint32_t *)work->params, *words = tb_window(work, 0, 0);
    for (size_t i = 0; words && i < work->count; i++) {
        struct tb_texel texel = tb_layout_unpack(layout, words[i]);
        if (field == TB_HOLE || field == TB_NAVIGABLE)
            ((uint8_t *)work->out)[i] = field == TB_HOLE ? texel.hole : texel.navigable;
        else if (field == TB_ROTATION || field == TB_SCALE)
            ((float *)work->out)[i] = (float)(field == TB_ROTATION ? texel.turns : texel.scale);
        else
            ((uint32_t *)work->out)[i] = tb_field_get(&layout->fields[field], words[i]);
    }
    return words;
}

struct tb_node *tb_unpack_field(struct tb_node *words, const struct tb_layout *layout, int field,
                                struct tb_error *err)
{
    static const struct tb_op op = {"--from-layout", .fill = fill_field};
    enum tb_cell cell = field >= TB_FIRST_CUSTOM ? TB_CELL_U32
                        : field >= TB_HOLE       ? TB_CELL_U8
                                                 : TB_CELL_F32;
    return unpacking(&op, words, tb_shape_like(words, 1, cell), layout, field, err);
}
