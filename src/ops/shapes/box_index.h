/* box_index.h: which of many rectangles meet another, found through a grid of cells. */
#ifndef TB_BOX_INDEX_H
#define TB_BOX_INDEX_H

#include "base/error.h"
#include "base/grid.h"

/* Start from the first three. It owns the boxes, which lie within the bounds. */
struct tb_box_index {
    struct tb_rect bounds;
    struct tb_rect *boxes;
    int count;

    int cell, columns;
    size_t *starts; /* of each cell's entries */
    int *entries;
};

/* `cell` is the least side of a cell: about that of a box, or of what will be looked for. */
bool tb_box_index_build(struct tb_box_index *index, int cell, struct tb_error *err);
void tb_box_index_free(struct tb_box_index *index);

/* Puts their numbers in `found`, as ints in rising order, and gives how many; or -1 on failure. */
int tb_boxes_meeting(const struct tb_box_index *index, struct tb_rect rect, struct tb_buffer *found,
                     struct tb_error *err);

#endif
