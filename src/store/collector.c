#include "store/collector.h"

#include "store/tile_codec.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A tile while it is being filled. Idle ones are reused, since fresh memory is slow to touch. */
struct canvas {
    struct canvas *next_idle;
    uint32_t words[TB_TILE_SAMPLES];
};

struct tile {
    struct canvas *canvas;
    atomic_uint filled;
    uint32_t stored_size;
    uint64_t offset;
};

struct worker {
    struct tb_tile_codec codec;
    struct tb_buffer stored;
};

struct tb_collector {
    struct tb_shape shape;
    enum tb_compression compression;
    const struct tb_stale *wanted;
    struct tile *tiles;
    struct tb_file spool;
    _Atomic uint64_t spool_end;
    struct tb_mutex lock; /* for who has which canvas */
    struct canvas *idle;
    int jobs;
    struct worker workers[];
};

struct tb_collector *tb_collector_open(const struct tb_folder *folder,
                                       const struct tb_stale *wanted, struct tb_error *err)
{
    int jobs = folder->files.run->jobs;
    struct tb_collector *collector =
        tb_alloc(1, sizeof *collector + jobs * sizeof(struct worker), err);
    if (!collector)
        return NULL;
    collector->shape = wanted->shape;
    collector->compression = folder->compression;
    collector->wanted = wanted;
    collector->jobs = jobs;
    collector->lock = (struct tb_mutex)TB_MUTEX_INIT;
    collector->tiles = tb_alloc(tb_tile_count(&wanted->shape), sizeof *collector->tiles, err);
    if (collector->tiles && tb_file_scratch(&collector->spool, folder->files.staging.text, err))
        return collector;
    tb_collector_close(collector);
    return NULL;
}

void tb_collector_close(struct tb_collector *collector)
{
    if (!collector)
        return;
    for (size_t i = 0; collector->tiles && i < tb_tile_count(&collector->shape); i++)
        free(collector->tiles[i].canvas);
    for (struct canvas *next; collector->idle; collector->idle = next) {
        next = collector->idle->next_idle;
        free(collector->idle);
    }
    for (int i = 0; i < collector->jobs; i++) {
        tb_tile_codec_free(&collector->workers[i].codec);
        free(collector->workers[i].stored.data);
    }
    tb_file_close(&collector->spool);
    free(collector->tiles);
    free(collector);
}

static struct canvas *canvas_of(struct tb_collector *collector, struct tile *tile,
                                struct tb_error *err)
{
    tb_lock(&collector->lock);
    if (!tile->canvas && collector->idle) {
        tile->canvas = collector->idle;
        collector->idle = collector->idle->next_idle;
    } else if (!tile->canvas) {
        tile->canvas = tb_alloc(1, sizeof *tile->canvas, err);
    }
    struct canvas *canvas = tile->canvas;
    tb_unlock(&collector->lock);
    return canvas;
}

static bool spool(struct tb_collector *collector, struct tile *tile, struct tb_rect rect,
                  struct worker *worker, struct tb_error *err)
{
    uint8_t *stored = tb_reserve(&worker->stored, tb_tile_bound(TB_CELL_U32), err);
    if (stored)
        tile->stored_size = tb_tile_encode(&worker->codec, TB_CELL_U32, collector->compression,
                                           rect, tile->canvas->words, stored, err);
    tb_lock(&collector->lock);
    tile->canvas->next_idle = collector->idle;
    collector->idle = tile->canvas;
    tile->canvas = NULL;
    tb_unlock(&collector->lock);
    tile->offset = atomic_fetch_add(&collector->spool_end, tile->stored_size);
    return tile->stored_size > 0 &&
           tb_file_write(&collector->spool, tile->offset, stored, tile->stored_size, err);
}

bool tb_collector_add(struct tb_collector *collector, struct tb_rect rect, const uint32_t *words,
                      size_t pitch, int worker, struct tb_error *err)
{
    for (int row = rect.y / TB_TILE; row * TB_TILE < rect.y + rect.height; row++)
        for (int column = rect.x / TB_TILE; column * TB_TILE < rect.x + rect.width; column++) {
            size_t index = (size_t)row * tb_tiles_across(&collector->shape) + column;
            if (!collector->wanted->marks[index])
                continue;
            struct tile *tile = &collector->tiles[index];
            struct canvas *canvas = canvas_of(collector, tile, err);
            if (!canvas)
                return false;
            struct tb_rect whole = tb_tile_rect(&collector->shape, index),
                           part = tb_rect_meet(whole, rect);
            for (int y = part.y; y < part.y + part.height; y++)
                memcpy(canvas->words + (y - whole.y) * whole.width + part.x - whole.x,
                       words + (y - rect.y) * pitch + part.x - rect.x, part.width * sizeof *words);
            bool full =
                atomic_fetch_add(&tile->filled, tb_area(part)) + tb_area(part) == tb_area(whole);
            if (full && !spool(collector, tile, whole, &collector->workers[worker], err))
                return false;
        }
    return true;
}

bool tb_collector_recall(const struct tb_collector *collector, size_t index,
                         struct tb_stored_tile *stored, struct tb_error *err)
{
    const struct tile *tile = &collector->tiles[index];
    if (tile->stored_size == 0)
        return true;
    stored->size = stored->band_sizes[0] = tile->stored_size;
    return tb_reserve(&stored->bytes, stored->size, err) &&
           tb_file_read(&collector->spool, tile->offset, stored->bytes.data, stored->size, err);
}
