#include "source/table/coordinate_steps.h"

#include "base/grid.h"

#include <math.h>
#include <stdlib.h>

/* A program may round one line's coordinate in a few ways. */
enum { MOST_DISTINCT = 4 * TB_MAX_SIDE };
enum { FAR = 100 }; /* times the span of the others */

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort_coordinates(struct tb_coordinate_lattice *axis)
{
    double *values = axis->values.data;
    size_t kept = 1;
    qsort(values, axis->count, sizeof *values, compare);
    for (size_t i = 1; i < axis->count; i++)
        if (values[i] != values[kept - 1])
            values[kept++] = values[i];
    axis->count = axis->sorted = kept;
}

bool tb_lattice_add(struct tb_coordinate_lattice *lattice, double coordinate, struct tb_error *err)
{
    lattice->broken |= !isfinite(coordinate) || lattice->sorted > MOST_DISTINCT;
    if (lattice->broken || (lattice->count > 0 && coordinate == lattice->last))
        return true;
    lattice->first = lattice->count == 0 ? coordinate : lattice->first;
    lattice->last = coordinate;
    double *values = tb_reserve(&lattice->values, (lattice->count + 1) * sizeof *values, err);
    if (!values || bsearch(&coordinate, values, lattice->sorted, sizeof *values, compare))
        return values;
    values[lattice->count++] = coordinate;
    if (lattice->count > 2 * lattice->sorted + 64)
        sort_coordinates(lattice);
    return true;
}

/* Allows for rounding. */
static double find_step(const struct tb_coordinate_lattice *axis)
{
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

void tb_lattice_finish(struct tb_coordinate_lattice *lattice)
{
    lattice->step = lattice->side = lattice->outlier = NAN;
    if (lattice->broken || lattice->count == 0)
        return;
    sort_coordinates(lattice);
    const double *values = lattice->values.data;
    lattice->low = values[0];
    lattice->high = values[lattice->count - 1];
    size_t last = lattice->count - 1;
    if (last > 2 && values[1] - values[0] > FAR * (values[last] - values[1]))
        lattice->outlier = values[0];
    if (last > 2 && values[last] - values[last - 1] > FAR * (values[last - 1] - values[0]))
        lattice->outlier = values[last];
    lattice->step = find_step(lattice);
    lattice->side =
        lattice->step == 0 ? 1 : rint((lattice->high - lattice->low) / lattice->step) + 1;
}
