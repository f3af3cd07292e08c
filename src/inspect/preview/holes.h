/* holes.h: a terrain's holes, each a set of samples that touch by a side or a corner. */
#ifndef TB_PREVIEW_HOLES_H
#define TB_PREVIEW_HOLES_H

#include "graph/read.h"

enum { TB_LISTED_HOLES = 100 };

struct tb_hole {
    uint64_t samples;
    struct tb_rect bounds;
    struct tb_rect widest; /* its longest run along a row, whose middle is surely in the hole */
};

struct tb_holes {
    uint64_t count, samples;
    int listed;
    struct tb_hole largest[TB_LISTED_HOLES]; /* the largest first */
};

/* Searches a window of a map of flags, in memory that follows its width. */
bool tb_find_holes(struct tb_node *flags, struct tb_rect window, struct tb_holes *holes,
                   struct tb_error *err);

#endif
