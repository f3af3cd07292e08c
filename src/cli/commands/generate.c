#include "cli/options/generate.h"
#include "cli/options/common.h"

static bool run_generate(struct tb_call *call, struct tb_error *err)
{
    return tb_call_new_terrain(call, tb_call_generate, err);
}

const struct tb_command tb_command_generate = {
    .name = "generate",
    .operands = "",
    .summary = "Make a terrain folder from noise, with no input file",
    .description =
        "Writes what import would, for a window of an endless landscape that --seed chooses. "
        "Rules paint it.\n\n"
        "Windows that overlap have exactly the same heights and weights there, at any origin, so "
        "a world can be made piece by piece. `build --generate` does this and the later stages "
        "at once.",
    .example = "generate --seed 7 --size 2049 --sea 40 -o isles",
    .everyday = true,
    .common = {"output", "seed", "size", "spacing", "noise", "feature-size", "relief", "sea",
               "erode", "rules", "origin"},
    .computes = true,
    .groups = {&tb_terrain_output_group, &tb_window_group, &tb_landscape_group,
               &tb_height_range_group, &tb_erode_group, &tb_shape_group, &tb_paint_group,
               &tb_rules_group},
    .run = run_generate,
};
