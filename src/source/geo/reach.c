#include "source/geo/reach.h"

enum side { WEST, NORTH, EAST, SOUTH };

/* Whether the source holds both ends of a side of the result, once that is moved outwards. */
static bool holds_side(const struct tb_regrid *regrid, enum side side, int outwards)
{
    double ends[2][2] = {{0, regrid->to.width - 1}, {0, regrid->to.height - 1}};
    double *moved = ends[side % 2];
    moved[0] = moved[1] = side < EAST ? -outwards : moved[1] + outwards;
    tb_regrid_locate(regrid, 2, ends[0], ends[1]);
    bool holds = true;
    for (int i = 0; i < 2; i++)
        holds &= ends[0][i] > -0.5 && ends[0][i] < regrid->from.width - 0.5 && ends[1][i] > -0.5 &&
                 ends[1][i] < regrid->from.height - 0.5;
    return holds;
}

static int reach_of_side(const struct tb_regrid *regrid, enum side side, int most)
{
    int least = 0;
    while (least < most) {
        int middle = most - (most - least) / 2;
        if (holds_side(regrid, side, middle))
            least = middle;
        else
            most = middle - 1;
    }
    return least;
}

struct tb_rect tb_regrid_reach(const struct tb_regrid *regrid, struct tb_rect limit)
{
    int width = regrid->to.width, height = regrid->to.height;
    int west = reach_of_side(regrid, WEST, -limit.x);
    int north = reach_of_side(regrid, NORTH, -limit.y);
    int east = reach_of_side(regrid, EAST, limit.x + limit.width - width);
    int south = reach_of_side(regrid, SOUTH, limit.y + limit.height - height);
    return (struct tb_rect){-west, -north, west + width + east, north + height + south};
}
