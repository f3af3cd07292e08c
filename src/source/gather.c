#include "source/gather.h"

#include "source/known_headers.h"
#include "source/mosaic/abut.h"
#include "source/mosaic/named_tiles.h"
#include "source/read/archive.h"
#include "source/read/readers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 100000, MOST_REMARKED = 3, MANY_FILES = 32 };

struct source_search {
    struct tb_sources *sources;
    enum tb_role role;
    json_t *groups; /* [{argument, from_folder, paths}] */
    json_t *sets;   /* {pattern: its group} */
    int argument;
    const char *folder;
    const char *pattern; /* when only one set's tiles are wanted */
    int depth;
    bool wants_tables; /* as a folder with no other source does */
};

static void add_file(struct source_search *search, const char *path, bool from_folder)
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

/* An archive of several rasters is a folder of them. One that cannot be listed is added as it is,
 * and opening it says why. */
static void add_source(struct source_search *search, const char *path, bool from_folder)
{
    struct tb_located file;
    struct tb_error ignored;
    json_t *members = json_array(), *member;
    bool listed = tb_locate(search->sources, path, &file, &ignored) && tb_is_archive(&file) &&
                  tb_list_archive(search->sources, path, search->role, members, &ignored);
    size_t i, count = json_array_size(members);
    if (listed && count == 0 && from_folder) {
        tb_run_read(search->sources->run, path);
        tb_note(search->sources->run, "source-skipped", "%s: holds no raster, and was left out",
                path);
    } else if (!listed || count < 2) {
        add_file(search, path, from_folder);
    } else {
        json_array_foreach (members, i, member)
            add_file(search, json_string_value(member), true);
    }
    json_decref(members);
}

static bool is_table(struct tb_sources *sources, const char *path)
{
    static const char *const endings[] = {".csv", ".tsv", ".txt"};
    struct tb_located file;
    struct tb_error ignored;
    return tb_ends_with_any(path, endings, TB_COUNT(endings)) &&
           tb_locate(sources, path, &file, &ignored) &&
           tb_is_text_source(file.head, file.head_size);
}

static bool visit_file(void *context, const char *name, struct tb_error *err)
{
    (void)err;
    struct source_search *search = context;
    struct tb_path path = tb_path_join(search->folder, name);
    struct tb_tile_name tile;
    if (name[0] == '.' || tb_path_stamp(path.text).kind == TB_PATH_FOLDER)
        return true;
    if (search->pattern) {
        if (tb_parse_tile_name(name, &tile) && strcmp(tile.pattern.text, search->pattern) == 0)
            add_file(search, path.text, false);
    } else if (search->wants_tables) {
        if (tb_ends_with(name, ".tar") || tb_ends_with(name, ".tgz") ||
            is_table(search->sources, path.text))
            add_source(search, path.text, true);
    } else if (search->role == TB_ROLE_HEIGHTS && tb_is_dem_companion(name)) {
        tb_note(search->sources->run, "source-skipped",
                "%s: is named like a DEM's quality map, and was left out", path.text);
    } else if (tb_is_source_name(name)) {
        add_source(search, path.text, true);
    }
    return true;
}

static bool is_terrain(const char *folder)
{
    return tb_path_stamp(tb_path_join(folder, "terrain.json").text).kind == TB_PATH_FILE;
}

static bool search_folder(struct source_search search, const char *folder, struct tb_error *err);

static bool visit_folder(void *context, const char *name, struct tb_error *err)
{
    struct source_search *search = context;
    struct tb_path path = tb_path_join(search->folder, name);
    if (name[0] == '.' || tb_path_stamp(path.text).kind != TB_PATH_FOLDER || is_terrain(path.text))
        return true;
    return search_folder(*search, path.text, err);
}

/* Folders inside count only where there are no files, as in DTED's e006/n00.dt1. */
static bool search_folder(struct source_search search, const char *folder, struct tb_error *err)
{
    size_t before = json_array_size(search.groups);
    search.folder = folder;
    tb_run_read(search.sources->run, folder);
    if (!tb_list_folder(folder, visit_file, &search, err))
        return false;
    bool goes_deeper =
        json_array_size(search.groups) == before && !search.pattern && search.depth++ < 2;
    return !goes_deeper || tb_list_folder(folder, visit_folder, &search, err);
}

static bool search_path(struct source_search *search, const char *path, struct tb_error *err)
{
    bool is_folder = tb_path_stamp(path).kind == TB_PATH_FOLDER;
    size_t before = json_array_size(search->groups);
    if (is_folder && is_terrain(path) && search->role <= TB_ROLE_MASK) {
        const char *map = search->role == TB_ROLE_HEIGHTS ? "height.tif" : "weights.tif";
        add_file(search, tb_path_join(path, map).text, false);
    } else if (!is_folder) {
        add_source(search, path, false);
    } else if (tb_raster_is_folder_format(path)) {
        add_file(search, path, false);
    } else {
        struct source_search pass = *search;
        for (int i = 0; json_array_size(search->groups) == before; pass.wants_tables = ++i) {
            if (i == 2)
                return tb_fail(err, TB_BAD_INPUT,
                               "%s: holds no file that looks like a source; name the files", path);
            if (!search_folder(pass, path, err))
                return false;
        }
    }
    return true;
}

static bool search_archive(struct source_search *search, const char *member, struct tb_error *err)
{
    struct tb_located file;
    struct tb_tile_name name;
    json_t *paths = json_array(), *path;
    size_t i;
    bool ok = tb_locate(search->sources, member, &file, err) &&
              tb_list_archive(search->sources, file.file.text, search->role, paths, err);
    json_array_foreach (paths, i, path)
        if (tb_parse_tile_name(json_string_value(path), &name) &&
            strcmp(name.pattern.text, search->pattern) == 0)
            add_file(search, json_string_value(path), false);
    json_decref(paths);
    return ok;
}

static bool find_siblings(struct source_search search, json_t *group, struct tb_error *err)
{
    json_t *paths = json_object_get(group, "paths");
    struct tb_path path = tb_path("%s", json_string_value(json_array_get(paths, 0)));
    struct tb_path folder = tb_path_folder(path.text);
    bool on_disk = tb_path_stamp(folder.text).kind == TB_PATH_FOLDER;
    struct tb_tile_name name;
    if (json_array_size(paths) > 1 ||
        !tb_parse_tile_name(on_disk ? tb_path_name(path.text) : path.text, &name))
        return true;
    search.pattern = name.pattern.text;
    search.groups = json_array();
    search.sets = json_object();
    bool ok =
        on_disk ? search_folder(search, folder.text, err) : search_archive(&search, path.text, err);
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
    /* The guesses about the first few of a mosaic's files stand for the rest. */
    request.quiet = request.role == TB_ROLE_HEIGHTS && gathering->count >= MOST_REMARKED;
    if (count > 1)
        request.likely_size = (struct tb_size){0};
    struct tb_tile_name name;
    tb_parse_tile_name(json_string_value(json_array_get(paths, 0)), &name);
    struct tb_raster **rasters = tb_alloc(count, sizeof(struct tb_raster *), err);
    for (; rasters && opened < count; opened++) {
        const char *path = json_string_value(json_array_get(paths, opened));
        bool is_one_of_many =
            request.role == TB_ROLE_HEIGHTS && gathering->file_count >= MANY_FILES;
        if (!(rasters[opened] = (is_one_of_many ? tb_raster_open_known
                                                : tb_raster_open)(sources, path, &request, err)))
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

/* Masks are layers, so only those whose names differ in no more than numbers are tiles of one. */
static bool are_named_alike(const char *a, const char *b)
{
    const char *names[] = {tb_path_name(a), tb_path_name(b)};
    for (;; names[0]++, names[1]++) {
        for (int i = 0; i < 2; i++)
            while (isdigit((uint8_t)*names[i]) ||
                   (*names[i] && strchr("NSEWnsew-", *names[i]) && isdigit((uint8_t)names[i][1])))
                names[i]++;
        if (*names[0] != *names[1] || !*names[0])
            return *names[0] == *names[1];
    }
}

/* Makes the items from `first` on, which one path gave, one raster if they are its tiles. Pictures
 * with no place among them are previews. */
static bool join_abutting(struct tb_gathering *gathering, int first, const char *path,
                          struct tb_error *err)
{
    struct tb_gathered *items = gathering->items + first;
    int count = gathering->count - first, placed = 0;
    bool is_mask = items->raster->request.role == TB_ROLE_MASK, alike = true;
    struct tb_raster **tiles = tb_alloc(count, sizeof(struct tb_raster *), err);
    if (!tiles)
        return false;
    for (int i = 0; i < count; i++)
        if (items[i].raster->placed) {
            tiles[placed++] = items[i].raster;
            alike &= !is_mask || are_named_alike(tiles[0]->path.text, items[i].raster->path.text);
        }
    bool ok = true;
    if (placed > is_mask && alike && tb_tiles_abut(tiles, placed)) {
        for (int i = 0; i < count; i++)
            if (!items[i].raster->placed) {
                tb_note(tiles[0]->run, "source-skipped",
                        "%s: has no place on the map, and was left out",
                        items[i].raster->path.text);
                tb_raster_close(items[i].raster);
            }
        struct tb_tile_name name;
        tb_parse_tile_name(path, &name);
        items->stem = name.stem;
        ok = (items->raster = tb_join_abutting(tiles, placed, path, err));
        gathering->count = first + ok;
    }
    free(tiles);
    return ok;
}

static bool open_groups(struct tb_gathering *gathering, struct tb_sources *sources,
                        const json_t *groups, struct tb_list paths,
                        const struct tb_raster_request *request, struct tb_arrangement *arrangement,
                        struct tb_error *err)
{
    int first = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        if (!open_group(gathering, sources, json_array_get(groups, i), *request, arrangement, err))
            return false;
        int argument = gathering->items[first].argument;
        const json_t *next = json_object_get(json_array_get(groups, i + 1), "argument");
        if (next && json_integer_value(next) == argument)
            continue;
        /* A folder of masks is a layer for each file, wherever they lie. */
        const char *path = paths.items[argument];
        bool may_be_tiles = request->role == TB_ROLE_MASK
                                ? tb_path_stamp(path).kind != TB_PATH_FOLDER
                                : request->role != TB_ROLE_HEIGHTS;
        if (may_be_tiles && gathering->count - first > 1 &&
            !join_abutting(gathering, first, path, err))
            return false;
        first = gathering->count;
    }
    return true;
}

bool tb_gather(struct tb_gathering *gathering, struct tb_sources *sources, struct tb_list paths,
               const struct tb_raster_request *request, struct tb_arrangement *arrangement,
               struct tb_error *err)
{
    struct source_search search = {sources, request->role, json_array(), .sets = json_object()};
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
    gathering->file_count = files;
    ok = ok && (gathering->items = tb_alloc(files + 1, sizeof *gathering->items, err));
    ok = ok && open_groups(gathering, sources, search.groups, paths, request, arrangement, err);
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
