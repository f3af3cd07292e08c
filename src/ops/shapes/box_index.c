#include "ops/shapes/box_index.h"

#include <stdlib.h>

enum { MOST_CELLS_ACROSS = 1024 };

static struct tb_rect cells_under(const struct tb_box_index *index, struct tb_rect rect)
{
    rect = tb_rect_move(tb_rect_meet(rect, index->bounds), -index->bounds.x, -index->bounds.y);
    int left = rect.x / index->cell, top = rect.y / index->cell;
    if (tb_area(rect) == 0)
        return (struct tb_rect){0};
    return (struct tb_rect){left, top, tb_ceil_div(rect.x + rect.width, index->cell) - left,
                            tb_ceil_div(rect.y + rect.height, index->cell) - top};
}

/* Counts each cell's boxes or, once there is room for them, enters them from the last. */
static void go_over_boxes(const struct tb_box_index *index)
{
    for (int i = index->count - 1; i >= 0; i--) {
        struct tb_rect cells = cells_under(index, index->boxes[i]);
        for (int y = cells.y; y < cells.y + cells.height; y++)
            for (int x = cells.x; x < cells.x + cells.width; x++)
                if (index->entries)
                    index->entries[--index->starts[y * index->columns + x]] = i;
                else
                    index->starts[y * index->columns + x]++;
    }
}

bool tb_box_index_build(struct tb_box_index *index, int cell, struct tb_error *err)
{
    int side = TB_MAX(index->bounds.width, index->bounds.height);
    index->cell = TB_MAX(cell, tb_ceil_div(side, MOST_CELLS_ACROSS));
    index->columns = tb_ceil_div(index->bounds.width, index->cell);
    size_t cells = (size_t)index->columns * tb_ceil_div(index->bounds.height, index->cell);
    if (!(index->starts = tb_alloc(cells + 1, sizeof *index->starts, err)))
        return false;
    go_over_boxes(index);
    for (size_t i = 0; i < cells; i++)
        index->starts[i + 1] += index->starts[i];
    if (!(index->entries = tb_alloc(index->starts[cells] + 1, sizeof *index->entries, err)))
        return false;
    go_over_boxes(index);
    return true;
}

void tb_box_index_free(struct tb_box_index *index)
{
    free(index->boxes);
    free(index->starts);
    free(index->entries);
    *index = (struct tb_box_index){0};
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int tb_boxes_meeting(const struct tb_box_index *index, struct tb_rect rect, struct tb_buffer *found,
                     struct tb_error *err)
{
    struct tb_rect cells = cells_under(index, rect);
    size_t size = 0;
    for (int y = cells.y; y < cells.y + cells.height; y++)
        for (int x = cells.x; x < cells.x + cells.width; x++) {
            const size_t *start = &index->starts[y * index->columns + x];
            for (size_t i = start[0]; i < start[1]; i++) {
                struct tb_rect both = tb_rect_meet(index->boxes[index->entries[i]], rect);
                /* A box counts in one cell alone: where what it shares with `rect` begins. */
                bool begins_here = both.x - index->bounds.x >= x * index->cell &&
                                   both.y - index->bounds.y >= y * index->cell;
                if (tb_area(both) > 0 && begins_here &&
                    !tb_append(found, &size, &index->entries[i], sizeof(int), err))
                    return -1;
            }
        }
    if (size > 0 && tb_area(cells) > 1)
        qsort(found->data, size / sizeof(int), sizeof(int), by_number);
    return (int)(size / sizeof(int));
}
