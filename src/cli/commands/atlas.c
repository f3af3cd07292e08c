#include "cli/options/stages.h"

static bool run_atlas(struct tb_call *call, struct tb_error *err)
{
    return tb_call_stage(call, TB_ATLAS, err);
}

const struct tb_command tb_command_atlas = {
    .name = "atlas",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Cut the maps into blocks, and the blocks into KTX2 pages",
    .description = "Neighbouring blocks both hold their boundary line, so each can be drawn or "
                   "streamed alone. Past the terrain's edge the last sample repeats.\n\n"
                   "The pages have one level; `terrabake mips` adds the rest.",
    .example = "atlas alps --block 256 --maps height,control,normal",
    .computes = true,
    .groups = {&tb_atlas_group},
    .run = run_atlas,
};
