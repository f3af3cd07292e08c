#include "cli/build/cached_headers.h"
#include "cli/build/caching.h"
#include "cli/build/depfile.h"
#include "cli/build/pin_range.h"
#include "cli/options/common.h"
#include "cli/options/export.h"
#include "cli/options/generate.h"
#include "cli/options/stages.h"
#include "cli/recipe/recipe.h"
#include "export/earlier.h"
#include "export/parts.h"
#include "inspect/info.h"
#include "source/known_headers.h"

struct build {
    const char *output, *depfile, *save_recipe;
    bool force, explain, allow_outside, generate;
    struct tb_bake_plan plan;
    struct tb_exports exports;
};

#define AT(field) offsetof(struct build, field)
static const struct tb_option options[] = {
    {.name = "generate",
     .kind = TB_OPT_FLAG,
     .at = AT(generate),
     .help = "Make the heights from noise, as `generate` does, in place of a DEM"},
    {.name = "explain",
     .kind = TB_OPT_FLAG,
     .at = AT(explain),
     .help = "Say what was redone, and why"},
    {.name = "force",
     .kind = TB_OPT_FLAG,
     .at = AT(force),
     .help = "Redo everything, whatever has changed"},
    {.name = "depfile",
     .kind = TB_OPT_TEXT,
     .at = AT(depfile),
     .path = TB_PATH,
     .value = "FILE.d",
     .help = "List every file that was read, as a rule for TERRAIN/terrain.json that Make and "
             "Ninja take"},
    {.name = "save-recipe",
     .kind = TB_OPT_TEXT,
     .at = AT(save_recipe),
     .path = TB_PATH,
     .value = "FILE.json",
     .brief = "Save these options, to build from again",
     .help = "Save this build as a recipe, with a height range that leaves some headroom"},
    {.name = "allow-outside",
     .idle = "it concerns recipes, and none is given",
     .kind = TB_OPT_FLAG,
     .at = AT(allow_outside),
     .help = "Let a recipe write outside its own folder and the working folder"},
    {0},
};

static const struct tb_option_group group = {
    .title = "Building", .topic = "rebuilds", .options = options};
static const struct tb_option_group *const import_groups[] = {TB_IMPORT_GROUPS, NULL};
static const struct tb_option_group *const generate_groups[] = {
    &tb_landscape_group, &tb_window_group, TB_IMPORT_GROUPS, NULL};

static bool export_all(const struct build *build, struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_exports *exports = &build->exports;
    tb_say(folder->files.run, "Terrain  %s: %zu files, %.1f MB", build->output,
           json_object_size(folder->files.outputs) + 1, (double)tb_folder_size(folder) / 1e6);
    if (!tb_export_all(exports->items, exports->count, folder, build->force, err))
        return false;
    for (const struct tb_export *export = exports->items; export < exports->items + exports->count;
         export ++)
        if (export->outcome != TB_EXPORT_IN_PLACE)
            tb_run_explain(folder->files.run, tb_phrase("export %s", export->target->name).text,
                           export->outcome == TB_EXPORT_WRITTEN, 1, "run", export->reason.text);
    return tb_review_exports(exports->items, exports->count, folder, err);
}

static bool write_for_next_time(const struct tb_call *call, const struct build *build,
                                struct tb_error *err)
{
    struct tb_path manifest = tb_path_join(build->output, "terrain.json");
    return ((!build->depfile && !build->save_recipe) || tb_run_may_publish(call->run, err)) &&
           (!build->depfile || tb_write_depfile(call->run, build->depfile, manifest.text, err)) &&
           (!build->save_recipe || tb_recipe_save(call, build->save_recipe, err));
}

/* The terrain is published last, so that Make sees a new manifest only after a whole build. */
static bool bake(struct tb_call *call, const struct build *build, struct tb_folder *folder,
                 struct tb_error *err)
{
    struct tb_import_record imported = {0};
    bool ok =
        tb_import_unless_current(call, folder, build->generate ? tb_call_generate : tb_call_import,
                                 build->generate ? generate_groups : import_groups, build->force,
                                 &imported, err) &&
        tb_folder_write_waiting(folder, err);
    if (ok)
        tb_publisher_hash_early(&folder->files);
    for (int i = 0; ok && i < build->exports.count; i++)
        ok = tb_export_check(&build->exports.items[i], folder, err);
    ok = ok && tb_bake(folder, call->device, &build->plan, err) && tb_folder_prepare(folder, err) &&
         tb_describe_stages(folder, TB_DERIVE, TB_MIPS, err) && export_all(build, folder, err) &&
         write_for_next_time(call, build, err) && tb_folder_commit(folder, err);
    if (ok) {
        tb_remember_import(folder, &imported);
        tb_say_what_stages_used(folder, &build->plan);
    }
    tb_import_record_free(&imported);
    return ok;
}

static bool import_share(struct tb_call *call, const struct build *build, struct tb_folder *folder,
                         struct tb_error *err)
{
    struct tb_run *run = call->run;
    bool lists_sources = run->cache && run->cache->shard.round == 0;
    json_t *headers = lists_sources ? NULL : tb_find_cached_headers(run);
    tb_start_known_headers(run, headers);
    tb_know_headers_by_size(run);
    json_decref(headers);
    bool ok = (build->generate ? tb_call_generate : tb_call_import)(call, folder, err);
    headers = lists_sources ? tb_seal_known_headers(run, INT64_MAX) : NULL;
    tb_store_cached_headers(run, headers);
    json_decref(headers);
    return ok;
}

static bool bake_share(struct tb_call *call, const struct build *build, struct tb_folder *folder,
                       struct tb_error *err)
{
    const struct tb_exports *exports = &build->exports;
    bool ok = import_share(call, build, folder, err);
    for (int i = 0; ok && i < exports->count; i++)
        ok = !exports->items[i].target->check ||
             exports->items[i].target->check(folder, &exports->items[i].options, err);
    ok = ok && tb_bake(folder, call->device, &build->plan, err) &&
         tb_export_share(exports->items, exports->count, folder, err);
    tb_shard_finish(call->run, ok);
    return ok;
}

static bool bake_in(struct tb_call *call, const struct build *build, struct tb_error *err)
{
    struct tb_run *run = call->run;
    bool is_shard = tb_is_shard(run);
    struct tb_path path = is_shard ? tb_shard_workplace(run) : tb_path("%s", build->output);
    if (is_shard && !path.text[0])
        return true;
    struct tb_folder *folder = tb_folder_open(run, path.text, TB_CREATE, err);
    if (folder && run->cache)
        run->cache->scratch = folder->files.staging;
    bool ok = folder && (is_shard ? bake_share : bake)(call, build, folder, err);
    tb_folder_close(folder);
    if (is_shard)
        tb_remove_tree(path.text);
    return ok;
}

static void explain(struct tb_run *run)
{
    size_t i;
    json_t *work;
    tb_say(run, "Redone:");
    json_array_foreach (run->work, i, work) {
        const char *step, *unit, *reason;
        int redone, total;
        if (json_unpack(work, "{ss si si ss ss}", "step", &step, "redone", &redone, "total", &total,
                        "unit", &unit, "reason", &reason) != 0)
            continue;
        struct tb_phrase amount = total > 1 ? tb_phrase("%d of %d %ss", redone, total, unit)
                                            : tb_phrase("%s", redone ? "all" : "none");
        tb_say(run, "  %-17s %s: %s", step, amount.text, reason);
    }
    tb_result(run, "explain", json_incref(run->work));
}

/* An option of a stage that no target needs still runs that stage, so that none is ignored. */
static enum tb_stage last_stage(const struct tb_call *call, const struct tb_exports *exports)
{
    enum tb_stage needed = exports->last_stage;
    static const struct tb_option_group *const groups[] = {TB_STAGE_GROUPS};
    static const enum tb_stage stages[] = {TB_DERIVE, TB_PACK, TB_MIPS, TB_MIPS};
    for (size_t i = 0; i < TB_COUNT(groups); i++)
        for (const struct tb_option *option = groups[i]->options; option->name; option++)
            if (tb_call_has(call, option->name) && !tb_exports_take(exports, option->name))
                needed = TB_MAX(needed, stages[i]);
    return needed;
}

static bool check_source(const struct tb_call *call, bool generate, struct tb_error *err)
{
    if (generate || call->operands.count > 0)
        return tb_check_source_options(call, generate, err);
    if (call->recipe)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: names no DEM; add \"sources\": [\"dem.tif\"], or \"generate\": true",
                       call->recipe);
    return tb_fail(err, TB_USAGE, "build needs %s, or --generate; for example: terrabake %s",
                   call->command->operands, call->command->example);
}

static bool run_build(struct tb_call *call, struct tb_error *err)
{
    struct build build;
    if (!tb_call_options(call, &tb_terrain_output_group, &build.output, err) ||
        !tb_call_options(call, &group, &build, err) || !tb_call_bake_plan(call, &build.plan, err) ||
        !tb_call_exports(call, build.output, &build.exports, err))
        return false;
    if (!check_source(call, build.generate, err))
        return false;
    if (build.save_recipe && !tb_is_recipe(build.save_recipe))
        return tb_fail(err, TB_USAGE,
                       "--save-recipe %s: build knows a recipe by its name; end it in .json",
                       build.save_recipe);
    if (build.save_recipe && !build.generate &&
        !tb_pin_height_range(call, build.output, tb_call_import, err))
        return false;
    if ((build.save_recipe && !tb_recipe_may_save(call, build.save_recipe, err)) ||
        (build.depfile && !tb_may_write_depfile(call->run, build.depfile, err)))
        return false;
    build.plan.last_stage = last_stage(call, &build.exports);
    build.plan.force = build.force;

    struct tb_disk_cache cache;
    bool ok = tb_caching_start(call, &cache, build.force, err) &&
              tb_caching_finish(call, bake_in(call, &build, err), err);
    if (ok && build.explain)
        explain(call->run);
    return ok;
}

const struct tb_command tb_command_build = {
    .name = "build",
    .operands = "DEM...|RECIPE.json...",
    .max_operands = TB_ANY_NUMBER,
    .summary = "Go from sources to an engine's files, redoing only what changed",
    .description =
        "Reads heights and masks into a terrain folder, and writes each --target. With no --target "
        "it makes an atlas with mips. The files are those that import, derive, pack, atlas, mips "
        "and export would write.\n\n"
        "Building again redoes only what a changed source or option reaches, and touches no file "
        "whose bytes stay the same.\n\n"
        "A recipe is a JSON object of these options under their long names, and \"sources\". Its "
        "paths are relative to itself, and flags override it. Several recipes build one after "
        "another, whether or not one fails.",
    .example = "build dem.tif --weights splat.png --target unity -o alps",
    .everyday = true,
    .common = {"output", "target", "weights", "rules", "height-range", "ground-width", "center",
               "extent", "resolution", "enlarge", "shape", "save-recipe"},
    .takes_recipes = true,
    .computes = true,
    .groups = {&tb_terrain_output_group, &group, &tb_caching_group, TB_IMPORT_GROUPS,
               &tb_landscape_group, TB_STAGE_GROUPS, TB_EXPORT_GROUPS},
    .run = run_build,
};
