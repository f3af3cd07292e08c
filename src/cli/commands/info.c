#include "inspect/info.h"

#include "cli/idle.h"
#include "cli/options/import.h"
#include "inspect/stream/stream.h"
#include "store/journal.h"

#include <math.h>
#include <string.h>

static const struct tb_option options[] = {
    {.name = "at",
     .kind = TB_OPT_NUMBERS,
     .count = 2,
     .value = "X,Y",
     .help = "Spell out one sample of a terrain, counted from the north-west: its height, weights "
             "and control word, and where the atlas holds it"},
    {0},
};

static const struct tb_option_group group = {.title = "Terrains", .options = options};

static bool describe_sample(struct tb_folder *folder, const double at[2], struct tb_error *err)
{
    int last[] = {folder->terrain.width - 1, folder->terrain.height - 1};
    for (int axis = 0; axis < 2; axis++)
        if (at[axis] != floor(at[axis]) || at[axis] < 0 || at[axis] > last[axis])
            return tb_fail(err, TB_USAGE,
                           "--at %g,%g is no sample of %s; they run from 0,0 to %d,%d", at[0],
                           at[1], folder->files.folder.text, last[0], last[1]);
    return tb_describe_sample(folder, (int)at[0], (int)at[1], err);
}

static bool run_info(struct tb_call *call, struct tb_error *err)
{
    struct tb_path path = tb_path("%s", call->operands.items[0]);
    double at[2];
    if (!tb_call_options(call, &group, at, err))
        return false;
    if (strcmp(tb_path_name(path.text), "terrain.json") == 0)
        path = tb_path_folder(path.text);
    struct tb_path stream;
    bool is_stream = tb_find_stream(path.text, &stream);
    bool is_terrain =
        is_stream || !isnan(at[0]) || tb_journal_exists(path.text) ||
        tb_path_stamp(tb_path_join(path.text, "terrain.json").text).kind == TB_PATH_FILE;
    if (!is_terrain) {
        struct tb_import_options import;
        tb_run_used(call->run, "height-range");
        return tb_call_import_options(call, &import, err) &&
               tb_describe_source(call->run, path.text, &import, err);
    }
    static const struct tb_option_group *const for_sources[] = {TB_HEIGHT_GROUPS};
    for (size_t i = 0; i < TB_COUNT(for_sources); i++)
        tb_note_idle_group(call, for_sources[i],
                           is_stream
                               ? "it says how to read a source, and this is a stream"
                               : "it says how to read a source, and this is a terrain folder");
    if (is_stream)
        return tb_describe_stream(call->run, stream.text, at, err);
    struct tb_folder *folder = tb_folder_open(call->run, path.text, TB_READ, err);
    bool ok = folder &&
              (isnan(at[0]) ? tb_describe_folder(folder, err) : describe_sample(folder, at, err));
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_info = {
    .name = "info",
    .operands = "TERRAIN|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Describe a terrain folder, or a source without importing it",
    .description =
        "For a terrain: its size, heights, layers, layout and atlas. For a stream: its maps, and "
        "each level's nodes, bytes and error. For a source: what "
        "import would understand of it under the same options, and each guess that it would make.",
    .example = "info alps --at 120,45",
    .everyday = true,
    .common = {"at", "height-range", "ground-width", "units"},
    .computes = true,
    .groups = {&group, TB_HEIGHT_GROUPS},
    .run = run_info,
};
