/* An entry has a slice for each band of each tile. Its notes are a bit for each tile that is
 * provisional, and then what the tiles reported. */
#include "store/cache/cached_map.h"

#include "base/hash.h"
#include "graph/effort.h"
#include "graph/parts.h"
#include "store/cache/pass.h"
#include "store/tile_packer.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_RUN = 16, NOT_STORED = -1 };

struct tile_runs {
    struct tb_shape shape;
    size_t across, length, in_a_row;
};

struct run_maker {
    struct tb_witnesses witnesses;
    struct tb_tile_packer packer;
    struct tb_stored_tile stored;
};

struct map_making {
    struct tile_runs runs;
    struct tb_map_content content;
    int compression; /* or NOT_STORED */
    struct run_maker *workers;
};

struct cached_tiles {
    struct tile_runs runs;
    struct tb_disk_cache *cache;
    struct tb_pass_results *results;
};

static struct tile_runs runs_of(struct tb_shape shape)
{
    int across = tb_tiles_across(&shape);
    int length = tb_ceil_div(across, tb_ceil_div(across, LONGEST_RUN));
    return (struct tile_runs){shape, across, length, tb_ceil_div(across, length)};
}

static struct tb_rect rect_of(const struct tile_runs *runs, size_t item)
{
    int width = (int)runs->length * TB_TILE;
    return tb_rect_meet((struct tb_rect){(int)(item % runs->in_a_row) * width,
                                         (int)(item / runs->in_a_row) * TB_TILE, width, TB_TILE},
                        tb_bounds(runs->shape));
}

static size_t item_of(const struct tile_runs *runs, size_t tile)
{
    return tile / runs->across * runs->in_a_row + tile % runs->across / runs->length;
}

static size_t place_in_run(const struct tile_runs *runs, size_t tile)
{
    return tile % runs->across % runs->length;
}

static size_t tiles_in(const struct tile_runs *runs, size_t item)
{
    return tb_tiles_under(rect_of(runs, item)).width;
}

static double effort(void *context, size_t item)
{
    const struct map_making *making = context;
    return tb_effort(making->content.node, rect_of(&making->runs, item));
}

static uint64_t key_of(void *context, size_t item, int worker)
{
    const struct map_making *making = context;
    struct tb_witnesses *witnesses = &making->workers[worker].witnesses;
    witnesses->size = 0;
    uint64_t key = tb_key(making->content.node, rect_of(&making->runs, item), witnesses);
    const int form[] = {making->compression, making->content.recall != NULL};
    return key == TB_NO_KEY ? key : tb_hash(form, sizeof form, key);
}

static bool add_tile(const struct map_making *making, struct run_maker *maker, size_t tile,
                     struct tb_entry *entry, struct tb_error *err)
{
    if (making->compression == NOT_STORED)
        return tb_tile_read(&maker->packer, making->content.node, tile, err);
    bool ok = tb_tile_pack(&maker->packer, &making->content, making->compression, tile,
                           &maker->stored, err);
    const char *bytes = maker->stored.bytes.data;
    const size_t *sizes = maker->stored.band_sizes;
    for (int band = 0; ok && band < making->runs.shape.bands; bytes += sizes[band++])
        ok = tb_entry_add(entry, bytes, sizes[band], err);
    return ok;
}

static bool make_run(void *context, size_t item, int worker, struct tb_entry *entry,
                     struct tb_error *err)
{
    const struct map_making *making = context;
    struct run_maker *maker = &making->workers[worker];
    const struct tb_reports *reports = &maker->packer.reports;
    struct tb_rect rect = rect_of(&making->runs, item);
    size_t first = tb_tile_at(&making->runs.shape, rect.x, rect.y);
    uint32_t provisional = 0;
    if (!tb_entry_note(entry, &provisional, sizeof provisional, err))
        return false;
    for (size_t i = 0; i < tiles_in(&making->runs, item); i++) {
        if (!add_tile(making, maker, first + i, entry, err))
            return false;
        provisional |= (uint32_t)reports->provisional << i;
        if (!tb_pack_parts(reports, &maker->witnesses, &entry->notes, &entry->notes_size))
            entry->place.key = TB_NO_KEY;
    }
    memcpy(entry->notes.data, &provisional, sizeof provisional);
    return true;
}

static bool has_tiles(const struct tile_runs *runs, size_t item, const struct tb_entry *entry)
{
    return entry->notes_size >= sizeof(uint32_t) &&
           entry->slice_count == tiles_in(runs, item) * runs->shape.bands;
}

static bool accept_run(void *context, size_t item, int worker, const struct tb_entry *entry)
{
    const struct map_making *making = context;
    return (making->compression == NOT_STORED ? entry->notes_size >= sizeof(uint32_t)
                                              : has_tiles(&making->runs, item, entry)) &&
           tb_replay_parts((const char *)entry->notes.data + sizeof(uint32_t),
                           entry->notes_size - sizeof(uint32_t),
                           &making->workers[worker].witnesses);
}

static struct tb_pass_results *make_runs(struct tb_run *run, const char *name,
                                         struct map_making *making, struct tb_error *err)
{
    const struct tile_runs *runs = &making->runs;
    struct tb_pass pass = {
        .name = name,
        .count = runs->in_a_row * tb_ceil_div(runs->shape.height, TB_TILE),
        .samples = (double)tb_area(tb_bounds(runs->shape)),
        .graph = making->content.node,
        .is_for_last_step = making->content.is_for_last_step,
        .context = making,
        .effort = effort,
        .key = key_of,
        .make = make_run,
        .accept = accept_run,
    };
    if (!(making->workers = tb_alloc(run->jobs, sizeof *making->workers, err)))
        return NULL;
    struct tb_pass_results *results = tb_run_pass(run, &pass, err);
    for (int i = 0; i < run->jobs; i++) {
        free(making->workers[i].witnesses.nodes.data);
        free(making->workers[i].stored.bytes.data);
        tb_tile_packer_free(&making->workers[i].packer);
    }
    free(making->workers);
    return results;
}

static const struct tb_entry *entry_of(const struct cached_tiles *tiles, size_t tile,
                                       struct tb_error *err)
{
    size_t item = item_of(&tiles->runs, tile);
    const struct tb_entry *entry = tb_entry_of(tiles->results, item, err);
    return !entry || has_tiles(&tiles->runs, item, entry) ||
                   tb_entry_lost(tiles->cache, entry->place.key, err)
               ? entry
               : NULL;
}

static size_t slice_of(const struct cached_tiles *tiles, size_t tile, int band)
{
    return place_in_run(&tiles->runs, tile) * tiles->runs.shape.bands + band;
}

static struct tb_stored_band describe(void *context, size_t tile, int band)
{
    struct tb_error ignored;
    const struct cached_tiles *tiles = context;
    const struct tb_entry *entry = entry_of(tiles, tile, &ignored);
    if (!entry)
        return (struct tb_stored_band){0};
    const struct tb_slice *slice = tb_entry_slice(entry, slice_of(tiles, tile, band));
    uint32_t provisional;
    memcpy(&provisional, entry->notes.data, sizeof provisional);
    return (struct tb_stored_band){slice->size, slice->hash,
                                   provisional >> place_in_run(&tiles->runs, tile) & 1};
}

static bool read_bands(void *context, size_t tile, int band, int count, void *stored,
                       struct tb_error *err)
{
    const struct cached_tiles *tiles = context;
    const struct tb_entry *entry = entry_of(tiles, tile, err);
    return entry &&
           tb_entry_read(tiles->cache, entry, slice_of(tiles, tile, band), count, stored, err);
}

/* From the receipts, since every shard asks this of the whole map. */
static double bytes_a_sample(void *context, size_t tile)
{
    const struct cached_tiles *tiles = context;
    size_t item = item_of(&tiles->runs, tile);
    return (double)tb_stored_size_of(tiles->results, item) /
           (double)tb_area(rect_of(&tiles->runs, item));
}

static void close_tiles(void *context)
{
    struct cached_tiles *tiles = context;
    tb_pass_results_free(tiles->results);
    free(tiles);
}

struct tb_node *tb_cached_map(struct tb_run *run, const char *name, enum tb_compression compression,
                              struct tb_map_content content, size_t quota, struct tb_error *err)
{
    struct map_making making = {runs_of(content.node->shape), content, .compression = compression};
    struct cached_tiles *tiles = tb_alloc(1, sizeof *tiles, err);
    if (!tiles)
        return NULL;
    *tiles = (struct cached_tiles){making.runs, run->cache, make_runs(run, name, &making, err)};
    if (!tiles->results) {
        free(tiles);
        return NULL;
    }
    return tb_map_of_tiles(run, name,
                           (struct tb_map_tiles){making.runs.shape, compression != TB_COMPRESS_NONE,
                                                 tiles, describe, read_bands, bytes_a_sample,
                                                 close_tiles},
                           quota, err);
}

bool tb_cached_sweep(struct tb_run *run, struct tb_node *node, struct tb_error *err)
{
    if (!node || !run->cache)
        return tb_sweep(run->jobs, TB_INPUTS(node), NULL, err);
    struct map_making making = {runs_of(node->shape), {.node = node}, .compression = NOT_STORED};
    struct tb_pass_results *results = make_runs(run, node->subject, &making, err);
    bool ok = results;
    tb_pass_results_free(results);
    return ok;
}

bool tb_cached_extremes(struct tb_run *run, struct tb_node *input, double low, double high,
                        struct tb_extremes *found, struct tb_error *err)
{
    struct tb_node *survey = tb_survey(input, low, high, err);
    bool ok = tb_cached_sweep(run, survey, err);
    *found = ok ? tb_extremes_of(survey) : (struct tb_extremes){0};
    tb_node_close(survey);
    return ok;
}
