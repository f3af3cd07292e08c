#include "inspect/check/check.h"

#include "cli/command.h"
#include "export/check.h"
#include "inspect/stream/stream.h"

#include <math.h>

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
     .help = "Fail if the terrain and its exports take more than this many megabytes"},
    {0},
};

static const struct tb_option_group group = {.title = "Budgets", .options = options};

static bool run_check(struct tb_call *call, struct tb_error *err)
{
    struct tb_budgets budgets;
    if (!tb_call_options(call, &group, &budgets, err))
        return false;
    const char *path = call->operands.items[0];
    struct tb_checker checker = tb_check_start(call->run, &budgets);
    if (tb_is_export_folder(path) && isnan(budgets.max_dropped))
        return tb_check_export_folder(&checker, path, err) && tb_check_finish(&checker, path, err);
    struct tb_path stream;
    if (tb_find_stream(path, &stream) && isnan(budgets.max_dropped)) {
        checker.files = 1;
        checker.bytes = tb_path_stamp(stream.text).size;
        return tb_check_stream(&checker, stream.text, tb_path_name(stream.text), NULL, err) &&
               tb_check_finish(&checker, path, err);
    }
    struct tb_folder *folder = tb_folder_open(call->run, path, TB_READ, err);
    bool ok = folder && tb_check_terrain(&checker, folder, err) &&
              tb_check_exports(&checker, err) && tb_check_finish(&checker, path, err);
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_check = {
    .name = "check",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Verify a terrain folder and its exports, and hold them to budgets",
    .description =
        "Reads every byte, and checks the hashes, the containers, the seams at every level "
        "that the filter promises, that weights sum to 255 and that every layer number exists. It "
        "checks the terrain's exports too, and that none is out of date. Given an export's folder "
        "or a stream, "
        "it checks that alone.\n\n"
        "Exits with 1 if it finds anything. Building again rewrites what is damaged.",
    .example = "check alps --max-dropped 5 --max-size 200",
    .everyday = true,
    .computes = true,
    .groups = {&group},
    .run = run_check,
};
