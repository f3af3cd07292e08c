#include "store/kept_map.h"

#include "base/hash.h"
#include "graph/key.h"
#include "store/cache/cached_map.h"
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
        renewal->earlier = tb_map_open(run, path.text, tb_map_rows_quota(run, shape), err);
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
                     (struct tb_map_content){renewal->node, renewal, .recall = recall}, err) &&
        tb_hash_file(draft.text, &hash, err))
        map = tb_map_open(run, draft.text, tb_map_rows_quota(run, shape), err);
    if (map && tb_rename(draft.text, path.text, err))
        tb_save_sealed(folder, keys.text, setting ^ hash, renewal->keys, size);
    tb_remove_file(draft.text, err);
    return map;
}

struct tb_node *tb_kept_map(const struct tb_folder *folder, const char *name, const char *scratch,
                            enum tb_compression compression, struct tb_node *node,
                            struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    if (node && run->cache) {
        struct tb_node *cached =
            tb_cached_map(run, "levels", compression, (struct tb_map_content){.node = node},
                          tb_map_rows_quota(run, node->shape), err);
        tb_node_close(node);
        return cached;
    }
    struct tb_error ignored;
    struct renewal renewal = {.node = node, .compression = compression};
    struct tb_node *map = node && name ? renew(folder, name, &renewal, &ignored) : NULL;
    tb_node_close(renewal.earlier);
    free(renewal.keys);
    free(renewal.earlier_keys);
    if (!map)
        return tb_map_spool(run, scratch, compression, node, err);
    tb_node_close(node);
    return map;
}
