#include "ops/taps.h"

#include "kernels/interpolate.h"

_Static_assert(TB_CUBIC_ONWARD - TB_CUBIC == TB_CURVE_ONWARD &&
                   TB_SMOOTH - TB_CUBIC == TB_CURVE_SMOOTH,
               "tb_curve_of counts on this order");

/* The samples to each side that enlarging reads. */
static int reach_of(enum tb_resampling method)
{
    return method == TB_SMOOTH ? 3 : method >= TB_CUBIC ? 2 : 1;
}

struct tb_tapping tb_tapping_of(const struct tb_resampled *how, struct tb_shape source, int along)
{
    struct tb_axis axis = how->axes[along];
    bool whole = fabs(axis.step) == 1 && axis.origin == floor(axis.origin);
    enum tb_resampling method = whole ? TB_NEAREST : (enum tb_resampling)how->method;
    bool shrinks = method != TB_NEAREST && fabs(axis.step) > 1 + TB_SLACK;
    return (struct tb_tapping){axis, along ? source.height : source.width, method,
                               shrinks ? fabs(axis.step) : 0};
}

struct tb_tap tb_find_tap(const struct tb_tapping *tapping, int result)
{
    int samples = tapping->samples;
    double at = tapping->axis.origin + (double)result * tapping->axis.step;
    if (!(at >= -0.5 - TB_SLACK && at <= samples - 0.5 + TB_SLACK))
        return (struct tb_tap){.nearest = -1, .last = -1};
    /* Its nearest sample stays inside. */
    double onward = tapping->method >= TB_CUBIC_ONWARD ? 0.4999 : 0;
    at = fabs(at - rint(at)) < TB_SLACK ? rint(at) : at;
    struct tb_tap tap = {.position = TB_CLAMP(at, -onward, samples - 1 + onward)};
    tap.nearest = tap.first = tap.last = (int)(tap.position + 0.5);
    tap.before = (int)floor(tap.position);
    if (tapping->method != TB_NEAREST) {
        double reach = tapping->radius > 0 ? tapping->radius : reach_of(tapping->method);
        tap.first = (int)TB_MAX(floor(tap.position - reach) + 1, 0);
        tap.last = (int)TB_MIN(ceil(tap.position + reach) - 1, samples - 1);
    }
    if (onward > 0) { /* a slope takes two samples */
        tap.first = TB_MAX(TB_MIN(tap.first, tap.nearest - 1), 0);
        tap.last = TB_MIN(TB_MAX(tap.last, tap.nearest + 1), samples - 1);
    }
    return tap;
}

/* Turns a run of results into the run of `samples` that they are made from. */
static void find_run(const struct tb_resampled *how, int along, int samples, int *start, int *count)
{
    struct tb_axis axis = how->axes[along];
    double first = axis.origin + *start * axis.step, last = first + (*count - 1.0) * axis.step;
    double low = fmin(first, last), high = fmax(first, last),
           reach = fmax(fabs(axis.step), TB_MAX(reach_of(how->method), 2));
    bool meets = high > -1 && low < samples;
    *start = meets ? (int)fmax(floor(fmin(low, samples - 1) - reach), 0) : 0;
    *count = meets ? (int)fmin(ceil(fmax(high, 0) + reach) + 1, samples) - *start : 0;
}

struct tb_rect tb_resampled_needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct tb_resampled *how = node->params;
    find_run(how, 0, node->inputs[input]->shape.width, &area.x, &area.width);
    find_run(how, 1, node->inputs[input]->shape.height, &area.y, &area.height);
    return area;
}
