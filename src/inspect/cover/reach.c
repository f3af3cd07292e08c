#include "inspect/cover/reach.h"

#include <math.h>

static const struct tb_stretch nowhere = {INFINITY, -INFINITY};

static struct tb_stretch inside_box(struct tb_leg leg, struct tb_box box)
{
    struct tb_stretch inside = {0, 1};
    for (int axis = 0; axis < 2; axis++) {
        double from = leg.from[axis], way = leg.to[axis] - from;
        if (way == 0 && (from < box.low[axis] || from > box.high[axis]))
            return nowhere;
        if (way != 0) {
            double a = (box.low[axis] - from) / way, b = (box.high[axis] - from) / way;
            inside =
                (struct tb_stretch){fmax(inside.start, fmin(a, b)), fmin(inside.end, fmax(a, b))};
        }
    }
    return inside;
}

static struct tb_stretch inside_circle(struct tb_leg leg, double x, double y, double radius)
{
    double east = leg.to[0] - leg.from[0], south = leg.to[1] - leg.from[1];
    double length = hypot(east, south);
    x -= leg.from[0];
    y -= leg.from[1];
    if (length == 0)
        return hypot(x, y) <= radius ? (struct tb_stretch){0, 1} : nowhere;
    double along = (x * east + y * south) / length, aside = (x * south - y * east) / length;
    if (fabs(aside) > radius)
        return nowhere;
    double half = sqrt(radius * radius - aside * aside);
    return (struct tb_stretch){fmax((along - half) / length, 0), fmin((along + half) / length, 1)};
}

static struct tb_stretch join(struct tb_stretch whole, struct tb_stretch part)
{
    if (part.start > part.end)
        return whole;
    return (struct tb_stretch){fmin(whole.start, part.start), fmax(whole.end, part.end)};
}

/* What is within reach is a box with round corners: two boxes and four circles. It is convex, so
 * their stretches join into one. */
struct tb_stretch tb_within_reach(struct tb_leg leg, struct tb_box box, double radius)
{
    struct tb_stretch whole = nowhere;
    for (int axis = 0; axis < 2; axis++) {
        struct tb_box wider = box;
        wider.low[axis] -= radius;
        wider.high[axis] += radius;
        whole = join(whole, inside_box(leg, wider));
    }
    for (int corner = 0; corner < 4; corner++)
        whole = join(whole, inside_circle(leg, corner % 2 ? box.high[0] : box.low[0],
                                          corner / 2 ? box.high[1] : box.low[1], radius));
    return whole;
}
