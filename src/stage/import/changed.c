/* A map's memo lists every read that its tiles made, with a fingerprint of what each found. A tile
 * whose reads would all find the same again is copied from the published map, still compressed. */
#include "stage/import/changed.h"

#include "base/threads.h"
#include "source/fingerprint.h"
#include "stage/import/surroundings.h"
#include "store/tile_codec.h"

#include <stdlib.h>
#include <string.h>

struct update {
    const struct tb_traced_map *map;
    struct tb_map_shape shape;
    struct tb_map *earlier;
    struct tb_traced_read *earlier_reads;
    size_t earlier_count;
    atomic_bool *kept;       /* for each tile */
    struct tb_trace *traces; /* for each worker */

    struct tb_mutex lock; /* guards the new memo */
    struct tb_buffer memo;
    size_t memo_size;
};

static uint64_t fingerprint_now(const struct update *update, const struct tb_traced_read *read)
{
    const struct tb_traced_map *map = update->map;
    if (read->source == TB_THE_TILE_ITSELF)
        return map->salts ? map->salts[read->tile] : 1;
    return tb_fingerprint_samples(map->rasters[read->source - 1], read->rect);
}

static bool is_sound(const struct update *update, const struct tb_traced_read *read)
{
    if (read->tile >= tb_tile_count(&update->shape) || read->source < 0 ||
        read->source > update->map->raster_count)
        return false;
    if (read->source == TB_THE_TILE_ITSELF)
        return true;
    const struct tb_raster *raster = update->map->rasters[read->source - 1];
    struct tb_rect rect = read->rect;
    return TB_MIN(rect.x, rect.y) >= 0 && TB_MIN(rect.width, rect.height) > 0 &&
           rect.width <= raster->width - rect.x && rect.height <= raster->height - rect.y;
}

static bool add_to_memo(struct update *update, const struct tb_traced_read *reads, size_t count,
                        struct tb_error *err)
{
    tb_lock(&update->lock);
    char *memo = tb_reserve(&update->memo, update->memo_size + count * sizeof *reads, err);
    if (memo) {
        memcpy(memo + update->memo_size, reads, count * sizeof *reads);
        update->memo_size += count * sizeof *reads;
    }
    tb_unlock(&update->lock);
    return memo;
}

static bool check_read(void *context, size_t index, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    struct update *update = context;
    const struct tb_traced_read *read = &update->earlier_reads[index];
    if (update->kept[read->tile] && fingerprint_now(update, read) != read->fingerprint)
        update->kept[read->tile] = false;
    return true;
}

static bool replay_read(void *context, size_t index, int worker, struct tb_error *err)
{
    (void)worker;
    struct update *update = context;
    const struct tb_traced_map *map = update->map;
    const struct tb_traced_read *read = &update->earlier_reads[index];
    return !update->kept[read->tile] || (add_to_memo(update, read, 1, err) &&
                                         (!map->replay || map->replay(map->context, read, err)));
}

static bool choose_kept(struct update *update, struct tb_folder *folder, uint64_t signature,
                        struct tb_error *err)
{
    size_t size = 0;
    const char *name = update->map->name;
    update->earlier_reads = tb_memo_load(&folder->memos, &folder->files, name, signature, &size);
    update->earlier_count = size / sizeof *update->earlier_reads;
    for (size_t i = 0; i < update->earlier_count; i++)
        if (!is_sound(update, &update->earlier_reads[i]))
            return true;
    if (update->earlier_count == 0 || !(update->earlier = tb_folder_open_earlier_map(folder, name)))
        return true;
    for (size_t i = 0; i < update->earlier_count; i++)
        update->kept[update->earlier_reads[i].tile] = true;
    int jobs = folder->files.run->jobs;
    return tb_parallel(jobs, update->earlier_count, check_read, update, err) &&
           tb_parallel(jobs, update->earlier_count, replay_read, update, err);
}

static bool recall_kept(void *context, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err)
{
    const struct update *update = context;
    return !update->kept[tile] || tb_map_read_stored(update->earlier, tile, stored, err);
}

static bool fill_and_trace(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    struct update *update = context;
    struct tb_trace *trace = &update->traces[worker];
    tb_trace_follow(trace);
    tb_trace_read(TB_THE_TILE_ITSELF, rect);
    bool ok = update->map->fill(update->map->context, rect, planes, worker, err);
    tb_trace_follow(NULL);
    struct tb_traced_read *reads = trace->reads.data;
    for (size_t i = 0; ok && !trace->spoilt && i < trace->count; i++) {
        reads[i].tile = tb_tile_at(&update->shape, rect.x, rect.y);
        reads[i].fingerprint = fingerprint_now(update, &reads[i]);
        trace->spoilt = reads[i].fingerprint == TB_NO_FINGERPRINT;
    }
    return ok && (trace->spoilt || add_to_memo(update, reads, trace->count, err));
}

static bool stage(struct update *update, const struct tb_importer *importer, struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    const char *name = update->map->name;
    size_t total = tb_tile_count(&update->shape), redone = 0;
    for (size_t tile = 0; tile < total; tile++)
        redone += !update->kept[tile];
    struct tb_map_content content = {fill_and_trace, update, recall_kept, update};
    /* Only a staged map is compared with the last, and its margin alone may have changed. */
    if (redone == 0 && !tb_is_surrounded(importer)
            ? !tb_publisher_keep(&folder->files, name)
            : !tb_folder_write_content(folder, name, content, err))
        return false;
    tb_run_explain(folder->files.run, name, redone, total, "tile",
                   update->earlier ? "their sources changed, or they hold voids or warnings"
                                   : "no earlier tiles were made the same way");
    return true;
}

static uint64_t sign(const struct tb_importer *importer, const struct tb_traced_map *map)
{
    const struct tb_frame *frame = &importer->frame;
    const double facts[] = {frame->spacing, frame->placed, importer->folder->compression};
    uint64_t hash = tb_hash(facts, sizeof facts, map->signature);
    hash = tb_fingerprint_grid(&frame->terrain, tb_fingerprint_grid(&frame->heights, hash));
    for (int i = 0; i < map->raster_count; i++)
        hash = tb_fingerprint_header(map->rasters[i], hash);
    return tb_fingerprint_other_files(frame->sources, hash);
}

bool tb_import_changed_tiles(struct tb_importer *importer, const struct tb_traced_map *map,
                             struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    if (folder->memos.key == 0)
        return tb_folder_write_map(folder, map->name, map->fill, map->context, err);
    double started = tb_seconds();
    for (int i = 0; i < map->raster_count; i++)
        map->rasters[i]->trace_number = i + 1;
    uint64_t signature = sign(importer, map);
    int jobs = importer->run->jobs;
    struct update update = {
        .map = map,
        .shape = tb_folder_map_shape(folder, map->name),
        .traces = tb_alloc(jobs, sizeof(struct tb_trace), err),
        .lock = TB_MUTEX_INIT,
    };
    update.kept = tb_alloc(tb_tile_count(&update.shape), sizeof *update.kept, err);
    bool ok = update.traces && update.kept && choose_kept(&update, folder, signature, err);
    if (update.earlier)
        tb_run_timed(importer->run, "finding changed tiles", started);
    ok = ok && stage(&update, importer, err);
    if (ok)
        tb_memo_add(&folder->memos, map->name, signature, update.memo.data, update.memo_size);
    else
        free(update.memo.data);
    for (int i = 0; update.traces && i < jobs; i++)
        free(update.traces[i].reads.data);
    tb_map_close(update.earlier);
    free(update.earlier_reads);
    free(update.traces);
    free(update.kept);
    return ok;
}
