/* Reprojecting and rotating. The source is first shrunk to about the result's spacing, and each
 * result is then interpolated at its position there. Positions are exact on a lattice that is
 * fixed to the result's grid, and bilinear between. */
#include "source/geo/regrid.h"

#include "base/gdal_api.h"
#include "graph/work.h"
#include "kernels/interpolate.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WINDOW = 1 << 20 }; /* source samples held at once */

struct warp {
    const struct tb_regrid *regrid;
    struct tb_work *work;
    struct tb_rect rect;
    double *x, *y; /* each result's position in the shrunk source; NaN outside it */
};

static int floor_div(int value, int divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* The sample at or before a position, which is above -1. */
static int before(double position)
{
    return (int)position - (position < 0);
}

static double bilinear(const double *corner, size_t stride, double s, double t)
{
    double top = corner[0] + (corner[1] - corner[0]) * s;
    return top + (corner[stride] + (corner[stride + 1] - corner[stride]) * s - top) * t;
}

/* False across the seam of the globe, and where a corner has no image. */
static bool is_smooth(const struct tb_regrid *regrid, const double *x, size_t stride)
{
    double widest = TB_MAX(fabs(x[1] - x[0]), fabs(x[stride + 1] - x[0])) + fabs(x[stride] - x[0]);
    return !isnan(x[0] + x[1] + x[stride] + x[stride + 1]) &&
           (regrid->turn == 0 || widest * fabs(regrid->from.transform[1]) < regrid->turn / 16);
}

static void locate_cell(const struct warp *warp, struct tb_rect cell, const double *x,
                        const double *y, size_t stride)
{
    struct tb_rect part = tb_rect_meet(cell, warp->rect);
    bool smooth = cell.width > 1 && is_smooth(warp->regrid, x, stride);
    for (int row = part.y; row < part.y + part.height; row++) {
        size_t first = (size_t)(row - warp->rect.y) * warp->rect.width + (part.x - warp->rect.x);
        double t = (double)(row - cell.y) / cell.height, inverse = 1.0 / cell.width;
        for (int i = 0; i < part.width; i++) {
            double s = (part.x + i - cell.x) * inverse;
            warp->x[first + i] = smooth           ? bilinear(x, stride, s, t)
                                 : cell.width > 1 ? part.x + i
                                                  : *x;
            warp->y[first + i] = smooth ? bilinear(y, stride, s, t) : cell.width > 1 ? row : *y;
        }
        if (!smooth && cell.width > 1)
            tb_regrid_locate(warp->regrid, part.width, warp->x + first, warp->y + first);
    }
}

static double in_shrunk(double at, int side, struct tb_axis axis, const struct tb_regrid *regrid)
{
    if (!regrid->transform && fabs(at - rint(at)) < 1e-6) /* a quarter turn copies samples */
        at = rint(at);
    if (!(at >= -0.5 && at <= side - 0.5))
        return NAN;
    /* The nearest sample stays its own. */
    double reach = regrid->method >= TB_CUBIC_ONWARD ? 0.4999 : 0;
    return TB_CLAMP(at, -reach, side - 1 + reach) / axis.step;
}

/* The points round a rectangle that are located exactly. Free x. */
struct warp_lattice {
    struct tb_rect cells; /* its first point and how many it has, counted in cells */
    double *x, *y;
};

static struct warp_lattice locate_lattice(const struct tb_regrid *regrid, struct tb_rect rect,
                                          struct tb_error *err)
{
    int cell = regrid->cell, left = floor_div(rect.x, cell), top = floor_div(rect.y, cell);
    struct tb_rect cells = {left, top, floor_div(rect.x + rect.width - 1, cell) - left + 2,
                            floor_div(rect.y + rect.height - 1, cell) - top + 2};
    double *x = tb_alloc(tb_area(cells), 2 * sizeof *x, err), *y = x ? x + tb_area(cells) : NULL;
    for (int row = 0, i = 0; x && row < cells.height; row++)
        for (int column = 0; column < cells.width; column++, i++) {
            x[i] = (double)(left + column) * cell;
            y[i] = (double)(top + row) * cell;
        }
    if (x)
        tb_regrid_locate(regrid, (int)tb_area(cells), x, y);
    return (struct warp_lattice){cells, x, y};
}

static bool locate(const struct warp *warp, struct tb_error *err)
{
    const struct tb_regrid *regrid = warp->regrid;
    struct tb_rect rect = warp->rect;
    struct warp_lattice lattice = locate_lattice(regrid, rect, err);
    int cell = regrid->cell, left = lattice.cells.x, top = lattice.cells.y;
    int columns = lattice.cells.width, rows = lattice.cells.height;
    double *x = lattice.x, *y = lattice.y;
    if (!x)
        return false;
    for (int row = 0; row + 1 < rows; row++)
        for (int column = 0, i = row * columns; column + 1 < columns; column++, i++)
            locate_cell(warp,
                        (struct tb_rect){(left + column) * cell, (top + row) * cell, cell, cell},
                        x + i, y + i, columns);
    free(x);
    for (size_t i = 0; i < tb_area(rect); i++) {
        warp->y[i] = in_shrunk(warp->y[i], regrid->from.height, regrid->down, regrid);
        warp->x[i] = isnan(warp->y[i])
                         ? NAN
                         : in_shrunk(warp->x[i], regrid->from.width, regrid->across, regrid);
    }
    return true;
}

static inline float cubic(enum tb_resampling method, float a, float b, float c, float d, float t)
{
    return method == TB_CUBIC ? tb_cubic(a, b, c, d, t) : tb_cubic_onward(a, b, c, d, t);
}

/* `at` is the sample at or before the position, in a window with three more on every side. */
static float interpolate(enum tb_resampling method, const float *at, ptrdiff_t stride, float s,
                         float t)
{
    if (method == TB_NEAREST)
        return at[(t >= 0.5F) * stride + (s >= 0.5F)];
    if (method == TB_LINEAR)
        return tb_linear(tb_linear(at[0], at[1], s), tb_linear(at[stride], at[stride + 1], s), t);
    float rows[6];
    if (method == TB_SMOOTH) {
        for (int i = 0; i < 6; i++)
            rows[i] = tb_smooth(at + (i - 2) * stride - 2, s);
        return tb_smooth(rows, t);
    }
    for (int i = 0; i < 4; i++) {
        const float *row = at + (i - 1) * stride;
        rows[i] = cubic(method, row[-1], row[0], row[1], row[2], s);
    }
    return cubic(method, rows[0], rows[1], rows[2], rows[3], t);
}

/* `part` counts from the corner of warp->rect. */
static struct tb_rect window_of(const struct warp *warp, struct tb_rect part)
{
    int left = INT_MAX, right = INT_MIN, top = INT_MAX, bottom = INT_MIN;
    for (int row = part.y; row < part.y + part.height; row++)
        for (int i = row * warp->rect.width + part.x, end = i + part.width; i < end; i++)
            if (!isnan(warp->x[i])) {
                left = TB_MIN(left, before(warp->x[i]));
                right = TB_MAX(right, before(warp->x[i]));
                top = TB_MIN(top, before(warp->y[i]));
                bottom = TB_MAX(bottom, before(warp->y[i]));
            }
    if (right < left)
        return (struct tb_rect){0};
    return tb_rect_grow((struct tb_rect){left, top, right - left + 2, bottom - top + 2},
                        warp->regrid->method == TB_SMOOTH ? 2 : 1);
}

static bool sample_part(struct warp *warp, struct tb_rect part, struct tb_error *err)
{
    struct tb_rect window = window_of(warp, part);
    if (tb_area(window) > MOST_WINDOW) {
        struct tb_rect first = part, second = part;
        if (part.width > part.height) {
            second.x += first.width /= 2;
            second.width -= first.width;
        } else {
            second.y += first.height /= 2;
            second.height -= first.height;
        }
        return sample_part(warp, first, err) && sample_part(warp, second, err);
    }
    const struct tb_regrid *regrid = warp->regrid;
    struct tb_work *work = warp->work;
    float *values = tb_alloc_floats(tb_area(window), err);
    bool ok = values && tb_read_input(work, 0, window, work->band, values);
    for (int row = part.y; ok && row < part.y + part.height; row++)
        for (int column = part.x; column < part.x + part.width; column++) {
            double x = warp->x[row * warp->rect.width + column];
            double y = warp->y[row * warp->rect.width + column];
            float *sample = (float *)work->out +
                            tb_index_in(work->area, warp->rect.x + column, warp->rect.y + row);
            if (isnan(x)) {
                *sample = NAN;
                continue;
            }
            const float *at =
                values + (before(y) - window.y) * window.width + (before(x) - window.x);
            *sample = interpolate(regrid->method, at, window.width, (float)(x - before(x)),
                                  (float)(y - before(y)));
        }
    free(values);
    return ok;
}

/* Locates an area a piece at a time, and either fills it or adds to the window that it needs. */
static bool go_over(struct warp warp, struct tb_rect area, struct tb_rect *needed,
                    struct tb_error *err)
{
    enum { SIDE = TB_TILE + TB_TILE / 4 }; /* a tile and its margins are done in one piece */
    size_t most = (size_t)TB_MIN(area.width, SIDE) * TB_MIN(area.height, SIDE);
    bool ok = (warp.x = tb_alloc(most, 2 * sizeof *warp.x, err));
    for (int y = 0; ok && y < area.height; y += SIDE)
        for (int x = 0; ok && x < area.width; x += SIDE) {
            struct tb_rect part = {0, 0, TB_MIN(SIDE, area.width - x),
                                   TB_MIN(SIDE, area.height - y)};
            warp.y = warp.x + most;
            warp.rect = tb_rect_move(part, area.x + x, area.y + y);
            ok = locate(&warp, err) && (needed || sample_part(&warp, part, err));
            if (ok && needed)
                *needed = tb_rect_join(*needed, window_of(&warp, part));
        }
    free(warp.x);
    return ok;
}

static bool fill(struct tb_work *work)
{
    return go_over((struct warp){work->node->state, .work = work}, work->area, NULL, work->err);
}

static void find_run(double low, double high, int side, struct tb_axis axis, int *start, int *count)
{
    bool meets = high >= -1 && low <= side;
    *start = meets ? (int)(TB_CLAMP(low, 0, side - 1) / axis.step) - 3 : 0;
    *count = meets ? (int)(TB_CLAMP(high, 0, side - 1) / axis.step) + 4 - *start : 0;
}

/* Where every cell is smooth, positions lie among those of the lattice, which are few. */
static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct tb_regrid *regrid = node->state;
    struct tb_error ignored;
    struct warp_lattice lattice = locate_lattice(regrid, area, &ignored);
    size_t across = lattice.cells.width, count = tb_area(lattice.cells);
    double box[] = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    bool smooth = lattice.x;
    for (size_t i = 0; smooth && i < count; i++) {
        smooth = (i + 1) % across == 0 || i + across >= count ||
                 is_smooth(regrid, lattice.x + i, across);
        box[0] = fmin(box[0], lattice.x[i]);
        box[1] = fmin(box[1], lattice.y[i]);
        box[2] = fmax(box[2], lattice.x[i]);
        box[3] = fmax(box[3], lattice.y[i]);
    }
    free(lattice.x);
    struct tb_rect needed = {0};
    if (!smooth)
        return go_over((struct warp){.regrid = regrid}, area, &needed, &ignored)
                   ? needed
                   : tb_bounds(node->inputs[input]->shape);
    find_run(box[0], box[2], regrid->from.width, regrid->across, &needed.x, &needed.width);
    find_run(box[1], box[3], regrid->from.height, regrid->down, &needed.y, &needed.height);
    return tb_rect_grow(needed, regrid->method == TB_SMOOTH && tb_area(needed) > 0);
}

static const struct tb_op op = {"the projection", needs, fill, .by_band = true};

static void depend_on_grid(struct tb_node *node, const struct tb_grid *grid)
{
    const int size[] = {grid->width, grid->height};
    tb_depend_on(tb_depend_on(node, size, sizeof size), grid->transform, sizeof grid->transform);
    tb_depend_on(node, grid->crs ? grid->crs : "", grid->crs ? strlen(grid->crs) + 1 : 1);
}

/* Machines that share a cache may have different releases of it. */
static void depend_on_proj(struct tb_node *node)
{
    int release[3] = {0};
    if (tb_gdal_load("", "", &(struct tb_error){0}))
        OSRGetPROJVersion(&release[0], &release[1], &release[2]);
    tb_depend_on(node, release, sizeof release);
}

struct tb_node *tb_regridded(struct tb_node *source, const struct tb_regrid *regrid,
                             struct tb_error *err)
{
    struct tb_size size = {regrid->to.width, regrid->to.height};
    struct tb_node *resampled = tb_resample(source, regrid->warps ? regrid->shrunk : size,
                                            regrid->across, regrid->down, regrid->method, err);
    if (!regrid->warps)
        return resampled;
    struct tb_shape shrunk = tb_shape_of(resampled);
    struct tb_node *node =
        tb_node_new(&op, (struct tb_shape){size.width, size.height, shrunk.bands, TB_CELL_F32},
                    TB_INPUTS(tb_limit(resampled, tb_bounds(shrunk), TB_VOID_BEYOND)),
                    TB_PARAMS(regrid->method), err);
    depend_on_grid(node, &regrid->from);
    depend_on_grid(node, &regrid->to);
    if (regrid->from.crs)
        depend_on_proj(node);
    return tb_with_state(node, regrid);
}
