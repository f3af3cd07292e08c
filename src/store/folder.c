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

struct tb_map_shape tb_folder_map_shape(const struct tb_folder *folder, const char *name)
{
    static const struct {
        const char *name;
        enum tb_sample sample;
        int bands; /* 0: one for each layer */
    } kinds[] = {
        {"height.tif", TB_F32, 1},   {"weights.tif", TB_U8, 0},   {"pairs.tif", TB_U8, 4},
        {"holes.tif", TB_U8, 1},     {"navigable.tif", TB_U8, 1}, {"color.tif", TB_U8, 4},
        {"rotation.tif", TB_F32, 1}, {"scale.tif", TB_F32, 1},
    };
    const struct tb_terrain *terrain = &folder->terrain;
    /* Control words and custom fields are what remains. */
    struct tb_map_shape shape = {terrain->width, terrain->height, 1, TB_U32,
                                 .color = strcmp(name, "color.tif") == 0};
    for (size_t i = 0; i < TB_COUNT(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0) {
            shape.sample = kinds[i].sample;
            shape.bands = kinds[i].bands ? kinds[i].bands : terrain->layer_count;
        }
    return shape;
}

bool tb_folder_write_map(struct tb_folder *folder, const char *name, tb_tile_filler *fill,
                         void *context, struct tb_error *err)
{
    return tb_folder_write_content(folder, name,
                                   (struct tb_map_content){.fill = fill, .context = context}, err);
}

bool tb_folder_write_content(struct tb_folder *folder, const char *name,
                             struct tb_map_content content, struct tb_error *err)
{
    double started = tb_seconds();
    struct tb_map_shape shape = tb_folder_map_shape(folder, name);
    struct tb_path path;
    bool ok = tb_publisher_stage(&folder->files, name, &path, err) &&
              tb_map_write_content(folder->files.run, path.text, &shape, &folder->terrain.georef,
                                   folder->compression, content, err);
    tb_run_timed(folder->files.run, name, started);
    return ok;
}

static void refuse_shape(const char *path, struct tb_error *err)
{
    tb_error_set(err, TB_BAD_INPUT, "%s: does not match terrain.json; import the terrain again",
                 path);
}

static struct tb_map *open_map(const struct tb_folder *folder, const char *name, const char *path,
                               struct tb_error *err)
{
    struct tb_map *map = tb_map_open(path, folder->files.run->memory / 6, err);
    if (!map)
        return NULL;
    struct tb_map_shape expected = tb_folder_map_shape(folder, name), found = *tb_map_shape(map);
    if (found.width == expected.width && found.height == expected.height &&
        found.bands == expected.bands && found.sample == expected.sample)
        return map;
    tb_map_close(map);
    refuse_shape(path, err);
    return NULL;
}

struct tb_map *tb_folder_open_unverified_map(const struct tb_folder *folder, const char *name,
                                             struct tb_error *err)
{
    return open_map(folder, name, tb_path_join(folder->files.folder.text, name).text, err);
}

static struct tb_phrase margin_name(const char *map)
{
    return tb_phrase("%.*s.margin", (int)strcspn(map, "."), map);
}

bool tb_folder_write_margin(struct tb_folder *folder, const char *name,
                            struct tb_margin_content content, bool odd, struct tb_error *err)
{
    json_t *record = folder->stages[TB_IMPORT];
    if (!json_object_get(record, "margins"))
        json_object_set_new(record, "margins", json_object());
    json_object_set_new(json_object_get(record, "margins"), name,
                        json_pack("{si si sb}", "west", -content.outer.x, "north", -content.outer.y,
                                  "odd", odd));
    struct tb_path path;
    return tb_publisher_stage(&folder->files, margin_name(name).text, &path, err) &&
           tb_margin_write(folder->files.run, path.text, content, err);
}

static json_t *margin_record(const json_t *import, const char *name)
{
    return json_object_get(json_object_get(import, "margins"), name);
}

/* Takes the map, and gives it back with the margin at `path`; or NULL. */
static struct tb_map *with_margin(const struct tb_folder *folder, struct tb_map *map,
                                  json_t *record, const char *path, struct tb_error *err)
{
    struct tb_map *margin = map ? tb_map_open(path, folder->files.run->memory / 48, err) : NULL;
    if (margin) {
        const struct tb_map_shape *inner = tb_map_shape(map), *outer = tb_map_shape(margin);
        int west, north, odd;
        if (json_unpack(record, "{si si sb}", "west", &west, "north", &north, "odd", &odd) == 0 &&
            west >= 0 && west <= outer->width - inner->width && north >= 0 &&
            north <= outer->height - inner->height && outer->bands == inner->bands &&
            outer->sample == inner->sample) {
            tb_map_surround(map, (struct tb_margin){margin, -west, -north, odd});
            return map;
        }
        refuse_shape(path, err);
    }
    tb_map_close(margin);
    tb_map_close(map);
    return NULL;
}

struct tb_map *tb_folder_open_earlier_map(struct tb_folder *folder, const char *name)
{
    struct tb_publisher *files = &folder->files;
    struct tb_error ignored;
    struct tb_phrase margin = margin_name(name);
    json_t *record = margin_record(
        json_object_get(json_object_get(files->old_manifest, "stages"), "import"), name);
    if (!tb_publisher_is_intact(files, name) ||
        (record && !tb_publisher_is_intact(files, margin.text)))
        return NULL;
    struct tb_map *map = tb_folder_open_unverified_map(folder, name, &ignored);
    return record ? with_margin(folder, map, record,
                                tb_path_join(files->folder.text, margin.text).text, &ignored)
                  : map;
}

static bool check_sound(struct tb_publisher *files, const char *name, struct tb_error *err)
{
    return tb_publisher_is_sound(files, name) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: missing, or changed since terrabake wrote it; build or import the "
                   "terrain again (an edited map can be a source of another folder)",
                   tb_publisher_path(files, name).text);
}

struct tb_map *tb_folder_open_map(struct tb_folder *folder, const char *name, struct tb_error *err)
{
    struct tb_publisher *files = &folder->files;
    struct tb_phrase margin = margin_name(name);
    json_t *record = margin_record(folder->stages[TB_IMPORT], name);
    if (!check_sound(files, name, err) || (record && !check_sound(files, margin.text, err)))
        return NULL;
    struct tb_map *map = open_map(folder, name, tb_publisher_path(files, name).text, err);
    return record ? with_margin(folder, map, record, tb_publisher_path(files, margin.text).text, err)
                  : map;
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
              tb_publisher_hash(&folder->files, err);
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
