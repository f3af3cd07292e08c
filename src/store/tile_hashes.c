#include "store/tile_hashes.h"

#include "base/hash.h"
#include "base/threads.h"
#include "store/tile_codec.h"

#include <stdlib.h>

struct hashing {
    const struct tb_map *map;
    uint64_t *hashes;
    struct tb_stored_tile *stored; /* for each worker */
};

static bool hash_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    const struct hashing *hashing = context;
    struct tb_stored_tile *stored = &hashing->stored[worker];
    if (!tb_map_read_stored(hashing->map, tile, stored, err))
        return false;
    hashing->hashes[tile] = tb_hash(stored->bytes.data, stored->size, 0);
    return true;
}

uint64_t *tb_hash_tiles(const struct tb_map *map, int jobs, struct tb_error *err)
{
    size_t count = tb_tile_count(tb_map_shape(map));
    struct hashing hashing = {map, tb_alloc(count, sizeof(uint64_t), err),
                              tb_alloc(jobs, sizeof(struct tb_stored_tile), err)};
    bool ok =
        hashing.hashes && hashing.stored && tb_parallel(jobs, count, hash_tile, &hashing, err);
    for (int i = 0; hashing.stored && i < jobs; i++)
        free(hashing.stored[i].bytes.data);
    free(hashing.stored);
    if (ok)
        return hashing.hashes;
    free(hashing.hashes);
    return NULL;
}

uint64_t *tb_hash_neighbourhoods(const struct tb_map *map, int jobs, struct tb_error *err)
{
    size_t count = tb_tile_count(tb_map_shape(map));
    int across = tb_tiles_across(tb_map_shape(map)), down = (int)(count / across);
    uint64_t *own = tb_hash_tiles(map, jobs, err);
    uint64_t *joined = own ? tb_alloc(count, sizeof *joined, err) : NULL;
    for (size_t tile = 0; joined && tile < count; tile++) {
        struct tb_rect one = {(int)(tile % across), (int)(tile / across), 1, 1};
        struct tb_rect near =
            tb_rect_meet(tb_rect_grow(one, 1), (struct tb_rect){0, 0, across, down});
        for (size_t y = near.y; y < (size_t)near.y + near.height; y++)
            joined[tile] =
                tb_hash(own + y * across + near.x, near.width * sizeof *own, joined[tile]);
    }
    free(own);
    return joined;
}
