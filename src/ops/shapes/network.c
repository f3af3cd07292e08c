/* Lines as a network. They are split where they meet, so that each has a station right there, and
 * tied together wherever their surfaces come close: at junctions, and inside sharp bends. */
#include "ops/shapes/geometry.h"

#include <stdlib.h>

enum { INDEX_CELL = 64, WIDEST_INTERVAL = 8 }; /* samples */

struct junction {
    int stroke;
    double share;
    struct tb_point at;
};

struct meetings {
    const struct tb_drawing *drawing;
    const struct tb_station *stations;
    TB_ARRAY(struct junction) junctions;
    TB_ARRAY(struct tb_tie) ties;
};

typedef bool visit_pair(struct meetings *found, int one, int other, struct tb_error *err);

/* Each two strokes whose surfaces may come close, once. */
static bool visit_neighbours(struct tb_drawing *drawing, struct meetings *found, visit_pair *visit,
                             struct tb_error *err)
{
    struct tb_buffer near = {0};
    bool ok = tb_index_drawing(drawing, INDEX_CELL, err);
    for (int i = 0; ok && i < drawing->strokes.count; i++) {
        const struct tb_stroke *stroke = &drawing->strokes.items[i];
        struct tb_rect box = tb_box_near(stroke->from, stroke->to,
                                         3 * stroke->figure.half_width + 1, drawing->context);
        int count = tb_boxes_meeting(&drawing->index, box, &near, err);
        const int *others = near.data;
        for (ok = count >= 0; ok && count > 0 && others[count - 1] > i; count--)
            ok = visit(found, i, others[count - 1], err);
    }
    free(near.data);
    return ok;
}

/* A line that stops on another's surface, short of its middle, is taken to go on. */
static bool reaches(const struct tb_stroke *stroke, double share, double gap)
{
    double slack = gap / tb_point_distance(stroke->from, stroke->to);
    return share >= (stroke->starts_line ? -slack : 0) &&
           share <= 1 + (stroke->ends_line ? slack : 0);
}

static bool find_junction(struct meetings *found, int one, int other, struct tb_error *err)
{
    const struct tb_stroke *a = &found->drawing->strokes.items[one];
    const struct tb_stroke *b = &found->drawing->strokes.items[other];
    struct tb_point u = {a->to.x - a->from.x, a->to.y - a->from.y};
    struct tb_point v = {b->to.x - b->from.x, b->to.y - b->from.y};
    struct tb_point apart = {b->from.x - a->from.x, b->from.y - a->from.y};
    double cross = u.x * v.y - u.y * v.x;
    if (cross == 0)
        return true;
    struct junction on_a = {one, .share = (apart.x * v.y - apart.y * v.x) / cross};
    struct junction on_b = {other, .share = (apart.x * u.y - apart.y * u.x) / cross};
    if (!reaches(a, on_a.share, b->figure.half_width) ||
        !reaches(b, on_b.share, a->figure.half_width))
        return true;
    on_a.at = on_b.at = tb_point_along(a->from, a->to, on_a.share);
    return (on_a.share <= 0 || on_a.share >= 1 || TB_PUSH(found->junctions, &on_a, err)) &&
           (on_b.share <= 0 || on_b.share >= 1 || TB_PUSH(found->junctions, &on_b, err));
}

static int by_place_on_line(const void *first, const void *second)
{
    const struct junction *a = first, *b = second;
    if (a->stroke != b->stroke)
        return a->stroke - b->stroke;
    return (a->share > b->share) - (a->share < b->share);
}

bool tb_split_at_junctions(struct tb_drawing *drawing, struct tb_error *err)
{
    struct meetings found = {.drawing = drawing};
    __typeof__(drawing->strokes) split = {0};
    bool ok = visit_neighbours(drawing, &found, find_junction, err);
    const struct junction *junctions = found.junctions.items;
    if (ok && junctions)
        qsort(found.junctions.items, found.junctions.count, sizeof *junctions, by_place_on_line);
    for (int i = 0, j = 0; ok && i < drawing->strokes.count; i++) {
        struct tb_stroke rest = drawing->strokes.items[i];
        for (; ok && junctions && j < found.junctions.count && junctions[j].stroke == i; j++) {
            struct tb_stroke part = rest;
            part.to = junctions[j].at;
            part.ends_line = false;
            if (tb_point_distance(part.to, rest.from) < 0.01 ||
                tb_point_distance(part.to, rest.to) < 0.01)
                continue;
            rest.from = part.to;
            rest.starts_line = false;
            ok = TB_PUSH(split, &part, err);
        }
        ok = ok && TB_PUSH(split, &rest, err);
    }
    free(found.junctions.memory.data);
    free(drawing->strokes.memory.data);
    drawing->strokes = split;
    return ok;
}

static bool place_stations(struct tb_network *network, struct tb_drawing *drawing,
                           struct tb_error *err)
{
    for (int i = 0; i < drawing->strokes.count; i++) {
        struct tb_stroke *stroke = &drawing->strokes.items[i];
        double length = tb_point_distance(stroke->from, stroke->to);
        double interval = TB_CLAMP(2 * stroke->figure.half_width, 1, WIDEST_INTERVAL);
        stroke->first_station = network->stations.count;
        stroke->intervals = (int)(length / interval) + 1;
        for (int k = 0; k < stroke->intervals + stroke->ends_line; k++) {
            struct tb_station station = {
                tb_point_along(stroke->from, stroke->to, (double)k / stroke->intervals),
                k < stroke->intervals ? length / stroke->intervals : 0, .stroke = i};
            if (!TB_PUSH(network->stations, &station, err))
                return false;
        }
    }
    return true;
}

/* Ties each of a's stations that is close to b to the two of b's that it lies between. */
static bool tie_onto(struct meetings *found, const struct tb_stroke *a, const struct tb_stroke *b,
                     struct tb_error *err)
{
    struct tb_ruler ruler = tb_ruler_of(b->from, b->to);
    double apart = a->figure.half_width + b->figure.half_width, share;
    apart += found->drawing->kind == TB_ROAD ? tb_tied_gap(&a->figure, &b->figure) : 0;
    for (int from = a->first_station; from <= a->first_station + a->intervals; from++) {
        struct tb_point at = found->stations[from].at;
        if (tb_ruler_measure(&ruler, at.x, at.y, &share) > apart * apart)
            continue;
        int before = b->first_station + (int)TB_CLAMP(share * b->intervals, 0, b->intervals - 1);
        for (int to = before; to <= before + 1; to++) {
            bool are_next = abs(to - from) == 1 && found->stations[TB_MIN(from, to)].onward > 0;
            if (to != from && !are_next &&
                !TB_PUSH(found->ties, (&(struct tb_tie){from, .to = to}), err))
                return false;
        }
    }
    return true;
}

static bool find_ties(struct meetings *found, int one, int other, struct tb_error *err)
{
    const struct tb_stroke *a = &found->drawing->strokes.items[one];
    const struct tb_stroke *b = &found->drawing->strokes.items[other];
    double agreement = (a->to.x - a->from.x) * (b->to.x - b->from.x) +
                       (a->to.y - a->from.y) * (b->to.y - b->from.y);
    bool runs_on =
        other == one + 1 && !a->ends_line &&
        agreement > 0.9 * tb_point_distance(a->from, a->to) * tb_point_distance(b->from, b->to);
    return runs_on || (tie_onto(found, a, b, err) && tie_onto(found, b, a, err));
}

static bool sort_ties(struct tb_network *network, const struct tb_tie *ties, int count,
                      struct tb_error *err)
{
    int *first = network->first_tie = tb_alloc(network->stations.count + 1, sizeof *first, err);
    if (!first || !(network->ties = tb_alloc(2 * (size_t)count + 1, sizeof *ties, err)))
        return false;
    for (int i = 0; i < count; i++) {
        first[ties[i].from]++;
        first[ties[i].to]++;
    }
    for (int i = 0; i < network->stations.count; i++)
        first[i + 1] += first[i];
    for (int i = 0; i < count; i++) {
        network->ties[--first[ties[i].from]] = ties[i];
        network->ties[--first[ties[i].to]] = (struct tb_tie){ties[i].to, .to = ties[i].from};
    }
    return true;
}

bool tb_network_build(struct tb_network *network, struct tb_drawing *drawing, struct tb_error *err)
{
    if (!place_stations(network, drawing, err))
        return false;
    struct meetings found = {drawing, .stations = network->stations.items};
    bool ok = visit_neighbours(drawing, &found, find_ties, err) &&
              sort_ties(network, found.ties.items, found.ties.count, err);
    free(found.ties.memory.data);
    return ok;
}

void tb_network_free(struct tb_network *network)
{
    free(network->stations.memory.data);
    free(network->ties);
    free(network->first_tie);
}
