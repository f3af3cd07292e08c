#include "inspect/cover/web_tiles.h"

#include "base/grid.h"
#include "base/json.h"

#include <math.h>
#include <string.h>

enum { PNG_START = 24, LEAST_SIDE = 64, MOST_SIDE = 8192 };

static void take_side(struct tb_web_tiles *set, double side)
{
    if (set->tile_side == 0 && side >= LEAST_SIDE && side <= MOST_SIDE)
        set->tile_side = (int)side;
}

static void take_png_side(struct tb_web_tiles *set, const uint8_t start[PNG_START])
{
    if (memcmp(start, "\x89PNG", 4) == 0)
        take_side(set, start[18] * 256 + start[19]);
}

static bool open_archive(struct tb_web_tiles *set, const char *path, struct tb_error *err)
{
    uint8_t start[PNG_START] = {0};
    set->archive = tb_pmtiles_open(path, err);
    if (!set->archive || !tb_pmtiles_peek(set->archive, start, sizeof start, err))
        return false;
    set->bounds = tb_pmtiles_facts(set->archive)->bounds;
    set->has_bounds = set->bounds.south < set->bounds.north;
    const json_t *metadata = tb_pmtiles_metadata(set->archive);
    take_side(set, json_number_value(json_object_get(metadata, "tileSize")));
    take_png_side(set, start);
    return true;
}

static bool read_tilejson(struct tb_web_tiles *set, const char *path, struct tb_error *err)
{
    json_t *tilejson = tb_json_load(path, err);
    if (!tilejson)
        return false;
    const char *scheme = json_string_value(json_object_get(tilejson, "scheme"));
    set->rows_from_south = scheme && strcasecmp(scheme, "tms") == 0;
    struct tb_web_bounds *box = &set->bounds;
    set->has_bounds = json_unpack(tilejson, "{s[FFFF]}", "bounds", &box->west, &box->south,
                                  &box->east, &box->north) == 0;
    take_side(set, json_number_value(json_object_get(tilejson, "tileSize")));
    json_decref(tilejson);
    return true;
}

/* The search for any one tile, which shows how all are named. */
struct tile_search {
    struct tb_web_tiles *set;
    struct tb_path folder;
    int depth;
};

static bool take_example(struct tb_web_tiles *set, const char *path, struct tb_error *err)
{
    struct tb_file file;
    uint8_t start[PNG_START] = {0};
    const char *name = tb_path_name(path);
    set->suffix = tb_phrase("%s", name + strspn(name, "0123456789"));
    bool ok = tb_file_open(&file, path, err) &&
              tb_file_read(&file, 0, start, TB_MIN(file.size, sizeof start), err);
    tb_file_close(&file);
    take_png_side(set, start);
    return ok;
}

static bool is_tile_name(const char *name)
{
    static const char *const endings[] = {".png", ".webp", ".jpg", ".jpeg",   ".avif",
                                          ".tif", ".pbf",  ".mvt", ".terrain"};
    return tb_ends_with_any(name, endings, TB_COUNT(endings));
}

static bool search_entry(void *context, const char *name, struct tb_error *err)
{
    const struct tile_search *outer = context;
    size_t digits = strspn(name, "0123456789");
    if (outer->set->suffix.text[0] || digits == 0)
        return true;
    struct tile_search inner = {outer->set, tb_path_join(outer->folder.text, name),
                                outer->depth + 1};
    enum tb_path_kind kind = tb_path_stamp(inner.folder.text).kind;
    if (inner.depth == 3)
        return kind != TB_PATH_FILE || !is_tile_name(name) ||
               take_example(outer->set, inner.folder.text, err);
    return kind != TB_PATH_FOLDER || name[digits] ||
           tb_list_folder(inner.folder.text, search_entry, &inner, err);
}

static bool holds(const struct tb_web_tiles *set, const char *name)
{
    return tb_path_stamp(tb_path_join(set->folder.text, name).text).kind == TB_PATH_FILE;
}

bool tb_web_tiles_open(struct tb_web_tiles *set, struct tb_run *run, const char *path,
                       struct tb_error *err)
{
    bool is_folder = tb_path_stamp(path).kind == TB_PATH_FOLDER;
    *set = (struct tb_web_tiles){.folder = is_folder ? tb_path("%s", path) : tb_path_folder(path)};
    if (!is_folder && !tb_ends_with(path, ".json"))
        return open_archive(set, path, err);
    if (!is_folder || holds(set, "tiles.json")) {
        if (!read_tilejson(set, is_folder ? tb_path_join(path, "tiles.json").text : path, err))
            return false;
    } else if (holds(set, "tilemapresource.xml")) {
        set->rows_from_south = true;
        tb_note(run, "tms-rows", "%s has a tilemapresource.xml, so its rows count from the south",
                path);
    }
    struct tile_search search = {set, set->folder, 0};
    return tb_list_folder(set->folder.text, search_entry, &search, err) &&
           (set->suffix.text[0] ||
            tb_fail(err, TB_BAD_INPUT,
                    "%s: holds no Z/X/Y tiles and no terrain.json; name a tile folder, a .pmtiles "
                    "file or a terrain folder",
                    set->folder.text));
}

void tb_web_tiles_close(struct tb_web_tiles *set)
{
    tb_pmtiles_close(set->archive);
    set->archive = NULL;
}

bool tb_web_tiles_size(struct tb_web_tiles *set, struct tb_web_tile tile, uint64_t *size,
                       struct tb_error *err)
{
    if (set->archive)
        return tb_pmtiles_tile_size(set->archive, tile, size, err);
    int row = set->rows_from_south ? (1 << tile.z) - 1 - tile.y : tile.y;
    struct tb_stamp stamp = tb_path_stamp(
        tb_path("%s/%d/%d/%d%s", set->folder.text, tile.z, tile.x, row, set->suffix.text).text);
    *size = stamp.kind == TB_PATH_FILE ? stamp.size : 0;
    return true;
}

bool tb_web_tiles_reaches(const struct tb_web_tiles *set, struct tb_web_tile tile)
{
    const double rounding = 1e-8; /* bounds are stored to 1e-7 degrees */
    double side = ldexp(1, -tile.z);
    double west = tb_web_x(set->bounds.west), east = tb_web_x(set->bounds.east);
    double width = east - west + (east < west);
    double beyond_west = tile.x * side - west - floor(tile.x * side - west);
    return (beyond_west < width - rounding || beyond_west + side > 1 + rounding) &&
           (tile.y + 1) * side > tb_web_y(set->bounds.north) + rounding &&
           tile.y * side < tb_web_y(set->bounds.south) - rounding;
}
