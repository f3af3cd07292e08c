#include "store/kept_map.h"

#include "base/hash.h"
#include "graph/key.h"
#include "store/sealed.h"

#include <stdlib.h>

struct renewal {
    struct tb_node *node, *earlier;
    enum tb_compression compression;
    uint64_t *keys, *earlier_keys;
};

static bool find_key(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    const struct renewal *renewal = context;
    renewal->keys[tile] = tb_key(renewal->node, tb_tile_rect(&renewal->node->shape, tile), NULL);
    return true;
}

static bool recall(void *context, size_t tile, struct tb_stored_tile *stored, struct tb_error *err)
{
    const struct renewal *renewal = context;
    return !renewal->earlier || renewal->keys[tile] == TB_NO_KEY ||
           renewal->keys[tile] != renewal->earlier_keys[tile] ||
           tb_map_read_stored(renewal->earlier, tile, stored, err);
}

/* Such a map is read along its rows, so a few rows of tiles are all that it need hold. */
static struct tb_node *open_rows(const struct tb_run *run, const char *path, struct tb_shape shape,
                                 struct tb_error *err)
{
    size_t tiles = 3 * (size_t)tb_tiles_across(&shape) + 2 * (size_t)run->jobs;
    size_t size = tiles * TB_TILE_SAMPLES * shape.bands * tb_cell_size(shape.cell);
    return tb_map_open(run, path, TB_MIN(size, run->memory / 6), err);
}

static struct tb_node *renew(const struct tb_folder *folder, const char *name,
                             struct renewal *renewal, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_shape shape = renewal->node->shape;
    struct tb_path path = tb_folder_cache_path(folder, name), draft = tb_path_draft(path.text);
    struct tb_path keys = tb_path("%s.keys", name);
    size_t count = tb_tile_count(&shape), size = count * sizeof *renewal->keys;
    uint64_t hash, setting = tb_hash(&shape, sizeof shape, renewal->compression);
    if (tb_hash_file(path.text, &hash, err) &&
        (renewal->earlier_keys = tb_load_sealed_exactly(folder, keys.text, setting ^ hash, size)))
        renewal->earlier = open_rows(run, path.text, shape, err);
    if (!(renewal->keys = tb_alloc(count + 1, sizeof *renewal->keys, err)) ||
        !tb_parallel(run->jobs, count, find_key, renewal, err))
        return NULL;
    bool current = renewal->earlier;
    for (size_t tile = 0; current && tile < count; tile++)
        current =
            renewal->keys[tile] != TB_NO_KEY && renewal->keys[tile] == renewal->earlier_keys[tile];
    if (current)
        return tb_share(renewal->earlier);
    struct tb_node *map = NULL;
    if (tb_make_folders(tb_path_folder(path.text).text, err) &&
        tb_map_write(run, draft.text, (struct tb_map_style){.compression = renewal->compression},
                     (struct tb_map_content){renewal->node, renewal, recall, NULL}, err) &&
        tb_hash_file(draft.text, &hash, err))
        map = open_rows(run, draft.text, shape, err);
    if (map && tb_rename(draft.text, path.text, err))
        tb_save_sealed(folder, keys.text, setting ^ hash, renewal->keys, size);
    tb_remove_file(draft.text, err);
    return map;
}

struct tb_node *tb_kept_map(const struct tb_folder *folder, const char *name, const char *scratch,
                            enum tb_compression compression, struct tb_node *node,
                            struct tb_error *err)
{
    struct tb_error ignored;
    struct renewal renewal = {.node = node, .compression = compression};
    struct tb_node *map = node && name ? renew(folder, name, &renewal, &ignored) : NULL;
    tb_node_close(renewal.earlier);
    free(renewal.keys);
    free(renewal.earlier_keys);
    if (!map)
        return tb_map_spool(folder->files.run, scratch, compression, node, err);
    tb_node_close(node);
    return map;
}
