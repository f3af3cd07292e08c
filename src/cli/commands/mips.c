#include "cli/options/stages.h"

static bool run_mips(struct tb_call *call, struct tb_error *err)
{
    return tb_call_stage(call, TB_MIPS, err);
}

const struct tb_command tb_command_mips = {
    .name = "mips",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Add levels to the atlas, with no seams between its blocks",
    .description = "Each block shrinks by halves down to 2 x 2. Control words are never averaged: "
                   "every level is derived and packed afresh from the weights at that level.\n\n"
                   "Each block's height bounds and errors go in atlas/blocks.bin.",
    .example = "mips alps",
    .computes = true,
    .groups = {&tb_mips_group},
    .run = run_mips,
};
