#include "graph/node.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static size_t aligned(size_t size)
{
    return (size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

struct tb_node *tb_node_new(const struct tb_op *op, struct tb_shape shape, struct tb_inputs inputs,
                            struct tb_params params, struct tb_error *err)
{
    bool complete = true;
    for (int i = 0; i < inputs.count; i++)
        complete &= inputs.nodes[i] != NULL;
    size_t params_at = aligned(sizeof(struct tb_node)), fact_at = params_at + aligned(params.size);
    size_t inputs_at = fact_at + aligned(op->fact_size);
    char *memory = complete ? tb_alloc(1, inputs_at + inputs.count * sizeof(void *), err) : NULL;
    if (!memory) {
        for (int i = 0; i < inputs.count; i++)
            tb_node_close(inputs.nodes[i]);
        return NULL;
    }
    struct tb_node *node = (struct tb_node *)memory;
    *node = (struct tb_node){
        .op = op,
        .shape = shape,
        .inputs = (struct tb_node **)(memory + inputs_at),
        .input_count = inputs.count,
        .params = params.size ? memcpy(memory + params_at, params.bytes, params.size) : NULL,
        .subject = op->subject,
        .signature = tb_hash(op->subject, strlen(op->subject), 0),
        .by_band = op->by_band || (op->passes_bands && inputs.nodes[0]->by_band),
        .fact = memory + fact_at,
        .lock = TB_MUTEX_INIT,
        .users = 1,
    };
    for (int i = 0; i < inputs.count; i++)
        node->inputs[i] = inputs.nodes[i];
    return tb_depend_on(tb_depend_on(node, &shape, sizeof shape), params.bytes, params.size);
}

struct tb_node *tb_share(struct tb_node *node)
{
    if (node)
        node->users++;
    return node;
}

struct tb_node *tb_with_state(struct tb_node *node, const void *state)
{
    if (node)
        node->state = state;
    return node;
}

struct tb_node *tb_on_device(struct tb_node *node, struct tb_device *device)
{
    if (node)
        node->device = device;
    return node;
}

struct tb_node *tb_depend_on(struct tb_node *node, const void *bytes, size_t size)
{
    if (node && size > 0)
        node->signature = tb_hash(bytes, size, node->signature);
    return node;
}

struct tb_node *tb_limit(struct tb_node *node, struct tb_rect reach, enum tb_edge edge)
{
    if (node) {
        node->reach = reach;
        node->edge = edge;
    }
    return tb_depend_on(tb_depend_on(node, &reach, sizeof reach), &edge, sizeof edge);
}

void tb_node_close(struct tb_node *node)
{
    if (!node || --node->users > 0)
        return;
    if (node->op->close && node->state)
        node->op->close((void *)node->state);
    for (int i = 0; i < node->input_count; i++)
        tb_node_close(node->inputs[i]);
    free(node);
}

struct tb_shape tb_shape_of(const struct tb_node *node)
{
    return node ? node->shape : (struct tb_shape){0};
}

struct tb_shape tb_shape_like(const struct tb_node *node, int bands, enum tb_cell cell)
{
    return (struct tb_shape){tb_shape_of(node).width, tb_shape_of(node).height, bands, cell};
}

struct tb_rect tb_ground_of(const struct tb_node *node)
{
    return node && node->edge != TB_ENDLESS ? node->reach : tb_bounds(tb_shape_of(node));
}

struct tb_rect tb_asked_of(const struct tb_node *node, struct tb_rect area)
{
    struct tb_rect reach = node->reach;
    if (node->edge == TB_ENDLESS || tb_area(area) == 0)
        return area;
    if (node->edge == TB_VOID_BEYOND)
        return tb_rect_meet(area, reach);
    int x = TB_CLAMP(area.x, reach.x, reach.x + reach.width - 1);
    int y = TB_CLAMP(area.y, reach.y, reach.y + reach.height - 1);
    int right = TB_CLAMP(area.x + area.width, reach.x + 1, reach.x + reach.width);
    int bottom = TB_CLAMP(area.y + area.height, reach.y + 1, reach.y + reach.height);
    return (struct tb_rect){x, y, right - x, bottom - y};
}

struct tb_rect tb_needs(const struct tb_node *node, int input, struct tb_rect area)
{
    return node->op->needs ? node->op->needs(node, input, area) : area;
}

int tb_tiles_across(const struct tb_shape *shape)
{
    return tb_ceil_div(shape->width, TB_TILE);
}

size_t tb_tile_count(const struct tb_shape *shape)
{
    return (size_t)tb_tiles_across(shape) * tb_ceil_div(shape->height, TB_TILE);
}

size_t tb_tile_at(const struct tb_shape *shape, int x, int y)
{
    return (size_t)(y / TB_TILE) * tb_tiles_across(shape) + x / TB_TILE;
}

struct tb_rect tb_tile_rect(const struct tb_shape *shape, size_t tile)
{
    size_t across = tb_tiles_across(shape);
    int x = (int)(tile % across) * TB_TILE, y = (int)(tile / across) * TB_TILE;
    return tb_rect_meet((struct tb_rect){x, y, TB_TILE, TB_TILE}, tb_bounds(*shape));
}

struct tb_rect tb_tiles_under(struct tb_rect rect)
{
    int left = rect.x / TB_TILE, top = rect.y / TB_TILE;
    return (struct tb_rect){left, top, tb_ceil_div(rect.x + rect.width, TB_TILE) - left,
                            tb_ceil_div(rect.y + rect.height, TB_TILE) - top};
}
