#include "base/run.h"

#include "base/grid.h"
#include "base/json.h"

#include <time.h>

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
        .lock = PTHREAD_MUTEX_INITIALIZER,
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
    json_decref(run->hashes);
    json_decref(run->earlier_hashes);
    tb_text_free(&run->text);
}

void tb_say(struct tb_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&run->lock);
    tb_text_add_list(&run->text, format, arguments);
    tb_text_add(&run->text, "\n");
    pthread_mutex_unlock(&run->lock);
    va_end(arguments);
}

void tb_result(struct tb_run *run, const char *key, json_t *value)
{
    pthread_mutex_lock(&run->lock);
    json_object_set_new(run->results, key, value);
    pthread_mutex_unlock(&run->lock);
}

static void append(struct tb_run *run, json_t *list, json_t *item)
{
    pthread_mutex_lock(&run->lock);
    json_array_append_new(list, item);
    pthread_mutex_unlock(&run->lock);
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

bool tb_run_may_publish(struct tb_run *run, struct tb_error *err)
{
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
    pthread_mutex_lock(&run->lock);
    json_object_set_new_nocheck(run->inputs, path, json_true());
    pthread_mutex_unlock(&run->lock);
}

void tb_run_progress(struct tb_run *run, const char *phase, size_t done, size_t total)
{
    if (!run->on_progress)
        return;
    pthread_mutex_lock(&run->lock);
    run->on_progress(phase, done, total);
    pthread_mutex_unlock(&run->lock);
}

struct tb_run_mark tb_run_mark(const struct tb_run *run)
{
    return (struct tb_run_mark){run->text.length, json_array_size(run->warnings),
                                json_array_size(run->notes), json_object_size(run->results)};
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
    return json_pack("{so so so so}", "text",
                     tb_json_string(run->text.data ? run->text.data + mark.text : ""), "warnings",
                     items_from(run->warnings, mark.warnings), "notes",
                     items_from(run->notes, mark.notes), "results", results);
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
}

void tb_run_explain(struct tb_run *run, const char *step, size_t redone, size_t total,
                    const char *unit, const char *reason)
{
    append(run, run->work,
           json_pack("{ss sI sI ss so}", "step", step, "redone", (json_int_t)redone, "total",
                     (json_int_t)total, "unit", unit, "reason",
                     tb_json_string(redone ? reason : "up to date")));
}

double tb_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void tb_run_timed(struct tb_run *run, const char *phase, double started)
{
    append(run, run->timings,
           json_pack("{ss sf}", "phase", phase, "seconds", tb_seconds() - started));
}
