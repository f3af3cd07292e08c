#include "export/export.h"

#include "base/json.h"
#include "base/os/paths.h"
#include "export/common/starters.h"
#include "export/earlier.h"
#include "export/key.h"
#include "export/parts.h"
#include "stage/atlas/geometry.h"

#include <stdlib.h>
#include <string.h>

static const char *const outcome_names[] = {"written", "skipped", "in_place"};

enum tb_stage tb_export_needs(const struct tb_export *export)
{
    const struct tb_target *target = export->target;
    return target->needs_for ? target->needs_for(&export->options) : target->needs;
}

bool tb_export_check(const struct tb_export *export, const struct tb_folder *folder,
                     struct tb_error *err)
{
    const struct tb_target *target = export->target;
    if (tb_is_same_folder(export->directory.text, folder->files.folder.text))
        return tb_fail(err, TB_USAGE,
                       "%s: is the terrain folder itself; give %s a folder of its own, such as %s",
                       export->directory.text, target->name,
                       tb_path_join(folder->files.folder.text, target->name).text);
    /* Whoever made the terrain folder must not choose where else we write. */
    if (!export->directory_named && tb_path_is_link(export->directory.text))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: is a link, and outputs stay inside their folder; remove it, or name "
                       "the folder as in --target %s=DIR",
                       export->directory.text, target->name);
    return !target->check || target->check(folder, &export->options, err);
}

bool tb_exports_are_apart(const struct tb_export *a, const struct tb_export *b,
                          struct tb_error *err)
{
    return !tb_is_same_folder(a->directory.text, b->directory.text) ||
           tb_fail(err, TB_USAGE, "%s: is the folder of both %s and %s; give each its own",
                   b->directory.text, a->target->name, b->target->name);
}

/* Why the files must be written; empty when they are up to date. */
static struct tb_phrase staleness(struct tb_publisher *files, json_t *key)
{
    json_t *old_key = json_object_get(files->old_manifest, "key"), *value;
    const char *name;
    if (!old_key)
        return tb_phrase("not exported before");
    json_object_foreach (key, name, value)
        if (!json_equal(value, json_object_get(old_key, name)))
            return tb_phrase("%s changed", name);
    json_object_foreach (old_key, name, value)
        if (!json_object_get(key, name))
            return tb_phrase("%s is gone", name);
    json_object_foreach (files->outputs, name, value)
        if (!tb_publisher_is_intact(files, name))
            return tb_phrase("%s is missing or was edited", name);
    return (struct tb_phrase){""};
}

static bool repeat_report(struct tb_export_job *job, struct tb_error *err)
{
    const json_t *manifest = job->files.old_manifest;
    const char *name;
    json_t *hash;
    tb_run_repeat(job->run, json_object_get(manifest, "report"));
    json_object_update(job->settings, json_object_get(manifest, "settings"));
    json_object_foreach (job->files.outputs, name, hash)
        tb_run_wrote(job->run, tb_publisher_path(&job->files, name).text);
    tb_run_wrote(job->run, tb_path_join(job->files.folder.text, job->files.manifest_name).text);
    return tb_run_may_publish(job->run, err);
}

/* A file that is no longer needed, but was edited, is no longer ours to remove. */
static void spare_edited_files(struct tb_export_job *job)
{
    json_t *old = json_object_get(job->files.old_manifest, "outputs"), *hash;
    const char *name;
    void *next;
    json_object_foreach_safe(old, next, name, hash)
    {
        if (job->run->overwrite || tb_publisher_has(&job->files, name) ||
            !tb_export_is_edited(job, name))
            continue;
        tb_warn(job->run, "edited-file-kept",
                "%s is no longer part of the export, but was edited, so it stays",
                tb_publisher_path(&job->files, name).text);
        json_object_del(old, name);
    }
}

/* A target on its way. */
struct draft {
    struct tb_export_job job;
    bool opened;
    struct tb_phrase manifest_name;
    json_t *manifest; /* NULL when there is nothing to commit */
};

static bool stage_files(const struct tb_export *export, struct draft *draft, json_t *key,
                        struct tb_error *err)
{
    const struct tb_target *target = export->target;
    struct tb_export_job *job = &draft->job;
    struct tb_run *run = job->run;
    struct tb_run_mark mark = tb_run_mark(run);
    tb_publisher_drop(&job->files, "");
    if (!tb_key_export_parts(export, job, err) || !target->write(job, err))
        return false;
    if (tb_export_needs(export) >= TB_ATLAS &&
        tb_atlas_flags_may_grow(job->folder->atlas, job->folder))
        tb_note(run, "old-mips",
                "an earlier release made the atlas's levels, in which a hole on a block's edge "
                "grows; run `terrabake mips` or `build`, and export again");

    const char *text = run->text.data ? run->text.data + mark.text : "";
    struct tb_path path;
    if (text[0] &&
        !(tb_publisher_stage(&job->files, tb_phrase("%s-settings.txt", target->name).text, &path,
                             err) &&
          tb_save_file(path.text, text, strlen(text), err)))
        return false;
    draft->manifest = json_pack("{si ss sO so sO}", "format_version", TB_FORMAT_VERSION, //
                                "target", target->name, "settings", job->settings,       //
                                "report", tb_run_since(run, mark), "key", key);
    if (job->state)
        json_object_set(draft->manifest, "state", job->state);
    spare_edited_files(job);
    return true;
}

static bool update(struct tb_export *export, struct draft *draft, bool force, struct tb_error *err)
{
    double started = tb_seconds();
    struct tb_export_job *job = &draft->job;
    json_t *key = tb_export_key(export, job->folder);
    export->reason = force ? tb_phrase("forced") : staleness(&job->files, key);
    bool stale = export->reason.text[0];
    export->outcome = stale ? TB_EXPORT_WRITTEN : TB_EXPORT_SKIPPED;
    tb_say(job->run, "%s: %s%s", export->target->name, export->directory.text,
           stale ? "" : " (up to date)");
    bool ok = stale ? stage_files(export, draft, key, err) : repeat_report(job, err);
    json_decref(key);
    tb_run_timed(job->run, tb_phrase("export %s", export->target->name).text, started);
    return ok && tb_publisher_spares_sources(&job->files, err);
}

static bool open_draft(struct tb_export *export, struct draft *draft, struct tb_folder *folder,
                       struct tb_error *err)
{
    const struct tb_target *target = export->target;
    struct tb_run *run = folder->files.run;
    draft->opened = true;
    draft->manifest_name = tb_export_manifest_name(target);
    draft->job = (struct tb_export_job){run, folder, export->device, &export->options,
                                        .settings = json_object()};
    struct tb_path usual = tb_path_join(folder->files.folder.text, target->name);
    if (target->is_in_place && target->is_in_place(&export->options) &&
        tb_is_same_folder(export->directory.text, usual.text)) {
        export->outcome = TB_EXPORT_IN_PLACE;
        return true;
    }
    return tb_publisher_open(&draft->job.files, run, export->directory.text,
                             draft->manifest_name.text, TB_CREATE, err);
}

static bool comes_before(const struct tb_export *a, const struct tb_export *b)
{
    return strcmp(tb_path_absolute(a->directory.text).text,
                  tb_path_absolute(b->directory.text).text) < 0;
}

/* Folders are locked in order of their paths, so that two runs never wait for each other. */
static bool open_drafts(struct tb_export *exports, struct draft *drafts, int count,
                        struct tb_folder *folder, struct tb_error *err)
{
    for (int opened = 0; opened < count; opened++) {
        int next = -1;
        for (int i = 0; i < count; i++)
            if (!drafts[i].opened && (next < 0 || comes_before(&exports[i], &exports[next])))
                next = i;
        /* A link may lead to a folder that has only now been made. */
        for (int i = 0; i < count; i++)
            if (drafts[i].opened && !tb_exports_are_apart(&exports[i], &exports[next], err))
                return false;
        if (!open_draft(&exports[next], &drafts[next], folder, err))
            return false;
    }
    return true;
}

static bool publish(const struct tb_export *export, struct draft *draft, struct tb_error *err)
{
    struct tb_export_job *job = &draft->job;
    if (draft->manifest && !tb_publisher_commit(&job->files, draft->manifest, err))
        return false;
    if (export->outcome != TB_EXPORT_IN_PLACE)
        tb_remember_export(job->folder, export->target, &job->files);
    if (!json_object_get(job->run->results, "targets"))
        tb_result(job->run, "targets", json_object());
    json_object_set_new(json_object_get(job->run->results, "targets"), export->target->name,
                        json_pack("{so ss sO}", "folder", tb_json_string(export->directory.text),
                                  "outcome", outcome_names[export->outcome], "settings",
                                  job->settings));
    return true;
}

struct tb_phrase tb_export_manifest_name(const struct tb_target *target)
{
    return tb_phrase("%s-export.json", target->name);
}

bool tb_export_all(struct tb_export *exports, int count, struct tb_folder *folder, bool force,
                   struct tb_error *err)
{
    struct draft *drafts = tb_alloc(count, sizeof *drafts, err);
    bool ok = drafts;
    for (int i = 0; ok && i < count; i++)
        ok = tb_folder_require(folder, tb_export_needs(&exports[i]), err) &&
             tb_export_check(&exports[i], folder, err);
    ok = ok && open_drafts(exports, drafts, count, folder, err);
    for (int i = 0; ok && i < count; i++)
        ok =
            exports[i].outcome == TB_EXPORT_IN_PLACE || update(&exports[i], &drafts[i], force, err);
    for (int i = 0; ok && i < count; i++)
        ok = publish(&exports[i], &drafts[i], err);
    for (int i = count - 1; drafts && i >= 0; i--) {
        tb_publisher_close(&drafts[i].job.files);
        json_decref(drafts[i].job.settings);
        json_decref(drafts[i].job.state);
        json_decref(drafts[i].manifest);
    }
    free(drafts);
    for (int i = 0; ok && i < count; i++)
        ok = exports[i].outcome != TB_EXPORT_IN_PLACE || tb_withdraw_atlas_export(folder, err);
    return ok;
}
