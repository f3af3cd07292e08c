#include "base/threads.h"

#include "base/grid.h"

#include <stdlib.h>
#include <string.h>

enum progress { WAITING, RUNNING, DONE };
enum { PRODUCING = -1 };

struct slot {
    bool produced;
    int sinks_left;
    size_t lane;
    unsigned char *sinks; /* an enum progress each */
};

struct schedule {
    const struct tb_pipeline *pipeline;
    struct tb_mutex lock;
    struct tb_signal changed;
    struct slot *slots;
    size_t started, retired; /* the items between these two hold slots */
    int workers;
    bool failed;
    size_t failed_item;
    struct tb_error *err;
};

struct step {
    size_t item;
    int sink; /* or PRODUCING */
};

static struct slot *slot_of(const struct schedule *schedule, size_t item)
{
    return &schedule->slots[item % schedule->pipeline->slots];
}

static const struct slot *earlier_in_lane(const struct schedule *schedule, size_t item)
{
    size_t lane = slot_of(schedule, item)->lane;
    while (item-- > schedule->retired)
        if (slot_of(schedule, item)->lane == lane)
            return slot_of(schedule, item);
    return NULL;
}

static bool claim_sink(struct schedule *schedule, struct step *step)
{
    for (size_t item = schedule->retired; item < schedule->started; item++) {
        struct slot *slot = slot_of(schedule, item);
        if (!slot->produced || slot->sinks_left == 0)
            continue;
        const struct slot *earlier = earlier_in_lane(schedule, item);
        for (int sink = 0; sink < schedule->pipeline->sinks; sink++)
            if (slot->sinks[sink] == WAITING && (!earlier || earlier->sinks[sink] == DONE)) {
                slot->sinks[sink] = RUNNING;
                *step = (struct step){item, sink};
                return true;
            }
    }
    return false;
}

static bool claim_item(struct schedule *schedule, struct step *step)
{
    const struct tb_pipeline *pipeline = schedule->pipeline;
    size_t item = schedule->started;
    if (item == pipeline->items || item - schedule->retired == (size_t)pipeline->slots)
        return false;
    struct slot *slot = slot_of(schedule, schedule->started++);
    slot->produced = false;
    slot->sinks_left = pipeline->sinks;
    slot->lane = pipeline->lane ? pipeline->lane(pipeline->context, item) : 0;
    memset(slot->sinks, WAITING, pipeline->sinks);
    *step = (struct step){item, PRODUCING};
    return true;
}

static void complete(struct schedule *schedule, struct step step)
{
    struct slot *slot = slot_of(schedule, step.item);
    if (step.sink == PRODUCING) {
        slot->produced = true;
    } else {
        slot->sinks[step.sink] = DONE;
        slot->sinks_left--;
    }
    for (; schedule->retired < schedule->started; schedule->retired++) {
        const struct slot *oldest = slot_of(schedule, schedule->retired);
        if (!oldest->produced || oldest->sinks_left > 0)
            break;
    }
}

static void *work(void *argument)
{
    struct schedule *schedule = argument;
    const struct tb_pipeline *pipeline = schedule->pipeline;
    tb_lock(&schedule->lock);
    int worker = schedule->workers++;
    while (!schedule->failed && schedule->retired < pipeline->items) {
        /* Sinks go first: they are the serial part, and they free slots. */
        struct step step;
        if (!claim_sink(schedule, &step) && !claim_item(schedule, &step)) {
            tb_wait(&schedule->changed, &schedule->lock);
            continue;
        }
        /* Whoever finds work wakes one more. Waking all would crowd the lock when steps are short.
         */
        tb_wake_one(&schedule->changed);
        tb_unlock(&schedule->lock);
        struct tb_error err;
        bool ok = step.sink == PRODUCING
                      ? pipeline->produce(pipeline->context, step.item, worker, &err)
                      : pipeline->consume(pipeline->context, step.item, step.sink, &err);
        tb_lock(&schedule->lock);
        if (ok) {
            complete(schedule, step);
        } else if (!schedule->failed || step.item < schedule->failed_item) {
            schedule->failed = true;
            schedule->failed_item = step.item;
            *schedule->err = err;
        }
    }
    tb_wake_all(&schedule->changed);
    tb_unlock(&schedule->lock);
    return NULL;
}

bool tb_pipeline_run(int jobs, const struct tb_pipeline *pipeline, struct tb_error *err)
{
    struct schedule schedule = {
        .pipeline = pipeline,
        .lock = TB_MUTEX_INIT,
        .changed = TB_SIGNAL_INIT,
        .slots = tb_alloc(pipeline->slots, sizeof(struct slot) + pipeline->sinks, err),
        .err = err,
    };
    if (!schedule.slots)
        return false;
    unsigned char *sinks = (unsigned char *)(schedule.slots + pipeline->slots);
    for (int i = 0; i < pipeline->slots; i++)
        schedule.slots[i].sinks = sinks + (size_t)i * pipeline->sinks;

    /* The caller works too, so a thread that cannot be started only costs time. */
    struct tb_thread threads[TB_MAX_JOBS];
    size_t useful = TB_MIN((size_t)jobs, pipeline->items * TB_MAX(pipeline->sinks, 1));
    size_t count = 0;
    while (count + 1 < useful && tb_thread_start(&threads[count], work, &schedule))
        count++;
    work(&schedule);
    while (count > 0)
        tb_thread_join(&threads[--count]);
    free(schedule.slots);
    return !schedule.failed;
}

bool tb_parallel(int jobs, size_t items, tb_task *task, void *context, struct tb_error *err)
{
    struct tb_pipeline pipeline = {
        .items = items, .slots = 16 * jobs, .context = context, .produce = task};
    return tb_pipeline_run(jobs, &pipeline, err);
}

void tb_chore_start(struct tb_chore *chore, int jobs, void *(*task)(void *), void *context)
{
    chore->running = jobs > 1 && tb_thread_start(&chore->thread, task, context);
    if (!chore->running)
        task(context);
}

void tb_chore_wait(struct tb_chore *chore)
{
    if (chore->running)
        tb_thread_join(&chore->thread);
    chore->running = false;
}
