#include "export/earlier.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "export/key.h"

#include <string.h>

/* {the way from the terrain to a folder: the hash of the key that was left there}. A file for each
 * target, so that exports can run side by side. */
static struct tb_path places_path(const struct tb_folder *folder, const struct tb_target *target)
{
    return tb_folder_cache_path(folder, tb_phrase("exports-%s.json", target->name).text);
}

static json_t *load_places(const struct tb_folder *folder, const struct tb_target *target)
{
    struct tb_error ignored;
    json_t *places = tb_json_load(places_path(folder, target).text, &ignored);
    if (json_is_object(places))
        return places;
    json_decref(places);
    return json_object();
}

/* A NULL key forgets the place. */
static void save_place(const struct tb_folder *folder, const struct tb_target *target,
                       const char *way, const json_t *key)
{
    struct tb_path path = places_path(folder, target);
    json_t *places = load_places(folder, target);
    bool changed =
        key ? !json_object_set_new(places, way, json_string(tb_hash_text(tb_hash_json(key)).text))
            : !json_object_del(places, way);
    if (changed && !tb_path_is_link(tb_path_folder(path.text).text))
        tb_json_save_hint(path.text, places, JSON_COMPACT);
    json_decref(places);
}

void tb_remember_export(const struct tb_folder *folder, const struct tb_target *target,
                        const struct tb_publisher *files)
{
    struct tb_path way =
        tb_path_relative(folder->files.folder.text, tb_path_absolute(files->folder.text).text);
    save_place(folder, target, way.text, json_object_get(files->old_manifest, "key"));
}

static bool visit_place(const struct tb_folder *folder, const struct tb_target *target,
                        const char *way, const char *remembered, tb_export_visitor *visit,
                        void *context, struct tb_error *err)
{
    struct tb_earlier_export export = {
        .target = target,
        .directory = tb_path_join(folder->files.folder.text, way),
        .from_terrain = tb_path("%s", way),
    };
    export.manifest = tb_path_join(export.directory.text, tb_export_manifest_name(target).text);
    struct tb_error ignored;
    bool listed = tb_path_stamp(export.manifest.text).kind == TB_PATH_FILE;
    json_t *manifest = listed ? tb_json_load(export.manifest.text, &ignored) : NULL;
    export.key = json_object_get(manifest, "key");
    bool ours = strcmp(way, target->name) == 0 || !export.key ||
                (remembered && tb_hash_from_text(remembered) == tb_hash_json(export.key));
    bool there =
        listed || (remembered && tb_path_stamp(export.directory.text).kind == TB_PATH_FOLDER);
    bool ok = !ours || !there || visit(context, &export, err);
    json_decref(manifest);
    return ok;
}

bool tb_visit_exports(const struct tb_folder *folder, tb_export_visitor *visit, void *context,
                      struct tb_error *err)
{
    bool ok = true;
    for (const struct tb_target *const *target = tb_targets; ok && *target; target++) {
        json_t *places = load_places(folder, *target), *hash;
        const char *way = (*target)->name;
        if (!json_object_get(places, way) &&
            !tb_path_is_link(tb_path_join(folder->files.folder.text, way).text))
            json_object_set_new(places, way, json_null());
        json_object_foreach (places, way, hash)
            ok = ok &&
                 visit_place(folder, *target, way, json_string_value(hash), visit, context, err);
        json_decref(places);
    }
    return ok;
}

/* The manifest goes last, so that a run that is cut short leaves the next one its list. */
static bool remove_files(struct tb_publisher *files, struct tb_error *err)
{
    const char *name;
    json_t *hash;
    if (!tb_publisher_spares_sources(files, err))
        return false;
    json_object_foreach (files->outputs, name, hash) {
        struct tb_path path = tb_publisher_path(files, name);
        if (tb_path_stamp(path.text).kind != TB_PATH_FILE)
            continue;
        if (!tb_publisher_is_intact(files, name))
            tb_note(files->run, "export-left",
                    "%s: is left from an earlier export, and stays because it was edited",
                    path.text);
        else if (!tb_remove_file(path.text, err))
            return false;
    }
    return tb_remove_file(tb_path_join(files->folder.text, files->manifest_name).text, err);
}

bool tb_withdraw_atlas_export(const struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_target *target = &tb_target_atlas;
    struct tb_path directory = tb_path_join(folder->files.folder.text, target->name);
    struct tb_phrase name = tb_export_manifest_name(target);
    save_place(folder, target, target->name, NULL);
    if (tb_path_is_link(directory.text) ||
        tb_path_stamp(tb_path_join(directory.text, name.text).text).kind != TB_PATH_FILE)
        return true;
    struct tb_publisher files;
    bool ok =
        tb_publisher_open(&files, folder->files.run, directory.text, name.text, TB_CHANGE, err) &&
        remove_files(&files, err);
    tb_publisher_close(&files);
    tb_remove_empty_folder(directory.text);
    if (ok || err->status == TB_SYSTEM)
        return ok;
    tb_note(folder->files.run, "export-left", "an earlier export stays in %s: %s", directory.text,
            err->message);
    return true;
}

struct review {
    const struct tb_folder *folder;
    const struct tb_export *made;
    int count;
};

static bool review_one(void *context, const struct tb_earlier_export *export, struct tb_error *err)
{
    const struct review *review = context;
    const struct tb_folder *folder = review->folder;
    for (const struct tb_export *made = review->made; made < review->made + review->count; made++)
        if (made->target == export->target &&
            tb_is_same_folder(made->directory.text, export->directory.text))
            return true;
    bool usual = strcmp(export->from_terrain.text, export->target->name) == 0;
    struct tb_phrase change =
        export->key ? tb_export_change(export->key, folder) : tb_phrase("%s", "");
    if (usual && export->target == &tb_target_atlas && (change.text[0] || !folder->atlas))
        return tb_withdraw_atlas_export(folder, err);
    if (change.text[0])
        tb_note(
            folder->files.run, "export-left",
            "%s: stays as it is, and is out of date, since %s; export to it again, or delete it",
            usual ? export->directory.text : tb_path_relative(".", export->directory.text).text,
            change.text);
    else if (usual && export->key && review->count > 0)
        tb_note(folder->files.run, "export-left",
                "%s: is an earlier export that this build leaves as it is", export->directory.text);
    /* One elsewhere has now been spoken of, and is no longer this terrain's concern. */
    if (!export->key || (change.text[0] && !usual))
        save_place(folder, export->target, export->from_terrain.text, NULL);
    return true;
}

bool tb_review_exports(const struct tb_export *made, int count, const struct tb_folder *folder,
                       struct tb_error *err)
{
    return tb_visit_exports(folder, review_one, &(struct review){folder, made, count}, err);
}
