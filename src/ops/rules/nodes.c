#include "ops/rules/strokes.h"

#include "compute/ground.h"
#include "graph/chain.h"
#include "kernels/noise.h"
#include "ops/ops.h"

enum { HEIGHTS, UNDER, MASKS, FIELDS };

struct ruled {
    int64_t origin[2], halo;
    double spacing;
};

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct ruled *ruled = node->params;
    return tb_rect_grow(area, input == HEIGHTS ? (int)ruled->halo : 0);
}

/* The heights keep their slope past the ground's end, so that the border is painted like the rest.
 */
static struct tb_node *ruled_node(const struct tb_op *op, struct ruled ruled,
                                  struct tb_node **inputs, int count, int bands,
                                  struct tb_error *err)
{
    struct tb_rect ground = tb_ground_of(inputs[HEIGHTS]);
    struct tb_shape shape = tb_shape_like(inputs[HEIGHTS], bands, TB_CELL_U8);
    inputs[HEIGHTS] = tb_extend(inputs[HEIGHTS], err);
    return tb_limit(
        tb_node_new(op, shape, (struct tb_inputs){inputs, count}, TB_PARAMS(ruled), err), ground,
        TB_REPEATS);
}

struct painting {
    struct tb_strokes strokes;
    int inputs[FIELDS + 1]; /* each one's number among the node's, or 0 where it has none */
};

static struct tb_planes plan_painting(struct tb_chain *chain, struct tb_link *link,
                                      enum tb_region to)
{
    struct tb_node *node = link->node;
    const struct ruled *ruled = node->params;
    const struct painting *painting = node->state;
    struct tb_planes planes[FIELDS + 1] = {
        tb_chain_add(chain, node->inputs[HEIGHTS], needs(node, HEIGHTS, link->area), TB_SCRATCH)};
    for (int i = UNDER; i <= FIELDS; i++)
        if (painting->inputs[i])
            planes[i] = tb_chain_add_input(chain, node->inputs[painting->inputs[i]], link->area);
    link->table = tb_program_planes(chain->program, TB_INPUT, 1,
                                    painting->strokes.size / sizeof(struct tb_paint_stroke),
                                    sizeof(struct tb_paint_stroke));
    struct tb_paint_rule rule = {link->table,
                                 planes[UNDER],
                                 planes[MASKS],
                                 planes[FIELDS],
                                 {ruled->origin[0], ruled->origin[1]},
                                 (int)ruled->halo,
                                 painting->strokes.registers,
                                 node->shape.bands};
    return tb_add_paint(chain->program, planes[HEIGHTS], &rule, link->area, to);
}

static void load_strokes(const struct tb_link *link, void *table)
{
    const struct painting *painting = link->node->state;
    memcpy(table, painting->strokes.list.data, painting->strokes.size);
}

static void close_painting(void *state)
{
    struct painting *painting = state;
    if (painting)
        free(painting->strokes.list.data);
    free(painting);
}

struct tb_node *tb_paint_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                  struct tb_rule_inputs given, struct tb_error *err)
{
    static const struct tb_op op = {"a rule, or the range of heights", needs, .plan = plan_painting,
                                    .load = load_strokes, .close = close_painting};
    struct tb_node *offered[] = {given.heights, given.weights, given.masks, given.fields},
                   *inputs[FIELDS + 1] = {given.heights};
    const bool used[] = {true, rules->given_count > 0, tb_rules_count_mask_files(rules) > 0,
                         tb_rules_use_flow(rules) || tb_rules_use(rules, TB_SEDIMENT)};
    struct painting painting = {0};
    int count = 1;
    for (int i = UNDER; i <= FIELDS; i++)
        if (used[i])
            inputs[painting.inputs[i] = count++] = offered[i];
    struct ruled ruled = {
        {place.origin[0], place.origin[1]}, tb_rules_halo(rules, place.spacing), place.spacing};
    struct tb_node *node = ruled_node(&op, ruled, inputs, count, rules->layer_count, err);
    struct painting *kept = node ? tb_alloc(1, sizeof *kept, err) : NULL;
    if (kept)
        *kept = painting;
    if (tb_with_state(node, kept) && kept && tb_rules_compile(rules, &place, &kept->strokes, err))
        return tb_depend_on(node, kept->strokes.list.data, kept->strokes.size);
    tb_node_close(node);
    return NULL;
}

static bool narrow(struct tb_work *work)
{
    const struct tb_rules *rules = work->node->state;
    const struct ruled *ruled = work->params;
    memset(work->out, 1, work->count);
    const float *heights = tb_window(work, HEIGHTS, 0);
    if (!heights ||
        (work->node->input_count > UNDER && !tb_read_input(work, UNDER, work->area, 0, work->out)))
        return false;
    ptrdiff_t reach = ruled->halo, pitch = work->area.width + 2 * reach;
    float per_run = 1 / (2 * (float)reach * (float)ruled->spacing);
    uint8_t *navigable = work->out;
    for (int y = 0; y < work->area.height; y++)
        for (const float *at = heights + (y + reach) * pitch + reach, *end = at + work->area.width;
             at < end; at++) {
            float rise = tb_rise_of((at[reach] - at[-reach]) * per_run,
                                    (at[reach * pitch] - at[-reach * pitch]) * per_run);
            *navigable++ &= tb_angle(rise, 1) <=
                            rules->navigable_slope + 0.002; /* a ramp right at the limit passes */
        }
    return true;
}

struct tb_node *tb_navigable_by_rules(const struct tb_rules *rules, double spacing,
                                      struct tb_node *heights, struct tb_node *flags,
                                      struct tb_error *err)
{
    static const struct tb_op op = {"the navigable slope", needs, .fill = narrow};
    struct ruled ruled = {.halo = tb_rules_reach(rules->slope_radius, spacing), .spacing = spacing};
    struct tb_node *node =
        ruled_node(&op, ruled, (struct tb_node *[]){heights, flags}, flags ? 2 : 1, 1, err);
    return tb_depend_on(tb_with_state(node, rules), &rules->navigable_slope,
                        sizeof rules->navigable_slope);
}

struct varied {
    int64_t origin[2], stream;
    struct tb_noise patches;
    double min, max;
};

static bool vary(struct tb_work *work)
{
    const struct varied *varied = work->params;
    struct tb_rect area = work->area;
    double unit = varied->stream == TB_ROTATION_STREAM ? 360 : 1;
    uint64_t *hashes = tb_borrow(work, area.width, sizeof *hashes);
    float *values = work->out;
    for (int y = area.y; hashes && y < area.y + area.height; y++) {
        tb_noise_patches(&varied->patches, varied->origin[0] + area.x, varied->origin[1] + y,
                         area.width, hashes);
        for (int x = 0; x < area.width; x++) {
            float share = tb_noise_unit(tb_noise_mix(hashes[x] + varied->stream));
            *values++ = (float)((varied->min + (varied->max - varied->min) * share) / unit);
        }
    }
    return hashes;
}

struct tb_node *tb_vary_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                 const struct tb_variation *variation, struct tb_size size,
                                 struct tb_error *err)
{
    static const struct tb_op ops[] = {{"the variation of rotation", .fill = vary},
                                       {"the variation of scale", .fill = vary}};
    bool is_scale = variation == &rules->scale;
    /* One lattice for both, so that patches of the same size turn and stretch together. */
    struct varied varied = {{place.origin[0], place.origin[1]},
                            is_scale ? TB_SCALE_STREAM : TB_ROTATION_STREAM,
                            tb_noise(tb_noise_hash(TB_ROTATION_STREAM, 0, rules->seed),
                                     variation->size / place.spacing),
                            variation->min,
                            variation->max};
    struct tb_shape shape = {size.width, size.height, 1, TB_CELL_F32};
    return tb_limit(tb_node_new(&ops[is_scale], shape, TB_NO_INPUTS, TB_PARAMS(varied), err),
                    tb_bounds(shape), TB_REPEATS);
}
