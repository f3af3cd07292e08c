#include "cli/execute.h"
#include "cli/help.h"
#include "cli/parse.h"
#include "cli/recipe/recipe.h"
#include "cli/report.h"
#include "format/geotiff.h"
#include "kernels/isa.h"

#include <stdlib.h>
#include <string.h>

static bool is_among(const char *word, int count, char **words)
{
    for (int i = 0; i < count; i++)
        if (strcmp(words[i], word) == 0)
            return true;
    return false;
}

static bool limit_instruction_set(struct tb_error *err)
{
    const char *name = getenv("TERRABAKE_ISA");
    int isa = name ? tb_name_index(tb_isa_names, name) : TB_ISA_AVX512;
    if (isa < 0)
        return tb_fail(err, TB_USAGE, "TERRABAKE_ISA: \"%s\" is not %s", name,
                       tb_names_phrase(tb_isa_names).text);
    tb_isa_limit(isa);
    return true;
}

static bool answer(struct tb_call *call, int count, char **words, struct tb_report_options *report,
                   struct tb_error *err)
{
    static const char *const asking_for_help[] = {"help", "--help", "-h", NULL};
    bool help = count > 0 && tb_name_index(asking_for_help, words[0]) >= 0;
    if (count > 0 && strcmp(words[0], "--version") == 0) {
        tb_say(call->run, "terrabake %s", TB_VERSION);
        tb_result(call->run, "version", json_string(TB_VERSION));
        return true;
    }
    bool whole = !is_among("-h", count, words);
    if (help && (count == 1 || tb_name_index(asking_for_help, words[1]) >= 0)) {
        tb_help_program(&call->run->text, whole);
        return true;
    }
    if (help) {
        bool known = tb_help_about(&call->run->text, words[1], whole, err);
        report->json &= !known; /* help is text, and only a failure has a report */
        return known;
    }
    if (!tb_parse(call, count, words, err) || !tb_call_options(call, &tb_report_group, report, err))
        return false;
    if (report->help) {
        *report = (struct tb_report_options){0};
        return tb_help_about(&call->run->text, call->command->name, whole, err);
    }
    int recipes = 0;
    for (int i = 0; call->command->takes_recipes && i < call->operands.count; i++)
        recipes += tb_is_recipe(call->operands.items[i]);
    if (recipes > 0 && recipes < call->operands.count)
        return tb_fail(err, TB_USAGE,
                       "give recipes or DEMs, not both; a recipe names its DEMs under \"sources\"");
    if (!report->quiet && tb_stderr_is_terminal())
        call->run->on_progress = tb_print_progress;
    if (!limit_instruction_set(err))
        return false;
    if (recipes > 1)
        return tb_recipe_batch(call, err);
    bool ok = tb_execute(call, recipes ? call->operands.items[0] : NULL, err);
    return tb_call_options(call, &tb_report_group, report, err) && ok; /* a recipe may set them */
}

int main(int argc, char **argv)
{
    tb_process_start(&argc, &argv);
    tb_tiff_prepare();

    struct tb_run run;
    tb_run_init(&run);
    struct tb_call call = {.run = &run};
    /* Known before parsing, so that a script gets JSON for a wrong command line too. */
    struct tb_report_options report = {.json = is_among("--json", argc, argv)};
    struct tb_error outcome;
    if (answer(&call, argc - 1, argv + 1, &report, &outcome))
        outcome.status = TB_OK;
    int code = tb_print_report(&run, &report, &outcome);
    tb_call_free(&call);
    tb_run_free(&run);
    return code;
}
