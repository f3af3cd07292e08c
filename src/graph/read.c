#include "graph/work.h"

#include "base/threads.h"
#include "graph/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

union tb_loan {
    union tb_loan *next;
    max_align_t alignment;
};

void *tb_borrow(struct tb_work *work, size_t count, size_t size)
{
    union tb_loan *loan =
        tb_reserve(&(struct tb_buffer){0}, sizeof *loan + count * size, work->err);
    if (!loan)
        return NULL;
    loan->next = work->loans;
    work->loans = loan;
    return loan + 1;
}

static size_t size_of(const struct tb_node *node, struct tb_rect area, int band)
{
    return tb_area(area) * tb_cell_size(node->shape.cell) *
           (band == TB_ALL_BANDS ? node->shape.bands : 1);
}

static bool run_op(struct tb_work work)
{
    bool ok = work.node->op->fill ? work.node->op->fill(&work) : tb_fill_on_device(&work);
    for (union tb_loan *next; work.loans; work.loans = next) {
        next = work.loans->next;
        free(work.loans);
    }
    return ok;
}

/* Gives the bands that were asked for, whichever way the op makes them. */
static bool make(struct tb_work work)
{
    const struct tb_node *node = work.node;
    size_t plane = size_of(node, work.area, 0);
    char *out = work.out;
    int wanted = work.band;
    if (node->op->by_band && wanted == TB_ALL_BANDS) {
        for (work.band = 0; work.band < node->shape.bands; work.band++) {
            work.out = out + work.band * plane;
            if (!run_op(work))
                return false;
        }
        return true;
    }
    if (node->op->by_band || node->op->passes_bands || wanted == TB_ALL_BANDS ||
        node->shape.bands == 1)
        return run_op(work);
    work.out = tb_reserve(&(struct tb_buffer){0}, plane * node->shape.bands, work.err);
    bool ok = work.out && run_op(work);
    if (ok)
        memcpy(out, (char *)work.out + wanted * plane, plane);
    free(work.out);
    return ok;
}

static void fill_beyond(const struct tb_node *node, char *to, int count, const char *nearest)
{
    size_t size = tb_cell_size(node->shape.cell);
    if (node->edge == TB_REPEATS)
        for (int i = 0; i < count; i++)
            memcpy(to + i * size, nearest, size);
    else if (node->shape.cell == TB_CELL_F32)
        tb_fill_floats((float *)to, count, NAN);
    else
        memset(to, 0, count * size);
}

/* Spreads a plane of `inner` over one of `area`, which starts no earlier in the same memory. It
 * goes from the bottom up, so that no row is overwritten before it has been moved. */
static void spread(const struct tb_node *node, char *to, struct tb_rect area, const char *from,
                   struct tb_rect inner)
{
    size_t size = tb_cell_size(node->shape.cell), length = inner.width * size;
    int before = (int)TB_CLAMP((int64_t)inner.x - area.x, 0, area.width - inner.width);
    for (int y = area.height - 1; y >= 0; y--) {
        char *row = to + (size_t)y * area.width * size, *own = row + before * size;
        int64_t source = (int64_t)area.y + y - inner.y;
        if (node->edge != TB_REPEATS && (source < 0 || source >= inner.height)) {
            fill_beyond(node, row, area.width, NULL);
            continue;
        }
        memmove(own, from + TB_CLAMP(source, 0, inner.height - 1) * length, length);
        fill_beyond(node, row, before, own);
        fill_beyond(node, own + length, area.width - before - inner.width, own + length - size);
    }
}

bool tb_read_reporting(struct tb_node *node, struct tb_rect area, int band, void *samples,
                       struct tb_reports *reports, struct tb_error *err)
{
    struct tb_rect inner = tb_asked_of(node, area);
    struct tb_work work = {node, node->params, inner, tb_area(inner), band, samples,
                           err,  reports,      NULL};
    if (work.count > 0 && !make(work))
        return false;
    int planes = band == TB_ALL_BANDS ? node->shape.bands : 1;
    for (int i = planes - 1; work.count < tb_area(area) && i >= 0; i--)
        spread(node, (char *)samples + i * size_of(node, area, 0), area,
               (char *)samples + i * size_of(node, inner, 0),
               work.count > 0 ? inner : (struct tb_rect){0});
    return true;
}

bool tb_read(struct tb_node *node, struct tb_rect area, int band, void *samples,
             struct tb_error *err)
{
    return tb_read_reporting(node, area, band, samples, NULL, err);
}

bool tb_read_input(struct tb_work *work, int input, struct tb_rect part, int band, void *samples)
{
    return tb_read_reporting(work->node->inputs[input], part, band, samples, work->reports,
                             work->err);
}

bool tb_read_floats(struct tb_work *work, int input, struct tb_rect part, int band, float *samples)
{
    const struct tb_node *node = work->node->inputs[input];
    if (node->shape.cell == TB_CELL_F32 || tb_area(part) == 0)
        return tb_read_input(work, input, part, band, samples);
    void *cells = tb_reserve(&(struct tb_buffer){0}, size_of(node, part, band), work->err);
    bool ok = cells && tb_read_input(work, input, part, band, cells);
    if (ok)
        TB_BEST(tb_cells_to_floats, samples, cells, node->shape.cell, tb_area(part));
    free(cells);
    return ok;
}

void *tb_window(struct tb_work *work, int input, int band)
{
    struct tb_rect needed = tb_needs(work->node, input, work->area);
    void *samples = tb_borrow(work, 1, size_of(work->node->inputs[input], needed, band));
    return samples && tb_read_input(work, input, needed, band, samples) ? samples : NULL;
}

bool tb_is_zero(const struct tb_node *node, struct tb_rect area, int band)
{
    struct tb_rect inner = tb_asked_of(node, area);
    if (tb_area(area) == 0)
        return true;
    if (node->edge == TB_VOID_BEYOND && tb_area(inner) < tb_area(area))
        return false;
    if (node->op->is_zero)
        return node->op->is_zero(node, inner, band);
    bool zero = node->op->keeps_zero;
    for (int i = 0; zero && i < node->input_count; i++)
        zero = tb_is_zero(node->inputs[i], tb_needs(node, i, inner), band);
    return zero;
}

struct sweep {
    struct tb_inputs nodes;
    const bool *marks;
};

static bool sweep_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker;
    const struct sweep *sweep = context;
    struct tb_buffer samples = {0};
    bool ok = true;
    for (int i = 0; ok && (!sweep->marks || sweep->marks[tile]) && i < sweep->nodes.count; i++) {
        struct tb_node *node = sweep->nodes.nodes[i];
        struct tb_rect area = tb_tile_rect(&node->shape, tile);
        ok = tb_reserve(&samples, size_of(node, area, TB_ALL_BANDS), err) &&
             tb_read(node, area, TB_ALL_BANDS, samples.data, err);
    }
    free(samples.data);
    return ok;
}

bool tb_sweep(int jobs, struct tb_inputs nodes, const bool *marks, struct tb_error *err)
{
    for (int i = 0; i < nodes.count; i++)
        if (!nodes.nodes[i])
            return false;
    return tb_parallel(jobs, tb_tile_count(&nodes.nodes[0]->shape), sweep_tile,
                       &(struct sweep){nodes, marks}, err);
}

void tb_add_part(struct tb_node *node, const void *part, struct tb_reports *reports)
{
    tb_lock(&node->lock);
    node->op->merge(node->fact, part);
    tb_unlock(&node->lock);
    if (!reports)
        return;
    struct tb_part head = {node, node->op->fact_size};
    while (head.size > 0 && ((const char *)part)[head.size - 1] == 0)
        head.size--;
    struct tb_error ignored;
    reports->unfit |= !tb_append(&reports->bytes, &reports->size, &head, sizeof head, &ignored) ||
                      !tb_append(&reports->bytes, &reports->size, part, head.size, &ignored);
}

void tb_report(struct tb_work *work, const void *part)
{
    tb_add_part(work->node, part, work->reports);
}

void tb_merge_counts(void *fact, const void *part)
{
    *(uint64_t *)fact += *(const uint64_t *)part;
}

void tb_merge_flags(void *fact, const void *part)
{
    *(uint64_t *)fact |= *(const uint64_t *)part;
}

void tb_copy_rect(void *to, struct tb_rect to_rect, const void *from, struct tb_rect from_rect,
                  struct tb_rect part, size_t cell_size)
{
    for (int y = part.y; y < part.y + part.height; y++)
        memcpy((char *)to + tb_index_in(to_rect, part.x, y) * cell_size,
               (const char *)from + tb_index_in(from_rect, part.x, y) * cell_size,
               part.width * cell_size);
}
