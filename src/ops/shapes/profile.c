/* The heights along roads and rivers. Both start from the ground, smoothed.
 *
 * A road then lies midway between the highest profile that keeps to its grade and needs no fill,
 * and the lowest that needs no cut. That makes the largest cut or fill as small as it can be, and
 * follows the ground wherever that is gentle. A river takes the lowest level met upstream. */
#include "ops/shapes/geometry.h"

#include "base/heap.h"
#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 2 };               /* the second rounds off the kinks that the first leaves */
static const double SMOOTHING = 5; /* half-widths to either side */

struct profile {
    const struct tb_drawing *drawing;
    struct tb_network network;
    const struct tb_station *stations;
    int count, jobs;
    double *heights, *spare;
    bool *on_ground; /* the other stations have only the heights that the limits give them */
};

struct lowering {
    const struct profile *profile;
    double *heights;
    struct tb_heap heap;
};

static const struct tb_figure *figure_at(const struct profile *profile, int station)
{
    return &profile->drawing->strokes.items[profile->stations[station].stroke].figure;
}

static bool is_first(const struct profile *profile, int station)
{
    return station == 0 || profile->stations[station - 1].onward == 0;
}

/* The area under the profile, up to `*length` back or on from a station. A void cuts that, as
 * does the end of a line. */
static double area_beside(const struct profile *profile, int at, int step, double *length)
{
    double area = 0, left = *length;
    for (; left > 0 && at + step >= 0; at += step) {
        double gap = profile->stations[TB_MIN(at, at + step)].onward, part = TB_MIN(gap, left);
        if (gap == 0 || !profile->on_ground[at] || !profile->on_ground[at + step])
            break;
        double height = profile->heights[at], rise = profile->heights[at + step] - height;
        area += part * (height + rise * part / (2 * gap));
        left -= part;
    }
    *length -= left;
    return area;
}

/* The mean reaches as far back as on, so a steady slope stays, and so do the ends of a line. */
static void smooth(const struct profile *profile)
{
    for (int i = 0; i < profile->count; i++) {
        double back = SMOOTHING * figure_at(profile, i)->half_width;
        double behind = area_beside(profile, i, -1, &back), on = back;
        double ahead = area_beside(profile, i, 1, &on);
        if (on < back)
            behind = area_beside(profile, i, -1, &(double){on});
        profile->spare[i] = on > 0 ? (behind + ahead) / (2 * on) : profile->heights[i];
    }
    memcpy(profile->heights, profile->spare, profile->count * sizeof(double));
}

/* Water passes from a river's end, into a river's start, and both ways where two cross. The bank
 * between two roads steepens as they part, to about 45 degrees. */
static double rise_across(const struct profile *profile, struct tb_tie tie)
{
    const struct tb_station *from = &profile->stations[tie.from], *to = &profile->stations[tie.to];
    double distance = tb_point_distance(from->at, to->at);
    if (profile->drawing->kind == TB_RIVER)
        return distance == 0 || from->onward == 0 || is_first(profile, tie.to) ? 0 : INFINITY;
    const struct tb_figure *a = figure_at(profile, tie.from), *b = figure_at(profile, tie.to);
    double gap = TB_MAX(distance - a->half_width - b->half_width, 0);
    return distance * TB_MAX(a->grade, b->grade) +
           gap * profile->drawing->spacing * gap / tb_tied_gap(a, b);
}

static void set_limits(const struct profile *profile)
{
    const struct tb_network *network = &profile->network;
    bool is_road = profile->drawing->kind == TB_ROAD;
    for (int i = 0; i < profile->count; i++) {
        struct tb_station *station = &network->stations.items[i];
        double grade = is_road ? figure_at(profile, i)->grade : 0;
        station->rise = station->onward > 0 ? station->onward * grade : INFINITY;
    }
    for (int i = 0; i < network->first_tie[profile->count]; i++)
        network->ties[i].rise = rise_across(profile, network->ties[i]);
}

static bool lower_to(struct lowering *lowering, int station, double most, struct tb_error *err)
{
    if (lowering->heights[station] <= most)
        return true;
    lowering->heights[station] = most;
    return tb_heap_add(&lowering->heap, (struct tb_keyed){tb_key_of_number(most), station}, err);
}

static bool lower_tied(struct lowering *lowering, int station, struct tb_error *err)
{
    const struct tb_network *network = &lowering->profile->network;
    for (int i = network->first_tie[station]; i < network->first_tie[station + 1]; i++)
        if (!lower_to(lowering, network->ties[i].to,
                      lowering->heights[station] + network->ties[i].rise, err))
            return false;
    return true;
}

/* Lowers the heights (side 0) or the spare ones as little as keeps every rise within its limit:
 * along each line, and then, as Dijkstra would, from line to line. A river may fall freely. A
 * station that is void, and that nothing reaches, becomes infinite. */
static bool lower(void *context, size_t side, int worker, struct tb_error *err)
{
    (void)worker;
    const struct profile *profile = context;
    const struct tb_station *stations = profile->stations;
    double *heights = side ? profile->spare : profile->heights;
    struct lowering lowering = {profile, .heights = heights};
    bool is_road = profile->drawing->kind == TB_ROAD, ok = true;
    for (int i = 0; i < profile->count; i++) {
        double most = i ? heights[i - 1] + stations[i - 1].rise : INFINITY;
        heights[i] = TB_MIN(heights[i], most); /* which takes the second for NaN */
    }
    for (int i = profile->count - 2; is_road && i >= 0; i--)
        heights[i] = TB_MIN(heights[i], heights[i + 1] + stations[i].rise);
    for (int i = 0; ok && i < profile->count; i++)
        ok = lower_tied(&lowering, i, err);
    while (ok && lowering.heap.count > 0) {
        struct tb_keyed next = tb_heap_take(&lowering.heap);
        int at = next.item;
        if (next.key > tb_key_of_number(heights[at]))
            continue;
        ok = (stations[at].onward == 0 ||
              lower_to(&lowering, at + 1, heights[at] + stations[at].rise, err)) &&
             (!is_road || at == 0 ||
              lower_to(&lowering, at - 1, heights[at] + stations[at - 1].rise, err)) &&
             lower_tied(&lowering, at, err);
    }
    free(lowering.heap.memory.data);
    return ok;
}

static bool keep_to_grade(struct profile *profile, struct tb_error *err)
{
    double *heights = profile->heights, *inverted = profile->spare;
    for (int i = 0; i < profile->count; i++)
        inverted[i] = -heights[i];
    bool ok = tb_parallel(profile->jobs, 2, lower, profile, err);
    for (int i = 0; i < profile->count; i++)
        heights[i] = (heights[i] - inverted[i]) / 2;
    return ok;
}

static bool keep_falling(struct profile *profile, struct tb_error *err)
{
    double *heights = profile->heights;
    bool ok = lower(profile, 0, 0, err);
    for (int i = profile->count - 1; i >= 0; i--) /* above the first ground that is known */
        if (isinf(heights[i]))
            heights[i] = profile->stations[i].onward > 0 ? heights[i + 1] : NAN;
    return ok;
}

static int root_of(int *parents, int item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

/* Lines that run on from one another are one river. Gives each one's fall, at its root. */
static void find_falls(const struct profile *profile, int *parents, double *falls)
{
    const struct tb_network *network = &profile->network;
    for (int i = 0; i < profile->count; i++) {
        parents[i] = is_first(profile, i) ? i : parents[i - 1];
        falls[i] = 0;
    }
    for (int i = 0; i < network->first_tie[profile->count]; i++) {
        struct tb_tie tie = network->ties[i];
        if (profile->stations[tie.from].onward == 0 && is_first(profile, tie.to))
            parents[root_of(parents, tie.from)] = root_of(parents, tie.to);
    }
    for (int i = 1; i < profile->count; i++) {
        double fall = profile->heights[i - 1] - profile->heights[i];
        if (!is_first(profile, i) && !isnan(fall))
            falls[root_of(parents, i)] += fall;
    }
}

static void reverse_line(struct tb_stroke *first, struct tb_stroke *last)
{
    for (struct tb_stroke *stroke = first; stroke <= last; stroke++)
        *stroke = (struct tb_stroke){stroke->to,
                                     stroke->from,
                                     stroke->figure,
                                     stroke->group,
                                     .starts_line = stroke->ends_line,
                                     .ends_line = stroke->starts_line};
    for (; first < last; first++, last--) {
        struct tb_stroke earlier = *first;
        *first = *last;
        *last = earlier;
    }
}

static bool turn_downhill(const struct profile *profile, struct tb_drawing *drawing,
                          struct tb_error *err)
{
    int *parents = tb_alloc(profile->count, sizeof *parents, err);
    if (!parents)
        return false;
    find_falls(profile, parents, profile->spare);
    struct tb_stroke *strokes = drawing->strokes.items;
    for (int i = 0, first = 0; i < drawing->strokes.count; i++) {
        if (!strokes[i].ends_line)
            continue;
        if (profile->spare[root_of(parents, strokes[i].first_station)] < -0.001) {
            reverse_line(&strokes[first], &strokes[i]);
            drawing->reversed++;
        }
        first = i + 1;
    }
    free(parents);
    return true;
}

static void free_profile(struct profile *profile)
{
    tb_network_free(&profile->network);
    free(profile->heights);
    free(profile->spare);
    free(profile->on_ground);
}

static bool survey(struct profile *profile, struct tb_drawing *drawing, int jobs,
                   struct tb_node *ground, struct tb_error *err)
{
    *profile = (struct profile){drawing, .jobs = jobs};
    if (!tb_network_build(&profile->network, drawing, err))
        return false;
    profile->stations = profile->network.stations.items;
    profile->count = profile->network.stations.count;
    set_limits(profile);
    bool ok = (profile->heights = tb_probe_ground(drawing, &profile->network, jobs, ground, err)) &&
              (profile->spare = tb_alloc(profile->count, sizeof(double), err)) &&
              (profile->on_ground = tb_alloc(profile->count, sizeof(bool), err));
    for (int i = 0; ok && i < profile->count; i++)
        profile->on_ground[i] = !isnan(profile->heights[i]);
    return ok;
}

bool tb_settle_lines(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                     struct tb_error *err)
{
    struct profile profile = {0};
    bool is_river = drawing->kind == TB_RIVER;
    bool ok = tb_split_at_junctions(drawing, err) && survey(&profile, drawing, jobs, ground, err) &&
              (!is_river || turn_downhill(&profile, drawing, err));
    if (ok && drawing->reversed > 0) {
        free_profile(&profile);
        ok = survey(&profile, drawing, jobs, ground, err);
    }
    for (int i = 0; ok && is_river && i < profile.count; i++)
        profile.heights[i] -= figure_at(&profile, i)->depth;
    /* Smoothing first would lift a river out of a narrow gorge. */
    ok = ok && (!is_river || keep_falling(&profile, err));
    for (int round = is_river; ok && round < ROUNDS; round++) {
        smooth(&profile);
        ok = (is_river ? keep_falling : keep_to_grade)(&profile, err);
    }
    drawing->heights = profile.heights;
    profile.heights = NULL;
    free_profile(&profile);
    return ok;
}
