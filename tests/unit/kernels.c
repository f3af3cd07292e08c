/* The kernels: every form of each against the scalar one, and the blend against long division. */
#include "compute/vulkan/gpu.h"
#include "suites.h"
#include "trial.h"

#include <math.h>

enum { TRIALS = 96, GROUND_TRIALS = 30, WEIGHT_PAIRS = 256 * 256 };

static struct trial trial;
static struct tb_gpu *gpu;
static struct tb_gpu_lane *lane;

static void open_gpu(void)
{
    struct tb_error err;
    gpu = tb_gpu_open(true, &err);
    lane = gpu ? tb_gpu_lane_open(gpu, &err) : NULL;
    ck_assert_msg(lane, "%s; the tests need lavapipe (mesa-vulkan-drivers)", err.message);
}

static void close_gpu(void)
{
    tb_gpu_lane_close(lane);
    tb_gpu_close(gpu);
}

START_TEST(every_form_writes_the_same_bytes)
{
    struct tb_error err;
    (_i < TRIALS ? trial_plan : ground_trial_plan)(&trial, _i);
    uint64_t expected = trial_run(&trial, TB_ISA_SCALAR);
    for (enum tb_isa isa = TB_ISA_BASELINE; isa <= TB_ISA_AVX512; isa++)
        ck_assert_uint_eq(trial_run(&trial, isa), expected);

    uint8_t *arena = tb_gpu_lane_reserve(lane, &trial.program, &err);
    ck_assert_msg(arena, "%s", err.message);
    trial.fill(&trial, arena);
    ck_assert_msg(tb_gpu_lane_run(lane, &trial.program, &err), "%s", err.message);
    ck_assert_uint_eq(trial_digest(&trial, arena), expected);
}
END_TEST

START_TEST(every_blend_of_every_width_rounds_half_to_even)
{
    static _Alignas(TB_PLANE_ALIGN) uint8_t arena[9 * WEIGHT_PAIRS];
    struct tb_layout layout = {.fields = {{"", 0, 1}, {"", 1, 1}, {"", 2, _i}}};
    struct tb_pack_rule rule = {&layout, TB_ORDER_LAYER, 2, 0};
    struct tb_program *program = &trial.program;
    tb_program_clear(program);
    struct tb_planes pairs = tb_program_planes(program, TB_INPUT, 4, WEIGHT_PAIRS, 1);
    tb_add_pack(program, pairs, (struct tb_planes){0}, &rule, TB_OUTPUT);
    tb_program_place(program);
    for (size_t i = 0; i < WEIGHT_PAIRS; i++) {
        arena[pairs.stride + i] = 1;
        arena[2 * pairs.stride + i] = i % 256;
        arena[3 * pairs.stride + i] = i / 256;
    }
    const uint32_t *words = (const uint32_t *)(arena + program->steps[0].to);
    for (enum tb_isa isa = TB_ISA_SCALAR; isa <= TB_ISA_AVX512; isa++) {
        tb_isa_limit(isa);
        tb_run_steps(arena, program->steps, 1);
        int wrong = 0;
        for (int i = 1; i < WEIGHT_PAIRS; i++) {
            int most = (1 << _i) - 1, base = i % 256, overlay = i / 256;
            uint32_t blend = (uint32_t)rintl((long double)most * overlay / (base + overlay));
            wrong += words[i] != (blend == 0 ? 0 : (int)blend == most ? 3 : 2 | blend << 2);
        }
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

void add_kernel_tests(Suite *suite)
{
    TCase *tests = tcase_create("kernels");
    tcase_add_unchecked_fixture(tests, open_gpu, close_gpu);
    tcase_add_loop_test(tests, every_form_writes_the_same_bytes, 0, TRIALS + GROUND_TRIALS);
    tcase_add_loop_test(tests, every_blend_of_every_width_rounds_half_to_even, 1, 17);
    suite_add_tcase(suite, tests);
}
