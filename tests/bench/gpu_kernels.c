/* The GPU's chain beside its upload rate, and its pack kernel beside its own copy rate. */
#include "base/run.h"
#include "base/threads.h"
#include "compute/vulkan/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAYERS = 8,
    BLOCK = 128,
    LEVELS = 7,
    LANES = 8,
    JOBS = 4000,
    RESIDENT_TEXELS = 1 << 26,
    REPEATS = 50
};

static struct tb_error err;
static struct tb_layout layout;
static const struct tb_pack_rule rule = {&layout, TB_ORDER_STRONGEST, LAYERS, 0};
static const struct tb_planes none;
static struct tb_gpu_lane *lanes[LANES];

static void need(bool ok)
{
    if (!ok) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
}

/* What a default build asks of the device for a strip of blocks. */
static void plan_chain(struct tb_program *program, int blocks)
{
    struct tb_rect window = {0, 0, blocks * (BLOCK - 1) + 1, BLOCK};
    struct tb_cut_rule cut = {window, window, window, BLOCK - 1};
    struct tb_reduce_rule mean = {.taps = TB_MEAN, .pinned = true};
    struct tb_planes numbers = tb_program_planes(program, TB_INPUT, 1, LAYERS, 4);
    struct tb_planes heights = tb_program_planes(program, TB_INPUT, 1, tb_area(window), 2);
    struct tb_planes weights = tb_program_planes(program, TB_INPUT, LAYERS, tb_area(window), 1);
    struct tb_planes pairs = tb_add_derive(program, weights, numbers, LAYERS, TB_SCRATCH);
    tb_add_cut(program, tb_add_pack(program, pairs, none, &rule, TB_SCRATCH), &cut, TB_OUTPUT);
    heights = tb_add_cut(program, heights, &cut, TB_OUTPUT);
    weights = tb_add_cut(program, weights, &cut, TB_SCRATCH);
    for (int level = 1; level < LEVELS; level++) {
        heights = tb_add_reduce(program, heights, BLOCK >> (level - 1), mean, TB_OUTPUT);
        weights = tb_add_reduce(program, weights, BLOCK >> (level - 1), mean, TB_SCRATCH);
        tb_add_pack(program, tb_add_derive(program, weights, numbers, LAYERS, TB_SCRATCH), none,
                    &rule, TB_OUTPUT);
    }
    tb_program_place(program);
}

static bool run_job(void *program, size_t item, int worker, struct tb_error *failure)
{
    (void)item;
    return tb_gpu_lane_run(lanes[worker], program, failure);
}

/* Texels or bytes a second are this times what one job holds. */
static double jobs_a_second(struct tb_program *program)
{
    for (int i = 0; i < LANES; i++) {
        uint8_t *inputs = tb_gpu_lane_reserve(lanes[i], program, &err);
        need(inputs);
        for (size_t at = 0; at < program->sizes[TB_INPUT]; at++)
            inputs[at] =
                at < 4 * (size_t)LAYERS ? (at % 4 ? 0 : at / 4) : (uint8_t)(at * 2654435761U >> 13);
    }
    need(tb_parallel(LANES, JOBS / 4, run_job, program, &err));
    double started = tb_seconds();
    need(tb_parallel(LANES, JOBS, run_job, program, &err));
    return JOBS / (tb_seconds() - started);
}

static void measure_chain(int blocks)
{
    static struct tb_program chain, transfers;
    tb_program_clear(&chain);
    tb_program_clear(&transfers);
    plan_chain(&chain, blocks);
    transfers.sizes[TB_INPUT] = chain.sizes[TB_INPUT];
    double texels = (double)blocks * (BLOCK - 1) * (BLOCK - 1), uploads = jobs_a_second(&transfers);
    transfers.sizes[TB_OUTPUT] = chain.sizes[TB_OUTPUT];
    double both_ways = jobs_a_second(&transfers), chains = jobs_a_second(&chain);
    printf("%3d blocks a job: upload %.1f GB/s allows %.2f Gtexel/s (%.2f with the download too); "
           "the chain runs at %.2f, %.0f%%\n",
           blocks, uploads * (double)chain.sizes[TB_INPUT] / 1e9, uploads * texels / 1e9,
           both_ways * texels / 1e9, chains * texels / 1e9, 100 * chains / uploads);
}

static double time_copies(const struct tb_gpu_lane *lane, VkBufferCopy copy)
{
    VkCommandBuffer commands = lane->commands[TB_COMPUTE];
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VkQueue queue = lane->gpu->queues[TB_COMPUTE].handle;
    need(TB_VK(&err, vkResetCommandPool, lane->gpu->device, lane->pools[TB_COMPUTE], 0) &&
         TB_VK(&err, vkBeginCommandBuffer, commands, &begin));
    for (int i = 0; i < REPEATS; i++)
        vkCmdCopyBuffer(commands, lane->arena.handle, lane->arena.handle, 1, &copy);
    need(TB_VK(&err, vkEndCommandBuffer, commands));
    double started = tb_seconds();
    need(TB_VK(&err, vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE) &&
         TB_VK(&err, vkQueueWaitIdle, queue));
    return tb_seconds() - started;
}

static void measure_resident(void)
{
    static struct tb_program program;
    struct tb_planes pairs = tb_program_planes(&program, TB_SCRATCH, 4, RESIDENT_TEXELS, 1);
    struct tb_planes words = tb_add_pack(&program, pairs, none, &rule, TB_SCRATCH);
    while (program.step_count < REPEATS)
        tb_program_add(&program, program.steps[0], pairs, words, none);
    tb_program_place(&program);
    need(tb_gpu_lane_reserve(lanes[0], &program, &err) &&
         tb_gpu_lane_run(lanes[0], &program, &err));
    double started = tb_seconds();
    need(tb_gpu_lane_run(lanes[0], &program, &err));
    double packing = tb_seconds() - started, gigabytes = 8.0 * RESIDENT_TEXELS * REPEATS / 1e9;
    double copying =
        time_copies(lanes[0], (VkBufferCopy){0, words.offset, 4 * (size_t)RESIDENT_TEXELS});
    printf("resident pack: %.0f GB/s; the card's own copy: %.0f GB/s; ratio %.2f\n",
           gigabytes / packing, gigabytes / copying, copying / packing);
}

int main(void)
{
    double started = tb_seconds();
    struct tb_gpu *gpu = tb_gpu_open(false, &err);
    if (!gpu) {
        printf("GPU kernels: skipped, %s\n", err.message);
        return 0;
    }
    printf("%s opens in %.2f s\n", tb_gpu_name(gpu), tb_seconds() - started);
    need(tb_layout_load(&layout, "compact", false, &err));
    for (int i = 0; i < LANES; i++)
        need((lanes[i] = tb_gpu_lane_open(gpu, &err)));
    measure_chain(32); /* a row of a default page */
    measure_chain(64); /* the longest job */
    measure_resident();
    for (int i = 0; i < LANES; i++)
        tb_gpu_lane_close(lanes[i]);
    tb_gpu_close(gpu);
    return 0;
}
