#include "source/gather.h"

#include "source/blocks.h"
#include "source/tile_set.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 100000 };

/* In a folder, only these are sources: the rest are sidecars, notes and the like. */
static const char *const source_endings[] = {
    ".tif",  ".tiff", ".hgt", ".zip", ".gz",  ".dt0", ".dt1", ".dt2", ".dem", ".asc",
    ".xyz",  ".bil",  ".flt", ".bt",  ".btz", ".ter", ".img", ".jp2", ".nc",  ".grd",
    ".sdat", ".png",  ".exr", ".tga", ".dds", ".raw", ".r8",  ".r16", ".r32",
};

struct search {
    struct tb_run *run;
    enum tb_role role;
    json_t *groups; /* [{argument, from_folder, paths}] */
    json_t *sets;   /* {pattern: its group} */
    int argument;
    const char *folder;
    const char *pattern; /* when only one set's tiles are wanted */
    int depth;
};

static void add_file(struct search *search, const char *path, bool from_folder)
{
    struct tb_tile_name name;
    bool is_tile = tb_parse_tile_name(path, &name);
    json_t *group = is_tile ? json_object_get(search->sets, name.pattern.text) : NULL;
    if (!group) {
        group = json_pack("{si sb s[]}", "argument", search->argument, "from_folder", from_folder,
                          "paths");
        json_array_append_new(search->groups, group);
        if (is_tile)
            json_object_set_nocheck(search->sets, name.pattern.text, group);
    }
    json_array_append_new(json_object_get(group, "paths"), json_string_nocheck(path));
}

static bool visit_file(void *context, const char *name, struct tb_error *err)
{
    (void)err;
    struct search *search = context;
    struct tb_path path = tb_path_join(search->folder, name);
    struct tb_tile_name tile;
    bool wanted = tb_ends_with_any(name, source_endings, TB_COUNT(source_endings));
    if (!search->pattern && search->role == TB_ROLE_HEIGHTS && tb_is_dem_companion(name)) {
        tb_note(search->run, "source-skipped",
                "%s: is named like a DEM's quality map, and was left out", path.text);
        return true;
    }
    if (search->pattern)
        wanted = tb_parse_tile_name(name, &tile) && strcmp(tile.pattern.text, search->pattern) == 0;
    if (wanted && name[0] != '.' && tb_path_stamp(path.text).kind != TB_PATH_FOLDER)
        add_file(search, path.text, !search->pattern);
    return true;
}

static bool is_terrain(const char *folder)
{
    return tb_path_stamp(tb_path_join(folder, "terrain.json").text).kind == TB_PATH_FILE;
}

static bool search_folder(struct search search, const char *folder, struct tb_error *err);

static bool visit_folder(void *context, const char *name, struct tb_error *err)
{
    struct search *search = context;
    struct tb_path path = tb_path_join(search->folder, name);
    if (name[0] == '.' || tb_path_stamp(path.text).kind != TB_PATH_FOLDER || is_terrain(path.text))
        return true;
    return search_folder(*search, path.text, err);
}

/* Folders inside count only where there are no files, as in DTED's e006/n00.dt1. */
static bool search_folder(struct search search, const char *folder, struct tb_error *err)
{
    size_t before = json_array_size(search.groups);
    search.folder = folder;
    tb_run_read(search.run, folder);
    if (!tb_list_folder(folder, visit_file, &search, err))
        return false;
    bool goes_deeper =
        json_array_size(search.groups) == before && !search.pattern && search.depth++ < 2;
    return !goes_deeper || tb_list_folder(folder, visit_folder, &search, err);
}

static bool search_path(struct search *search, const char *path, struct tb_error *err)
{
    bool is_folder = tb_path_stamp(path).kind == TB_PATH_FOLDER;
    size_t before = json_array_size(search->groups);
    if (is_folder && is_terrain(path) && search->role <= TB_ROLE_MASK) {
        const char *map = search->role == TB_ROLE_HEIGHTS ? "height.tif" : "weights.tif";
        add_file(search, tb_path_join(path, map).text, false);
    } else if (!is_folder || tb_raster_is_folder_format(path)) {
        add_file(search, path, false);
    } else if (!search_folder(*search, path, err)) {
        return false;
    } else if (json_array_size(search->groups) == before) {
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: holds no file that looks like a source; name the files", path);
    }
    return true;
}

static bool find_siblings(struct search search, json_t *group, struct tb_error *err)
{
    json_t *paths = json_object_get(group, "paths");
    struct tb_path path = tb_path("%s", json_string_value(json_array_get(paths, 0)));
    struct tb_tile_name name;
    if (json_array_size(paths) > 1 || !tb_parse_tile_name(tb_path_name(path.text), &name))
        return true;
    search.pattern = name.pattern.text;
    search.groups = json_array();
    search.sets = json_object();
    bool ok = search_folder(search, tb_path_folder(path.text).text, err);
    if (json_array_size(search.groups) == 1)
        json_object_set(group, "paths", json_object_get(json_array_get(search.groups, 0), "paths"));
    json_decref(search.groups);
    json_decref(search.sets);
    return ok;
}

static bool open_group(struct tb_gathering *gathering, struct tb_sources *sources,
                       const json_t *group, struct tb_raster_request request,
                       struct tb_arrangement *arrangement, struct tb_error *err)
{
    const json_t *paths = json_object_get(group, "paths");
    int count = (int)json_array_size(paths), opened = 0;
    if (count > 1)
        request.likely_size = (struct tb_size){0};
    struct tb_tile_name name;
    tb_parse_tile_name(json_string_value(json_array_get(paths, 0)), &name);
    struct tb_raster **rasters = tb_alloc(count, sizeof(struct tb_raster *), err);
    for (; rasters && opened < count; opened++) {
        const char *path = json_string_value(json_array_get(paths, opened));
        if (!(rasters[opened] = tb_raster_open(sources, path, &request, err)))
            break;
        request.quiet = true;
    }
    bool ok = opened == count && rasters;
    /* DEMs that know their places need no names to arrange them. */
    if (ok && count > 1 && !(request.role == TB_ROLE_HEIGHTS && rasters[0]->placed)) {
        rasters[0] = tb_join_tiles(rasters, count, arrangement, err);
        opened = ok = rasters[0] != NULL;
    }
    for (int i = 0; i < opened; i++)
        gathering->items[gathering->count++] = (struct tb_gathered){
            rasters[i], (int)json_integer_value(json_object_get(group, "argument")),
            json_is_true(json_object_get(group, "from_folder")), name.stem};
    free(rasters);
    return ok;
}

bool tb_gather(struct tb_gathering *gathering, struct tb_sources *sources, struct tb_list paths,
               const struct tb_raster_request *request, struct tb_arrangement *arrangement,
               struct tb_error *err)
{
    struct search search = {sources->run, request->role, json_array(), .sets = json_object()};
    bool ok = true;
    for (; ok && search.argument < paths.count; search.argument++)
        ok = search_path(&search, paths.items[search.argument], err);
    size_t files = 0, i;
    json_t *group;
    json_array_foreach (search.groups, i, group) {
        ok = ok && (!arrangement->tiled || find_siblings(search, group, err));
        files += json_array_size(json_object_get(group, "paths"));
    }
    ok = ok && (files <= MOST_FILES ||
                tb_fail(err, TB_BAD_INPUT,
                        "%s: %zu files are past the limit of %d; name those that you need",
                        paths.items[0], files, MOST_FILES));
    ok = ok && (gathering->items = tb_alloc(files + 1, sizeof *gathering->items, err));
    json_array_foreach (search.groups, i, group)
        ok = ok && open_group(gathering, sources, group, *request, arrangement, err);
    json_decref(search.groups);
    json_decref(search.sets);
    return ok;
}

void tb_gathering_close(struct tb_gathering *gathering)
{
    for (int i = 0; i < gathering->count; i++)
        tb_raster_close(gathering->items[i].raster);
    free(gathering->items);
    *gathering = (struct tb_gathering){0};
}
