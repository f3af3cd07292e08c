/* The pipeline's promises: order within a lane, a slot for each item, and the lowest failure. */
#include "base/threads.h"

#include "suites.h"

#include <sched.h>
#include <stdatomic.h>

enum { ITEMS = 2000, SLOTS = 7, SINKS = 3, LANES = 4 };

struct ledger {
    size_t slots[SLOTS], seen[LANES][SINKS];
    size_t failing_from;
    atomic_int faults;
};

static size_t lane_of(void *context, size_t item)
{
    (void)context;
    return item % LANES;
}

static bool produce(void *context, size_t item, int worker, struct tb_error *err)
{
    struct ledger *ledger = context;
    if ((item + worker) % 5 == 0)
        sched_yield();
    ledger->slots[item % SLOTS] = item;
    return item < ledger->failing_from || tb_fail(err, TB_SYSTEM, "%zu", item);
}

static bool consume(void *context, size_t item, int sink, struct tb_error *err)
{
    (void)err;
    struct ledger *ledger = context;
    ledger->faults +=
        ledger->slots[item % SLOTS] != item || ledger->seen[item % LANES][sink]++ != item / LANES;
    return true;
}

START_TEST(sinks_see_each_lane_in_order)
{
    struct tb_error err;
    struct ledger ledger = {.failing_from = ITEMS};
    struct tb_pipeline pipeline = {ITEMS, SLOTS, SINKS, &ledger, produce, consume, lane_of};
    ck_assert(tb_pipeline_run(1 << _i, &pipeline, &err));
    ck_assert_int_eq(ledger.faults, 0);
    for (int i = 0; i < LANES * SINKS; i++)
        ck_assert_uint_eq(ledger.seen[i / SINKS][i % SINKS], ITEMS / LANES);

    ledger = (struct ledger){.failing_from = 100};
    ck_assert(!tb_pipeline_run(1 << _i, &pipeline, &err));
    ck_assert_str_eq(err.message, "100");
}
END_TEST

void add_thread_tests(Suite *suite)
{
    TCase *tests = tcase_create("threads");
    tcase_add_loop_test(tests, sinks_see_each_lane_in_order, 0, 6);
    suite_add_tcase(suite, tests);
}
