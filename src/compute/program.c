#include "compute/program.h"

#include <assert.h>
#include <string.h>

static const struct tb_planes no_planes;

void tb_program_clear(struct tb_program *program)
{
    memset(program->sizes, 0, sizeof program->sizes);
    program->step_count = 0;
}

struct tb_planes tb_program_planes(struct tb_program *program, enum tb_region region, int count,
                                   size_t texels, int texel_size)
{
    size_t stride = (texels + TB_PLANE_ALIGN - 1) / TB_PLANE_ALIGN * TB_PLANE_ALIGN * texel_size;
    if (stride % 4096 == 0) /* such planes would all fall in the same sets of the CPU's cache */
        stride += TB_PLANE_ALIGN;
    struct tb_planes planes = {region, program->sizes[region], stride, count, texel_size, texels};
    program->sizes[region] += count * stride;
    return planes;
}

void tb_program_add(struct tb_program *program, struct tb_step step, struct tb_planes from,
                    struct tb_planes to, struct tb_planes aside)
{
    assert(program->step_count < TB_MAX_STEPS);
    step.from_stride = from.stride;
    step.to_stride = to.stride;
    step.planes = from.count;
    step.texels = to.texels;
    step.texel_size = from.texel_size;
    struct tb_planes *operands = program->operands[program->step_count];
    operands[0] = from;
    operands[1] = to;
    operands[2] = aside;
    program->steps[program->step_count++] = step;
}

void tb_program_add_box(struct tb_program *program, struct tb_step step, struct tb_rect box,
                        struct tb_planes from, struct tb_planes to, struct tb_planes aside)
{
    step.side = box.width;
    to.texels = tb_area(box);
    from.texel_size = sizeof(uint32_t); /* a GPU thread takes a word of texels, and here one */
    if (to.texels > 0)
        tb_program_add(program, step, from, to, aside);
}

size_t tb_program_start(const struct tb_program *program, enum tb_region region)
{
    size_t start = 0;
    for (enum tb_region before = TB_INPUT; before < region; before++)
        start += program->sizes[before];
    return start;
}

static uint32_t place(const struct tb_program *program, struct tb_planes planes)
{
    return planes.texel_size ? tb_program_start(program, planes.region) + planes.offset
                             : TB_NOWHERE;
}

void tb_program_place(struct tb_program *program)
{
    for (int i = 0; i < program->step_count; i++) {
        program->steps[i].from = place(program, program->operands[i][0]);
        program->steps[i].to = place(program, program->operands[i][1]);
        program->steps[i].aside = place(program, program->operands[i][2]);
    }
}

struct tb_planes tb_add_derive(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, enum tb_region to)
{
    struct tb_planes pairs = tb_program_planes(program, to, 4, weights.texels, 1);
    struct tb_step step = {.kernel = TB_KERNEL_derive, .layers = layer_count};
    tb_program_add(program, step, weights, pairs, layers);
    return pairs;
}

struct tb_planes tb_add_pack(struct tb_program *program, struct tb_planes pairs,
                             struct tb_planes extras, const struct tb_pack_rule *rule,
                             enum tb_region to)
{
    const struct tb_field *fields = rule->layout->fields, *blend = &fields[TB_BLEND];
    struct tb_planes words = tb_program_planes(program, to, 1, pairs.texels, 4);
    struct tb_step step = {
        .kernel = TB_KERNEL_pack,
        .base_shift = fields[TB_BASE].offset,
        .overlay_shift = fields[TB_OVERLAY].offset,
        .blend_shift = blend->offset % 32,
        .blend_max = tb_field_max(blend),
        .blend_mask = tb_field_put(blend, UINT32_MAX),
        .by_layer = rule->order == TB_ORDER_LAYER && blend->bits > 0, /* else the stronger shows */
        .avoid_nan = rule->layout->avoid_nan && rule->layer_count > 30,
        .fill = extras.count ? 0 : rule->fill,
    };
    tb_program_add(program, step, pairs, words, extras);
    return words;
}

struct tb_planes tb_add_cut(struct tb_program *program, struct tb_planes samples,
                            const struct tb_cut_rule *rule, enum tb_region to)
{
    struct tb_rect held = rule->held, source = rule->source;
    size_t side = rule->blocks.height, count = (rule->blocks.width - side) / rule->advance + 1;
    struct tb_planes blocks =
        tb_program_planes(program, to, samples.count, count * side * side, samples.texel_size);
    struct tb_step step = {
        .kernel = TB_KERNEL_cut,
        .side = side,
        .width = source.width,
        .height = source.height,
        .pitch = held.width,
        .left = source.x - rule->blocks.x,
        .above = source.y - rule->blocks.y,
        .advance = rule->advance,
    };
    samples.offset +=
        ((size_t)(source.y - held.y) * held.width + source.x - held.x) * samples.texel_size;
    tb_program_add(program, step, samples, blocks, no_planes);
    return blocks;
}

struct tb_planes tb_add_reduce(struct tb_program *program, struct tb_planes blocks, int side,
                               struct tb_reduce_rule rule, enum tb_region to)
{
    struct tb_planes halved =
        tb_program_planes(program, to, blocks.count, blocks.texels / 4, blocks.texel_size);
    struct tb_step step = {
        .kernel = TB_KERNEL_reduce,
        .side = side / 2,
        .taps = rule.taps,
        .pinned = rule.pinned,
    };
    tb_program_add(program, step, blocks, halved, no_planes);
    return halved;
}

struct tb_planes tb_add_tent(struct tb_program *program, struct tb_planes bytes,
                             struct tb_size size, enum tb_region to)
{
    struct tb_planes halved =
        tb_program_planes(program, to, bytes.count, (size_t)size.width * size.height, 1);
    struct tb_step step = {.kernel = TB_KERNEL_tent,
                           .width = size.width,
                           .height = size.height,
                           .pitch = 2 * size.width + 1};
    tb_program_add(program, step, bytes, halved, no_planes);
    return halved;
}
