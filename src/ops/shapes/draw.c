/* A drawing as samples. Its leaves are keyed by the figures that lie near an area, and no others.
 *
 * Every figure near a sample asks for a height there. They are mixed, with weights that soar
 * towards a figure's surface and again towards its middle. So a surface is its own figure's, and
 * the ground between two figures passes from one to the other without a tear. */
#include "ops/shapes/geometry.h"

#include "base/hash.h"
#include "graph/work.h"

#include <stdlib.h>
#include <string.h>

enum { ANY_GROUP = -1 };

struct drawn_groups {
    int count;
    struct tb_drawn_group items[];
};

static uint64_t hash_item(const struct tb_drawing *drawing, int item, int group, uint64_t hash)
{
    if (item >= drawing->strokes.count) {
        const struct tb_polygon *polygon = &drawing->polygons.items[item - drawing->strokes.count];
        return group == ANY_GROUP || group == polygon->group
                   ? tb_hash(&polygon->figure, sizeof polygon->figure, hash ^ polygon->outline_hash)
                   : hash;
    }
    const struct tb_stroke *stroke = &drawing->strokes.items[item];
    if (group != ANY_GROUP && group != stroke->group)
        return hash;
    hash = tb_hash(stroke, offsetof(struct tb_stroke, group), hash);
    return group == ANY_GROUP ? tb_hash(drawing->heights + stroke->first_station,
                                        (stroke->intervals + 1) * sizeof(double), hash)
                              : hash;
}

static uint64_t content(const struct tb_node *node, struct tb_rect area)
{
    const struct drawn_groups *groups = node->state;
    struct tb_buffer near = {0};
    uint64_t hash = 1;
    int count = 0;
    for (int g = 0; count >= 0 && g < groups->count; g++) {
        const struct tb_drawing *drawing = groups->items[g].drawing;
        count = tb_boxes_meeting(&drawing->index, area, &near, &(struct tb_error){0});
        for (int i = 0; i < count; i++)
            hash = hash_item(drawing, ((int *)near.data)[i], groups->items[g].group, hash);
    }
    free(near.data);
    return count < 0 ? TB_NO_KEY : hash;
}

static struct tb_node *leaf(const struct tb_op *op, struct tb_shape shape, bool as_flags,
                            const struct tb_drawn_group *items, int count, struct tb_error *err)
{
    struct drawn_groups *groups = tb_alloc(1, sizeof *groups + count * sizeof *items, err);
    struct tb_node *node =
        groups ? tb_node_new(op, shape, TB_NO_INPUTS, TB_PARAMS(as_flags), err) : NULL;
    if (!node) {
        free(groups);
        return NULL;
    }
    for (; groups->count < count; items++) {
        groups->items[groups->count++] = *items;
        tb_depend_on(node, &items->drawing->kind, sizeof items->drawing->kind);
        tb_depend_on(node, &items->drawing->context, sizeof items->drawing->context);
    }
    return tb_with_state(node, groups);
}

/* An area being drawn. */
struct easel {
    struct tb_work *work;
    const struct tb_drawing *drawing;
    int group;
    float *distances; /* scratch, for a polygon */
    float *holds, *heights, *weights;
    float *depths, *banks; /* of rivers: their depth, and the share of it that the bank has risen */
};

struct brush {
    void (*stroke)(const struct easel *easel, const struct tb_stroke *stroke, struct tb_rect box);
    void (*polygon)(const struct easel *easel, const struct tb_figure *figure, struct tb_rect box);
};

static bool draw_items(struct easel *easel, struct brush brush)
{
    const struct tb_drawing *drawing = easel->drawing;
    struct tb_work *work = easel->work;
    struct tb_buffer near = {0};
    int count = tb_boxes_meeting(&drawing->index, work->area, &near, work->err);
    if (count > 0 && !easel->distances &&
        !(easel->distances = tb_borrow(work, work->count, sizeof(float))))
        count = -1;
    for (int i = 0; i < count; i++) {
        int item = ((int *)near.data)[i];
        struct tb_rect box = tb_rect_meet(drawing->index.boxes[item], work->area);
        if (item < drawing->strokes.count) {
            if (easel->group == ANY_GROUP || easel->group == drawing->strokes.items[item].group)
                brush.stroke(easel, &drawing->strokes.items[item], box);
            continue;
        }
        const struct tb_polygon *polygon = &drawing->polygons.items[item - drawing->strokes.count];
        if (easel->group == ANY_GROUP || easel->group == polygon->group) {
            tb_polygon_distances(drawing, polygon, box, easel->distances);
            brush.polygon(easel, &polygon->figure, box);
        }
    }
    free(near.data);
    return count >= 0;
}

/* 1 on a figure's surface, falling to 0 across its shoulder. */
static inline double hold_at(const struct tb_figure *figure, double outside)
{
    return outside <= 0                 ? 1
           : outside < figure->shoulder ? tb_ease(1 - outside / figure->shoulder)
                                        : 0;
}

/* Gives the share of the mixture that is now this figure's. */
static inline float ask_for(const struct easel *easel, size_t at, double height, float hold,
                            float weight)
{
    float share = weight / (easel->weights[at] += weight);
    easel->heights[at] = (float)(easel->heights[at] + (height - easel->heights[at]) * share);
    easel->holds[at] = TB_MAX(easel->holds[at], hold);
    return share;
}

static void shape_stroke(const struct easel *easel, const struct tb_stroke *stroke,
                         struct tb_rect box)
{
    const struct tb_figure figure = stroke->figure;
    const double *heights = easel->drawing->heights + stroke->first_station;
    const struct tb_ruler ruler = tb_ruler_of(stroke->from, stroke->to);
    double reach = figure.half_width + figure.shoulder, per_half = 1 / figure.half_width, share;
    for (int y = box.y; !isnan(*heights) && y < box.y + box.height; y++) {
        struct tb_rect row = tb_row_near(&ruler, reach, box, y);
        size_t at = tb_index_in(easel->work->area, row.x, y);
        for (int x = row.x; x < row.x + row.width; x++, at++) {
            float distance = sqrtf((float)tb_ruler_measure(&ruler, x, y, &share));
            float hold = (float)hold_at(&figure, distance - figure.half_width);
            if (hold == 0)
                continue;
            float across = (float)(distance * per_half), outside = TB_MAX(across - 1, 0);
            float weight =
                hold / ((outside * outside + 0.01F) * TB_MIN(across * across + 0.002F, 1));
            /* A road's slope runs on past a stroke's end, and so agrees with the next stroke. */
            double along = (easel->banks ? TB_CLAMP(share, 0, 1) : share) * stroke->intervals;
            int before = (int)TB_CLAMP(along, 0, stroke->intervals - 1);
            double rise = (heights[before + 1] - heights[before]) * (along - before);
            float own = ask_for(easel, at, heights[before] + rise, hold, weight);
            if (easel->banks) {
                easel->depths[at] += ((float)figure.depth - easel->depths[at]) * own;
                easel->banks[at] = fminf(easel->banks[at], (float)tb_ease(2 * across - 1));
            }
        }
    }
}

static void shape_polygon(const struct easel *easel, const struct tb_figure *figure,
                          struct tb_rect box)
{
    const float *distance = easel->distances;
    for (int y = box.y; !isnan(figure->level) && y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++, distance++) {
            float hold = (float)hold_at(figure, *distance), outside = TB_MAX(*distance, 0);
            double sunk = figure->depth * (1 - hold_at(figure, -*distance));
            if (hold > 0)
                ask_for(easel, tb_index_in(easel->work->area, x, y), figure->level - sunk, hold,
                        hold / (outside * outside + 1e-12F));
        }
}

static bool fill_surface(struct tb_work *work)
{
    const struct drawn_groups *groups = work->node->state;
    size_t count = work->count;
    struct easel easel = {work, groups->items->drawing, .group = ANY_GROUP};
    bool is_river = easel.drawing->kind == TB_RIVER;
    if (!(easel.weights = tb_borrow(work, is_river ? 3 * count : count, sizeof(float))))
        return false;
    easel.holds = memset(work->out, 0, 2 * count * sizeof(float));
    easel.heights = easel.holds + count;
    memset(easel.weights, 0, (is_river ? 2 : 1) * count * sizeof(float));
    if (is_river) {
        easel.depths = easel.weights + count;
        easel.banks = easel.depths + count;
        tb_fill_floats(easel.banks, count, 1);
    }
    if (!draw_items(&easel, (struct brush){shape_stroke, shape_polygon}))
        return false;
    for (size_t i = 0; is_river && i < count; i++)
        easel.heights[i] += easel.depths[i] * easel.banks[i];
    return true;
}

struct tb_node *tb_drawn_surface(const struct tb_drawing *drawing, struct tb_shape shape,
                                 struct tb_error *err)
{
    static const struct tb_op op = {"a kind of --shape", .fill = fill_surface, .content = content,
                                    .close = free};
    shape.bands = 2;
    return leaf(&op, shape, false, &(struct tb_drawn_group){drawing, ANY_GROUP}, 1, err);
}

/* An edge is one sample soft. Where no height changes, the shoulder is for fading over. */
static void cover(const struct easel *easel, const struct tb_figure *figure, int x, int y,
                  double outside)
{
    uint8_t *byte = (uint8_t *)easel->work->out + tb_index_in(easel->work->area, x, y);
    double share = TB_CLAMP(0.5 - outside, 0, 1);
    if (easel->drawing->kind >= TB_PAINTED && figure->shoulder > 0)
        share = fmax(share, hold_at(figure, outside));
    uint8_t value = *(const bool *)easel->work->params ? outside <= 0 : (uint8_t)lrint(share * 255);
    *byte = TB_MAX(*byte, value);
}

static void cover_stroke(const struct easel *easel, const struct tb_stroke *stroke,
                         struct tb_rect box)
{
    const struct tb_figure *figure = &stroke->figure;
    struct tb_ruler ruler = tb_ruler_of(stroke->from, stroke->to);
    double share, reach = easel->drawing->kind >= TB_PAINTED ? tb_figure_reach(figure)
                                                             : figure->half_width + 0.5;
    for (int y = box.y; y < box.y + box.height; y++) {
        struct tb_rect row = tb_row_near(&ruler, reach, box, y);
        for (int x = row.x; x < row.x + row.width; x++)
            cover(easel, figure, x, y,
                  sqrt(tb_ruler_measure(&ruler, x, y, &share)) - figure->half_width);
    }
}

static void cover_polygon(const struct easel *easel, const struct tb_figure *figure,
                          struct tb_rect box)
{
    const float *distance = easel->distances;
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            cover(easel, figure, x, y, *distance++);
}

static bool fill_coverage(struct tb_work *work)
{
    const struct drawn_groups *groups = work->node->state;
    struct easel easel = {.work = work};
    memset(work->out, 0, work->count);
    for (int i = 0; i < groups->count; i++) {
        easel.drawing = groups->items[i].drawing;
        easel.group = groups->items[i].group;
        if (!draw_items(&easel, (struct brush){cover_stroke, cover_polygon}))
            return false;
    }
    return true;
}

struct tb_node *tb_coverage(const struct tb_drawn_group *groups, int count, struct tb_size size,
                            bool as_flags, struct tb_error *err)
{
    static const struct tb_op op = {"the list of shapes that paint", .fill = fill_coverage,
                                    .content = content, .close = free};
    return leaf(&op, (struct tb_shape){size.width, size.height, 1, TB_CELL_U8}, as_flags, groups,
                count, err);
}
