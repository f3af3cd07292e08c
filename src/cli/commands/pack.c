#include "cli/options/stages.h"

static bool run_pack(struct tb_call *call, struct tb_error *err)
{
    return tb_call_stage(call, TB_PACK, err);
}

const struct tb_command tb_command_pack = {
    .name = "pack",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Pack each texel into a 32-bit control word",
    .description = "Writes control.tif: base, overlay and blend, with rotation, scale, flags and "
                   "custom fields where the terrain has maps of them.\n\n"
                   "Running it again drops the atlas.",
    .example = "pack alps --layout terrain3d",
    .computes = true,
    .groups = {&tb_pack_group},
    .run = run_pack,
};
