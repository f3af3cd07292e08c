#include "cli/build/last_import.h"

#include "base/gdal_api.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "cli/build/cached_headers.h"
#include "graph/key.h"
#include "source/known_headers.h"
#include "source/namesakes.h"
#include "store/manifest.h"

#include <stdlib.h>
#include <string.h>

static const char cache_name[] = "import.json", headers_name[] = "headers.json";

/* Paths are kept relative to the first source, so that a project can move as a whole. */
static struct tb_path anchor_of(const struct tb_call *call)
{
    return tb_path_folder(call->recipe           ? call->recipe
                          : call->operands.count ? call->operands.items[0]
                                                 : "");
}

static json_t *options_of(const struct tb_call *call, const struct tb_option_group *const *groups)
{
    struct tb_ways ways = {.from = anchor_of(call)};
    json_t *sources = json_array(), *options = json_pack("{so}", "the list of sources", sources);
    for (int i = 0; i < call->operands.count; i++)
        json_array_append_new(sources,
                              tb_json_string(tb_way_to(&ways, call->operands.items[i]).text));
    for (int i = 0; i < call->argument_count; i++) {
        const char *text = call->arguments[i].text;
        const struct tb_option_group *group, *const *own = groups;
        const struct tb_option *option =
            tb_command_option(call->command, call->arguments[i].name, &group);
        while (*own && !tb_group_has(*own, option->name))
            own++;
        if (!*own && strcmp(option->name, "compress") != 0)
            continue;
        struct tb_phrase key = tb_phrase("--%s", option->name);
        const char *path = tb_option_path_in(option, text);
        if (!json_object_get(options, key.text))
            json_object_set_new(options, key.text, json_array());
        json_array_append_new(
            json_object_get(options, key.text),
            tb_json_string(
                path ? tb_path("%.*s%s", (int)(path - text), text, tb_way_to(&ways, path).text).text
                     : text));
    }
    return options;
}

/* NULL when it has none. */
static json_t *fingerprint(struct tb_run *run, json_t *folders, const char *path, int64_t latest_ns)
{
    uint64_t hash = tb_hash_with_namesakes(run, folders, path, latest_ns);
    return hash ? json_string(tb_hash_text(hash).text) : NULL;
}

/* The part of a manifest that import decides. */
static json_t *imported_part(const json_t *manifest)
{
    json_t *part = json_deep_copy(manifest), *outputs = json_object_get(part, "outputs"), *hash;
    const char *name;
    void *spare;
    json_object_del(part, "atlas");
    for (int stage = TB_DERIVE; stage < TB_STAGE_COUNT; stage++)
        json_object_del(json_object_get(part, "stages"), tb_stage_names[stage]);
    json_object_foreach_safe(outputs, spare, name, hash) if (strchr(name, '/') ||
                                                             strcmp(name, "pairs.tif") == 0 ||
                                                             strcmp(name, "control.tif") == 0)
        json_object_del(outputs, name);
    return part;
}

static bool has_same_tools(const struct tb_folder *folder, json_t *last)
{
    const char *path;
    json_t *manifest = tb_folder_manifest(folder), *libraries = json_object_get(last, "libraries"),
           *then;
    bool same = json_equal(json_object_get(folder->files.old_manifest, "made_with"),
                           json_object_get(manifest, "made_with"));
    json_decref(manifest);
    json_object_foreach (libraries, path, then) {
        json_t *now = tb_library_stamp(path);
        same &= json_equal(then, now);
        json_decref(now);
    }
    return same;
}

/* Empty when the published import is what importing again would give. */
static struct tb_phrase reason_to_import(const struct tb_call *call, struct tb_folder *folder,
                                         json_t *last, json_t *options)
{
    json_t *old = folder->files.old_manifest, *value;
    if (!old)
        return tb_phrase("there was no earlier build");
    json_t *published = imported_part(old);
    bool known = json_equal(published, json_object_get(last, "manifest"));
    bool same_tools = has_same_tools(folder, last);
    json_decref(published);
    if (!known || !same_tools)
        return tb_phrase("%s", same_tools ? "the cache does not say what was last imported"
                                          : "terrabake or a library changed");
    struct tb_phrase reason = tb_first_change(json_object_get(last, "options"), options);
    const char *name;
    json_t *folders = json_object();
    json_object_foreach (json_object_get(last, "inputs"), name, value) {
        json_t *current =
            reason.text[0] ? NULL
                           : fingerprint(call->run, folders,
                                         tb_path_join(anchor_of(call).text, name).text, INT64_MAX);
        if (!reason.text[0] && !json_equal(current, value))
            reason = tb_phrase("%s %s", name, current ? "changed" : "is gone");
        json_decref(current);
    }
    json_decref(folders);
    json_object_foreach (json_object_get(json_object_get(last, "manifest"), "outputs"), name, value)
        if (!reason.text[0] && !tb_publisher_is_intact(&folder->files, name))
            reason = tb_phrase("%s was missing or edited", name);
    return reason;
}

static bool repeat(const struct tb_call *call, struct tb_folder *folder, json_t *last,
                   struct tb_error *err)
{
    const char *name;
    json_t *value;
    struct tb_path anchor = anchor_of(call);
    json_object_foreach (json_object_get(last, "inputs"), name, value)
        tb_run_read(call->run,
                    strcmp(anchor.text, ".") == 0 ? name : tb_path_join(anchor.text, name).text);
    tb_folder_outdate(folder, TB_IMPORT);
    json_object_foreach (json_object_get(json_object_get(last, "manifest"), "outputs"), name, value)
        tb_publisher_keep(&folder->files, name);
    tb_run_repeat(call->run, json_object_get(last, "report"));
    return tb_manifest_read(folder, folder->files.old_manifest, folder->files.folder.text, err);
}

/* Nothing is saved when an input cannot be fingerprinted, or a file appeared beside it meanwhile.
 */
static void *fingerprint_inputs(void *context)
{
    struct tb_import_record *record = context;
    struct tb_ways ways = {.from = anchor_of(record->call)};
    json_t *inputs = json_object(), *folders = json_object(), *unused;
    json_object_set_new(record->saved, "inputs", inputs);
    const char *path;
    json_object_foreach (record->paths, path, unused) {
        json_t *print = fingerprint(record->call->run, folders, path, record->started_ns);
        if (json_object_set_new(inputs, tb_way_to(&ways, path).text, print) != 0) {
            json_decref(record->saved);
            record->saved = NULL;
            break;
        }
    }
    json_decref(folders);
    record->headers = tb_seal_known_headers(record->call->run, record->started_ns);
    return NULL;
}

static bool import_and_record(struct tb_call *call, struct tb_folder *folder, tb_importer *import,
                              json_t *options, struct tb_import_record *record,
                              struct tb_error *err)
{
    struct tb_run *run = call->run;
    record->call = call;
    record->started_ns = tb_path_stamp(folder->files.staging.text).changed_ns;
    struct tb_run_mark mark = tb_run_mark(run);
    json_t *read_before = run->inputs;
    run->inputs = json_object();
    for (int i = 0; i < call->operands.count; i++)
        tb_run_read(run, call->operands.items[i]);
    bool ok = import(call, folder, err);
    json_object_update(read_before, run->inputs);
    record->paths = run->inputs;
    run->inputs = read_before;
    if (ok)
        record->saved = json_pack("{so so so}", "options", json_deep_copy(options), "libraries",
                                  tb_gdal_libraries(), "report", tb_run_since(run, mark));
    if (record->saved)
        tb_chore_start(&record->hashing, run->jobs, fingerprint_inputs, record);
    return ok;
}

bool tb_import_unless_current(struct tb_call *call, struct tb_folder *folder, tb_importer *import,
                              const struct tb_option_group *const *groups, bool force,
                              struct tb_import_record *record, struct tb_error *err)
{
    struct tb_error ignored;
    json_t *last = tb_json_load(tb_folder_cache_path(folder, cache_name).text, &ignored);
    json_t *options = options_of(call, groups);
    struct tb_phrase reason =
        force ? tb_phrase("--force") : reason_to_import(call, folder, last, options);
    folder->memos = (struct tb_memos){.wanted = true, .distrusted = force};
    tb_run_explain(call->run, "import", reason.text[0] != '\0', 1, "run", reason.text);
    if (reason.text[0]) {
        json_t *headers =
            !force && last && has_same_tools(folder, last)
                ? tb_json_load(tb_folder_cache_path(folder, headers_name).text, &ignored)
                : NULL;
        if (!headers)
            headers = tb_find_cached_headers(call->run);
        tb_start_known_headers(call->run, headers);
        json_decref(headers);
    }
    bool ok = reason.text[0] ? import_and_record(call, folder, import, options, record, err)
                             : repeat(call, folder, last, err);
    json_decref(options);
    json_decref(last);
    return ok;
}

void tb_remember_import(struct tb_folder *folder, struct tb_import_record *record)
{
    tb_chore_wait(&record->hashing);
    if (!record->saved)
        return;
    json_object_set_new(record->saved, "manifest", imported_part(folder->files.old_manifest));
    tb_json_save_hint(tb_folder_cache_path(folder, cache_name).text, record->saved, JSON_COMPACT);
    tb_store_cached_headers(folder->files.run, record->headers);
    struct tb_path headers = tb_folder_cache_path(folder, headers_name);
    if (record->headers)
        tb_json_save_hint(headers.text, record->headers, JSON_COMPACT);
    else
        tb_remove_file(headers.text, &(struct tb_error){0});
}

void tb_import_record_free(struct tb_import_record *record)
{
    tb_chore_wait(&record->hashing);
    json_decref(record->saved);
    json_decref(record->paths);
    json_decref(record->headers);
}
