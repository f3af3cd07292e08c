/* Gridded x, y, z text, in any order. One pass finds the grid from the distinct coordinates, and a
 * second puts each point on it. Points that are missing are voids. */
#include "source/read/readers.h"

#include "source/read/points.h"
#include "source/read/prj.h"
#include "source/read/text.h"
#include "source/surface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPARSEST = 100 }; /* cells for each point; any more, and the points are not a grid */

/* The distinct coordinates along one axis. */
struct coordinates {
    struct tb_buffer values;
    size_t count, sorted;
};

struct survey {
    struct coordinates axes[2];
    size_t points;
    double first[2], last[2];
};

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort_coordinates(struct coordinates *axis)
{
    double *values = axis->values.data;
    size_t kept = 1;
    qsort(values, axis->count, sizeof *values, compare);
    for (size_t i = 1; i < axis->count; i++)
        if (values[i] != values[kept - 1])
            values[kept++] = values[i];
    axis->count = axis->sorted = kept;
}

static bool survey_point(void *context, const double point[3], size_t line, struct tb_error *err)
{
    (void)line;
    struct survey *survey = context;
    if (survey->points++ == 0)
        memcpy(survey->first, point, sizeof survey->first);
    memcpy(survey->last, point, sizeof survey->last);
    for (int i = 0; i < 2; i++) {
        struct coordinates *axis = &survey->axes[i];
        double *values = tb_reserve(&axis->values, (axis->count + 1) * sizeof *values, err);
        if (!values)
            return false;
        if ((axis->count > 0 && values[axis->count - 1] == point[i]) ||
            bsearch(&point[i], values, axis->sorted, sizeof *values, compare))
            continue;
        values[axis->count++] = point[i];
        if (axis->count > 2 * axis->sorted + 64)
            sort_coordinates(axis);
    }
    return true;
}

/* The even step that the coordinates keep to, allowing for rounding; 0 when there is only one
 * coordinate, and NaN when they keep to none. */
static double find_step(struct coordinates *axis)
{
    sort_coordinates(axis);
    const double *values = axis->values.data;
    double span = values[axis->count - 1] - values[0], least = span, sum = 0, gaps = 0, steps = 0;
    if (span == 0)
        return 0;
    for (size_t i = 1; i < axis->count; i++)
        if (values[i] - values[i - 1] > span * 1e-6)
            least = fmin(least, values[i] - values[i - 1]);
    for (size_t i = 1; i < axis->count; i++)
        if (values[i] - values[i - 1] >= least && values[i] - values[i - 1] < 1.5 * least) {
            sum += values[i] - values[i - 1];
            gaps++;
        }
    for (size_t i = 1; i < axis->count; i++)
        steps += rint((values[i] - values[i - 1]) / (sum / gaps));
    double step = span / steps;
    /* Rounding is allowed for only where most lines have a point: a few fit any fine grid. */
    double tolerance = (2 * (double)axis->count > steps ? 0.15 : 0.001) * step;
    for (size_t i = 0; i < axis->count; i++)
        if (!(fabs(remainder(values[i] - values[0], step)) < tolerance))
            return NAN;
    return step;
}

/* Whether the points fill the grid line by line from a corner, and stop part of the way along one.
 */
static bool stops_short(const struct survey *survey, const double steps[2], const double sides[2])
{
    double moved[2], points = (double)survey->points;
    for (int i = 0; i < 2; i++)
        moved[i] = rint(fabs(survey->last[i] - survey->first[i]) / steps[i]);
    for (int i = 0; i < 2 && points < sides[0] * sides[1]; i++)
        if (moved[i] == sides[i] - 1 && points == moved[i] * sides[1 - i] + moved[1 - i] + 1)
            return true;
    return false;
}

static bool find_grid(struct tb_raster *raster, struct survey *survey, struct tb_error *err)
{
    const char *path = raster->path.text;
    if (survey->points == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: has no rows of x, y and z", path);
    double steps[2], low[2], high[2], sides[2];
    for (int i = 0; i < 2; i++) {
        steps[i] = find_step(&survey->axes[i]);
        const double *values = survey->axes[i].values.data;
        low[i] = values[0];
        high[i] = values[survey->axes[i].count - 1];
    }
    for (int i = 0; i < 2; i++) {
        steps[i] = steps[i] != 0 ? steps[i] : steps[1 - i] != 0 ? steps[1 - i] : 1;
        sides[i] = rint((high[i] - low[i]) / steps[i]) + 1;
    }
    if (!(sides[0] * sides[1] <= (double)survey->points * SPARSEST &&
          fmax(sides[0], sides[1]) <= TB_MAX_SIDE))
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: its %zu points do not lie on an even grid; grid them first, with gdal_grid or "
            "PDAL, or name the x, y and z columns in a header",
            path, survey->points);
    if (stops_short(survey, steps, sides))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: truncated: its grid is full up to %.12g, %.12g, and stops there; if "
                       "the rest are voids, list them with a height of NA",
                       path, survey->last[0], survey->last[1]);
    raster->width = raster->block_width = (int)sides[0];
    raster->height = raster->block_height = (int)sides[1];
    raster->placed = true;
    memcpy(raster->transform,
           (double[]){low[0] - steps[0] / 2, steps[0], 0, high[1] + steps[1] / 2, 0, -steps[1]},
           sizeof raster->transform);
    return true;
}

struct scatter {
    const struct tb_raster *raster;
    float *samples;
};

static bool place_point(void *context, const double point[3], size_t line, struct tb_error *err)
{
    const struct scatter *scatter = context;
    const struct tb_raster *raster = scatter->raster;
    const double *t = raster->transform;
    size_t x = (size_t)TB_CLAMP((point[0] - t[0]) / t[1], 0, raster->width - 1);
    size_t y = (size_t)TB_CLAMP((point[1] - t[3]) / t[5], 0, raster->height - 1);
    float *sample = &scatter->samples[y * raster->width + x];
    float height = fabs(point[2]) < 1e38 ? (float)point[2] : NAN;
    if (*sample < height || *sample > height)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: line %zu gives a second height for %.12g, %.12g; remove one of them",
                       raster->path.text, line, point[0], point[1]);
    *sample = isnan(height) ? *sample : height;
    return true;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    tb_fill_floats(planes, tb_area(block), NAN);
    return tb_read_points(raster->path.text, place_point, &(struct scatter){raster, planes}, err);
}

static bool open_xyz(struct tb_raster *raster, struct tb_error *err)
{
    struct survey survey = {0};
    raster->format = "XYZ";
    raster->bands = 1;
    raster->cell = TB_CELL_F32;
    raster->decode = decode;
    bool ok = tb_read_points(raster->path.text, survey_point, &survey, err) &&
              find_grid(raster, &survey, err) && tb_read_prj(raster, raster->path.text, err);
    free(survey.axes[0].values.data);
    free(survey.axes[1].values.data);
    return ok;
}

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    return size > 0 &&
           tb_looks_like_points((const char *)head, size,
                                tb_ends_with(path, ".xyz") || tb_ends_with(path, ".csv"));
}

const struct tb_reader tb_xyz_reader = {recognises, open_xyz};
