#include "base/json.h"
#include "base/os/files.h"
#include "cli/command.h"
#include "store/cache/trim.h"

#include <math.h>

static const double MB = 1e6;

static const struct tb_option options[] = {
    {.name = "trim",
     .kind = TB_OPT_NUMBER,
     .max = 1e12,
     .value = "MB",
     .help = "Remove the entries that were used longest ago, until this many megabytes remain"},
    {0},
};

static const struct tb_option_group group = {.title = "Trimming", .options = options};

static json_t *amount_json(struct tb_cache_amount amount)
{
    return json_pack("{sI sI}", "entries", (json_int_t)amount.entries, "bytes",
                     (json_int_t)amount.bytes);
}

static struct tb_phrase amount_text(struct tb_cache_amount amount)
{
    return tb_phrase("%zu entr%s, %.1f MB", amount.entries, amount.entries == 1 ? "y" : "ies",
                     (double)amount.bytes / MB);
}

static bool run_cache(struct tb_call *call, struct tb_error *err)
{
    struct tb_run *run = call->run;
    const char *folder = call->operands.items[0];
    struct tb_cache_census census;
    double trim;
    if (!tb_call_options(call, &group, &trim, err))
        return false;
    if (tb_path_stamp(folder).kind != TB_PATH_FOLDER)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: no such folder; `terrabake build --cache DIR` makes one", folder);
    if (!tb_trim_cache(folder, isnan(trim) ? UINT64_MAX : (uint64_t)(trim * MB), &census, err))
        return false;
    if (!isnan(trim))
        tb_say(run, "Removed  %s", amount_text(census.removed).text);
    tb_say(run, "Cache    %s: %s", folder, amount_text(census.kept).text);
    if (census.days_unused >= 1)
        tb_say(run, "         the oldest was last used %.0f days ago", floor(census.days_unused));
    json_object_update_new(run->results, amount_json(census.kept));
    tb_result(run, "removed", amount_json(census.removed));
    return true;
}

const struct tb_command tb_command_cache = {
    .name = "cache",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Say how large a folder given to `build --cache` is, or trim it",
    .description = "Builds may use the cache meanwhile. One that loses an entry makes it again.",
    .example = "cache terrabake-cache --trim 20000",
    .groups = {&group},
    .run = run_cache,
};
