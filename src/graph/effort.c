#include "graph/effort.h"

#include <math.h>

enum { MOST_PROBES_A_SIDE = 8 };

static const double FEATURELESS_EFFORT = 0.15, LEAST_BYTES_OF_GROUND = 0.25;

double tb_detail_of_bytes(double bytes_a_sample)
{
    return fmin(bytes_a_sample / LEAST_BYTES_OF_GROUND, 1);
}

double tb_detail(const struct tb_node *node, struct tb_rect area)
{
    struct tb_rect inner = tb_asked_of(node, area);
    if (tb_area(inner) == 0)
        return 0;
    if (node->op->detail)
        return node->op->detail(node, inner);
    double most = 0;
    for (int i = 0; most < 1 && i < node->input_count; i++)
        most = fmax(most, tb_detail(node->inputs[i], tb_needs(node, i, inner)));
    return most;
}

double tb_effort(const struct tb_node *node, struct tb_rect area)
{
    int across = TB_MIN(tb_ceil_div(area.width, TB_TILE), MOST_PROBES_A_SIDE);
    int down = TB_MIN(tb_ceil_div(area.height, TB_TILE), MOST_PROBES_A_SIDE);
    double detail = 0;
    for (int y = 0; y < down; y++)
        for (int x = 0; x < across; x++)
            detail +=
                tb_detail(node,
                          (struct tb_rect){area.x + area.width * (2 * x + 1) / (2 * across),
                                           area.y + area.height * (2 * y + 1) / (2 * down), 1, 1}) /
                (across * down);
    return (double)tb_area(area) * (FEATURELESS_EFFORT + (1 - FEATURELESS_EFFORT) * detail);
}
