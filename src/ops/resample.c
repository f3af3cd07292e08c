/* One axis is resampled at a time: across for each source row, then down. */
#include "ops/ops.h"

#include "graph/work.h"
#include "kernels/interpolate.h"
#include "ops/taps.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 1 << 19, MOST_TAPS = 1 << 17 }; /* held at once */

struct line {
    struct tb_tapping how;
    struct tb_tap *taps;
    float *weights;
    int first, count; /* the source samples that the taps need */
};

struct tb_axis tb_axis_fit(int source_samples, int result_samples)
{
    if (result_samples == 1)
        return (struct tb_axis){(source_samples - 1) / 2.0, source_samples};
    return (struct tb_axis){0, (source_samples - 1.0) / (result_samples - 1)};
}

static double tent(const struct line *line, const struct tb_tap *tap, int sample)
{
    return TB_MAX(1 - fabs(sample - tap->position) / line->how.radius, 0);
}

/* The weights fit a straight line, so a slope keeps its height where an edge cuts the tent. */
static void weigh(const struct line *line, struct tb_tap *tap, float *weights)
{
    double sum = 0, first = 0, second = 0;
    for (int i = tap->first; i <= tap->last; i++) {
        double weight = tent(line, tap, i), distance = i - tap->position;
        sum += weight;
        first += weight * distance;
        second += weight * distance * distance;
    }
    double spread = sum * second - first * first;
    for (int i = tap->first; i <= tap->last; i++) {
        double share =
            spread > TB_SLACK ? (second - (i - tap->position) * first) / spread : 1 / sum;
        weights[i - tap->first] = (float)(tent(line, tap, i) * share);
    }
    tap->weights = weights;
}

static bool plan_line(struct line *line, int start, int count, struct tb_error *err)
{
    size_t most = (size_t)TB_MIN(2 * line->how.radius + 3, line->how.samples);
    line->taps = tb_alloc(count, sizeof *line->taps, err);
    line->weights = tb_alloc_floats(count * most, err);
    if (!line->taps || !line->weights)
        return false;
    int first = line->how.samples, last = -1;
    for (int i = 0; i < count; i++) {
        struct tb_tap *tap = &line->taps[i];
        *tap = tb_find_tap(&line->how, start + i);
        if (tap->nearest < 0)
            continue;
        if (line->how.radius > 0)
            weigh(line, tap, line->weights + i * most);
        first = TB_MIN(first, tap->first);
        last = TB_MAX(last, tap->last);
    }
    line->first = first;
    line->count = TB_MAX(last - first + 1, 0);
    return true;
}

/* As weigh, among the samples that are not void; `from` is the first. Each counts a little, so that
 * there is a slope even where the tent holds only one. */
static float fit_line(const struct line *line, const struct tb_tap *tap, const float *from,
                      size_t stride)
{
    double sum = 0, first = 0, second = 0, mean = 0, tilt = 0;
    for (int i = tap->first; i <= tap->last; i++, from += stride) {
        if (isnan(*from))
            continue;
        double weight = tent(line, tap, i) + 1e-3, distance = i - tap->position;
        sum += weight;
        first += weight * distance;
        second += weight * distance * distance;
        mean += weight * *from;
        tilt += weight * distance * *from;
    }
    double spread = sum * second - first * first;
    return (float)(spread > TB_SLACK ? (second * mean - first * tilt) / spread : mean / sum);
}

/* Sample i of a line is values[(i - line->first) * stride]. */
static float average(const struct line *line, const struct tb_tap *tap, const float *values,
                     size_t stride)
{
    const float *from = values + (tap->first - line->first) * stride;
    int count = tap->last - tap->first + 1;
    float centre = from[(tap->nearest - tap->first) * stride];
    float sum = 0, low = centre, high = centre;
    for (int i = 0; i < count; i++) {
        float value = from[i * stride];
        sum += tap->weights[i] * (value - centre);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    bool is_cut = isnan(sum) || tap->position < tap->first + 0.5 || tap->position > tap->last - 0.5;
    if (line->how.method >= TB_CUBIC_ONWARD && is_cut && !isnan(centre))
        return fit_line(line, tap, from, stride);
    if (isnan(sum) && !isnan(centre)) {
        double valid = 0, total = 0;
        for (int i = 0; i < count; i++)
            if (!isnan(from[i * stride])) {
                valid += tent(line, tap, tap->first + i);
                total += tent(line, tap, tap->first + i) * (from[i * stride] - centre);
            }
        sum = (float)(total / valid);
    }
    return tb_between(centre + sum, low, high);
}

static inline void make_sample(const struct line *line, const struct tb_tap *tap,
                               const float *values, size_t stride, float *result)
{
    if (tap->nearest < 0) {
        *result = NAN;
    } else if (line->how.radius > 0) {
        *result = average(line, tap, values, stride);
    } else if (line->how.method == TB_NEAREST || tap->position == tap->before) {
        memcpy(result, values + (tap->nearest - line->first) * stride, sizeof *result);
    } else if (line->how.method == TB_LINEAR) {
        const float *b = values + (tap->before - line->first) * stride;
        *result = tb_linear(b[0], b[stride], (float)(tap->position - tap->before));
    } else {
        float near[6];
        for (int i = 0, at = tap->before - 2; i < 6; i++, at++)
            near[i] = at < tap->first || at > tap->last ? NAN : values[(at - line->first) * stride];
        *result = tb_interpolate(tb_curve_of(line->how.method), near,
                                 (float)(tap->position - tap->before));
    }
}

/* Gives down->count rows of `width` results. */
static bool resample_rows(struct tb_work *work, const struct line *across, const struct line *down,
                          int width, float *narrowed)
{
    int most_rows = TB_CLAMP(MOST_SAMPLES / across->count, 1, down->count);
    float *rows = tb_alloc_floats((size_t)most_rows * across->count, work->err);
    bool ok = rows != NULL;
    for (int top = 0; ok && top < down->count; top += most_rows) {
        struct tb_rect part = {across->first, down->first + top, across->count,
                               TB_MIN(most_rows, down->count - top)};
        ok = work->node->shape.cell == TB_CELL_F32 ? tb_read_floats(work, 0, part, work->band, rows)
                                                   : tb_read_input(work, 0, part, work->band, rows);
        for (size_t y = 0; ok && y < (size_t)part.height; y++)
            for (int x = 0; x < width; x++)
                make_sample(across, &across->taps[x], rows + y * part.width, 1,
                            &narrowed[(top + y) * width + x]);
    }
    free(rows);
    return ok;
}

static bool resample_part(struct tb_work *work, struct tb_rect rect)
{
    struct tb_shape source = work->node->inputs[0]->shape;
    struct tb_error *err = work->err;
    struct line across = {.how = tb_tapping_of(work->params, source, 0)};
    struct line down = {.how = tb_tapping_of(work->params, source, 1)};
    float *narrowed = NULL;
    bool ok =
        plan_line(&across, rect.x, rect.width, err) && plan_line(&down, rect.y, rect.height, err);
    bool meets = across.count > 0 && down.count > 0;
    if (ok && meets) {
        narrowed = tb_alloc_floats((size_t)down.count * rect.width, err);
        ok = narrowed && resample_rows(work, &across, &down, rect.width, narrowed);
    }
    for (int y = 0; ok && y < rect.height; y++) {
        float *row = (float *)work->out + tb_index_in(work->area, rect.x, rect.y + y);
        if (!meets)
            tb_fill_floats(row, rect.width, NAN);
        for (int x = 0; meets && x < rect.width; x++)
            make_sample(&down, &down.taps[y], narrowed + x, rect.width, row + x);
    }
    free(narrowed);
    free(across.taps);
    free(across.weights);
    free(down.taps);
    free(down.weights);
    return ok;
}

bool tb_axis_is_shift(struct tb_axis axis)
{
    return axis.step == 1 && axis.origin == floor(axis.origin) && fabs(axis.origin) < 1 << 30;
}

static bool fill(struct tb_work *work)
{
    const struct tb_resampled *how = work->params;
    const struct tb_shape *source = &work->node->inputs[0]->shape;
    struct tb_rect rect = work->area;
    double step_x = TB_CLAMP(fabs(how->axes[0].step), 1, source->width);
    double step_y = TB_CLAMP(fabs(how->axes[1].step), 1, source->height);
    int columns = (int)TB_CLAMP(MOST_TAPS / step_x, 1, TB_MIN(rect.width, 4 * TB_TILE));
    int rows = (int)TB_CLAMP(MOST_SAMPLES / step_y / columns, 8, MOST_TAPS / step_y + 1);
    for (int y = 0; y < rect.height; y += rows)
        for (int x = 0; x < rect.width; x += columns)
            if (!resample_part(work, (struct tb_rect){rect.x + x, rect.y + y,
                                                      TB_MIN(columns, rect.width - x),
                                                      TB_MIN(rows, rect.height - y)}))
                return false;
    return true;
}

static const struct tb_op op = {"the grid", tb_resampled_needs, fill, .by_band = true,
                                .keeps_zero = true};

struct tb_node *tb_resample(struct tb_node *input, struct tb_size size, struct tb_axis across,
                            struct tb_axis down, enum tb_resampling method, struct tb_error *err)
{
    if (tb_axis_is_shift(across) && tb_axis_is_shift(down))
        return tb_crop(
            input, (struct tb_rect){(int)across.origin, (int)down.origin, size.width, size.height},
            err);
    struct tb_resampled how = {{across, down}, method};
    struct tb_shape shape = {size.width, size.height, tb_shape_of(input).bands,
                             tb_shape_of(input).cell == TB_CELL_U32 ? TB_CELL_U32 : TB_CELL_F32};
    struct tb_shape source = tb_shape_of(input);
    bool enlarges =
        method >= TB_CUBIC && source.cell == TB_CELL_F32 && source.bands == 1 &&
        tb_tapping_of(&how, source, 0).radius + tb_tapping_of(&how, source, 1).radius == 0;
    return tb_node_new(enlarges ? &tb_enlarge_op : &op, shape, TB_INPUTS(input), TB_PARAMS(how),
                       err);
}
