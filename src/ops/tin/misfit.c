/* How far samples lie from straight lines and triangles. Distances are compared before they are
 * divided by a length or an area, so whole-number heights that are exactly at the limit pass. */
#include "ops/tin/net.h"

#include <math.h>

double tb_vertex_height(float metres, double step)
{
    return step > 0 ? rint(metres / step) * step : metres;
}

struct bent_line {
    const float *metres;
    double step, bend;
};

static double sample_at(struct bent_line line, int i)
{
    return line.metres[i] - line.bend * i * i;
}

static double vertex_at(struct bent_line line, int i)
{
    return tb_vertex_height(line.metres[i], line.step) - line.bend * i * i;
}

/* Each sample that is passed narrows the slopes that a piece from `start` may have. */
static int farthest_end(struct bent_line line, const uint8_t *marks, int start, double error)
{
    double least = -INFINITY, most = INFINITY, base = vertex_at(line, start);
    int end = start + 1;
    for (int i = start + 1; least <= most; i++) {
        double slope = (vertex_at(line, i) - base) / (i - start), rise = sample_at(line, i) - base;
        end = slope >= least && slope <= most ? i : end;
        if (marks[i] & TB_PINNED)
            break;
        least = fmax(least, (rise - error) / (i - start));
        most = fmin(most, (rise + error) / (i - start));
    }
    return end;
}

double tb_pin_line(const float *metres, uint8_t *marks, int count, struct tb_tin_limits limits,
                   double bend)
{
    struct bent_line line = {metres, limits.step, bend};
    double worst = 0;
    marks[0] |= TB_PINNED;
    marks[count - 1] |= TB_PINNED;
    for (int start = 0, end; start < count - 1; start = end) {
        end = farthest_end(line, marks, start, limits.error);
        marks[end] |= TB_PINNED;
        double base = vertex_at(line, start), rise = vertex_at(line, end) - base;
        for (int i = start; i <= end; i++)
            worst =
                fmax(worst, fabs(sample_at(line, i) - base - rise * (i - start) / (end - start)));
    }
    return fmin(worst, limits.error);
}

/* A side's x on each row has 32 bits of fraction. SLACK is more than the rounding can add up to,
 * and less than a side can miss a sample by. */
static const int64_t ONE = (int64_t)1 << 32, SLACK = 1 << 16;

static int64_t slope_of(const struct tb_net_vertex *from, const struct tb_net_vertex *to)
{
    return from->y == to->y ? 0 : (int64_t)((double)ONE * (to->x - from->x) / (to->y - from->y));
}

static void order(const struct tb_net_vertex **north, const struct tb_net_vertex **south)
{
    const struct tb_net_vertex *first = *north, *second = *south;
    *north = first->y <= second->y ? first : second;
    *south = first->y <= second->y ? second : first;
}

struct tb_misfit tb_net_misfit(const struct tb_net *net, int a, int b, int c, double enough)
{
    const struct tb_tin_patch *patch = net->patch;
    const struct tb_net_vertex *top = &net->vertices[a], *mid = &net->vertices[b],
                               *low = &net->vertices[c];
    struct tb_misfit worst = {0};
    double area = tb_turn(top, mid, low);
    if (area == 1) /* by Pick's theorem, it holds no sample but its corners */
        return worst;
    double east = (mid->y - top->y) * (low->z - top->z) - (mid->z - top->z) * (low->y - top->y);
    double south = (mid->z - top->z) * (low->x - top->x) - (mid->x - top->x) * (low->z - top->z);
    order(&top, &mid);
    order(&mid, &low);
    order(&top, &mid);
    int64_t whole = slope_of(top, low), upper = slope_of(top, mid), lower = slope_of(mid, low);
    int last_row = TB_MIN(low->y, patch->height - 2);
    enough *= area;
    for (int y = TB_MAX(top->y, 1); y <= last_row && worst.error <= enough; y++) {
        int64_t one = top->x * ONE + (y - top->y) * whole;
        int64_t other = mid->x * ONE + (y - mid->y) * (y < mid->y ? upper : lower);
        int first = (int)TB_MAX((TB_MIN(one, other) + ONE - SLACK) >> 32, 1);
        int last = (int)TB_MIN((TB_MAX(one, other) + SLACK) >> 32, patch->width - 2);
        const float *row = patch->metres + y * patch->width;
        double plane = top->z * area + east * (first - top->x) + south * (y - top->y);
        for (int x = first; x <= last; x++, plane += east) {
            double error = fabs(row[x] * area - plane);
            if (error > worst.error)
                worst = (struct tb_misfit){error, x, y};
        }
    }
    worst.error /= area;
    return worst;
}
