/* Several recipes in one call. Each has a run of its own, so that --strict judges it alone. */
#include "base/json.h"
#include "cli/execute.h"
#include "cli/recipe/recipe.h"
#include "cli/report.h"

#include <string.h>

static void pass_on(struct tb_run *to, const char *recipe, const json_t *remarks, bool warn)
{
    size_t i;
    const json_t *remark;
    json_array_foreach (remarks, i, remark)
        (warn ? tb_warn : tb_note)(to, json_string_value(json_object_get(remark, "id")), "%s: %s",
                                   recipe, json_string_value(json_object_get(remark, "message")));
}

static void build_one(const struct tb_call *batch, const char *recipe, json_t *builds,
                      struct tb_error *outcome)
{
    struct tb_run run, *whole = batch->run;
    tb_run_init(&run);
    run.on_progress = whole->on_progress;
    struct tb_call call = *batch;
    call.run = &run;
    call.owned = NULL;
    if (tb_execute(&call, recipe, outcome))
        outcome->status = TB_OK;

    tb_say(whole, "== %s%s", recipe, outcome->status == TB_OK ? "" : ": failed");
    if (outcome->status == TB_OK)
        tb_text_add(&whole->text, "%s", run.text.data ? run.text.data : "");
    pass_on(whole, recipe, run.warnings, true);
    pass_on(whole, recipe, run.notes, false);
    json_array_extend(whole->outputs, run.outputs);
    if (json_object_get(run.results, "device"))
        tb_result(whole, "device", json_incref(json_object_get(run.results, "device")));
    json_t *report = tb_report_json(&run, outcome);
    json_object_set_new(report, "recipe", tb_json_string(recipe));
    json_array_append_new(builds, report);
    tb_call_free(&call);
    tb_run_free(&run);
}

bool tb_recipe_batch(struct tb_call *call, struct tb_error *err)
{
    static const char *const for_one[] = {"output", "depfile", "save-recipe"};
    for (size_t i = 0; i < TB_COUNT(for_one); i++)
        if (tb_call_has(call, for_one[i]))
            return tb_fail(err, TB_USAGE,
                           "--%s names one place, and there are %d recipes; build them one at a "
                           "time, or let each name its own",
                           for_one[i], call->operands.count);
    json_t *builds = json_array();
    struct tb_text failures = {0};
    enum tb_status worst = TB_OK;
    int failed = 0;
    for (int i = 0; i < call->operands.count; i++) {
        struct tb_error outcome;
        const char *recipe = call->operands.items[i];
        build_one(call, recipe, builds, &outcome);
        if (outcome.status == TB_OK)
            continue;
        bool named = strncmp(outcome.message, recipe, strlen(recipe)) == 0;
        tb_text_add(&failures, "\n  %s%s%s", named ? "" : recipe, named ? "" : ": ",
                    outcome.message);
        worst = TB_MAX(worst, outcome.status);
        failed++;
    }
    tb_result(call->run, "builds", builds);
    call->run->partly_done = true;
    tb_error_set(err, worst, "%d of %d recipes failed:%s", failed, call->operands.count,
                 failures.data ? failures.data : "");
    tb_text_free(&failures);
    return failed == 0;
}
