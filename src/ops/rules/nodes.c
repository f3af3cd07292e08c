#include "ops/rules/rules.h"

#include "graph/work.h"

#include <stdlib.h>
#include <string.h>

enum { HEIGHTS, UNDER, FIRST_MASK };

/* Mirrors a line of samples through each of its two end points, so a slope carries straight on. */
static void extend(float *line, ptrdiff_t step, int first, int last, int length)
{
    for (int i = 0; i < first; i++)
        line[i * step] = 2 * line[first * step] - line[TB_MIN(2 * first - i, last) * step];
    for (int i = last + 1; i < length; i++)
        line[i * step] = 2 * line[last * step] - line[TB_MAX(2 * last - i, first) * step];
}

struct ruled {
    struct tb_rules_place place;
    int64_t halo;
};

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct ruled *ruled = node->params;
    return tb_rect_grow(area, input == HEIGHTS ? (int)ruled->halo : 0);
}

static struct tb_rules_window window_of(const struct tb_work *work)
{
    const struct ruled *ruled = work->params;
    const struct tb_rules_place *place = &ruled->place;
    return (struct tb_rules_window){work->area.width,
                                    work->area.height,
                                    place->origin[0] + work->area.x,
                                    place->origin[1] + work->area.y,
                                    (int)ruled->halo,
                                    .spacing = place->spacing,
                                    .height_min = place->height_min,
                                    .height_max = place->height_max};
}

/* Past the ground's end it keeps its slope, so that the border is painted like the rest. */
static const float *read_heights(struct tb_work *work)
{
    struct tb_rect wide = needs(work->node, HEIGHTS, work->area);
    struct tb_rect real = tb_rect_move(tb_rect_meet(wide, work->node->reach), -wide.x, -wide.y);
    float *samples = tb_window(work, HEIGHTS, 0);
    for (int y = real.y; samples && y < real.y + real.height; y++)
        extend(samples + (size_t)y * wide.width, 1, real.x, real.x + real.width - 1, wide.width);
    for (int x = 0; samples && x < wide.width; x++)
        extend(samples + x, wide.width, real.y, real.y + real.height - 1, wide.height);
    return samples;
}

static void depend_on_rule(struct tb_node *node, const struct tb_rule *rule)
{
    const double facts[] = {rule->layer,   rule->mask,       rule->invert_mask,
                            rule->opacity, rule->noise_size, rule->noise_seed};
    tb_depend_on(node, facts, sizeof facts);
    for (int measure = 0; measure < TB_MEASURE_COUNT; measure++) {
        const struct tb_condition *condition = &rule->conditions[measure];
        const struct tb_amount *edges[] = {&condition->min, &condition->max, &condition->soft};
        tb_depend_on(node, &condition->given, sizeof condition->given);
        for (size_t i = 0; i < TB_COUNT(edges) + TB_SHIFT_COUNT; i++) {
            const struct tb_amount *amount =
                i < TB_COUNT(edges) ? edges[i] : &condition->shifts[i - TB_COUNT(edges)];
            tb_depend_on(node, (double[]){amount->value, amount->share}, sizeof(double[2]));
        }
    }
}

static struct tb_node *ruled_node(const struct tb_op *op, const struct tb_rules *rules,
                                  struct tb_rules_place place, struct tb_inputs inputs,
                                  struct tb_shape shape, struct tb_error *err)
{
    struct ruled ruled = {place, tb_rules_halo(rules, place.spacing)};
    struct tb_rect ground = inputs.count ? tb_ground_of(inputs.nodes[HEIGHTS]) : tb_bounds(shape);
    struct tb_node *node = tb_node_new(op, shape, inputs, TB_PARAMS(ruled), err);
    const double facts[] = {rules->given_count,      rules->seed,
                            rules->slope_radius,     rules->paint_slope_radius,
                            rules->curvature_radius, rules->noise_size};
    return tb_limit(tb_depend_on(tb_with_state(node, rules), facts, sizeof facts), ground,
                    TB_REPEATS);
}

static bool paint(struct tb_work *work)
{
    const struct tb_rules *rules = work->node->state;
    struct tb_rules_window window = window_of(work);
    uint8_t *masks = tb_borrow(work, rules->mask_count, work->count);
    bool ok = masks && (!rules->given_count ||
                        tb_read_input(work, UNDER, work->area, TB_ALL_BANDS, work->out));
    if (!ok || rules->rule_count == 0)
        return ok;
    for (int i = 0, input = FIRST_MASK; ok && i < rules->mask_count; i++) {
        uint8_t *mask = masks + i * work->count;
        if (rules->mask_layers[i] >= 0)
            memcpy(mask, (uint8_t *)work->out + rules->mask_layers[i] * work->count, work->count);
        else
            ok = tb_read_input(work, input++, work->area, 0, mask);
    }
    window.masks = masks;
    if (ok && tb_rules_use_flow(rules))
        ok = (window.flow = tb_window(work, work->node->input_count - 1, 0));
    struct tb_buffer scratch = {0};
    ok = ok && (window.heights = read_heights(work)) &&
         tb_rules_paint(rules, &window, work->out, &scratch, work->err);
    free(scratch.data);
    return ok;
}

struct tb_node *tb_paint_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                  struct tb_inputs inputs, struct tb_error *err)
{
    static const struct tb_op op = {"a rule, or the range of heights", needs, .fill = paint};
    struct tb_shape shape = tb_shape_like(inputs.nodes[HEIGHTS], rules->layer_count, TB_CELL_U8);
    struct tb_node *node = ruled_node(&op, rules, place, inputs, shape, err);
    for (int i = 0; i < rules->rule_count; i++)
        depend_on_rule(node, &rules->rules[i]);
    return tb_depend_on(node, rules->mask_layers, rules->mask_count * sizeof *rules->mask_layers);
}

static bool narrow(struct tb_work *work)
{
    struct tb_rules_window window = window_of(work);
    memset(work->out, 1, work->count);
    if ((work->node->input_count > UNDER &&
         !tb_read_input(work, UNDER, work->area, 0, work->out)) ||
        !(window.heights = read_heights(work)))
        return false;
    tb_rules_navigable(work->node->state, &window, work->out);
    return true;
}

struct tb_node *tb_navigable_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                      struct tb_inputs inputs, struct tb_error *err)
{
    static const struct tb_op op = {"the navigable slope", needs, .fill = narrow};
    struct tb_shape shape = tb_shape_like(inputs.nodes[HEIGHTS], 1, TB_CELL_U8);
    place.height_min = place.height_max = 0;
    return tb_depend_on(ruled_node(&op, rules, place, inputs, shape, err), &rules->navigable_slope,
                        sizeof rules->navigable_slope);
}

static bool vary(struct tb_work *work, const struct tb_variation *variation)
{
    struct tb_rules_window window = window_of(work);
    tb_rules_vary(work->node->state, variation, &window, work->out);
    return true;
}

static bool vary_rotation(struct tb_work *work)
{
    return vary(work, &((const struct tb_rules *)work->node->state)->rotation);
}

static bool vary_scale(struct tb_work *work)
{
    return vary(work, &((const struct tb_rules *)work->node->state)->scale);
}

struct tb_node *tb_vary_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                 const struct tb_variation *variation, struct tb_size size,
                                 struct tb_error *err)
{
    static const struct tb_op ops[] = {{"the variation of rotation", .fill = vary_rotation},
                                       {"the variation of scale", .fill = vary_scale}};
    const double facts[] = {variation->size, variation->min, variation->max};
    struct tb_shape shape = {size.width, size.height, 1, TB_CELL_F32};
    place.height_min = place.height_max = 0;
    return tb_depend_on(
        ruled_node(&ops[variation == &rules->scale], rules, place, TB_NO_INPUTS, shape, err), facts,
        sizeof facts);
}
