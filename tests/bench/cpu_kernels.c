/* Derive and pack on one core beside memcpy, on far more data than any cache holds. */
#include "compute/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAYERS = 8, TILE_TEXELS = 1 << 14, TILES = 2048, RUNS = 5 };

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double time_kernels(uint8_t *arena, const struct tb_program *program)
{
    double started = processor_seconds();
    for (uint32_t tile = 0; tile < TILES; tile++) {
        struct tb_step steps[] = {program->steps[0], program->steps[1]};
        steps[0].from += tile * steps[0].from_stride * LAYERS;
        steps[1].to += tile * steps[1].to_stride;
        tb_run_steps(arena, steps, TB_COUNT(steps));
    }
    return processor_seconds() - started;
}

static void compare(uint8_t *arena, const struct tb_program *program)
{
    size_t copied = program->sizes[TB_OUTPUT];
    double kernels = 1e9, copy = 1e9, texels = (double)TILES * TILE_TEXELS;
    for (int run = 0; run < RUNS; run++) {
        double seconds = time_kernels(arena, program), started = processor_seconds();
        memcpy(arena + program->sizes[TB_INPUT], arena, copied);
        double copy_seconds = processor_seconds() - started;
        kernels = TB_MIN(kernels, seconds);
        copy = TB_MIN(copy, copy_seconds);
    }
    double rate = texels * (LAYERS + 4) / kernels / 1e9,
           copy_rate = 2.0 * (double)copied / copy / 1e9;
    printf(
        "derive and pack, %s, one core: %.2f Gtexel/s, %.1f GB/s; memcpy %.1f GB/s; ratio %.2f\n",
        tb_isa_names[tb_isa()], texels / kernels / 1e9, rate, copy_rate, rate / copy_rate);
}

int main(void)
{
    static struct tb_program program;
    struct tb_error err;
    struct tb_layout layout;
    tb_layout_load(&layout, "compact", false, &err);
    struct tb_pack_rule rule = {&layout, TB_ORDER_STRONGEST, LAYERS, 0};
    struct tb_planes numbers = tb_program_planes(&program, TB_INPUT, 1, LAYERS, 4);
    struct tb_planes weights =
        tb_program_planes(&program, TB_INPUT, LAYERS * TILES, TILE_TEXELS, 1);
    weights.count = LAYERS;
    struct tb_planes pairs = tb_add_derive(&program, weights, numbers, LAYERS, TB_SCRATCH);
    tb_add_pack(&program, pairs, (struct tb_planes){0}, &rule, TB_OUTPUT);
    tb_program_planes(&program, TB_OUTPUT, TILES - 1, TILE_TEXELS, 4);
    tb_program_place(&program);

    size_t size = tb_program_start(&program, TB_REGIONS);
    uint8_t *arena = aligned_alloc(TB_PLANE_ALIGN, size);
    if (!arena)
        return 1;
    for (size_t i = 0; i < size; i++)
        arena[i] = (uint8_t)(i * 2654435761U >> 13);
    for (uint32_t layer = 0; layer < LAYERS; layer++)
        ((uint32_t *)arena)[layer] = layer;

    for (int isa = (int)tb_isa(); isa >= TB_ISA_BASELINE; isa--) {
        tb_isa_limit(isa);
        compare(arena, &program);
    }
    free(arena);
    return 0;
}
