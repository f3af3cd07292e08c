/* reach.h: when a point that moves in a straight line is near a rectangle. */
#ifndef TB_COVER_REACH_H
#define TB_COVER_REACH_H

struct tb_leg {
    double from[2], to[2];
};

struct tb_box {
    double low[2], high[2];
};

/* Shares of the way along a leg, from 0 to 1. Empty when start > end. */
struct tb_stretch {
    double start, end;
};

/* The part of the leg that is within `radius` of the box. */
struct tb_stretch tb_within_reach(struct tb_leg leg, struct tb_box box, double radius);

#endif
