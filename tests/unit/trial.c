#include "trial.h"

#include "compute/choice.h"

#include <stdlib.h>
#include <string.h>

uint32_t next_random(uint64_t *state, uint32_t below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * below >> 32);
}

static int between(struct trial *trial, int low, int high)
{
    return low + (int)next_random(&trial->random, high - low + 1);
}

static struct tb_planes keep(struct trial *trial, struct tb_planes planes)
{
    return trial->results[trial->result_count++] = planes;
}

static void draw_layout(struct trial *trial, struct tb_layout *layout)
{
    int bits = 32 - __builtin_clz((unsigned)trial->layer_count), blend_bits = between(trial, 0, 16);
    *layout =
        (struct tb_layout){.fields = {{"", 0, bits}, {"", bits, bits}, {"", 2 * bits, blend_bits}}};
    if (trial->layer_count == 32)
        *layout = (struct tb_layout){.fields = {{"", 27, 5}, {"", 22, 5}, {"", 14, 8}},
                                     .avoid_nan = true};
}

static void plan_levels(struct trial *trial, struct tb_planes samples,
                        const struct tb_cut_rule *cut)
{
    struct tb_reduce_rule rule = {
        .taps = samples.texel_size == 4 ? TB_FIRST : (uint32_t)between(trial, TB_MEAN, TB_FIRST),
        .pinned = between(trial, 0, 1),
    };
    struct tb_planes level = keep(trial, tb_add_cut(&trial->program, samples, cut, TB_OUTPUT));
    for (int side = cut->blocks.height; side > 2; side /= 2)
        level = keep(trial, tb_add_reduce(&trial->program, level, side, rule, TB_OUTPUT));
}

static void fill(const struct trial *trial, uint8_t *arena)
{
    uint64_t random = trial->random;
    for (size_t i = 0; i < trial->program.sizes[TB_INPUT]; i++)
        arena[i] = (uint8_t)next_random(&random, 256);

    /* Weights that sum to 255, with many zeros and ties, on layers that ascend. */
    const struct tb_planes *weights = &trial->program.operands[0][0];
    uint32_t *layers = (uint32_t *)(arena + trial->inputs[0].offset),
             spare = trial->layer_count - weights->count;
    for (int plane = 0, layer = 0; plane < weights->count; plane++, layer++) {
        uint32_t skipped = plane ? next_random(&random, spare + 1) : 0;
        spare -= skipped;
        layers[plane] = layer += (int)skipped;
    }
    memset(arena + weights->offset, 0, weights->count * weights->stride);
    for (size_t i = 0; i < weights->texels; i++)
        for (uint32_t left = 255, share; left > 0; left -= share) {
            share = next_random(&random, 2) ? 51 : 1 + next_random(&random, 255);
            share = TB_MIN(share, left);
            arena[weights->offset + next_random(&random, weights->count) * weights->stride + i] +=
                share;
        }
}

void trial_plan(struct trial *trial, uint64_t seed)
{
    static const int layer_counts[] = {1, 2, 32, 255};
    *trial = (struct trial){.random = seed * 0x9E3779B97F4A7C15U, .fill = fill};
    struct tb_program *program = &trial->program;
    trial->layer_count = seed % 8 < 4 ? layer_counts[seed % 8] : between(trial, 3, 254);
    int planes =
        seed % 16 < 4 ? trial->layer_count : between(trial, 1, TB_MIN(trial->layer_count, 9));
    int side = 4 << between(trial, 0, planes > 32 ? 2 : 5),
        gutter = between(trial, 0, 1) * between(trial, 1, side / 4);
    int advance = side - (gutter ? 2 * gutter : 1), count = between(trial, 1, 3);
    struct tb_rect window = {0, 0, (count - 1) * advance + between(trial, 1, advance),
                             between(trial, 1, advance)};
    struct tb_rect held = tb_choice_window(window, true);
    struct tb_cut_rule cut = {
        held, window, {-gutter, -gutter, (count - 1) * advance + side, side}, advance};

    trial->inputs[0] = tb_program_planes(program, TB_INPUT, 1, planes, 4);
    struct tb_planes weights = tb_program_planes(program, TB_INPUT, planes, tb_area(held), 1),
                     extras = {0};
    if (between(trial, 0, 1))
        extras = tb_program_planes(program, TB_INPUT, 1, tb_area(held), 4);
    struct tb_layout layout;
    draw_layout(trial, &layout);
    struct tb_pack_rule rule = {&layout, between(trial, 0, 1), trial->layer_count, 1U << 31};
    struct tb_planes pairs = keep(
        trial, tb_add_derive(program, weights, trial->inputs[0], trial->layer_count, TB_OUTPUT));
    plan_levels(trial, keep(trial, tb_add_pack(program, pairs, extras, &rule, TB_OUTPUT)), &cut);
    plan_levels(trial, weights, &cut);
    plan_levels(trial, tb_program_planes(program, TB_INPUT, 1, tb_area(held), 2), &cut);

    struct tb_choice choice =
        tb_add_choice(program, weights, trial->inputs[0], trial->layer_count, held, true);
    keep(trial, tb_add_crop(program, choice.chosen, held, window, TB_OUTPUT));
    struct tb_size half = {between(trial, 1, 70), between(trial, 1, 9)};
    struct tb_planes bytes = tb_program_planes(program, TB_INPUT, between(trial, 1, 3),
                                               (2 * half.width + 1) * (2 * half.height + 1), 1);
    keep(trial, tb_add_tent(program, bytes, half, TB_OUTPUT));
    tb_program_place(program);
}

uint64_t digest_bytes(uint64_t digest, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * 0x100000001B3U + 1;
    return digest;
}

uint64_t trial_digest(const struct trial *trial, const uint8_t *arena)
{
    uint64_t digest = 0;
    for (const struct tb_planes *planes = trial->results;
         planes < trial->results + trial->result_count; planes++)
        for (int i = 0; i < planes->count; i++)
            digest = digest_bytes(digest,
                                  arena + trial->program.sizes[TB_INPUT] + planes->offset +
                                      i * planes->stride,
                                  planes->texels * planes->texel_size);
    return digest;
}

uint64_t trial_run(const struct trial *trial, enum tb_isa isa)
{
    size_t size = tb_program_start(&trial->program, TB_REGIONS);
    uint8_t *memory = malloc(size + TB_PLANE_ALIGN);
    if (!memory)
        abort();
    uint8_t *arena = memory + -(uintptr_t)memory % TB_PLANE_ALIGN;
    memset(arena, 0x55 + (int)isa, size); /* no result may depend on what was there */
    trial->fill(trial, arena);
    tb_isa_limit(isa);
    tb_run_steps(arena, trial->program.steps, trial->program.step_count);
    tb_isa_limit(TB_ISA_AVX512);
    uint64_t digest = trial_digest(trial, arena);
    free(memory);
    return digest;
}
