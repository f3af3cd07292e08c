/* A map as a leaf of the graph. */
#include "base/hash.h"
#include "graph/cache.h"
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
    struct tb_map_file file;
    struct tb_phrase name;
    struct tb_blocks *blocks;
    _Atomic uint64_t *hashes; /* of each tile's stored bytes, once they are needed */
    struct decoder decoders[TB_MAX_JOBS];
};

static size_t index_of(const struct open_map *map, int x, int y, int band)
{
    return band * tb_tile_count(&map->file.shape) + tb_tile_at(&map->file.shape, x, y);
}

static bool decode_with(struct decoder *decoder, const struct tb_map_file *file, size_t index,
                        void *samples, struct tb_error *err)
{
    enum tb_cell cell = file->shape.cell;
    uint64_t offset = file->offsets[index], size = TB_MIN(file->sizes[index], tb_tile_bound(cell));
    if (!file->compressed)
        return tb_file_read(&file->file, offset, samples, TB_TILE_SAMPLES * tb_cell_size(cell),
                            err);
    if (!tb_reserve(&decoder->stored, size, err) ||
        !tb_file_read(&file->file, offset, decoder->stored.data, size, err))
        return false;
    return tb_tile_decode(&decoder->codec, cell, decoder->stored.data, size, samples) ||
           tb_fail(err, TB_BAD_INPUT, "%s: a tile is damaged; build the terrain again",
                   file->file.path.text);
}

static bool decode(void *context, struct tb_rect block, int band, void *samples,
                   struct tb_error *err)
{
    struct open_map *map = context;
    struct decoder *decoder = map->decoders;
    while (atomic_exchange(&decoder->busy, true))
        decoder = map->decoders + (decoder - map->decoders + 1) % TB_MAX_JOBS;
    size_t size = tb_cell_size(map->file.shape.cell);
    bool is_cut = tb_area(block) < TB_TILE_SAMPLES;
    void *whole = is_cut ? tb_reserve(&decoder->whole, TB_TILE_SAMPLES * size, err) : samples;
    bool ok = whole &&
              decode_with(decoder, &map->file, index_of(map, block.x, block.y, band), whole, err);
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
            if (map->file.sizes[index_of(map, x * TB_TILE, y * TB_TILE, band)] !=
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

static uint64_t content(const struct tb_node *node, struct tb_rect area)
{
    const struct open_map *map = node->state;
    struct tb_rect tiles = tb_tiles_under(area);
    struct tb_stored_tile stored = {0};
    struct tb_error ignored;
    uint64_t hash = 1;
    for (size_t i = 0; hash != TB_NO_KEY && i < tb_area(tiles); i++) {
        size_t tile = index_of(map, (tiles.x + (int)(i % tiles.width)) * TB_TILE,
                               (tiles.y + (int)(i / tiles.width)) * TB_TILE, 0);
        uint64_t own = map->hashes[tile];
        if (own == TB_NO_KEY && tb_map_read_stored(node, tile, &stored, &ignored))
            map->hashes[tile] = own = tb_hash(stored.bytes.data, stored.size, 0);
        hash = own == TB_NO_KEY ? own : tb_hash(&own, sizeof own, hash);
    }
    free(stored.bytes.data);
    return hash;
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
    tb_map_file_close(&map->file);
    free(map->hashes);
    free(map);
}

static const struct tb_op op = {
    "a map",           .fill = fill, .by_band = true, .content = content, .is_zero = is_zero,
    .close = close_map};

struct tb_node *tb_map_open(const struct tb_run *run, const char *path, size_t quota,
                            struct tb_error *err)
{
    struct open_map *map = tb_alloc(1, sizeof *map, err);
    if (!map)
        return NULL;
    if (tb_map_file_open(&map->file, path, err) &&
        (map->hashes = tb_alloc(tb_tile_count(&map->file.shape), sizeof *map->hashes, err)))
        map->blocks = tb_blocks_open(&(struct tb_block_source){run, path, map->file.shape, TB_TILE,
                                                               TB_TILE, true, .quota = quota,
                                                               .decode = decode, .context = map},
                                     err);
    struct tb_node *node =
        map->blocks ? tb_node_new(&op, map->file.shape, TB_NO_INPUTS, TB_NO_PARAMS, err) : NULL;
    if (!node) {
        close_map(map);
        return NULL;
    }
    map->name = tb_phrase("%s", tb_path_name(path));
    node->subject = map->name.text;
    return tb_limit(tb_with_state(node, map), tb_bounds(node->shape), TB_REPEATS);
}

struct tb_node *tb_map_adopt(const struct tb_run *run, const char *path, int width,
                             struct tb_error *err)
{
    size_t tiles = 3 * (size_t)tb_ceil_div(width, TB_TILE) + 2 * (size_t)run->jobs;
    struct tb_node *map = tb_map_open(
        run, path, TB_MIN(tiles * TB_TILE_SAMPLES * sizeof(float), run->memory / 5), err);
    if (map)
        map->subject = "the ground round the terrain, or its voids";
    tb_remove_file(path, &(struct tb_error){0});
    return map;
}

bool tb_map_read_stored(const struct tb_node *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err)
{
    const struct tb_map_file *file = &((const struct open_map *)map->state)->file;
    stored->size = 0;
    for (int band = 0; band < file->shape.bands; stored->size += stored->band_sizes[band++]) {
        size_t index = band * tb_tile_count(&file->shape) + tile;
        size_t size = stored->band_sizes[band] =
            TB_MIN(file->sizes[index], tb_tile_bound(file->shape.cell));
        uint8_t *bytes = tb_reserve(&stored->bytes, stored->size + size, err);
        if (!bytes ||
            !tb_file_read(&file->file, file->offsets[index], bytes + stored->size, size, err))
            return false;
    }
    return true;
}
