/* holes.c: each row's runs are joined to those of the row above. A hole that no run of a row
 * continues is complete. */
#include "inspect/preview/holes.h"

#include <stdlib.h>
#include <string.h>

enum { BAND = 64 };

struct hole_run {
    int first, end;
    int parent;          /* itself, or a later run of the same hole */
    struct tb_hole hole; /* whole in the last run of each hole */
};

struct hole_search {
    struct tb_holes *holes;
    struct hole_run *runs; /* the row above's, then this row's */
    int above;
};

static int root_of(struct hole_run *runs, int run)
{
    while (runs[run].parent != run)
        run = runs[run].parent = runs[runs[run].parent].parent;
    return run;
}

static void join(struct hole_run *runs, int one, int other)
{
    one = root_of(runs, one);
    other = root_of(runs, other);
    if (one == other)
        return;
    struct hole_run *from = &runs[TB_MIN(one, other)], *into = &runs[TB_MAX(one, other)];
    from->parent = into->parent;
    into->hole.samples += from->hole.samples;
    into->hole.bounds = tb_rect_join(into->hole.bounds, from->hole.bounds);
    if (from->hole.widest.width > into->hole.widest.width)
        into->hole.widest = from->hole.widest;
}

static void record(struct tb_holes *holes, const struct tb_hole *hole)
{
    holes->count++;
    holes->samples += hole->samples;
    int place = holes->listed;
    holes->listed = TB_MIN(holes->listed + 1, TB_LISTED_HOLES);
    for (; place > 0 && holes->largest[place - 1].samples < hole->samples; place--)
        if (place < TB_LISTED_HOLES)
            holes->largest[place] = holes->largest[place - 1];
    if (place < TB_LISTED_HOLES)
        holes->largest[place] = *hole;
}

static void add_row(struct hole_search *search, const uint8_t *flags, struct tb_rect row)
{
    struct hole_run *runs = search->runs;
    int above = search->above, count = above;
    for (int x = 0, passed = 0; x < row.width; x++) {
        int first = x;
        while (x < row.width && flags[x])
            x++;
        if (x == first)
            continue;
        struct tb_rect span = {row.x + first, row.y, x - first, 1};
        runs[count] = (struct hole_run){first, x, count, {span.width, span, span}};
        while (passed < above && runs[passed].end < first)
            passed++;
        for (int i = passed; i < above && runs[i].first <= x; i++)
            join(runs, i, count);
        count++;
    }
    for (int i = 0; i < above; i++)
        if (runs[i].parent == i)
            record(search->holes, &runs[i].hole);
    search->above = count - above;
    memmove(runs, runs + above, search->above * sizeof *runs);
    for (int i = 0; i < search->above; i++)
        runs[i].parent -= above;
}

bool tb_find_holes(struct tb_node *flags, struct tb_rect window, struct tb_holes *holes,
                   struct tb_error *err)
{
    *holes = (struct tb_holes){0};
    struct hole_search search = {holes, tb_alloc(window.width + 2, sizeof *search.runs, err), 0};
    uint8_t *band = tb_alloc(window.width, BAND, err);
    bool ok = search.runs && band;
    for (int top = 0; ok && top < window.height; top += BAND) {
        struct tb_rect rows = {window.x, window.y + top, window.width,
                               TB_MIN(BAND, window.height - top)};
        ok = tb_read(flags, rows, 0, band, err);
        for (int y = 0; ok && y < rows.height; y++)
            add_row(&search, band + (size_t)y * rows.width,
                    (struct tb_rect){rows.x, rows.y + y, rows.width, 1});
    }
    if (ok)
        add_row(&search, band, (struct tb_rect){0}); /* ends the holes that reach the last row */
    free(search.runs);
    free(band);
    return ok;
}
