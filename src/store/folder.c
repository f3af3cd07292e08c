#include "store/folder.h"

#include "base/json.h"
#include "store/known_hashes.h"
#include "store/manifest.h"

#include <stdlib.h>
#include <string.h>

const char *const tb_stage_names[] = {"import", "derive", "pack", "atlas", "mips", NULL};

static const char manifest_name[] = "terrain.json", manifest_copy[] = "manifest.json";

struct tb_path tb_folder_cache_path(const struct tb_folder *folder, const char *name)
{
    return tb_path_join(folder->files.folder.text, tb_path(".cache/%s", name).text);
}

static bool read_manifest(struct tb_folder *folder, enum tb_access access, struct tb_error *err)
{
    json_t *manifest = folder->files.old_manifest;
    const char *path = folder->files.folder.text;
    struct tb_path manifest_path = tb_path_join(path, manifest_name);
    if (manifest && !tb_manifest_check_version(manifest, manifest_path.text, err))
        return false;
    if (access == TB_CREATE)
        return true;
    if (!manifest)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: holds no terrain.json; run `terrabake import DEM -o %s` first", path,
                       path);
    return tb_manifest_read(folder, manifest, manifest_path.text, err);
}

struct tb_folder *tb_folder_open(struct tb_run *run, const char *path, enum tb_access access,
                                 struct tb_error *err)
{
    struct tb_folder *folder = tb_alloc(1, sizeof *folder, err);
    if (!folder)
        return NULL;
    folder->compression = TB_COMPRESS_FAST;
    if (!tb_publisher_open(&folder->files, run, path, manifest_name, access, err) ||
        !read_manifest(folder, access, err)) {
        tb_folder_close(folder);
        return NULL;
    }
    if (run->compression != TB_UNSET)
        folder->compression = run->compression;
    if (access != TB_READ && tb_path_is_link(tb_path_join(path, ".cache").text))
        tb_remove_tree(tb_path_join(path, ".cache").text); /* nothing is written through a link */
    tb_load_known_hashes(run, tb_folder_cache_path(folder, "hashes.json").text);
    tb_warning_log_load(&folder->warnings, tb_folder_cache_path(folder, "warnings.json").text);
    /* `ninja -t clean` removes the manifest alone, and the other files are still ours. */
    if (!folder->files.old_manifest)
        tb_publisher_adopt(&folder->files, tb_folder_cache_path(folder, manifest_copy).text);
    return folder;
}

/* A failure is harmless. */
static void save_cache(struct tb_folder *folder)
{
    struct tb_run *run = folder->files.run;
    tb_save_known_hashes(run, tb_folder_cache_path(folder, "hashes.json").text);
    tb_warning_log_save(&folder->warnings, run, tb_folder_cache_path(folder, "warnings.json").text);
    tb_memos_save(folder);
    tb_json_save_hint(tb_folder_cache_path(folder, manifest_copy).text, folder->files.old_manifest,
                      JSON_COMPACT);
}

void tb_folder_close(struct tb_folder *folder)
{
    if (!folder)
        return;
    if (folder->committed)
        save_cache(folder);
    tb_folder_outdate(folder, TB_IMPORT);
    json_decref(folder->warnings.stages);
    tb_memos_free(&folder->memos);
    tb_folder_forget_waiting(folder);
    tb_publisher_close(&folder->files);
    free(folder);
}

bool tb_folder_require(const struct tb_folder *folder, enum tb_stage stage, struct tb_error *err)
{
    if (folder->stages[stage])
        return true;
    int first = 0;
    while (folder->stages[first])
        first++;
    const char *path = folder->files.folder.text;
    struct tb_phrase then = first == (int)stage ? tb_phrase(" first")
                                                : tb_phrase(", and each stage up to `%s`, first",
                                                            tb_stage_names[stage]);
    return tb_fail(err, TB_BAD_INPUT, "%s: %s has not been run; run `terrabake %s %s`%s", path,
                   tb_stage_names[stage], tb_stage_names[first], path, then.text);
}

void tb_folder_outdate(struct tb_folder *folder, enum tb_stage stage)
{
    /* Mips have no files of their own: they are levels of the atlas's pages. */
    static const char *const files_of[] = {"", "pairs.tif", "control.tif", "atlas/", NULL};
    tb_warning_log_start(&folder->warnings, folder->files.run, stage);
    for (int later = stage; later < TB_STAGE_COUNT; later++) {
        json_decref(folder->stages[later]);
        folder->stages[later] = NULL;
        if (files_of[later])
            tb_publisher_drop(&folder->files, files_of[later]);
    }
    if (stage <= TB_ATLAS) {
        json_decref(folder->atlas);
        folder->atlas = NULL;
    }
}

bool tb_folder_has(const struct tb_folder *folder, const char *name)
{
    return tb_publisher_has(&folder->files, name);
}

struct tb_folder *tb_folder_open_earlier(const struct tb_folder *folder)
{
    const struct tb_publisher *files = &folder->files;
    struct tb_error ignored;
    struct tb_folder *earlier = files->old_manifest ? tb_alloc(1, sizeof *earlier, &ignored) : NULL;
    if (!earlier)
        return NULL;
    earlier->files =
        (struct tb_publisher){files->run, files->folder, .old_manifest = files->old_manifest,
                              .outputs = json_object_get(files->old_manifest, "outputs")};
    if (tb_manifest_read(earlier, files->old_manifest, files->folder.text, &ignored))
        return earlier;
    free(earlier);
    return NULL;
}

void tb_folder_close_earlier(struct tb_folder *earlier)
{
    if (!earlier)
        return;
    for (int stage = 0; stage < TB_STAGE_COUNT; stage++)
        json_decref(earlier->stages[stage]);
    json_decref(earlier->atlas);
    free(earlier);
}

static json_t *publishable_manifest(const struct tb_folder *folder, struct tb_error *err)
{
    if (!tb_publisher_spares_sources(&folder->files, err))
        return NULL;
    json_t *manifest = tb_folder_manifest(folder);
    if (!manifest)
        tb_error_set(err, TB_BAD_INPUT, "%s: a height or position is not a finite number",
                     folder->files.folder.text);
    return manifest;
}

bool tb_folder_prepare(struct tb_folder *folder, struct tb_error *err)
{
    json_t *manifest = publishable_manifest(folder, err);
    bool ok = manifest && tb_run_may_publish(folder->files.run, err) &&
              tb_folder_write_waiting(folder, err) && tb_publisher_hash(&folder->files, err);
    json_decref(manifest);
    return ok;
}

bool tb_folder_commit(struct tb_folder *folder, struct tb_error *err)
{
    json_t *manifest = publishable_manifest(folder, err);
    folder->committed = manifest && tb_publisher_commit(&folder->files, manifest, err);
    json_decref(manifest);
    return folder->committed;
}
