#include "cli/options/export.h"

#include <string.h>

static const struct tb_option output_options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .value = "DIR",
     .help = "The folder to write, where there is one target (default: TERRAIN/NAME)"},
    {0},
};

static const struct tb_option_group output_group = {.title = "Output", .options = output_options};

static bool export_all(struct tb_call *call, const struct tb_exports *exports,
                       struct tb_folder *folder, struct tb_error *err)
{
    if (!tb_export_all(exports->items, exports->count, folder, false, err))
        return false;
    for (int i = 0; i < exports->count; i++) {
        const struct tb_export *export = &exports->items[i];
        if (export->outcome == TB_EXPORT_IN_PLACE)
            tb_say(call->run, "%s: %s already holds it; -o DIR makes a copy", export->target->name,
                   export->directory.text);
    }
    return true;
}

static bool run_export(struct tb_call *call, struct tb_error *err)
{
    const char *terrain = call->operands.items[0], *output;
    struct tb_exports exports;
    if (!tb_call_has(call, "target"))
        return tb_fail(err, TB_USAGE, "export needs --target NAME; for example: terrabake %s",
                       call->command->example);
    if (!tb_call_options(call, &output_group, &output, err) ||
        !tb_call_exports(call, terrain, &exports, err))
        return false;
    if (output && exports.count > 1)
        return tb_fail(err, TB_USAGE,
                       "-o names one folder, and there are %d targets; write --target NAME=DIR",
                       exports.count);
    if (output && exports.items[0].directory_named)
        return tb_fail(err, TB_USAGE, "-o and --target NAME=DIR both name the folder; give one");
    if (tb_call_has(call, "maps") && !tb_exports_take(&exports, "maps"))
        return tb_fail(err, TB_USAGE,
                       "--maps is for --target stream here; an atlas's maps are chosen by `build` "
                       "or `atlas`");
    if (output) {
        exports.items[0].directory = tb_path("%s", output);
        exports.items[0].directory_named = true;
    }
    struct tb_folder *folder = tb_folder_open(call->run, terrain, TB_READ, err);
    bool ok = folder && export_all(call, &exports, folder, err);
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_export = {
    .name = "export",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a terrain in the form that an engine loads",
    .description =
        "Fits the terrain to the engine's legal sizes, writes its files, and prints and saves the "
        "values to enter in the editor.\n\n"
        "A target's folder changes all at once or not at all. Files of an earlier export that are "
        "no longer needed are removed; other files are left alone.",
    .example = "export alps --target unreal",
    .everyday = true,
    .common = {"target", "output", "fit", "tile", "place", "max-error", "collider", "lods",
               "images"},
    .computes = true,
    .groups = {&output_group, TB_EXPORT_GROUPS, &tb_maps_group},
    .run = run_export,
};
