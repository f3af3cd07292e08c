/* Taking figures in, and finding the samples near them. */
#include "ops/shapes/geometry.h"

#include "base/hash.h"

#include <stdlib.h>

enum { LONGEST_STROKE = 128 }; /* samples: a stroke touches few tiles */

void *tb_push(struct tb_buffer *memory, int *count, const void *item, size_t size,
              struct tb_error *err)
{
    size_t used = *count * size;
    if (*count == INT_MAX / 4) {
        tb_error_set(err, TB_BAD_INPUT, "--shape: too many points; choose fewer with where=");
        return NULL;
    }
    if (!tb_append(memory, &used, item, size, err))
        return NULL;
    ++*count;
    return memory->data;
}

void tb_drawing_free(struct tb_drawing *drawing)
{
    free(drawing->strokes.memory.data);
    free(drawing->polygons.memory.data);
    free(drawing->sides.memory.data);
    free(drawing->heights);
    tb_box_index_free(&drawing->index);
}

static void narrow_run(double low, double high, int *start, int *count)
{
    double end = *start + *count;
    *start = (int)TB_CLAMP(ceil(low), *start, end);
    *count = (int)TB_CLAMP(floor(high) + 1, *start, end) - *start;
}

struct tb_rect tb_box_near(struct tb_point from, struct tb_point to, double reach,
                           struct tb_rect within)
{
    narrow_run(TB_MIN(from.x, to.x) - reach, TB_MAX(from.x, to.x) + reach, &within.x,
               &within.width);
    narrow_run(TB_MIN(from.y, to.y) - reach, TB_MAX(from.y, to.y) + reach, &within.y,
               &within.height);
    return within;
}

struct tb_rect tb_row_near(const struct tb_ruler *ruler, double reach, struct tb_rect box, int y)
{
    struct tb_rect row = {box.x, y, box.width, 1};
    if (ruler->span.y != 0) {
        double lean = ruler->span.x / ruler->span.y, half = reach * sqrt(1 + lean * lean) + 0.01;
        double middle = ruler->from.x + (y - ruler->from.y) * lean;
        narrow_run(middle - half, middle + half, &row.x, &row.width);
    }
    return row;
}

static struct tb_point snapped(struct tb_point point)
{
    return (struct tb_point){tb_on_lattice(point.x), tb_on_lattice(point.y)};
}

static bool add_strokes(struct tb_drawing *drawing, struct tb_side side, struct tb_stroke stroke,
                        struct tb_error *err)
{
    double reach = tb_figure_reach(&stroke.figure);
    if (tb_area(tb_box_near(side.from, side.to, reach, drawing->context)) == 0)
        return true;
    int pieces = (int)(tb_point_distance(side.from, side.to) / LONGEST_STROKE) + 1;
    for (int i = 0; i < pieces; i++) {
        stroke.from = tb_point_along(side.from, side.to, (double)i / pieces);
        stroke.to = tb_point_along(side.from, side.to, (i + 1.0) / pieces);
        struct tb_rect box = tb_box_near(stroke.from, stroke.to, reach, drawing->context);
        drawing->hits += tb_area(tb_rect_meet(box, drawing->terrain)) > 0;
        if (tb_area(box) > 0 && !TB_PUSH(drawing->strokes, &stroke, err))
            return false;
    }
    return true;
}

bool tb_draw_line(struct tb_drawing *drawing, const struct tb_point *points, int count,
                  struct tb_figure figure, int group, struct tb_error *err)
{
    int first = drawing->strokes.count;
    for (int i = count > 1; i < count; i++) {
        struct tb_side side = {snapped(points[TB_MAX(i - 1, 0)]), snapped(points[i])};
        bool is_dot = count == 1 && drawing->kind >= TB_PAINTED;
        if ((is_dot || tb_point_distance(side.from, side.to) > 0) &&
            !add_strokes(drawing, side, (struct tb_stroke){.figure = figure, .group = group}, err))
            return false;
    }
    /* A line that leaves the context and comes back is two. */
    struct tb_stroke *strokes = drawing->strokes.items;
    for (int i = first, last = drawing->strokes.count - 1; i <= last; i++) {
        strokes[i].starts_line = i == first || strokes[i - 1].ends_line;
        strokes[i].ends_line =
            i == last || tb_point_distance(strokes[i].to, strokes[i + 1].from) > 0;
    }
    return true;
}

bool tb_draw_ring(struct tb_drawing *drawing, const struct tb_point *points, int count,
                  struct tb_error *err)
{
    for (int i = 0; i < count; i++) {
        struct tb_side side = {snapped(points[i]), snapped(points[(i + 1) % count])};
        if (!TB_PUSH(drawing->sides, &side, err))
            return false;
    }
    return true;
}

bool tb_draw_polygon(struct tb_drawing *drawing, struct tb_figure figure, int group,
                     struct tb_error *err)
{
    int first = drawing->ringed_sides;
    struct tb_polygon polygon = {figure, group, first, .side_count = drawing->sides.count - first};
    struct tb_point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    polygon.figure.half_width = 0;
    for (int i = first; i < drawing->sides.count; i++) {
        struct tb_point at = drawing->sides.items[i].from;
        low = (struct tb_point){fmin(low.x, at.x), fmin(low.y, at.y)};
        high = (struct tb_point){fmax(high.x, at.x), fmax(high.y, at.y)};
    }
    polygon.box = tb_box_near(low, high, tb_figure_reach(&polygon.figure), drawing->context);
    if (polygon.side_count == 0 || tb_area(polygon.box) == 0) {
        drawing->sides.count = first;
        return true;
    }
    polygon.outline_hash =
        tb_hash(drawing->sides.items + first, polygon.side_count * sizeof(struct tb_side), 0);
    drawing->ringed_sides = drawing->sides.count;
    drawing->hits += tb_area(tb_rect_meet(polygon.box, drawing->terrain)) > 0;
    return TB_PUSH(drawing->polygons, &polygon, err);
}

/* Flips the sign of the first sample east of the side, in each row that it crosses. */
static void mark_crossings(struct tb_side side, struct tb_rect area, float *distances)
{
    double end = area.y + area.height;
    int top = (int)TB_CLAMP(ceil(TB_MIN(side.from.y, side.to.y)), area.y, end);
    int bottom = (int)TB_CLAMP(ceil(TB_MAX(side.from.y, side.to.y)), area.y, end);
    for (int y = top; y < bottom; y++) {
        double run = (y - side.from.y) * (side.to.x - side.from.x) / (side.to.y - side.from.y);
        double x = ceil(side.from.x + tb_on_lattice(run));
        if (x < area.x + area.width)
            distances[tb_index_in(area, (int)TB_MAX(x, area.x), y)] *= -1;
    }
}

void tb_polygon_distances(const struct tb_drawing *drawing, const struct tb_polygon *polygon,
                          struct tb_rect area, float *distances)
{
    const struct tb_side *sides = drawing->sides.items + polygon->first_side;
    double reach = tb_figure_reach(&polygon->figure), share;
    tb_fill_floats(distances, tb_area(area), (float)reach);
    for (int i = 0; i < polygon->side_count; i++) {
        struct tb_rect box = tb_box_near(sides[i].from, sides[i].to, reach, area);
        struct tb_ruler ruler = tb_ruler_of(sides[i].from, sides[i].to);
        for (int y = box.y; box.width > 0 && y < box.y + box.height; y++) {
            struct tb_rect row = tb_row_near(&ruler, reach, box, y);
            float *nearest = distances + tb_index_in(area, row.x, y);
            for (int x = 0; x < row.width; x++) {
                float distance = sqrtf((float)tb_ruler_measure(&ruler, row.x + x, y, &share));
                nearest[x] = TB_MIN(nearest[x], distance);
            }
        }
    }
    for (int i = 0; i < polygon->side_count; i++)
        mark_crossings(sides[i], area, distances);
    for (int y = 0; y < area.height; y++, distances += area.width)
        for (int x = 1; x < area.width; x++)
            distances[x] *= copysignf(1, distances[x - 1]);
}

bool tb_index_drawing(struct tb_drawing *drawing, int cell, struct tb_error *err)
{
    int strokes = drawing->strokes.count, count = strokes + drawing->polygons.count;
    struct tb_rect *boxes = tb_alloc(count + 1, sizeof *boxes, err);
    tb_box_index_free(&drawing->index);
    drawing->index = (struct tb_box_index){drawing->context, boxes, .count = count};
    for (int i = 0; boxes && i < strokes; i++) {
        const struct tb_stroke *stroke = &drawing->strokes.items[i];
        boxes[i] = tb_box_near(stroke->from, stroke->to, tb_figure_reach(&stroke->figure),
                               drawing->context);
    }
    for (int i = strokes; boxes && i < count; i++)
        boxes[i] = drawing->polygons.items[i - strokes].box;
    return boxes && tb_box_index_build(&drawing->index, cell, err);
}

bool tb_drawing_settle(struct tb_drawing *drawing, int jobs, struct tb_node *ground,
                       struct tb_error *err)
{
    bool ok = true;
    if (drawing->kind <= TB_RIVER && drawing->strokes.count > 0)
        ok = tb_settle_lines(drawing, jobs, ground, err);
    else if (drawing->kind <= TB_LAKE && drawing->polygons.count > 0)
        ok = tb_settle_polygons(drawing, jobs, ground, err);
    return ok && tb_index_drawing(drawing, TB_TILE, err);
}
