/* One axis is resampled at a time: across for each source row, then down. */
#include "ops/ops.h"

#include "graph/work.h"
#include "ops/interpolate.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 1 << 19, MOST_TAPS = 1 << 17 }; /* held at once */
static const double slack = 1e-6;                     /* of a sample, for rounding in positions */

/* How one result is made from a line of the source. */
struct tap {
    int nearest;     /* -1 outside the source */
    int first, last; /* the samples that it needs */
    int before;      /* the sample at or before its position */
    double position;
    const float *weights; /* for first..last, when shrinking */
};

struct line {
    enum tb_resampling method;
    double radius; /* of the tent; 0 when not shrinking */
    struct tap *taps;
    float *weights;
    int first, count; /* the source samples that the taps need */
};

struct resampling {
    struct tb_axis axes[2]; /* across and down */
    int64_t method;
};

struct tb_axis tb_axis_fit(int source_samples, int result_samples)
{
    if (result_samples == 1)
        return (struct tb_axis){(source_samples - 1) / 2.0, source_samples};
    return (struct tb_axis){0, (source_samples - 1.0) / (result_samples - 1)};
}

static double tent(const struct line *line, const struct tap *tap, int sample)
{
    return TB_MAX(1 - fabs(sample - tap->position) / line->radius, 0);
}

/* The weights fit a straight line, so a slope keeps its height where an edge cuts the tent. */
static void weigh(const struct line *line, struct tap *tap, float *weights)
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
        double share = spread > slack ? (second - (i - tap->position) * first) / spread : 1 / sum;
        weights[i - tap->first] = (float)(tent(line, tap, i) * share);
    }
    tap->weights = weights;
}

/* The samples to each side that enlarging reads. */
static int reach_of(enum tb_resampling method)
{
    return method == TB_SMOOTH ? 3 : method >= TB_CUBIC ? 2 : 1;
}

static bool plan_line(struct line *line, struct tb_axis axis, int start, int count, int samples,
                      struct tb_error *err)
{
    bool whole = fabs(axis.step) == 1 && axis.origin == floor(axis.origin);
    line->method = whole ? TB_NEAREST : line->method;
    line->radius = line->method != TB_NEAREST && fabs(axis.step) > 1 + slack ? fabs(axis.step) : 0;
    size_t most = (size_t)TB_MIN(2 * line->radius + 3, samples);
    line->taps = tb_alloc(count, sizeof *line->taps, err);
    line->weights = tb_alloc_floats(count * most, err);
    if (!line->taps || !line->weights)
        return false;
    double reach = line->radius > 0 ? line->radius : reach_of(line->method);
    double onward =
        line->method >= TB_CUBIC_ONWARD ? 0.4999 : 0; /* its nearest sample stays inside */
    int first = samples, last = -1;
    for (int i = 0; i < count; i++) {
        struct tap *tap = &line->taps[i];
        double at = axis.origin + (double)(start + i) * axis.step;
        tap->nearest = -1;
        if (!(at >= -0.5 - slack && at <= samples - 0.5 + slack))
            continue;
        at = fabs(at - rint(at)) < slack ? rint(at) : at;
        tap->position = TB_CLAMP(at, -onward, samples - 1 + onward);
        tap->nearest = tap->first = tap->last = (int)(tap->position + 0.5);
        tap->before = (int)floor(tap->position);
        if (line->method != TB_NEAREST) {
            tap->first = (int)TB_MAX(floor(tap->position - reach) + 1, 0);
            tap->last = (int)TB_MIN(ceil(tap->position + reach) - 1, samples - 1);
        }
        if (onward > 0) { /* a slope takes two samples */
            tap->first = TB_MAX(TB_MIN(tap->first, tap->nearest - 1), 0);
            tap->last = TB_MIN(TB_MAX(tap->last, tap->nearest + 1), samples - 1);
        }
        if (line->radius > 0)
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
static float fit_line(const struct line *line, const struct tap *tap, const float *from,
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
    return (float)(spread > slack ? (second * mean - first * tilt) / spread : mean / sum);
}

/* Sample i of a line is values[(i - line->first) * stride]. */
static float average(const struct line *line, const struct tap *tap, const float *values,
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
    if (line->method >= TB_CUBIC_ONWARD && is_cut && !isnan(centre))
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

static inline void make_sample(const struct line *line, const struct tap *tap, const float *values,
                               size_t stride, float *result)
{
    if (tap->nearest < 0) {
        *result = NAN;
    } else if (line->radius > 0) {
        *result = average(line, tap, values, stride);
    } else if (line->method == TB_NEAREST || tap->position == tap->before) {
        memcpy(result, values + (tap->nearest - line->first) * stride, sizeof *result);
    } else if (line->method >= TB_CUBIC_ONWARD) {
        float near[6], t = (float)(tap->position - tap->before);
        for (int i = 0, at = tap->before - 2; i < 6; i++, at++)
            near[i] = at < tap->first || at > tap->last ? NAN : values[(at - line->first) * stride];
        *result = line->method == TB_SMOOTH
                      ? tb_smooth(near, t)
                      : tb_cubic_onward(near[1], near[2], near[3], near[4], t);
    } else {
        const float *b = values + (tap->before - line->first) * stride;
        float t = (float)(tap->position - tap->before);
        if (line->method == TB_LINEAR)
            *result = tb_linear(b[0], b[stride], t);
        else
            *result = tb_cubic(tap->first < tap->before ? *(b - stride) : NAN, b[0], b[stride],
                               tap->last > tap->before + 1 ? b[2 * stride] : NAN, t);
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
    const struct resampling *how = work->params;
    const struct tb_axis *axes = how->axes;
    const struct tb_shape *source = &work->node->inputs[0]->shape;
    struct tb_error *err = work->err;
    struct line across = {.method = how->method}, down = {.method = how->method};
    float *narrowed = NULL;
    bool ok = plan_line(&across, axes[0], rect.x, rect.width, source->width, err) &&
              plan_line(&down, axes[1], rect.y, rect.height, source->height, err);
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
    const struct resampling *how = work->params;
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

/* Turns a run of results into the run of `samples` that they are made from. */
static void find_run(const struct resampling *how, int along, int samples, int *start, int *count)
{
    struct tb_axis axis = how->axes[along];
    double first = axis.origin + *start * axis.step, last = first + (*count - 1.0) * axis.step;
    double low = fmin(first, last), high = fmax(first, last),
           reach = fmax(fabs(axis.step), TB_MAX(reach_of(how->method), 2));
    bool meets = high > -1 && low < samples;
    *start = meets ? (int)fmax(floor(fmin(low, samples - 1) - reach), 0) : 0;
    *count = meets ? (int)fmin(ceil(fmax(high, 0) + reach) + 1, samples) - *start : 0;
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct resampling *how = node->params;
    find_run(how, 0, node->inputs[input]->shape.width, &area.x, &area.width);
    find_run(how, 1, node->inputs[input]->shape.height, &area.y, &area.height);
    return area;
}

static const struct tb_op op = {"the grid", needs, fill, .by_band = true, .keeps_zero = true};

struct tb_node *tb_resample(struct tb_node *input, struct tb_size size, struct tb_axis across,
                            struct tb_axis down, enum tb_resampling method, struct tb_error *err)
{
    if (tb_axis_is_shift(across) && tb_axis_is_shift(down))
        return tb_crop(
            input, (struct tb_rect){(int)across.origin, (int)down.origin, size.width, size.height},
            err);
    struct resampling how = {{across, down}, method};
    struct tb_shape shape = {size.width, size.height, tb_shape_of(input).bands,
                             tb_shape_of(input).cell == TB_CELL_U32 ? TB_CELL_U32 : TB_CELL_F32};
    return tb_node_new(&op, shape, TB_INPUTS(input), TB_PARAMS(how), err);
}
