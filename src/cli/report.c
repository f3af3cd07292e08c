#include "cli/report.h"

#include "base/json.h"
#include "base/os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int progress_width; /* of the line that stands on the terminal */

/* Spaces wipe the last line, since not every console of Windows knows the escape that would. */
static void show_progress(const char *line)
{
    tb_print(stderr, tb_phrase("\r%-*s%s", progress_width, line, *line ? "" : "\r").text);
    progress_width = (int)strlen(line);
}

void tb_print_progress(const char *phase, size_t done, size_t total)
{
    static double last_shown;
    if (tb_seconds() - last_shown < 0.1)
        return;
    last_shown = tb_seconds();
    show_progress(tb_phrase("%s %zu%%", phase, 100 * done / TB_MAX(total, 1)).text);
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

static void print_line(FILE *stream, const char *label, const char *message, const char *id)
{
    struct tb_text line = {0};
    tb_text_add(&line, id ? "%s: %s [%s]\n" : "%s: %s%s\n", label, message, id ? id : "");
    tb_print(stream, line.failed ? message : line.data);
    tb_text_free(&line);
}

static void print_remarks(FILE *stream, const char *label, const json_t *remarks, bool with_ids)
{
    size_t i;
    const json_t *remark;
    json_array_foreach (remarks, i, remark)
        print_line(stream, label, json_string_value(json_object_get(remark, "message")),
                   with_ids ? json_string_value(json_object_get(remark, "id")) : NULL);
}

static void print_json(const struct tb_run *run, const struct tb_error *outcome)
{
    struct tb_error ignored;
    json_t *report = tb_report_json(run, outcome);
    char *text = tb_json_text(report, &ignored);
    tb_print(stdout, text ? text : "{\"ok\": false}\n");
    free(text);
    json_decref(report);
}

int tb_print_report(const struct tb_run *run, const struct tb_report_options *options,
                    const struct tb_error *outcome)
{
    if (progress_width > 0)
        show_progress("");
    if (options->json) {
        print_json(run, outcome);
    } else if (!options->quiet && (outcome->status <= TB_FOUND || run->partly_done)) {
        tb_print(stdout, run->text.data ? run->text.data : "");
        print_remarks(stdout, "note", run->notes, false);
    }
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    print_remarks(stderr, "terrabake: warning", run->warnings, true);
    if (outcome->status != TB_OK) {
        print_line(stderr, "terrabake", outcome->message, NULL);
        return outcome->status;
    }
    if (!printed)
        perror("terrabake: standard output");
    return printed ? TB_OK : TB_SYSTEM;
}
