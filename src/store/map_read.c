/* A map as a leaf of the graph. */
#include "base/hash.h"
#include "graph/cache.h"
#include "graph/effort.h"
#include "graph/work.h"
#include "store/map_file.h"
#include "store/tile_codec.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct decoder {
    struct tb_tile_codec codec;
    struct tb_buffer stored, whole;
    atomic_bool busy;
};

struct open_map {
    struct tb_map_tiles tiles;
    struct tb_path path;
    struct tb_blocks *blocks;
    _Atomic uint64_t *hashes; /* of each tile's stored bytes, once they are needed */
    struct decoder decoders[TB_MAX_JOBS];
};

static struct tb_stored_band band_of(const struct open_map *map, size_t tile, int band)
{
    return map->tiles.describe(map->tiles.context, tile, band);
}

static bool decode_with(struct decoder *decoder, const struct open_map *map, size_t tile, int band,
                        void *samples, struct tb_error *err)
{
    const struct tb_map_tiles *tiles = &map->tiles;
    enum tb_cell cell = tiles->shape.cell;
    size_t size = band_of(map, tile, band).size;
    if (!tiles->compressed && size == TB_TILE_SAMPLES * tb_cell_size(cell))
        return tiles->read(tiles->context, tile, band, 1, samples, err);
    if (!tb_reserve(&decoder->stored, size, err) ||
        !tiles->read(tiles->context, tile, band, 1, decoder->stored.data, err))
        return false;
    return tb_tile_decode(&decoder->codec, cell, decoder->stored.data, size, samples) ||
           tb_fail(err, TB_BAD_INPUT, "%s: a tile is damaged; build the terrain again",
                   map->path.text);
}

static bool decode(void *context, struct tb_rect block, int band, void *samples,
                   struct tb_error *err)
{
    struct open_map *map = context;
    struct decoder *decoder = map->decoders;
    while (atomic_exchange(&decoder->busy, true))
        decoder = map->decoders + (decoder - map->decoders + 1) % TB_MAX_JOBS;
    size_t size = tb_cell_size(map->tiles.shape.cell);
    bool is_cut = tb_area(block) < TB_TILE_SAMPLES;
    void *whole = is_cut ? tb_reserve(&decoder->whole, TB_TILE_SAMPLES * size, err) : samples;
    bool ok = whole && decode_with(decoder, map, tb_tile_at(&map->tiles.shape, block.x, block.y),
                                   band, whole, err);
    if (ok && is_cut)
        tb_copy_rect(samples, block, whole, (struct tb_rect){block.x, block.y, TB_TILE, TB_TILE},
                     block, size);
    decoder->busy = false;
    return ok;
}

static bool is_zero(const struct tb_node *node, struct tb_rect area, int band)
{
    const struct open_map *map = node->state;
    struct tb_rect tiles = tb_tiles_under(area);
    for (int y = tiles.y; y < tiles.y + tiles.height; y++)
        for (int x = tiles.x; x < tiles.x + tiles.width; x++)
            if (band_of(map, tb_tile_at(&node->shape, x * TB_TILE, y * TB_TILE), band).size !=
                tb_zero_tile_size(node->shape.cell))
                return false;
    return true;
}

static bool fill(struct tb_work *work)
{
    const struct open_map *map = work->node->state;
    struct tb_rect area = work->area, tiles = tb_tiles_under(area);
    size_t size = tb_cell_size(work->node->shape.cell);
    for (int y = tiles.y; y < tiles.y + tiles.height; y++)
        for (int x = tiles.x; x < tiles.x + tiles.width; x++) {
            struct tb_rect part =
                tb_rect_meet(area, (struct tb_rect){x * TB_TILE, y * TB_TILE, TB_TILE, TB_TILE});
            char *to = (char *)work->out + tb_index_in(area, part.x, part.y) * size;
            if (is_zero(work->node, part, work->band))
                for (size_t row = 0; row < (size_t)part.height; row++)
                    memset(to + row * area.width * size, 0, part.width * size);
            else if (!tb_blocks_read(map->blocks, part, work->band, to, area.width, work->err))
                return false;
        }
    return true;
}

/* Of its bands' hashes, which a cache knows without reading them. */
static uint64_t hash_tile(const struct tb_node *node, size_t tile, struct tb_stored_tile *stored)
{
    struct tb_error ignored;
    uint64_t hashes[TB_MAX_LAYERS];
    bool known = true;
    for (int band = 0; known && band < node->shape.bands; band++)
        known = (hashes[band] = band_of(node->state, tile, band).hash) != TB_NO_KEY;
    if (!known && !tb_map_read_stored(node, tile, stored, &ignored))
        return TB_NO_KEY;
    const char *bytes = stored->bytes.data;
    for (int band = 0; !known && band < node->shape.bands; bytes += stored->band_sizes[band++])
        hashes[band] = tb_hash(bytes, stored->band_sizes[band], 0);
    return tb_hash(hashes, node->shape.bands * sizeof *hashes, 0);
}

static uint64_t content(const struct tb_node *node, struct tb_rect area)
{
    const struct open_map *map = node->state;
    struct tb_rect tiles = tb_tiles_under(area);
    struct tb_stored_tile stored = {0};
    uint64_t hash = 1;
    for (size_t i = 0; hash != TB_NO_KEY && i < tb_area(tiles); i++) {
        size_t tile = tb_tile_at(&node->shape, (tiles.x + (int)(i % tiles.width)) * TB_TILE,
                                 (tiles.y + (int)(i / tiles.width)) * TB_TILE);
        uint64_t own = map->hashes[tile];
        if (own == TB_NO_KEY)
            map->hashes[tile] = own = hash_tile(node, tile, &stored);
        hash = own == TB_NO_KEY ? own : tb_hash(&own, sizeof own, hash);
    }
    free(stored.bytes.data);
    return hash;
}

static double detail(const struct tb_node *node, struct tb_rect area)
{
    const struct tb_map_tiles *tiles = &((const struct open_map *)node->state)->tiles;
    size_t tile = tb_tile_at(&node->shape, area.x, area.y);
    return tiles->bytes_a_sample ? tb_detail_of_bytes(tiles->bytes_a_sample(tiles->context, tile))
                                 : 1;
}

static void close_map(void *state)
{
    struct open_map *map = state;
    tb_blocks_close(map->blocks);
    for (size_t i = 0; i < TB_COUNT(map->decoders); i++) {
        tb_tile_codec_free(&map->decoders[i].codec);
        free(map->decoders[i].stored.data);
        free(map->decoders[i].whole.data);
    }
    map->tiles.close(map->tiles.context);
    free(map->hashes);
    free(map);
}

static const struct tb_op op = {
    "a map",          .fill = fill,      .by_band = true, .content = content, .is_zero = is_zero,
    .detail = detail, .close = close_map};

struct tb_node *tb_map_of_tiles(const struct tb_run *run, const char *name,
                                struct tb_map_tiles tiles, size_t quota, struct tb_error *err)
{
    struct open_map *map = tb_alloc(1, sizeof *map, err);
    if (!map) {
        tiles.close(tiles.context);
        return NULL;
    }
    map->tiles = tiles;
    map->path = tb_path("%s", name);
    if ((map->hashes = tb_alloc(tb_tile_count(&tiles.shape), sizeof *map->hashes, err)))
        map->blocks = tb_blocks_open(&(struct tb_block_source){run, map->path.text, tiles.shape,
                                                               TB_TILE, TB_TILE, true,
                                                               .quota = quota, .decode = decode,
                                                               .context = map, .cheap = true},
                                     err);
    struct tb_node *node =
        map->blocks ? tb_node_new(&op, tiles.shape, TB_NO_INPUTS, TB_NO_PARAMS, err) : NULL;
    if (!node) {
        close_map(map);
        return NULL;
    }
    node->subject = tb_path_name(map->path.text);
    return tb_limit(tb_with_state(node, map), tb_bounds(node->shape), TB_REPEATS);
}

static struct tb_stored_band describe_in_file(void *context, size_t tile, int band)
{
    const struct tb_map_file *file = context;
    uint64_t size = file->sizes[band * tb_tile_count(&file->shape) + tile];
    return (struct tb_stored_band){.size = TB_MIN(size, tb_tile_bound(file->shape.cell))};
}

static bool read_from_file(void *context, size_t tile, int first, int count, void *stored,
                           struct tb_error *err)
{
    const struct tb_map_file *file = context;
    char *to = stored;
    for (int band = first; band < first + count; band++) {
        size_t size = describe_in_file(context, tile, band).size;
        if (!tb_file_read(&file->file, file->offsets[band * tb_tile_count(&file->shape) + tile], to,
                          size, err))
            return false;
        to += size;
    }
    return true;
}

static void close_file(void *file)
{
    tb_map_file_close(file);
    free(file);
}

struct tb_node *tb_map_open(const struct tb_run *run, const char *path, size_t quota,
                            struct tb_error *err)
{
    struct tb_map_file *file = tb_alloc(1, sizeof *file, err);
    if (!file)
        return NULL;
    if (tb_map_file_open(file, path, err))
        return tb_map_of_tiles(run, path,
                               (struct tb_map_tiles){file->shape, file->compressed, file,
                                                     describe_in_file, read_from_file,
                                                     .close = close_file},
                               quota, err);
    close_file(file);
    return NULL;
}

size_t tb_map_rows_quota(const struct tb_run *run, struct tb_shape shape)
{
    size_t tiles = 3 * (size_t)tb_tiles_across(&shape) + 2 * (size_t)run->jobs;
    return TB_MIN(tiles * TB_TILE_SAMPLES * shape.bands * tb_cell_size(shape.cell),
                  run->memory / 5);
}

struct tb_node *tb_map_adopt(const struct tb_run *run, const char *path, int width,
                             struct tb_error *err)
{
    size_t quota = tb_map_rows_quota(run, (struct tb_shape){width, 1, 1, TB_CELL_F32});
    /* On Windows a removed file can keep its name while it is open, and this name is used again. */
    static atomic_uint count;
    struct tb_path aside = tb_path_draft(tb_path("%s.%u", path, count++).text);
    if (!tb_rename(path, aside.text, err))
        return NULL;
    struct tb_node *map = tb_map_open(run, aside.text, quota, err);
    if (map)
        map->subject = TB_SPOOL_SUBJECT;
    tb_remove_file(aside.text, &(struct tb_error){0});
    return map;
}

bool tb_map_is_provisional(const struct tb_node *map, size_t tile)
{
    return band_of(map->state, tile, 0).provisional;
}

bool tb_map_read_stored(const struct tb_node *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err)
{
    const struct tb_map_tiles *tiles = &((const struct open_map *)map->state)->tiles;
    stored->size = 0;
    for (int band = 0; band < tiles->shape.bands; band++)
        stored->size += stored->band_sizes[band] = band_of(map->state, tile, band).size;
    return tb_reserve(&stored->bytes, stored->size, err) &&
           tiles->read(tiles->context, tile, 0, tiles->shape.bands, stored->bytes.data, err);
}
