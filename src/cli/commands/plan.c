#include "cli/plan/plan.h"

#include "base/json.h"
#include "base/os/paths.h"
#include "cli/options/common.h"
#include "cli/options/export.h"
#include "cli/recipe/recipe.h"
#include "store/cache/shard.h"

#include <string.h>

extern const struct tb_command tb_command_build;

enum scheduler { FOR_MAKE, FOR_SLURM, FOR_GITHUB };
enum { MOST_IN_A_MATRIX = 256 };

struct plan_options {
    int shards, scheduler;
};

static const struct tb_option options[] = {
    {.name = "shards",
     .kind = TB_OPT_INT,
     .at = offsetof(struct plan_options, shards),
     .min = 1,
     .max = TB_MOST_SHARDS,
     .required = true,
     .value = "N",
     .help = "How many steps share each round's work"},
    {.name = "for",
     .kind = TB_OPT_CHOICE,
     .at = offsetof(struct plan_options, scheduler),
     .choices = (const char *const[]){"make", "slurm", "github", NULL},
     .fallback = "make",
     .help = "Print a Makefile, a script that submits Slurm job arrays, or a GitHub workflow"},
    {0},
};

/* These go to `build` as they are. */
static const struct tb_option step_options[] = {
    {.name = "cache",
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .value = "DIR",
     .help = "The folder through which the steps share their work (default: the recipe's, "
             "or " TB_PLAN_CACHE ")"},
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .value = "TERRAIN",
     .help = "The terrain folder to write, in place of the recipe's"},
    {.name = "jobs",
     .letter = 'j',
     .kind = TB_OPT_INT,
     .max = TB_MAX_JOBS,
     .value = "N",
     .help = "Worker threads of each step; 0 uses every core"},
    {.name = "memory",
     .kind = TB_OPT_INT,
     .min = 128,
     .max = 1 << 22,
     .value = "MB",
     .help = "Keep each step within this many megabytes"},
    {.name = "allow-network",
     .kind = TB_OPT_FLAG,
     .help = "Let a source, such as a VRT, name a URL"},
    {.name = "allow-outside",
     .kind = TB_OPT_FLAG,
     .help = "Let the recipe write outside its own folder and the working folder"},
    {0},
};

static const struct tb_option_group group = {.title = "Planning", .options = options};
static const struct tb_option_group step_group = {.title = "For each step",
                                                  .options = step_options};

static bool check_word(const char *word, struct tb_error *err)
{
    json_t *text = json_string(word);
    bool ok = text;
    json_decref(text);
    for (const char *at = word; *at; at++)
        ok &= (unsigned char)*at >= ' ' && *at != '\x7f';
    /* YAML ends a line at these too. */
    ok = ok && !strstr(word, "\xc2\x85") && !strstr(word, "\xe2\x80\xa8") &&
         !strstr(word, "\xe2\x80\xa9");
    return ok || tb_fail(err, TB_USAGE,
                         "%s: has a control character or is not UTF-8, and a job file cannot hold "
                         "that; rename it",
                         word);
}

static bool add_word(struct tb_list *list, const char *word, struct tb_error *err)
{
    list->items[list->count++] = word;
    return word && check_word(word, err);
}

/* `build` is the call with only the flags that go to the steps, before its recipe is applied. */
static bool list_words(struct tb_call *build, const char *recipe, struct tb_list *words,
                       struct tb_error *err)
{
    bool ok =
        (words->items = tb_call_alloc(build, build->argument_count + 3, sizeof(char *), err)) &&
        add_word(words, "build", err) &&
        add_word(words, tb_call_text(build, err, "%s%s", recipe[0] == '-' ? "./" : "", recipe),
                 err);
    for (int i = 0; ok && i < build->argument_count; i++)
        ok = add_word(
            words,
            tb_call_text(build, err, "--%s=%s", build->arguments[i].name, build->arguments[i].text),
            err);
    return ok;
}

static bool list_outputs(struct tb_call *build, struct tb_list *outputs, struct tb_error *err)
{
    const char *terrain;
    struct tb_exports exports;
    bool ok = tb_call_options(build, &tb_terrain_output_group, &terrain, err) &&
              tb_call_exports(build, terrain, &exports, err) &&
              (outputs->items = tb_call_alloc(build, exports.count + 1, sizeof(char *), err)) &&
              add_word(outputs, terrain, err);
    for (int i = 0; ok && i < exports.count; i++) {
        const char *folder = exports.items[i].directory.text;
        ok = tb_path_is_within(folder, terrain) ||
             add_word(outputs, tb_call_text(build, err, "%s", folder), err);
    }
    return ok;
}

static bool make_plan(const struct tb_call *call, struct tb_call *build, enum scheduler scheduler,
                      struct tb_job_plan *plan, struct tb_error *err)
{
    const char *recipe = call->operands.items[0];
    if (!tb_is_recipe(recipe))
        return tb_fail(
            err, TB_USAGE,
            "%s: is not a recipe; `terrabake build ... --save-recipe FILE.json` makes one", recipe);
    if (!(build->arguments =
              tb_call_alloc(build, call->argument_count + 1, sizeof *build->arguments, err)))
        return false;
    for (int i = 0; i < call->argument_count; i++)
        if (tb_group_has(&step_group, call->arguments[i].name))
            build->arguments[build->argument_count++] = call->arguments[i];
    if (scheduler == FOR_GITHUB && tb_call_has(call, "cache"))
        return tb_fail(
            err, TB_USAGE,
            "GitHub's jobs share no folder, and hand on their work as artifacts; drop --cache");
    if (scheduler == FOR_GITHUB)
        build->arguments[build->argument_count++] = (struct tb_argument){"cache", TB_PLAN_CACHE};
    if (!list_words(build, recipe, &plan->words, err) || !tb_recipe_apply(build, recipe, err) ||
        !list_outputs(build, &plan->outputs, err))
        return false;
    for (int i = 0; i < build->argument_count; i++)
        if (strcmp(build->arguments[i].name, "force") == 0 &&
            strcmp(build->arguments[i].text, "true") == 0)
            return tb_fail(
                err, TB_BAD_INPUT,
                "%s: \"force\" would have the last step redo the shards' work; remove it", recipe);
    tb_count_rounds(plan, build);
    return tb_call_has(build, "cache") || add_word(&plan->words, "--cache=" TB_PLAN_CACHE, err);
}

static json_t *words_json(struct tb_list words)
{
    json_t *list = json_array();
    for (int i = 0; i < words.count; i++)
        json_array_append_new(list, json_string(words.items[i]));
    return list;
}

static json_t *rounds_json(const struct tb_job_plan *plan)
{
    json_t *rounds = json_array();
    for (int round = plan->first_round; round <= plan->last_round; round++) {
        json_t *steps = json_array();
        for (int shard = 1; shard <= tb_steps_in_round(plan, round); shard++) {
            json_t *step = words_json(plan->words);
            json_array_append_new(step, json_sprintf("--round=%d", round));
            json_array_append_new(step, json_sprintf("--shard=%d/%d", shard, plan->shards));
            json_array_append_new(steps, step);
        }
        json_array_append_new(rounds, steps);
    }
    json_array_append_new(rounds, json_pack("[o]", words_json(plan->words)));
    return rounds;
}

static bool run_plan(struct tb_call *call, struct tb_error *err)
{
    static void (*const writers[])(struct tb_text *, const struct tb_job_plan *) = {
        tb_plan_for_make, tb_plan_for_slurm, tb_plan_for_github};
    struct plan_options given;
    if (!tb_call_options(call, &group, &given, err))
        return false;
    if (given.scheduler == FOR_GITHUB && given.shards > MOST_IN_A_MATRIX)
        return tb_fail(err, TB_USAGE, "--shards: GitHub runs at most %d jobs in a matrix",
                       MOST_IN_A_MATRIX);
    struct tb_job_plan plan = {.shards = given.shards};
    struct tb_call build = {.command = &tb_command_build, .run = call->run};
    bool ok = make_plan(call, &build, given.scheduler, &plan, err);
    if (ok) {
        json_array_clear(call->run->notes); /* they would end up in the job file */
        writers[given.scheduler](&call->run->text, &plan);
        tb_result(call->run, "rounds", rounds_json(&plan));
        tb_result(call->run, "job_file",
                  tb_json_string(call->run->text.data ? call->run->text.data : ""));
    }
    tb_call_free(&build);
    return ok && (!call->run->text.failed || tb_fail(err, TB_SYSTEM, "out of memory"));
}

const struct tb_command tb_command_plan = {
    .name = "plan",
    .operands = "RECIPE.json",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Split a build among many machines, with Make, Slurm or GitHub",
    .description =
        "Prints the job file, and builds nothing. The steps of a round may run in any order, at "
        "once, or twice; each puts its share of the work in a cache. The last step is an ordinary "
        "build, which finds it there, and the result is the same as without shards.\n\n"
        "With --json, \"rounds\" has each step's arguments, for any other scheduler.",
    .example = "plan alps.json --shards 8 --for slurm",
    .groups = {&group, &step_group},
    .run = run_plan,
};
