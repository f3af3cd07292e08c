#include "cli/options/stages.h"

static bool run_derive(struct tb_call *call, struct tb_error *err)
{
    return tb_call_stage(call, TB_DERIVE, err);
}

const struct tb_command tb_command_derive = {
    .name = "derive",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Choose each texel's base and overlay layers",
    .description = "Reduces each texel's weights to two layers and their two weights, in "
                   "pairs.tif. It reports "
                   "the weight that was dropped, and the false edges: steps between neighbours "
                   "that the weights do not have.\n\n"
                   "Running it again drops control.tif and the atlas.",
    .example = "derive alps",
    .computes = true,
    .groups = {&tb_derive_group},
    .run = run_derive,
};
