#include "base/run.h"

#include "base/grid.h"
#include "base/json.h"
#include "base/os/files.h"

#include <string.h>

enum { DEFAULT_MEMORY = 256 << 20 };

const char *const tb_compression_names[] = {"none", "fast", "best", NULL};

void tb_run_init(struct tb_run *run)
{
    *run = (struct tb_run){
        .jobs = 1,
        .memory = DEFAULT_MEMORY,
        .compression = TB_UNSET,
        .hashes = json_object(),
        .earlier_hashes = json_object(),
        .results = json_object(),
        .warnings = json_array(),
        .notes = json_array(),
        .outputs = json_array(),
        .inputs = json_object(),
        .work = json_array(),
        .timings = json_array(),
        .doubted = json_object(),
        .used = json_array(),
        .new_folders = json_array(),
        .started_ns = tb_file_clock(),
        .lock = TB_MUTEX_INIT,
    };
}

void tb_run_free(struct tb_run *run)
{
    json_decref(run->results);
    json_decref(run->warnings);
    json_decref(run->notes);
    json_decref(run->outputs);
    json_decref(run->inputs);
    json_decref(run->work);
    json_decref(run->timings);
    json_decref(run->doubted);
    json_decref(run->used);
    json_decref(run->new_folders);
    json_decref(run->hashes);
    json_decref(run->earlier_hashes);
    json_decref(run->headers);
    tb_text_free(&run->text);
}

void tb_say(struct tb_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tb_lock(&run->lock);
    tb_text_add_list(&run->text, format, arguments);
    tb_text_add(&run->text, "\n");
    tb_unlock(&run->lock);
    va_end(arguments);
}

void tb_result(struct tb_run *run, const char *key, json_t *value)
{
    tb_lock(&run->lock);
    json_object_set_new(run->results, key, value);
    tb_unlock(&run->lock);
}

static void append(struct tb_run *run, json_t *list, json_t *item)
{
    tb_lock(&run->lock);
    json_array_append_new(list, item);
    tb_unlock(&run->lock);
}

TB_PRINTF(2, 0) static json_t *remark(const char *id, const char *format, va_list arguments)
{
    struct tb_text message = {0};
    tb_text_add_list(&message, format, arguments);
    json_t *text = tb_json_string(message.failed ? id : message.data);
    tb_text_free(&message);
    return json_pack("{ss so}", "id", id, "message", text);
}

void tb_warn(struct tb_run *run, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(run, run->warnings, remark(id, format, arguments));
    va_end(arguments);
}

void tb_note(struct tb_run *run, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(run, run->notes, remark(id, format, arguments));
    va_end(arguments);
}

void tb_run_used(struct tb_run *run, const char *option)
{
    if (option && json_object_get(run->doubted, option))
        append(run, run->used, json_string(option));
}

bool tb_run_may_publish(struct tb_run *run, struct tb_error *err)
{
    const char *changed = tb_run_changed_input(run);
    if (changed)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: changed while it was being read; run this again once it is saved",
                       changed);
    size_t count = json_array_size(run->warnings);
    if (!run->strict || count == 0)
        return true;
    return tb_fail(err, TB_FOUND, "--strict met %zu warning%s; mend the cause or drop --strict",
                   count, count == 1 ? "" : "s");
}

void tb_run_wrote(struct tb_run *run, const char *path)
{
    append(run, run->outputs, tb_json_string(path));
}

void tb_run_read(struct tb_run *run, const char *path)
{
    /* Some files are named here only after they were read, so a stamp alone could be too late.
     * Folders are not watched: they change with the outputs that are written in them. */
    struct tb_stamp stamp = tb_path_stamp(path);
    bool is_newer = stamp.changed_ns > run->started_ns && stamp.changed_ns <= tb_file_clock();
    tb_lock(&run->lock);
    if (!json_object_get(run->inputs, path))
        json_object_set_new_nocheck(run->inputs, path,
                                    stamp.kind != TB_PATH_FILE
                                        ? json_null()
                                        : json_string(is_newer ? "" : tb_stamp_text(stamp).text));
    tb_unlock(&run->lock);
}

const char *tb_run_changed_input(const struct tb_run *run)
{
    const char *path;
    json_t *then;
    json_object_foreach (run->inputs, path, then)
        if (json_is_string(then) &&
            strcmp(json_string_value(then), tb_stamp_text(tb_path_stamp(path)).text) != 0)
            return path;
    return NULL;
}

void tb_run_stop_watching(struct tb_run *run, const char *path)
{
    tb_lock(&run->lock);
    json_object_set_new_nocheck(run->inputs, path, json_null());
    tb_unlock(&run->lock);
}

bool tb_run_make_folders(struct tb_run *run, const char *path, struct tb_error *err)
{
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        struct tb_path part = tb_path("%.*s", (int)(end - path), path);
        if (tb_path_stamp(part.text).kind == TB_PATH_ABSENT)
            append(run, run->new_folders, json_string_nocheck(part.text));
    }
    return tb_make_folders(path, err);
}

void tb_run_remove_empty_folders(struct tb_run *run)
{
    for (size_t i = json_array_size(run->new_folders); i-- > 0;)
        tb_remove_empty_folder(json_string_value(json_array_get(run->new_folders, i)));
}

void tb_run_progress(struct tb_run *run, const char *phase, size_t done, size_t total)
{
    if (!run->on_progress)
        return;
    tb_lock(&run->lock);
    run->on_progress(phase, done, total);
    tb_unlock(&run->lock);
}

struct tb_run_mark tb_run_mark(const struct tb_run *run)
{
    return (struct tb_run_mark){run->text.length, json_array_size(run->warnings),
                                json_array_size(run->notes), json_object_size(run->results),
                                json_array_size(run->used)};
}

static json_t *items_from(const json_t *array, size_t first)
{
    json_t *items = json_array();
    for (size_t i = first; i < json_array_size(array); i++)
        json_array_append(items, json_array_get(array, i));
    return items;
}

json_t *tb_run_since(const struct tb_run *run, struct tb_run_mark mark)
{
    json_t *results = json_object(), *value;
    const char *key;
    size_t index = 0;
    json_object_foreach (run->results, key, value)
        if (index++ >= mark.results)
            json_object_set_new(results, key, json_deep_copy(value));
    json_t *used = json_array_size(run->used) > mark.used ? json_object() : NULL;
    for (size_t i = mark.used; i < json_array_size(run->used); i++)
        json_object_set(used, json_string_value(json_array_get(run->used, i)), json_true());
    return json_pack("{so so so so so*}", "text",
                     tb_json_string(run->text.data ? run->text.data + mark.text : ""), "warnings",
                     items_from(run->warnings, mark.warnings), "notes",
                     items_from(run->notes, mark.notes), "results", results, "used", used);
}

static void repeat_remarks(struct tb_run *run, const json_t *remarks, bool warn)
{
    size_t i;
    json_t *entry;
    const char *id, *message;
    json_array_foreach (remarks, i, entry)
        if (json_unpack(entry, "{ss ss}", "id", &id, "message", &message) == 0)
            (warn ? tb_warn : tb_note)(run, id, "%s", message);
}

void tb_run_repeat(struct tb_run *run, const json_t *report)
{
    const char *text = json_string_value(json_object_get(report, "text"));
    tb_text_add(&run->text, "%s", text ? text : "");
    repeat_remarks(run, json_object_get(report, "warnings"), true);
    repeat_remarks(run, json_object_get(report, "notes"), false);
    json_object_update(run->results, json_object_get(report, "results"));
    const char *option;
    json_t *value;
    json_object_foreach (json_object_get(report, "used"), option, value)
        tb_run_used(run, option);
}

void tb_run_explain(struct tb_run *run, const char *step, size_t redone, size_t total,
                    const char *unit, const char *reason)
{
    append(run, run->work,
           json_pack("{ss sI sI ss so}", "step", step, "redone", (json_int_t)redone, "total",
                     (json_int_t)total, "unit", unit, "reason",
                     tb_json_string(redone ? reason : "up to date")));
}

void tb_run_timed(struct tb_run *run, const char *phase, double started)
{
    append(run, run->timings,
           json_pack("{ss sf}", "phase", phase, "seconds", tb_seconds() - started));
}
