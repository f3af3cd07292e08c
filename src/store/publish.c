#include "store/publish.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "store/edits.h"
#include "store/journal.h"
#include "store/known_hashes.h"
#include "store/manifest.h"

#include <stdlib.h>
#include <string.h>

static json_t *old_outputs(const struct tb_publisher *publisher)
{
    return json_object_get(publisher->old_manifest, "outputs");
}

static struct tb_path in_folder(const struct tb_publisher *publisher, const char *name)
{
    return tb_path_join(publisher->folder.text, name);
}

static bool lock(struct tb_publisher *publisher, enum tb_access access, struct tb_error *err)
{
    const char *folder = publisher->folder.text;
    /* The run that we waited for may have failed, and removed the folder that it made. */
    do {
        tb_file_close(&publisher->lock);
        enum tb_path_kind kind = tb_path_stamp(folder).kind;
        if (access != TB_CREATE && kind != TB_PATH_FOLDER)
            return tb_fail(err, TB_BAD_INPUT, "%s: %s; `terrabake import DEM -o FOLDER` makes one",
                           folder, kind == TB_PATH_ABSENT ? "no such folder" : "not a folder");
        publisher->made_folder = kind == TB_PATH_ABSENT;
        bool exclusive = access != TB_READ || tb_journal_exists(folder);
        if (!tb_run_make_folders(publisher->run, folder, err) ||
            !tb_lock_folder(&publisher->lock, folder, exclusive, err))
            return false;
    } while (!tb_file_is_at_its_path(&publisher->lock));
    /* A reader that waited for a run that was then killed must have the folder alone to mend it. */
    if (access == TB_READ && tb_journal_exists(folder)) {
        tb_file_close(&publisher->lock);
        return tb_lock_folder(&publisher->lock, folder, true, err);
    }
    return true;
}

static bool load_manifest(struct tb_publisher *publisher, struct tb_path path, struct tb_error *err)
{
    if (tb_path_stamp(path.text).kind == TB_PATH_ABSENT)
        return true;
    publisher->old_manifest = tb_json_load(path.text, err);
    if (!publisher->old_manifest && err->status != TB_BAD_INPUT)
        return false;
    /* Asked first, since a later format may list its files in some other way. */
    if (json_object_get(publisher->old_manifest, "format_version") &&
        !tb_manifest_check_version(publisher->old_manifest, path.text, err))
        return false;
    if (!json_is_object(old_outputs(publisher)))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: damaged, or not terrabake's; move it away and build with --overwrite",
                       path.text);
    const char *name;
    json_t *hash;
    json_object_foreach (old_outputs(publisher), name, hash) {
        if (!tb_check_output_name(publisher->folder.text, name, err))
            return false;
        if (!json_is_string(hash))
            return tb_fail(err, TB_BAD_INPUT, "%s: the output %s has no hash", path.text, name);
        json_object_set(publisher->outputs, name, hash);
    }
    return true;
}

bool tb_publisher_open(struct tb_publisher *publisher, struct tb_run *run, const char *folder,
                       const char *manifest_name, enum tb_access access, struct tb_error *err)
{
    *publisher = (struct tb_publisher){
        .run = run,
        .folder = tb_path("%s", folder),
        .staging = tb_staging_path(folder),
        .manifest_name = manifest_name,
        .outputs = json_object(),
        .staged = json_object(),
    };
    if (!lock(publisher, access, err))
        return false;
    if (tb_journal_exists(folder)) {
        if (!tb_journal_replay(folder, err))
            return false;
        tb_remove_tree(publisher->staging.text);
    }
    if (access != TB_READ) {
        publisher->changing = true;
        tb_remove_tree(publisher->staging.text);
        if (!tb_make_folders(publisher->staging.text, err))
            return false;
    }
    struct tb_path manifest = in_folder(publisher, manifest_name);
    publisher->manifest_lost = tb_file_is_blank(manifest.text);
    if (publisher->manifest_lost && access != TB_CREATE)
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: is empty, as a power cut can leave it; build or import the terrain again",
            manifest.text);
    return publisher->manifest_lost || load_manifest(publisher, manifest, err);
}

void tb_publisher_adopt(struct tb_publisher *publisher, const char *copy)
{
    struct tb_error ignored;
    bool sound = load_manifest(publisher, tb_path("%s", copy), &ignored);
    const char *name;
    json_t *hash;
    json_object_foreach (publisher->outputs, name, hash)
        if (!tb_publisher_is_intact(publisher, name))
            json_object_del(old_outputs(publisher), name);
    json_object_clear(publisher->outputs);
    if (sound) {
        json_object_update(publisher->outputs, old_outputs(publisher));
    } else {
        json_decref(publisher->old_manifest);
        publisher->old_manifest = NULL;
    }
}

void tb_publisher_close(struct tb_publisher *publisher)
{
    tb_chore_wait(&publisher->hashing);
    if (publisher->changing && !tb_journal_exists(publisher->folder.text))
        tb_remove_tree(publisher->staging.text);
    if (publisher->made_folder)
        tb_remove_empty_folder(publisher->folder.text);
    tb_file_close(&publisher->lock);
    json_decref(publisher->old_manifest);
    json_decref(publisher->outputs);
    json_decref(publisher->staged);
    json_decref(publisher->early_hashes);
    *publisher = (struct tb_publisher){0};
}

static bool is_no_folder(struct tb_path path, struct tb_error *err)
{
    return tb_path_stamp(path.text).kind != TB_PATH_FOLDER ||
           tb_fail(err, TB_SYSTEM, "%s: a folder is in the way; move it, or choose another -o",
                   path.text);
}

/* Whether a file is among the outputs, by any name that the system takes for the same. */
static bool is_among(json_t *outputs, const char *name)
{
    if (json_object_get(outputs, name))
        return true;
    struct tb_path folded = tb_path_folded(name);
    const char *other;
    json_t *unused;
    json_object_foreach (outputs, other, unused)
        if (strlen(other) == strlen(name) && strcmp(tb_path_folded(other).text, folded.text) == 0)
            return true;
    return false;
}

static bool may_write(const struct tb_publisher *publisher, const char *name, struct tb_error *err)
{
    struct tb_path path = in_folder(publisher, name);
    enum tb_path_kind kind = tb_path_stamp(path.text).kind;
    if (!is_no_folder(path, err))
        return false;
    if (kind != TB_PATH_ABSENT && !publisher->run->overwrite && !publisher->manifest_lost &&
        !is_among(old_outputs(publisher), name))
        return tb_fail(err, TB_USAGE,
                       "%s: exists, and terrabake did not write it; choose another -o, or replace "
                       "it with --overwrite",
                       path.text);
    return tb_check_output_name(publisher->folder.text, name, err);
}

bool tb_publisher_stage(struct tb_publisher *publisher, const char *name, struct tb_path *path,
                        struct tb_error *err)
{
    *path = tb_staged_path(publisher->folder.text, name);
    if (!may_write(publisher, name, err) || !tb_make_folders(tb_path_folder(path->text).text, err))
        return false;
    tb_lock(&publisher->run->lock);
    bool ok = json_object_set_new(publisher->outputs, name, json_null()) == 0 &&
              json_object_set_new(publisher->staged, name, json_true()) == 0;
    tb_unlock(&publisher->run->lock);
    return ok || tb_fail(err, TB_BAD_INPUT, "%s: an output's name must be UTF-8", name);
}

static void *hash_staged(void *context)
{
    struct tb_publisher *publisher = context;
    struct tb_error ignored; /* the commit tries again, and reports it */
    const char *name;
    json_t *text;
    uint64_t hash;
    json_object_foreach (publisher->early_hashes, name, text)
        if (tb_hash_file(tb_staged_path(publisher->folder.text, name).text, &hash, &ignored))
            json_object_set_new(publisher->early_hashes, name,
                                json_string(tb_hash_text(hash).text));
    return NULL;
}

void tb_publisher_hash_early(struct tb_publisher *publisher)
{
    tb_chore_wait(&publisher->hashing);
    const char *name;
    json_t *value;
    json_object_foreach (publisher->staged, name, value)
        json_object_set_new(publisher->staged, name, json_false());
    json_decref(publisher->early_hashes);
    publisher->early_hashes = json_copy(publisher->staged);
    tb_chore_start(&publisher->hashing, publisher->run->jobs, hash_staged, publisher);
}

void tb_publisher_drop(struct tb_publisher *publisher, const char *prefix)
{
    for (void *at = json_object_iter(publisher->outputs), *next; at; at = next) {
        next = json_object_iter_next(publisher->outputs, at);
        const char *name = json_object_iter_key(at);
        if (strncmp(name, prefix, strlen(prefix)) == 0) {
            json_object_del(publisher->staged, name);
            json_object_del(publisher->outputs, name);
        }
    }
}

bool tb_publisher_keep(struct tb_publisher *publisher, const char *name)
{
    json_t *hash = json_object_get(old_outputs(publisher), name);
    if (hash) {
        json_object_del(publisher->staged, name);
        json_object_set(publisher->outputs, name, hash);
    }
    return hash;
}

bool tb_publisher_has(const struct tb_publisher *publisher, const char *name)
{
    return json_object_get(publisher->outputs, name);
}

struct tb_path tb_publisher_path(const struct tb_publisher *publisher, const char *name)
{
    return json_object_get(publisher->staged, name) ? tb_staged_path(publisher->folder.text, name)
                                                    : in_folder(publisher, name);
}

bool tb_publisher_is_intact(struct tb_publisher *publisher, const char *name)
{
    const char *expected = json_string_value(json_object_get(old_outputs(publisher), name));
    struct tb_error ignored;
    uint64_t hash;
    return expected &&
           tb_known_hash(publisher->run, in_folder(publisher, name).text, &hash, &ignored) &&
           hash == tb_hash_from_text(expected);
}

bool tb_publisher_is_edited(struct tb_publisher *publisher, const char *name)
{
    struct tb_path path = in_folder(publisher, name);
    return json_object_get(old_outputs(publisher), name) &&
           tb_path_stamp(path.text).kind == TB_PATH_FILE &&
           !tb_publisher_is_intact(publisher, name) && !tb_file_is_blank(path.text);
}

bool tb_publisher_is_sound(struct tb_publisher *publisher, const char *name)
{
    return json_object_get(publisher->staged, name) || tb_publisher_is_intact(publisher, name);
}

bool tb_publisher_spares_sources(const struct tb_publisher *publisher, struct tb_error *err)
{
    const char *path;
    json_t *unused;
    struct tb_ways ways = {.from = publisher->folder};
    json_object_foreach (publisher->run->inputs, path, unused) {
        struct tb_path name =
            tb_way_to(&ways, tb_path_is_link(path) ? tb_path_absolute(path).text : path);
        if (tb_path_stays_inside(name.text) && (is_among(publisher->outputs, name.text) ||
                                                is_among(old_outputs(publisher), name.text)))
            return tb_fail(err, TB_USAGE,
                           "%s: is both a source and an output of %s; write to another folder",
                           path, publisher->folder.text);
    }
    return true;
}

/* One output, as a commit sees it. */
struct output {
    struct tb_publisher *publisher;
    const char *name;
    uint64_t hash;
    bool changed;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct output *)a)->name, ((const struct output *)b)->name);
}

static bool examine(void *outputs, size_t index, int worker, struct tb_error *err)
{
    (void)worker;
    struct output *output = (struct output *)outputs + index;
    struct tb_publisher *publisher = output->publisher;
    struct tb_path path = tb_publisher_path(publisher, output->name);
    bool early = json_is_false(json_object_get(publisher->staged, output->name));
    const char *known = json_string_value(json_object_get(publisher->outputs, output->name));
    if (!known && early)
        known = json_string_value(json_object_get(publisher->early_hashes, output->name));
    if (known)
        output->hash = tb_hash_from_text(known);
    else if (!tb_hash_file(path.text, &output->hash, err))
        return false;
    if (!json_object_get(publisher->staged, output->name))
        return tb_path_stamp(path.text).kind == TB_PATH_FILE ||
               tb_fail(err, TB_BAD_INPUT, "%s: is missing; build it again", path.text);
    const char *old = json_string_value(json_object_get(old_outputs(publisher), output->name));
    output->changed = !old || tb_hash_from_text(old) != output->hash ||
                      !tb_publisher_is_intact(publisher, output->name);
    return is_no_folder(in_folder(publisher, output->name), err); /* such as a target's, since */
}

static bool change_folder(struct tb_publisher *publisher, json_t *manifest,
                          const struct output *outputs, size_t count, struct tb_error *err)
{
    const char *folder = publisher->folder.text, *name;
    json_t *renames = json_array(), *removals = json_array(), *hash;
    for (size_t i = 0; i < count; i++)
        if (outputs[i].changed)
            json_array_append_new(renames, json_string(outputs[i].name));
    json_object_foreach (old_outputs(publisher), name, hash)
        if (!tb_publisher_has(publisher, name))
            json_array_append_new(removals, json_string(name));

    struct tb_path staged = tb_staged_path(folder, publisher->manifest_name);
    struct tb_path current = in_folder(publisher, publisher->manifest_name);
    char *text = tb_json_text(manifest, err);
    bool ok = text;
    if (ok && (json_array_size(renames) > 0 || !tb_file_holds(current.text, text, strlen(text))))
        ok = tb_make_folders(tb_path_folder(staged.text).text, err) &&
             tb_keep_edits(publisher, renames, removals, err) &&
             tb_save_file(staged.text, text, strlen(text), err) &&
             /* Again, now that the manifest has its time: Make sees any later change by itself. */
             tb_run_may_publish(publisher->run, err) &&
             tb_journal_write(folder, publisher->manifest_name, renames, removals, err) &&
             tb_journal_replay(folder, err);
    free(text);
    json_decref(renames);
    json_decref(removals);
    return ok;
}

static void report(struct tb_publisher *publisher, const struct output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct tb_path path = in_folder(publisher, outputs[i].name);
        tb_run_wrote(publisher->run, path.text);
        if (outputs[i].changed)
            tb_remember_hash(publisher->run, path.text, outputs[i].hash);
    }
    tb_run_wrote(publisher->run, in_folder(publisher, publisher->manifest_name).text);
}

/* The outputs in order of name, to be freed. Afterwards publisher->outputs has all their hashes. */
static struct output *examine_all(struct tb_publisher *publisher, struct tb_error *err)
{
    tb_chore_wait(&publisher->hashing);
    size_t count = 0;
    struct output *outputs = tb_alloc(json_object_size(publisher->outputs), sizeof *outputs, err);
    if (!outputs)
        return NULL;
    const char *name;
    json_t *value;
    json_object_foreach (publisher->outputs, name, value)
        outputs[count++] = (struct output){.publisher = publisher, .name = name};
    qsort(outputs, count, sizeof *outputs, by_name);
    if (!tb_parallel(publisher->run->jobs, count, examine, outputs, err)) {
        free(outputs);
        return NULL;
    }
    json_t *hashes = json_object();
    for (size_t i = 0; i < count; i++) {
        json_object_set_new(hashes, outputs[i].name,
                            json_string(tb_hash_text(outputs[i].hash).text));
        outputs[i].name = json_object_iter_key(json_object_iter_at(hashes, outputs[i].name));
    }
    json_decref(publisher->outputs);
    publisher->outputs = hashes;
    return outputs;
}

bool tb_publisher_hash(struct tb_publisher *publisher, struct tb_error *err)
{
    double started = tb_seconds();
    struct output *outputs = examine_all(publisher, err);
    bool ok = outputs;
    free(outputs);
    tb_run_timed(publisher->run, "hashing", started);
    return ok;
}

bool tb_publisher_commit(struct tb_publisher *publisher, json_t *manifest, struct tb_error *err)
{
    double started = tb_seconds();
    struct output *outputs =
        tb_run_may_publish(publisher->run, err) ? examine_all(publisher, err) : NULL;
    if (!outputs)
        return false;
    size_t count = json_object_size(publisher->outputs);
    json_object_set_new(manifest, "outputs", json_copy(publisher->outputs));
    bool ok = change_folder(publisher, manifest, outputs, count, err);
    if (ok) {
        report(publisher, outputs, count);
        json_object_clear(publisher->staged);
        json_decref(publisher->old_manifest);
        publisher->old_manifest = json_deep_copy(manifest);
    }
    free(outputs);
    tb_run_timed(publisher->run, "publish", started);
    return ok;
}
