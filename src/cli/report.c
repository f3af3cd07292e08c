#include "cli/report.h"

#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>

static const char clear_line[] = "\r\033[K";
static bool progress_shown;

void tb_print_progress(const char *phase, size_t done, size_t total)
{
    static double last_shown;
    if (tb_seconds() - last_shown < 0.1)
        return;
    last_shown = tb_seconds();
    progress_shown = true;
    fprintf(stderr, "%s%s %zu%%", clear_line, phase, 100 * done / TB_MAX(total, 1));
}

json_t *tb_report_json(const struct tb_run *run, const struct tb_error *outcome)
{
    bool ok = outcome->status == TB_OK;
    json_t *report =
        json_pack("{sb si so sO sO sn sO}", "ok", ok, "exit_code", outcome->status, "error",
                  ok ? json_null() : tb_json_string(outcome->message), "warnings", run->warnings,
                  "notes", run->notes, "device", "outputs", run->outputs);
    json_object_update(report, run->results);
    return report;
}

static void print_remarks(FILE *stream, const char *label, const json_t *remarks, bool with_ids)
{
    size_t i;
    const json_t *remark;
    json_array_foreach (remarks, i, remark) {
        fprintf(stream, "%s: %s", label, json_string_value(json_object_get(remark, "message")));
        if (with_ids)
            fprintf(stream, " [%s]", json_string_value(json_object_get(remark, "id")));
        fputc('\n', stream);
    }
}

static void print_json(const struct tb_run *run, const struct tb_error *outcome)
{
    struct tb_error ignored;
    json_t *report = tb_report_json(run, outcome);
    char *text = tb_json_text(report, &ignored);
    fputs(text ? text : "{\"ok\": false}\n", stdout);
    free(text);
    json_decref(report);
}

int tb_print_report(const struct tb_run *run, const struct tb_report_options *options,
                    const struct tb_error *outcome)
{
    if (progress_shown)
        fputs(clear_line, stderr);
    if (options->json) {
        print_json(run, outcome);
    } else if (!options->quiet && (outcome->status <= TB_FOUND || run->partly_done)) {
        fputs(run->text.data ? run->text.data : "", stdout);
        print_remarks(stdout, "note", run->notes, false);
    }
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    print_remarks(stderr, "terrabake: warning", run->warnings, true);
    if (outcome->status != TB_OK) {
        fprintf(stderr, "terrabake: %s\n", outcome->message);
        return outcome->status;
    }
    if (!printed)
        perror("terrabake: standard output");
    return printed ? TB_OK : TB_SYSTEM;
}
