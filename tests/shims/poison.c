/* Linked into build/poisoned with --wrap. Whatever an op reads of an input outside its `needs`
 * comes back as noise, and the subject of each op that is met goes to the file that POISON_LOG
 * names. */
#include "graph/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(tb_node_new);
WRAPPED(tb_window);
WRAPPED(tb_read_input);
WRAPPED(tb_read_floats);

static void log_op(const char *what, const struct tb_op *op)
{
    static _Thread_local const struct tb_op *last;
    FILE *log = op == last ? NULL : fopen(getenv("POISON_LOG"), "a");
    last = op;
    if (log) {
        fprintf(log, "%s %s\n", what, op->subject);
        fclose(log);
    }
}

static void poison(const struct tb_work *work, int input, struct tb_rect part, int planes,
                   size_t size, char *samples)
{
    const struct tb_node *node = work->node->inputs[input];
    struct tb_rect needed = tb_asked_of(node, tb_needs(work->node, input, work->area));
    log_op("read", work->node->op);
    if (tb_area(part) == 0 || (tb_area(needed) > 0 && tb_rect_holds(needed, part)))
        return;
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++) {
            struct tb_rect source = tb_asked_of(node, (struct tb_rect){x, y, 1, 1});
            if (tb_area(source) == 0 || tb_rect_holds(needed, source))
                continue;
            for (int plane = 0; plane < planes; plane++)
                memset(samples + (plane * tb_area(part) + tb_index_in(part, x, y)) * size,
                       0x41 + (x + y) % 7, size);
        }
}

struct tb_node *__wrap_tb_node_new(const struct tb_op *op, struct tb_shape shape,
                                   struct tb_inputs inputs, struct tb_params params,
                                   struct tb_error *err)
{
    if (inputs.count == 0 || op->plan)
        log_op(op->plan ? "planned" : "leaf", op);
    return __real_tb_node_new(op, shape, inputs, params, err);
}

void *__wrap_tb_window(struct tb_work *work, int input, int band)
{
    log_op("read", work->node->op); /* it is given no more than it needs */
    return __real_tb_window(work, input, band);
}

bool __wrap_tb_read_input(struct tb_work *work, int input, struct tb_rect part, int band,
                          void *samples)
{
    struct tb_shape shape = work->node->inputs[input]->shape;
    bool ok = __real_tb_read_input(work, input, part, band, samples);
    poison(work, input, part, band == TB_ALL_BANDS ? shape.bands : 1, tb_cell_size(shape.cell),
           samples);
    return ok;
}

bool __wrap_tb_read_floats(struct tb_work *work, int input, struct tb_rect part, int band,
                           float *samples)
{
    bool ok = __real_tb_read_floats(work, input, part, band, samples);
    poison(work, input, part, 1, sizeof *samples, (char *)samples);
    return ok;
}
/* NOLINTEND(bugprone-reserved-identifier) */
