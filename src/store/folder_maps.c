/* A folder's maps, to and from the graph. */
#include "store/folder.h"

#include "base/hash.h"
#include "store/cache/cached_map.h"
#include "store/cache/disk_cache.h"

#include <stdlib.h>
#include <string.h>

struct tb_waiting_map {
    struct tb_waiting_map *next;
    struct tb_phrase name;
    struct tb_map_style style;
    struct tb_node *map;
    int round; /* of a shard, in which it was made */
    bool written;
};

struct tb_shape tb_folder_map_shape(const struct tb_folder *folder, const char *name)
{
    static const struct {
        const char *name;
        enum tb_cell cell;
        int bands; /* 0: one for each layer */
    } kinds[] = {
        {"height.tif", TB_CELL_F32, 1},   {"weights.tif", TB_CELL_U8, 0},
        {"pairs.tif", TB_CELL_U8, 4},     {"holes.tif", TB_CELL_U8, 1},
        {"navigable.tif", TB_CELL_U8, 1}, {"color.tif", TB_CELL_U8, 4},
        {"rotation.tif", TB_CELL_F32, 1}, {"scale.tif", TB_CELL_F32, 1},
    };
    const struct tb_terrain *terrain = &folder->terrain;
    /* Control words and custom fields are what remains. */
    struct tb_shape shape = {terrain->width, terrain->height, 1, TB_CELL_U32};
    for (size_t i = 0; i < TB_COUNT(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0) {
            shape.cell = kinds[i].cell;
            shape.bands = kinds[i].bands ? kinds[i].bands : terrain->layer_count;
        }
    return shape;
}

static struct tb_waiting_map *waiting_map(const struct tb_folder *folder, const char *name)
{
    struct tb_waiting_map *waiting = folder->waiting;
    while (waiting && strcmp(waiting->name.text, name) != 0)
        waiting = waiting->next;
    return json_object_get(folder->files.staged, name) ? waiting : NULL;
}

bool tb_folder_stage_map(struct tb_folder *folder, const char *name, struct tb_map_style style,
                         struct tb_map_content content, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_path path;
    if (!tb_publisher_stage(&folder->files, name, &path, err))
        return false;
    if (!run->cache)
        return tb_map_write(run, path.text, style, content, err);
    size_t quota = run->memory / (tb_ends_with(name, ".margin") ? 48 : 6);
    size_t found = run->cache->found, stored = run->cache->stored;
    struct tb_node *map = tb_cached_map(run, name, style.compression, content, quota, err);
    struct tb_waiting_map *waiting = map ? tb_alloc(1, sizeof *waiting, err) : NULL;
    if (!waiting) {
        tb_node_close(map);
        return false;
    }
    *waiting = (struct tb_waiting_map){folder->waiting, tb_phrase("%s", name), style, map,
                                       .round = tb_round_reached(run)};
    folder->waiting = waiting;
    stored = run->cache->stored - stored;
    tb_run_explain(run, name, stored, stored + run->cache->found - found, "part",
                   "they were not in the cache");
    return true;
}

static bool recall_stored(void *map, size_t tile, struct tb_stored_tile *stored,
                          struct tb_error *err)
{
    return tb_map_read_stored(map, tile, stored, err);
}

bool tb_folder_write_waiting(struct tb_folder *folder, struct tb_error *err)
{
    for (struct tb_waiting_map *waiting = folder->waiting; waiting; waiting = waiting->next) {
        const char *name = waiting->name.text;
        if (waiting->written || waiting != waiting_map(folder, name))
            continue;
        double started = tb_seconds();
        struct tb_map_content content = {waiting->map, waiting->map, .recall = recall_stored};
        if (!tb_map_write(folder->files.run, tb_publisher_path(&folder->files, name).text,
                          waiting->style, content, err))
            return false;
        waiting->written = true;
        tb_run_timed(folder->files.run, tb_phrase("%s from the cache", name).text, started);
    }
    return true;
}

void tb_folder_forget_waiting(struct tb_folder *folder)
{
    for (struct tb_waiting_map *next; folder->waiting; folder->waiting = next) {
        next = folder->waiting->next;
        tb_node_close(folder->waiting->map);
        free(folder->waiting);
    }
}

bool tb_folder_write_content(struct tb_folder *folder, const char *name,
                             struct tb_map_content content, struct tb_error *err)
{
    double started = tb_seconds();
    struct tb_map_style style = {folder->compression, &folder->terrain.georef,
                                 strcmp(name, "color.tif") == 0};
    bool ok = tb_folder_stage_map(folder, name, style, content, err);
    tb_run_timed(folder->files.run, name, started);
    return ok;
}

bool tb_folder_write_map(struct tb_folder *folder, const char *name, struct tb_node *node,
                         struct tb_error *err)
{
    bool ok = node && (folder->memos.wanted && !folder->files.run->cache
                           ? tb_update_map(folder, name, node, err)
                           : tb_folder_write_content(folder, name,
                                                     (struct tb_map_content){.node = node}, err));
    tb_node_close(node);
    return ok;
}

static struct tb_phrase margin_name(const char *map)
{
    return tb_phrase("%.*s.margin", (int)strcspn(map, "."), map);
}

/* A margin is stored as a larger map with zeros in the middle, which take almost no room. */
bool tb_folder_write_margin(struct tb_folder *folder, const char *name, struct tb_node *node,
                            struct tb_rect outer, bool odd, struct tb_error *err)
{
    json_t *record = folder->stages[TB_IMPORT];
    if (!json_object_get(record, "margins"))
        json_object_set_new(record, "margins", json_object());
    json_object_set_new(json_object_get(record, "margins"), name,
                        json_pack("{si si sb}", "west", -outer.x, "north", -outer.y, "odd", odd));
    struct tb_node *middle = tb_constant(tb_folder_map_shape(folder, name), 0, err);
    struct tb_node *margin = tb_crop(tb_surround(middle, node, outer, err), outer, err);
    bool ok = margin && tb_folder_stage_map(folder, margin_name(name).text,
                                            (struct tb_map_style){.compression = TB_COMPRESS_FAST},
                                            (struct tb_map_content){.node = margin}, err);
    tb_node_close(margin);
    return ok;
}

static json_t *margin_record(const struct tb_folder *folder, const char *name)
{
    return json_object_get(json_object_get(folder->stages[TB_IMPORT], "margins"), name);
}

bool tb_folder_margin_is_odd(const struct tb_folder *folder, const char *name)
{
    return json_is_true(json_object_get(margin_record(folder, name), "odd"));
}

static struct tb_node *refuse_shape(struct tb_node *map, const char *path, struct tb_error *err)
{
    tb_node_close(map);
    tb_error_set(err, TB_BAD_INPUT, "%s: does not match terrain.json; import the terrain again",
                 path);
    return NULL;
}

/* Takes a map. */
static struct tb_node *check_shape(const struct tb_folder *folder, const char *name,
                                   struct tb_node *map, const char *path, struct tb_error *err)
{
    struct tb_shape expected = tb_folder_map_shape(folder, name);
    return !map || memcmp(&map->shape, &expected, sizeof expected) == 0
               ? map
               : refuse_shape(map, path, err);
}

struct tb_node *tb_folder_open_unverified_map(const struct tb_folder *folder, const char *name,
                                              struct tb_error *err)
{
    const struct tb_run *run = folder->files.run;
    struct tb_path path = tb_path_join(folder->files.folder.text, name);
    return check_shape(folder, name, tb_map_open(run, path.text, run->memory / 6, err), path.text,
                       err);
}

struct tb_node *tb_folder_open_earlier_map(struct tb_folder *folder, const char *name)
{
    return tb_publisher_is_intact(&folder->files, name)
               ? tb_folder_open_unverified_map(folder, name, &(struct tb_error){0})
               : NULL;
}

static bool check_sound(struct tb_publisher *files, const char *name, struct tb_error *err)
{
    return tb_publisher_is_sound(files, name) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: missing, or changed since terrabake wrote it; build or import the "
                   "terrain again (an edited map can be a source of another folder)",
                   tb_publisher_path(files, name).text);
}

/* What waits in the cache is whole only once the round in which it is made has ended. */
static struct tb_node *open_newest(struct tb_folder *folder, const char *name, size_t quota,
                                   struct tb_error *err)
{
    struct tb_publisher *files = &folder->files;
    const struct tb_waiting_map *waiting = waiting_map(folder, name);
    if (waiting)
        return tb_end_round_since(files->run, waiting->round, err) ? tb_share(waiting->map) : NULL;
    return check_sound(files, name, err)
               ? tb_map_open(files->run, tb_publisher_path(files, name).text, quota, err)
               : NULL;
}

struct tb_node *tb_folder_adopt_map(struct tb_folder *folder, const char *name,
                                    struct tb_error *err)
{
    return waiting_map(folder, name)
               ? open_newest(folder, name, 0, err)
               : tb_map_adopt(folder->files.run, tb_publisher_path(&folder->files, name).text,
                              folder->terrain.width, err);
}

/* A file that is not staged has the hash that the manifest gave it. */
static struct tb_node *with_version(struct tb_node *map, const struct tb_publisher *files,
                                    const char *name)
{
    const char *hash = json_string_value(json_object_get(files->outputs, name));
    if (map && hash && !json_object_get(files->staged, name))
        map->version = tb_hash_from_text(hash);
    return map;
}

static struct tb_node *with_margin(struct tb_folder *folder, struct tb_node *map, const char *name,
                                   struct tb_error *err)
{
    struct tb_publisher *files = &folder->files;
    struct tb_phrase file = margin_name(name);
    struct tb_path path = tb_publisher_path(files, file.text);
    struct tb_node *margin = open_newest(folder, file.text, files->run->memory / 48, err);
    struct tb_shape inner = map->shape, outer = tb_shape_of(margin);
    int west = 0, north = 0;
    if (margin && !(json_unpack(margin_record(folder, name), "{si si}", "west", &west, "north",
                                &north) == 0 &&
                    west >= 0 && west <= outer.width - inner.width && north >= 0 &&
                    north <= outer.height - inner.height && outer.bands == inner.bands &&
                    outer.cell == inner.cell))
        margin = refuse_shape(margin, path.text, err);
    margin = tb_crop(with_version(margin, files, file.text),
                     (struct tb_rect){west, north, inner.width, inner.height}, err);
    return tb_surround(map, margin, tb_ground_of(margin), err);
}

struct tb_node *tb_folder_open_map(struct tb_folder *folder, const char *name, struct tb_error *err)
{
    struct tb_publisher *files = &folder->files;
    struct tb_node *map = open_newest(folder, name, files->run->memory / 6, err);
    map = check_shape(folder, name, map, tb_publisher_path(files, name).text, err);
    map = with_version(map, files, name);
    return map && margin_record(folder, name) ? with_margin(folder, map, name, err) : map;
}
