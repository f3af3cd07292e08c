/* threads.h: running numbered items on several threads.
 *
 * `worker` is below `jobs` and belongs to one thread at a time, so it can index scratch memory.
 * After a failure no new item starts, and the error of the lowest failed item is the one kept. */
#ifndef TB_THREADS_H
#define TB_THREADS_H

#include "base/error.h"
#include "base/os/sync.h"

typedef bool tb_task(void *context, size_t item, int worker, struct tb_error *err);

/* Starts items 0 .. items-1 in order, up to `jobs` at once. */
bool tb_parallel(int jobs, size_t items, tb_task *task, void *context, struct tb_error *err);

/* Items are produced in parallel, then each sink consumes them in order: a file's bytes do not
 * depend on the thread count. Item i has slot i % slots to itself until every sink has seen it. */
struct tb_pipeline {
    size_t items;
    int slots, sinks;
    void *context;
    tb_task *produce;
    bool (*consume)(void *context, size_t item, int sink, struct tb_error *err);
    /* Optional. Order is kept only among the items of one lane, such as the bands of one page. */
    size_t (*lane)(void *context, size_t item);
};

bool tb_pipeline_run(int jobs, const struct tb_pipeline *pipeline, struct tb_error *err);

/* One serial chore, done beside the caller's work. Start from {0}. */
struct tb_chore {
    struct tb_thread thread;
    bool running;
};

/* With one job, or no thread to be had, the chore is done before this returns. */
void tb_chore_start(struct tb_chore *chore, int jobs, void *(*task)(void *), void *context);
void tb_chore_wait(struct tb_chore *chore);

#endif
