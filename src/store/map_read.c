/* Reading a map: any rectangle, through a cache of decoded tiles that threads share. */
#include "base/threads.h"
#include "store/map_file.h"
#include "store/tile_codec.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_ENTRIES = 8 };

/* One band of one tile. */
struct entry {
    size_t index; /* into the file's offsets */
    enum { EMPTY, DECODING, READY } state;
    int users;
    struct tb_buffer samples;
};

struct decoder {
    struct tb_tile_codec codec;
    struct tb_buffer stored;
    bool busy;
};

struct tb_map {
    struct tb_map_file file;
    struct tb_margin margin;
    struct tb_mutex lock;
    struct tb_signal changed;
    struct entry *entries;
    size_t entry_count, next_victim; /* readers sweep across a map, so the oldest goes first */
    uint32_t *entry_of;              /* by index: where it was last put */
    struct decoder decoders[TB_MAX_JOBS];
};

struct tb_map *tb_map_open(const char *path, size_t cache_bytes, struct tb_error *err)
{
    struct tb_map *map = tb_alloc(1, sizeof *map, err);
    if (!map)
        return NULL;
    map->lock = (struct tb_mutex)TB_MUTEX_INIT;
    map->changed = (struct tb_signal)TB_SIGNAL_INIT;
    if (tb_map_file_open(&map->file, path, err)) {
        const struct tb_map_shape *shape = &map->file.shape;
        size_t indices = tb_tile_count(shape) * shape->bands;
        size_t affordable = cache_bytes / (TB_TILE_SAMPLES * tb_sample_size(shape->sample));
        map->entry_count = TB_MIN(TB_MAX(affordable, FEWEST_ENTRIES), indices);
        map->entries = tb_alloc(map->entry_count, sizeof *map->entries, err);
        map->entry_of = tb_alloc(indices, sizeof *map->entry_of, err);
    }
    if (map->entries && map->entry_of)
        return map;
    tb_map_close(map);
    return NULL;
}

void tb_map_close(struct tb_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; map->entries && i < map->entry_count; i++)
        free(map->entries[i].samples.data);
    for (size_t i = 0; i < TB_COUNT(map->decoders); i++) {
        tb_tile_codec_free(&map->decoders[i].codec);
        free(map->decoders[i].stored.data);
    }
    tb_map_close(map->margin.map);
    tb_map_file_close(&map->file);
    free(map->entries);
    free(map->entry_of);
    free(map);
}

const struct tb_map_shape *tb_map_shape(const struct tb_map *map)
{
    return &map->file.shape;
}

void tb_map_surround(struct tb_map *map, struct tb_margin margin)
{
    map->margin = margin;
}

const struct tb_margin *tb_map_margin(const struct tb_map *map)
{
    return &map->margin;
}

static struct tb_rect bounds_of(const struct tb_map *map)
{
    return (struct tb_rect){0, 0, map->file.shape.width, map->file.shape.height};
}

struct tb_rect tb_map_reach(const struct tb_map *map)
{
    const struct tb_margin *margin = &map->margin;
    return tb_rect_move(bounds_of(margin->map ? margin->map : map), margin->x, margin->y);
}

static size_t index_of(const struct tb_map *map, int column, int row, int band)
{
    const struct tb_map_shape *shape = &map->file.shape;
    return band * tb_tile_count(shape) + (size_t)row * tb_tiles_across(shape) + column;
}

static bool is_zero_tile(const struct tb_map *map, size_t index)
{
    return map->file.sizes[index] == tb_zero_tile_size(map->file.shape.sample);
}

static bool decode(const struct tb_map_file *file, struct decoder *decoder, struct entry *entry,
                   struct tb_error *err)
{
    enum tb_sample sample = file->shape.sample;
    size_t size = TB_TILE_SAMPLES * tb_sample_size(sample);
    uint64_t offset = file->offsets[entry->index], stored = file->sizes[entry->index];
    if (!tb_reserve(&entry->samples, size, err))
        return false;
    if (!file->compressed)
        return tb_file_read(&file->file, offset, entry->samples.data, size, err);
    stored = TB_MIN(stored, tb_tile_bound(sample));
    if (!tb_reserve(&decoder->stored, stored, err) ||
        !tb_file_read(&file->file, offset, decoder->stored.data, stored, err))
        return false;
    return tb_tile_decode(&decoder->codec, sample, decoder->stored.data, stored,
                          entry->samples.data) ||
           tb_fail(err, TB_BAD_INPUT, "%s: a tile is damaged; build the terrain again",
                   file->file.path.text);
}

static struct entry *unused_entry(struct tb_map *map)
{
    for (size_t tries = 0; tries < map->entry_count; tries++) {
        struct entry *entry = &map->entries[map->next_victim];
        map->next_victim = (map->next_victim + 1) % map->entry_count;
        if (entry->users == 0)
            return entry;
    }
    return NULL;
}

/* Called with the lock held, which it lets go of meanwhile. */
static bool load(struct tb_map *map, struct entry *entry, size_t index, struct tb_error *err)
{
    entry->index = index;
    entry->state = DECODING;
    entry->users = 1;
    map->entry_of[index] = (uint32_t)(entry - map->entries);
    struct decoder *decoder = map->decoders;
    while (decoder->busy)
        decoder++;
    decoder->busy = true;

    tb_unlock(&map->lock);
    bool ok = decode(&map->file, decoder, entry, err);
    tb_lock(&map->lock);

    decoder->busy = false;
    entry->state = ok ? READY : EMPTY;
    entry->users = ok;
    tb_wake_all(&map->changed);
    return ok;
}

static struct entry *acquire(struct tb_map *map, size_t index, struct tb_error *err)
{
    struct entry *entry;
    tb_lock(&map->lock);
    for (;; tb_wait(&map->changed, &map->lock)) {
        entry = &map->entries[map->entry_of[index]];
        bool cached = entry->index == index && entry->state != EMPTY;
        if (cached && entry->state == READY) {
            entry->users++;
            break;
        }
        if (!cached && (entry = unused_entry(map))) {
            entry = load(map, entry, index, err) ? entry : NULL;
            break;
        }
    }
    tb_unlock(&map->lock);
    return entry;
}

static void release(struct tb_map *map, struct entry *entry)
{
    tb_lock(&map->lock);
    if (--entry->users == 0)
        tb_wake_all(&map->changed);
    tb_unlock(&map->lock);
}

/* Copies `part`, which lies in one tile, to rows that are `pitch` bytes apart. */
static bool copy_part(struct tb_map *map, struct tb_rect part, int band, uint8_t *to, size_t pitch,
                      struct tb_error *err)
{
    size_t size = tb_sample_size(map->file.shape.sample), row = part.width * size;
    size_t index = index_of(map, part.x / TB_TILE, part.y / TB_TILE, band);
    if (is_zero_tile(map, index)) {
        for (int y = 0; y < part.height; y++)
            memset(to + y * pitch, 0, row);
        return true;
    }
    struct entry *entry = acquire(map, index, err);
    if (!entry)
        return false;
    const uint8_t *from = entry->samples.data;
    from += (part.y % TB_TILE * TB_TILE + part.x % TB_TILE) * size;
    for (int y = 0; y < part.height; y++)
        memcpy(to + y * pitch, from + y * TB_TILE * size, row);
    release(map, entry);
    return true;
}

/* The samples that a rectangle reads: never empty, since edges repeat. */
static struct tb_rect clamped(struct tb_rect bounds, struct tb_rect rect)
{
    int x = TB_CLAMP(rect.x, bounds.x, bounds.x + bounds.width - 1);
    int y = TB_CLAMP(rect.y, bounds.y, bounds.y + bounds.height - 1);
    int right = TB_CLAMP(rect.x + rect.width, bounds.x + 1, bounds.x + bounds.width);
    int bottom = TB_CLAMP(rect.y + rect.height, bounds.y + 1, bounds.y + bounds.height);
    return (struct tb_rect){x, y, right - x, bottom - y};
}

/* Repeats the first and last of items first .. first+count-1 outwards, to fill `total`. */
static void repeat_ends(uint8_t *items, size_t size, int first, int count, int total)
{
    for (int i = 0; i < first; i++)
        memcpy(items + i * size, items + first * size, size);
    for (int i = first + count; i < total; i++)
        memcpy(items + i * size, items + (first + count - 1) * size, size);
}

/* Copies what the map itself holds of a rectangle, to rows that are `pitch` bytes apart. */
static bool copy_held(struct tb_map *map, struct tb_rect rect, int band, uint8_t *rows,
                      size_t pitch, struct tb_error *err)
{
    struct tb_rect held = tb_rect_meet(rect, bounds_of(map));
    size_t size = tb_sample_size(map->file.shape.sample);
    for (int y = held.y / TB_TILE * TB_TILE; tb_area(held) && y < held.y + held.height;
         y += TB_TILE)
        for (int x = held.x / TB_TILE * TB_TILE; x < held.x + held.width; x += TB_TILE) {
            struct tb_rect part = tb_rect_meet(held, (struct tb_rect){x, y, TB_TILE, TB_TILE});
            uint8_t *to = rows + (part.y - rect.y) * pitch + (part.x - rect.x) * size;
            if (!copy_part(map, part, band, to, pitch, err))
                return false;
        }
    return true;
}

bool tb_map_read(struct tb_map *map, struct tb_rect rect, int band, void *samples,
                 struct tb_error *err)
{
    struct tb_rect inner = clamped(tb_map_reach(map), rect);
    size_t size = tb_sample_size(map->file.shape.sample), pitch = rect.width * size;
    int left = TB_CLAMP(inner.x - rect.x, 0, rect.width - 1);
    int top = TB_CLAMP(inner.y - rect.y, 0, rect.height - 1);
    uint8_t *rows = (uint8_t *)samples + top * pitch;

    const struct tb_margin *margin = &map->margin;
    if (!tb_rect_holds(bounds_of(map), inner) &&
        !copy_held(margin->map, tb_rect_move(inner, -margin->x, -margin->y), band,
                   rows + left * size, pitch, err))
        return false;
    if (!copy_held(map, inner, band, rows + left * size, pitch, err))
        return false;
    for (int y = 0; y < inner.height; y++)
        repeat_ends(rows + y * pitch, size, left, inner.width, rect.width);
    repeat_ends(samples, pitch, top, inner.height, rect.height);
    return true;
}

bool tb_map_read_stored(const struct tb_map *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err)
{
    const struct tb_map_file *file = &map->file;
    stored->size = 0;
    for (int band = 0; band < file->shape.bands; stored->size += stored->band_sizes[band++]) {
        size_t index = band * tb_tile_count(&file->shape) + tile;
        size_t size = stored->band_sizes[band] =
            TB_MIN(file->sizes[index], tb_tile_bound(file->shape.sample));
        uint8_t *bytes = tb_reserve(&stored->bytes, stored->size + size, err);
        if (!bytes ||
            !tb_file_read(&file->file, file->offsets[index], bytes + stored->size, size, err))
            return false;
    }
    return true;
}

bool tb_map_is_zero(const struct tb_map *map, struct tb_rect rect, int band)
{
    const struct tb_margin *margin = &map->margin;
    if (margin->map && !tb_rect_holds(bounds_of(map), rect) &&
        !tb_map_is_zero(margin->map, tb_rect_move(rect, -margin->x, -margin->y), band))
        return false;
    struct tb_rect inner = clamped(bounds_of(map), rect);
    for (int row = inner.y / TB_TILE; row * TB_TILE < inner.y + inner.height; row++)
        for (int column = inner.x / TB_TILE; column * TB_TILE < inner.x + inner.width; column++)
            if (!is_zero_tile(map, index_of(map, column, row, band)))
                return false;
    return true;
}
