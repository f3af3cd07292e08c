#include "store/warning_log.h"

#include "base/json.h"

void tb_warning_log_load(struct tb_warning_log *log, const char *path)
{
    struct tb_error ignored;
    log->stages = tb_json_load(path, &ignored);
}

static void file_new_warnings(struct tb_warning_log *log, const struct tb_run *run)
{
    for (; log->running && log->filed < json_array_size(run->warnings); log->filed++)
        json_array_append(json_array_get(log->stages, log->stage),
                          json_array_get(run->warnings, log->filed));
    for (; log->running && log->filed_notes < json_array_size(run->notes); log->filed_notes++) {
        json_t *note = json_copy(json_array_get(run->notes, log->filed_notes));
        json_object_set_new(note, "note", json_true());
        json_array_append_new(json_array_get(log->stages, log->stage), note);
    }
}

void tb_warning_log_start(struct tb_warning_log *log, const struct tb_run *run, int stage)
{
    file_new_warnings(log, run);
    json_t *kept = log->stages || stage == 0 ? json_array() : NULL;
    for (int i = 0; i <= stage; i++) {
        json_t *earlier = i < stage ? json_array_get(log->stages, i) : NULL;
        json_array_append_new(kept, earlier ? json_incref(earlier) : json_array());
    }
    json_decref(log->stages);
    *log = (struct tb_warning_log){kept, true, stage, log->filed, log->filed_notes};
}

void tb_warning_log_save(struct tb_warning_log *log, const struct tb_run *run, const char *path)
{
    file_new_warnings(log, run);
    tb_json_save_hint(path, log->stages, JSON_INDENT(1));
}
