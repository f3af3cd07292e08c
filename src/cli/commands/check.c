#include "inspect/check/check.h"

#include "cli/command.h"

static const struct tb_option options[] = {
    {.name = "max-dropped",
     .kind = TB_OPT_NUMBER,
     .at = offsetof(struct tb_budgets, max_dropped),
     .max = 100,
     .value = "PERCENT",
     .help = "Fail if keeping two layers a texel drops more than this share of all weight"},
    {.name = "max-size",
     .kind = TB_OPT_NUMBER,
     .at = offsetof(struct tb_budgets, max_size),
     .max = 1e9,
     .value = "MB",
     .help = "Fail if the files in the manifest take more than this many megabytes"},
    {0},
};

static const struct tb_option_group group = {.title = "Budgets", .options = options};

static bool run_check(struct tb_call *call, struct tb_error *err)
{
    struct tb_budgets budgets;
    if (!tb_call_options(call, &group, &budgets, err))
        return false;
    struct tb_folder *folder = tb_folder_open(call->run, call->operands.items[0], TB_READ, err);
    bool ok = folder && tb_check(folder, &budgets, err);
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_check = {
    .name = "check",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Verify a terrain folder, and hold it to budgets",
    .description =
        "Reads every byte, and checks the hashes, the containers, the seams at every level "
        "that the filter promises, that weights sum to 255 and that every layer number exists.\n\n"
        "Exits with 1 if it finds anything. Building again rewrites what is damaged.",
    .example = "check alps --max-dropped 5 --max-size 200",
    .computes = true,
    .groups = {&group},
    .run = run_check,
};
