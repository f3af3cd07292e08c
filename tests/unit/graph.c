/* The evaluator, keys and the cache, against brute force on small made-up leaves. */
#include "suites.h"
#include "trial.h"

#include "base/hash.h"
#include "base/threads.h"
#include "compute/device.h"
#include "graph/cache.h"
#include "graph/key.h"
#include "graph/work.h"
#include "ops/control.h"
#include "ops/ops.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 600, HEIGHT = 520, BANDS = 4, MOST_SIDE = 70, MOST = MOST_SIDE * MOST_SIDE };

static struct tb_error err;
static uint64_t seed;

static int pick(int low, int high)
{
    return low + (int)next_random(&seed, high - low + 1);
}

static struct tb_rect some_area(void)
{
    int edge = pick(0, 1);
    return (struct tb_rect){edge ? pick(-90, 10) : pick(-10, WIDTH + 20), pick(-90, HEIGHT + 20),
                            pick(1, MOST_SIDE), pick(1, MOST_SIDE)};
}

/* Noise, in which one rectangle may have been edited, or all but one poisoned. */
struct ground {
    struct tb_rect changed;
    bool inverted;
};

static uint8_t sample_at(const struct ground *ground, int x, int y, int band)
{
    bool changed = tb_rect_holds(ground->changed, (struct tb_rect){x, y, 1, 1}) != ground->inverted;
    return (uint8_t)(tb_hash((int[]){x, y, band}, sizeof(int[3]), changed) % 64);
}

static bool fill_ground(struct tb_work *work)
{
    struct tb_rect area = work->area;
    ck_assert(tb_rect_holds(tb_bounds(work->node->shape), area));
    for (size_t i = 0; i < work->count; i++) {
        uint8_t value = sample_at(work->node->state, area.x + (int)i % area.width,
                                  area.y + (int)i / area.width, work->band);
        if (work->node->shape.cell == TB_CELL_F32)
            ((float *)work->out)[i] = value;
        else
            ((uint8_t *)work->out)[i] = value;
    }
    return true;
}

static uint64_t ground_content(const struct tb_node *node, struct tb_rect area)
{
    const struct ground *ground = node->state;
    return !ground ? TB_NO_KEY : 1 + (tb_area(tb_rect_meet(ground->changed, area)) > 0);
}

static struct tb_node *leaf(const struct ground *ground, int bands, enum tb_cell cell,
                            enum tb_edge edge)
{
    static const struct tb_op op = {"the ground", .fill = fill_ground, .by_band = true,
                                    .content = ground_content};
    struct tb_shape shape = {WIDTH, HEIGHT, bands, cell};
    return tb_limit(
        tb_with_state(tb_node_new(&op, shape, TB_NO_INPUTS, TB_NO_PARAMS, &err), ground),
        tb_bounds(shape), edge);
}

static const struct ground plain;

START_TEST(edges_repeat_or_are_void)
{
    static float samples[BANDS * MOST];
    enum tb_edge edge = _i ? TB_REPEATS : TB_VOID_BEYOND;
    struct tb_node *node = leaf(&plain, BANDS, TB_CELL_F32, edge);
    seed = _i;
    for (int trial = 0; trial < 60; trial++) {
        struct tb_rect area = some_area();
        ck_assert(tb_read(node, area, TB_ALL_BANDS, samples, &err));
        size_t wrong = 0;
        for (size_t i = 0; i < BANDS * tb_area(area); i++) {
            int x = area.x + (int)i % area.width, y = area.y + (int)i / area.width % area.height;
            int column = TB_CLAMP(x, 0, WIDTH - 1), row = TB_CLAMP(y, 0, HEIGHT - 1);
            wrong +=
                edge == TB_VOID_BEYOND && (x != column || y != row)
                    ? !isnan(samples[i])
                    : samples[i] != (float)sample_at(&plain, column, row, (int)(i / tb_area(area)));
        }
        ck_assert_uint_eq(wrong, 0);
    }
    tb_node_close(node);
}
END_TEST

static struct tb_node *some_graph(const struct ground *ground, int kind)
{
    struct tb_node *heights = leaf(ground, 1, TB_CELL_F32, kind == 0 ? TB_REPEATS : TB_VOID_BEYOND);
    if (kind == 0)
        return tb_normals(heights, 2, &err);
    if (kind == 1)
        heights = tb_smooth_steps(heights, 4, &err);
    struct tb_axis axis = {-3.3, kind == 2 ? 2.7 : 0.9};
    return tb_resample(heights, (struct tb_size){WIDTH, HEIGHT}, axis, axis, TB_CUBIC_ONWARD, &err);
}

START_TEST(equal_keys_mean_equal_samples)
{
    static float then[MOST], now[MOST];
    int kept = 0, redone = 0;
    seed = _i;
    for (int trial = 0; trial < 60; trial++) {
        struct tb_rect area = {pick(0, 60), pick(0, 60), pick(1, 20), pick(1, 20)};
        struct ground edited = {{pick(0, 70), pick(0, 70), pick(9, 40), pick(9, 40)}, false};
        struct tb_node *before = some_graph(&plain, _i), *after = some_graph(&edited, _i);
        ck_assert(tb_read(before, area, TB_ALL_BANDS, then, &err) &&
                  tb_read(after, area, TB_ALL_BANDS, now, &err));
        bool same = tb_key(before, area, NULL) == tb_key(after, area, NULL);
        if (same)
            ck_assert_mem_eq(then, now,
                             tb_area(area) * after->shape.bands * tb_cell_size(after->shape.cell));
        kept += same;
        redone += !same;
        tb_node_close(before);
        tb_node_close(after);
    }
    ck_assert(kept > 2 && redone > 2);
}
END_TEST

static struct tb_stale stale_steps(const struct ground *ground, double highest)
{
    struct tb_node *before = tb_height_steps(leaf(&plain, 1, TB_CELL_F32, TB_REPEATS), 0, 64, &err);
    struct tb_node *after =
        tb_height_steps(leaf(ground, 1, TB_CELL_F32, TB_REPEATS), 0, highest, &err);
    struct tb_stale stale;
    ck_assert(tb_find_stale(&stale, 2, before, after, "", &err));
    tb_node_close(before);
    tb_node_close(after);
    return stale;
}

START_TEST(stale_tiles_are_those_that_a_change_reaches)
{
    struct tb_stale found[] = {stale_steps(&plain, 64),
                               stale_steps(&(struct ground){{250, 300, 10, 1}, false}, 64),
                               stale_steps(&plain, 65), stale_steps(NULL, 64)};
    ck_assert_uint_eq(found[0].count, 0);
    ck_assert(found[1].count == 2 && found[1].marks[3] && found[1].marks[4]);
    ck_assert(tb_stale_meets(&found[1], (struct tb_rect){511, 511, 900, 900}));
    ck_assert(!tb_stale_meets(&found[1], (struct tb_rect){512, -5, 900, 900}));
    ck_assert_uint_eq(found[2].count, 9);
    ck_assert_str_eq(found[2].reason.text, "the height range changed");
    ck_assert_uint_eq(found[3].count, 9); /* a leaf with no key */
    for (size_t i = 0; i < TB_COUNT(found); i++)
        free(found[i].marks);
}
END_TEST

START_TEST(a_fact_sums_up_every_tile)
{
    size_t outside = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        outside += sample_at(&plain, i % WIDTH, i / WIDTH, 0) > 50;
    struct tb_extremes found;
    ck_assert(tb_find_extremes(3, leaf(&plain, 1, _i ? TB_CELL_F32 : TB_CELL_U8, TB_REPEATS), -1,
                               50, &found, &err));
    ck_assert(found.lowest == 0 && found.highest == 63 && found.count == (size_t)WIDTH * HEIGHT);
    ck_assert_uint_eq(found.outside, outside);
}
END_TEST

START_TEST(a_cover_of_many_takes_the_first_that_is_there)
{
    enum { COUNT = 1100 };
    static struct tb_node *patches[COUNT];
    static struct tb_rect rects[COUNT];
    static float samples[MOST];
    seed = 1;
    for (int i = 0; i < COUNT; i++) {
        rects[i] = (struct tb_rect){pick(0, WIDTH), pick(0, HEIGHT), pick(1, 30), pick(1, 30)};
        patches[i] =
            tb_limit(tb_constant((struct tb_shape){WIDTH, HEIGHT, 1, TB_CELL_F32}, (float)i, &err),
                     rects[i], TB_VOID_BEYOND);
    }
    struct tb_node *node =
        tb_cover((struct tb_inputs){patches, COUNT}, (struct tb_size){WIDTH, HEIGHT}, _i, &err);
    for (int trial = 0; trial < 10; trial++) {
        struct tb_rect area = some_area();
        ck_assert(tb_read(node, area, 0, samples, &err));
        size_t wrong = 0;
        for (int i = 0; i < (int)tb_area(area); i++) {
            struct tb_rect sample = {area.x + i % area.width, area.y + i / area.width, 1, 1};
            int first = 0;
            while (first < COUNT && !tb_rect_holds(rects[first], sample))
                first++;
            wrong += first == COUNT ? !isnan(samples[i]) : samples[i] != (float)first;
        }
        ck_assert_uint_eq(wrong, 0);
    }
    tb_node_close(node);
}
END_TEST

static struct tb_node *words_of(const struct ground *ground, enum tb_select select,
                                const struct tb_pack_rule *rule, struct tb_device *device)
{
    struct tb_node *pairs =
        tb_derive_pairs(leaf(ground, BANDS, TB_CELL_U8, TB_REPEATS),
                        (struct tb_derive_rule){.select = select}, device, &err);
    return tb_pack_words(TB_INPUTS(pairs), rule, device, &err);
}

START_TEST(ops_on_a_device_ignore_what_they_do_not_need)
{
    static uint32_t clean[MOST], poisoned[MOST];
    struct tb_run run;
    struct tb_layout layout;
    tb_run_init(&run);
    struct tb_device *device = tb_device_open(&run, TB_DEVICE_CPU, &err);
    ck_assert(device && tb_layout_load(&layout, "compact", false, &err));
    struct tb_pack_rule rule = {&layout, TB_ORDER_STRONGEST, BANDS, 0};
    struct tb_node *words = words_of(&plain, _i, &rule, device);
    for (int trial = 0; trial < 20; trial++) {
        struct tb_rect area = {pick(0, 200), pick(0, 200), pick(1, MOST_SIDE), pick(1, MOST_SIDE)};
        struct ground ground = {tb_needs(words->inputs[0], 0, tb_needs(words, 0, area)), true};
        struct tb_node *other = words_of(&ground, _i, &rule, device);
        ck_assert(tb_read(words, area, 0, clean, &err) && tb_read(other, area, 0, poisoned, &err));
        ck_assert_mem_eq(clean, poisoned, tb_area(area) * sizeof *clean);
        tb_node_close(other);
    }
    tb_node_close(words);
    tb_device_close(device);
    tb_run_free(&run);
}
END_TEST

static atomic_int decodes;

static bool decode_block(void *context, struct tb_rect block, int band, void *planes,
                         struct tb_error *failure)
{
    (void)context, (void)failure;
    decodes++;
    for (int i = 0; i < (int)tb_area(block); i++)
        ((uint8_t *)planes)[i] =
            (uint8_t)(block.x + i % block.width + 3 * (block.y + i / block.width) + band);
    return true;
}

static bool read_and_compare(void *blocks, size_t item, int worker, struct tb_error *failure)
{
    (void)worker;
    uint8_t cells[MOST];
    struct tb_rect area = {(int)item * 53 % (WIDTH - MOST_SIDE),
                           (int)item * 37 % (HEIGHT - MOST_SIDE), MOST_SIDE, MOST_SIDE};
    bool ok = tb_blocks_read(blocks, area, 0, cells, MOST_SIDE, failure);
    for (int i = 0; ok && i < MOST; i++)
        ok = cells[i] == (uint8_t)(area.x + i % MOST_SIDE + 3 * (area.y + i / MOST_SIDE));
    return ok;
}

START_TEST(the_cache_decodes_again_only_what_did_not_fit)
{
    bool sequential = _i & 1, fits = _i & 2;
    struct tb_run run = {.jobs = 3, .memory = 1 << 24};
    struct tb_block_source source = {
        &run,  "cells",    {WIDTH, HEIGHT, 1, TB_CELL_U8}, sequential ? WIDTH : 100, 40,
        false, sequential, fits ? 1 << 20 : 1 << 16,       .decode = decode_block};
    struct tb_blocks *blocks = tb_blocks_open(&source, &err);
    decodes = 0;
    ck_assert(blocks && tb_parallel(run.jobs, 200, read_and_compare, blocks, &err));
    tb_blocks_close(blocks);
    ck_assert((decodes <= WIDTH / source.block_width * HEIGHT / 40) == fits);
}
END_TEST

void add_graph_tests(Suite *suite)
{
    TCase *tests = tcase_create("graph");
    tcase_add_loop_test(tests, edges_repeat_or_are_void, 0, 2);
    tcase_add_loop_test(tests, equal_keys_mean_equal_samples, 0, 4);
    tcase_add_test(tests, stale_tiles_are_those_that_a_change_reaches);
    tcase_add_loop_test(tests, a_fact_sums_up_every_tile, 0, 2);
    tcase_add_loop_test(tests, a_cover_of_many_takes_the_first_that_is_there, 0, 2);
    tcase_add_loop_test(tests, ops_on_a_device_ignore_what_they_do_not_need, 0, 2);
    tcase_add_loop_test(tests, the_cache_decodes_again_only_what_did_not_fit, 0, 4);
    suite_add_tcase(suite, tests);
}
