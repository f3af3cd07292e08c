/* Reading the ground under a drawing, a tile at a time. */
#include "ops/shapes/geometry.h"

#include "base/threads.h"

#include <stdlib.h>

struct probing {
    const struct tb_station *stations;
    struct tb_node *ground;
    struct tb_box_index index; /* of the sample at or before each station */
    double *heights;
};

/* A void counts only where it weighs something. */
static double mix(double a, double b, double share)
{
    return share > 0 ? a + (b - a) * share : a;
}

static bool probe_cell(void *context, size_t cell, int worker, struct tb_error *err)
{
    (void)worker;
    const struct probing *probing = context;
    const struct tb_box_index *index = &probing->index;
    struct tb_rect area = {0};
    for (size_t i = index->starts[cell]; i < index->starts[cell + 1]; i++)
        area = tb_rect_join(area, index->boxes[index->entries[i]]);
    if (tb_area(area) == 0)
        return true;
    area.width++;
    area.height++;
    float *samples = tb_alloc_floats(tb_area(area), err);
    bool ok = samples && tb_read(probing->ground, area, 0, samples, err);
    for (size_t i = index->starts[cell]; ok && i < index->starts[cell + 1]; i++) {
        int station = index->entries[i];
        struct tb_rect corner = index->boxes[station];
        struct tb_point at = probing->stations[station].at;
        const float *top = samples + tb_index_in(area, corner.x, corner.y), *low = top + area.width;
        probing->heights[station] = mix(mix(top[0], top[1], at.x - corner.x),
                                        mix(low[0], low[1], at.x - corner.x), at.y - corner.y);
    }
    free(samples);
    return ok;
}

/* A line that leaves the ground keeps its slope for one station more, and so up to the edge. */
static void run_past_edges(const struct probing *probing)
{
    const struct tb_station *stations = probing->stations;
    const struct tb_rect *corners = probing->index.boxes;
    double *heights = probing->heights;
    for (int i = 1; i + 1 < probing->index.count; i++) {
        double back = stations[i - 1].onward, on = stations[i].onward;
        if (back == 0 || on == 0 || !corners[i].width ||
            corners[i - 1].width == corners[i + 1].width)
            continue;
        if (corners[i - 1].width)
            heights[i + 1] = heights[i] + (heights[i] - heights[i - 1]) * on / back;
        else
            heights[i - 1] = heights[i] + (heights[i] - heights[i + 1]) * back / on;
    }
}

double *tb_probe_ground(const struct tb_drawing *drawing, const struct tb_network *network,
                        int jobs, struct tb_node *ground, struct tb_error *err)
{
    int count = network->stations.count;
    struct tb_rect all = drawing->context, *corners = tb_alloc(count, sizeof *corners, err);
    struct probing probing = {network->stations.items,
                              ground,
                              {all, corners, .count = count},
                              tb_alloc(count, sizeof(double), err)};
    bool ok = corners && probing.heights;
    for (int i = 0; ok && i < count; i++) {
        struct tb_point at = probing.stations[i].at;
        probing.heights[i] = NAN;
        if (at.x >= all.x && at.x <= all.x + all.width - 1 && at.y >= all.y &&
            at.y <= all.y + all.height - 1)
            corners[i] = (struct tb_rect){(int)floor(at.x), (int)floor(at.y), 1, 1};
    }
    ok = ok && tb_box_index_build(&probing.index, TB_TILE, err) &&
         tb_parallel(jobs,
                     (size_t)probing.index.columns * tb_ceil_div(all.height, probing.index.cell),
                     probe_cell, &probing, err);
    if (ok)
        run_past_edges(&probing);
    tb_box_index_free(&probing.index);
    if (ok)
        return probing.heights;
    free(probing.heights);
    return NULL;
}

struct levelling {
    const struct tb_drawing *drawing;
    struct tb_node *ground;
    struct tb_polygon **order; /* from the north, so that neighbours find their ground decoded */
};

struct mean_height {
    double sum, count;
};

/* A pad lies at the mean of the ground inside it. A shore, or a pad too small to hold a sample,
 * lies at the mean along its outline. */
static bool level_polygon(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct levelling *levelling = context;
    struct tb_polygon *polygon = levelling->order[item];
    struct tb_rect box = polygon->box;
    if (!isnan(polygon->figure.level))
        return true;
    size_t most = (size_t)TB_MIN(box.width, TB_TILE) * TB_MIN(box.height, TB_TILE);
    float *heights = tb_alloc_floats(2 * most, err);
    struct mean_height inside = {0}, outline = {0};
    bool ok = heights;
    for (int y = box.y; ok && y < box.y + box.height; y += TB_TILE)
        for (int x = box.x; ok && x < box.x + box.width; x += TB_TILE) {
            struct tb_rect area = tb_rect_meet((struct tb_rect){x, y, TB_TILE, TB_TILE}, box);
            float *distances = heights + most;
            tb_polygon_distances(levelling->drawing, polygon, area, distances);
            ok = tb_read(levelling->ground, area, 0, heights, err);
            for (size_t i = 0; ok && i < tb_area(area); i++) {
                if (distances[i] <= 0 && !isnan(heights[i]))
                    inside = (struct mean_height){inside.sum + heights[i], inside.count + 1};
                if (fabsf(distances[i]) < 0.75F && !isnan(heights[i]))
                    outline = (struct mean_height){outline.sum + heights[i], outline.count + 1};
            }
        }
    free(heights);
    bool by_outline = levelling->drawing->kind == TB_LAKE ? outline.count > 0 : inside.count == 0;
    struct mean_height mean = by_outline ? outline : inside;
    polygon->figure.level = mean.count > 0 ? mean.sum / mean.count : NAN;
    return ok;
}

static int from_the_north(const void *a, const void *b)
{
    return (*(struct tb_polygon *const *)a)->box.y - (*(struct tb_polygon *const *)b)->box.y;
}

bool tb_settle_polygons(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                        struct tb_error *err)
{
    int count = drawing->polygons.count;
    struct tb_polygon **order = tb_alloc(count, sizeof(struct tb_polygon *), err);
    if (!order)
        return false;
    for (int i = 0; i < count; i++)
        order[i] = &drawing->polygons.items[i];
    qsort(order, count, sizeof(struct tb_polygon *), from_the_north);
    bool ok =
        tb_parallel(jobs, count, level_polygon, &(struct levelling){drawing, ground, order}, err);
    free(order);
    return ok;
}
